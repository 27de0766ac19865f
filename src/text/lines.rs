//! Converts between byte offsets in a text and lines and columns.

use memchr::memchr_iter;

/// Characters are counted in advance for blocks of this size, so that finding a column is cheap
/// even when a whole file is one line.
const BLOCK_BYTES: usize = 1024;

/// An index of where the lines of a text start. Lines and columns are counted from 0.
///
/// The index does not keep the text. Methods that take one must get the text that was indexed.
#[derive(Debug)]
pub struct LineIndex {
    line_starts: Vec<u32>,
    /// The number of characters before each block. It is empty if no line is longer than a block.
    characters_before_block: Vec<u32>,
    is_ascii: bool,
}

impl LineIndex {
    pub fn new(text: &str) -> LineIndex {
        let bytes = text.as_bytes();
        let mut line_starts = Vec::with_capacity(memchr_iter(b'\n', bytes).count() + 1);
        let mut line_start = 0;
        let mut longest_line = 0;
        line_starts.push(0);
        for line_break in memchr_iter(b'\n', bytes) {
            longest_line = longest_line.max(line_break + 1 - line_start);
            line_start = line_break + 1;
            line_starts.push(line_start as u32);
        }
        longest_line = longest_line.max(text.len() - line_start);

        let mut characters_before_block = Vec::new();
        if longest_line > BLOCK_BYTES {
            let mut total = 0;
            for block in bytes.chunks(BLOCK_BYTES) {
                characters_before_block.push(total);
                total += count_characters(block);
            }
            characters_before_block.push(total);
        }

        LineIndex {
            line_starts,
            characters_before_block,
            is_ascii: text.is_ascii(),
        }
    }

    /// Returns the line that contains an offset, and the offset at which that line starts.
    pub fn line_of(&self, offset: usize) -> (u32, usize) {
        let line = self
            .line_starts
            .partition_point(|&start| start as usize <= offset)
            .saturating_sub(1);
        (line as u32, self.line_starts[line] as usize)
    }

    /// Returns the offset at which a line starts.
    pub fn start_of(&self, line: usize) -> Option<usize> {
        self.line_starts.get(line).map(|&start| start as usize)
    }

    /// Counts the characters between two offsets on the same line.
    pub fn characters_between(&self, text: &str, start: usize, end: usize) -> u32 {
        if self.is_ascii {
            return (end - start) as u32;
        }
        if end - start <= BLOCK_BYTES {
            return count_characters(&text.as_bytes()[start..end]);
        }
        self.characters_before(text, end) - self.characters_before(text, start)
    }

    /// Returns the offset of a line and column. A column past the end of the line gives that end.
    pub fn offset_of(&self, text: &str, line: usize, column: u32) -> usize {
        let Some(line_start) = self.start_of(line) else {
            return text.len();
        };
        let line_end = match self.start_of(line + 1) {
            Some(next_line_start) => next_line_start - 1,
            None => text.len(),
        };

        let mut scan_start = line_start;
        let mut remaining = column;
        if line_end - line_start > BLOCK_BYTES {
            // Jump to the block that contains the column instead of scanning the whole line.
            let target = self.characters_before(text, line_start) + column;
            let next_block = self
                .characters_before_block
                .partition_point(|&before| before <= target);
            scan_start = text
                .ceil_char_boundary((next_block - 1) * BLOCK_BYTES)
                .clamp(line_start, line_end);
            remaining = target.saturating_sub(self.characters_before(text, scan_start));
        }

        let mut characters = text[scan_start..line_end].char_indices();
        match characters.nth(remaining as usize) {
            Some((offset, _)) => scan_start + offset,
            None => line_end,
        }
    }

    /// Counts the characters of the whole text before an offset. The text must have a long line.
    fn characters_before(&self, text: &str, offset: usize) -> u32 {
        let block = offset / BLOCK_BYTES;
        let start_of_block = &text.as_bytes()[block * BLOCK_BYTES..offset];
        self.characters_before_block[block] + count_characters(start_of_block)
    }
}

/// Counts the characters that start in a slice of UTF-8, which may be cut inside a character.
fn count_characters(bytes: &[u8]) -> u32 {
    // Every byte of a character after its first has the form 10xxxxxx.
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u32
}

#[cfg(test)]
mod tests {
    use super::LineIndex;

    #[test]
    fn columns_and_offsets_agree_with_plain_counting_on_long_lines() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = String::new();
        for _ in 0..6000 {
            if random.usize(..2000) == 0 {
                text.push('\n');
            } else {
                text.push(['a', 'é', '語', '😀'][random.usize(..4)]);
            }
        }
        let index = LineIndex::new(&text);

        let mut line = 0;
        let mut column = 0;
        for (offset, character) in text.char_indices() {
            let (found_line, line_start) = index.line_of(offset);
            assert_eq!(found_line, line);
            assert_eq!(index.characters_between(&text, line_start, offset), column);
            assert_eq!(index.offset_of(&text, line as usize, column), offset);

            if character == '\n' {
                line += 1;
                column = 0;
            } else {
                column += 1;
            }
        }
    }
}
