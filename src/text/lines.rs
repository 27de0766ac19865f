//! The way from a byte of a text to its line and column.

/// The characters before each block of this many bytes are counted once, so that a column costs little even when a
/// whole file is one line.
const BLOCK_BYTES: usize = 1024;

#[derive(Debug)]
pub struct LineIndex {
    starts: Vec<u32>,
    /// Empty when no line is longer than a block.
    characters_before_block: Vec<u32>,
    is_ascii: bool,
}

impl LineIndex {
    pub fn new(text: &str) -> LineIndex {
        let breaks = || memchr::memchr_iter(b'\n', text.as_bytes());
        let mut starts = Vec::with_capacity(breaks().count() + 1);
        starts.push(0);
        starts.extend(breaks().map(|offset| offset as u32 + 1));

        let ends = starts.iter().skip(1).copied().chain([text.len() as u32]);
        let mut characters_before_block = Vec::new();
        if starts
            .iter()
            .zip(ends)
            .any(|(start, end)| (end - start) as usize > BLOCK_BYTES)
        {
            let mut total = 0;
            for block in text.as_bytes().chunks(BLOCK_BYTES) {
                characters_before_block.push(total);
                total += characters(block);
            }
            characters_before_block.push(total);
        }
        LineIndex {
            starts,
            characters_before_block,
            is_ascii: text.is_ascii(),
        }
    }

    /// The index of the line that holds a byte, and the byte at which that line starts.
    pub fn line_of(&self, offset: usize) -> (u32, usize) {
        let index = self
            .starts
            .partition_point(|&start| start as usize <= offset)
            .saturating_sub(1);
        (index as u32, self.starts[index] as usize)
    }

    /// The byte at which the line with this index starts.
    pub fn start_of(&self, line: usize) -> Option<usize> {
        self.starts.get(line).map(|&start| start as usize)
    }

    /// How many characters lie between two bytes of one line.
    pub fn characters_between(&self, text: &str, start: usize, end: usize) -> u32 {
        if self.is_ascii {
            return (end - start) as u32;
        }
        if end - start <= BLOCK_BYTES {
            return characters(&text.as_bytes()[start..end]);
        }
        self.characters_before(text, end) - self.characters_before(text, start)
    }

    fn characters_before(&self, text: &str, offset: usize) -> u32 {
        let block = offset / BLOCK_BYTES;
        self.characters_before_block[block]
            + characters(&text.as_bytes()[block * BLOCK_BYTES..offset])
    }

    /// The byte at which a character starts, both counted from 0. Past the end of its line it is the line's end.
    pub fn offset_of(&self, text: &str, line: usize, column: u32) -> usize {
        let Some(mut start) = self.start_of(line) else {
            return text.len();
        };
        let end = self.start_of(line + 1).map_or(text.len(), |next| next - 1);
        let mut left = column;
        if end - start > BLOCK_BYTES {
            let wanted = self.characters_before(text, start) + column;
            let block = self
                .characters_before_block
                .partition_point(|&before| before <= wanted)
                - 1;
            start = text
                .ceil_char_boundary(block * BLOCK_BYTES)
                .clamp(start, end);
            left = wanted.saturating_sub(self.characters_before(text, start));
        }
        text[start..end]
            .char_indices()
            .nth(left as usize)
            .map_or(end, |(offset, _)| start + offset)
    }
}

/// Counts the bytes that start a character.
fn characters(bytes: &[u8]) -> u32 {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u32
}

#[cfg(test)]
mod tests {
    use super::LineIndex;

    #[test]
    fn columns_and_offsets_agree_with_plain_counting_on_long_lines() {
        let mut random = fastrand::Rng::with_seed(1);
        let pick = |_| {
            if random.usize(..2000) == 0 {
                '\n'
            } else {
                ['a', 'é', '語', '😀'][random.usize(..4)]
            }
        };
        let text: String = (0..6000).map(pick).collect();
        let index = LineIndex::new(&text);
        let (mut line, mut column) = (0, 0);
        for (offset, character) in text.char_indices() {
            let (found, start) = index.line_of(offset);
            assert_eq!(
                (found, index.characters_between(&text, start, offset)),
                (line, column)
            );
            assert_eq!(index.offset_of(&text, line as usize, column), offset);
            (line, column) = if character == '\n' {
                (line + 1, 0)
            } else {
                (line, column + 1)
            };
        }
    }
}
