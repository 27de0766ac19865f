//! The fast path's position in the text, and its moves over spaces, comments and line breaks.

/// A position in a text, with the indentation of the current line.
pub struct Cursor<'a> {
    pub text: &'a str,
    pub offset: usize,
    /// The indentation of the current line, or `None` at the end of the text.
    ///
    /// `None` is less than any `Some`, so the end of the text closes every open block.
    pub indent: Option<usize>,
}

impl<'a> Cursor<'a> {
    /// Creates a cursor at the first content of a document, after any `---` line and comments.
    pub fn at_first_content(text: &'a str) -> Option<Cursor<'a>> {
        let mut cursor = Cursor {
            text,
            offset: 0,
            indent: None,
        };
        if text.starts_with("---") {
            cursor.offset = "---".len();
            cursor.finish_line()?;
        } else {
            cursor.skip_to_content()?;
        }
        Some(cursor)
    }

    /// Returns the byte at an offset. The end of the text reads as a line break.
    #[inline]
    pub fn byte_at(&self, offset: usize) -> u8 {
        self.text.as_bytes().get(offset).copied().unwrap_or(b'\n')
    }

    /// Returns the byte at the cursor.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte_at(self.offset)
    }

    /// Returns the byte after the one at the cursor.
    #[inline]
    pub fn peek_next(&self) -> u8 {
        self.byte_at(self.offset + 1)
    }

    /// Returns the text from `start` up to the cursor.
    #[inline]
    pub fn text_since(&self, start: usize) -> Option<&'a str> {
        self.text.get(start..self.offset)
    }

    #[inline]
    pub fn is_blank_at(&self, offset: usize) -> bool {
        matches!(self.byte_at(offset), b' ' | b'\n' | b'\r')
    }

    /// Whether the cursor is at a `-` or `:` that is YAML syntax, which needs a blank after it.
    #[inline]
    pub fn is_at_indicator(&self, indicator: u8) -> bool {
        self.peek() == indicator && self.is_blank_at(self.offset + 1)
    }

    /// Whether the cursor is at a line break or at a comment.
    #[inline]
    pub fn is_at_line_end(&self) -> bool {
        matches!(self.peek(), b'\n' | b'\r' | b'#')
    }

    #[inline]
    pub fn skip_while(&mut self, predicate: impl Fn(u8) -> bool) {
        let rest = self.text.as_bytes().get(self.offset..).unwrap_or_default();
        self.offset += rest.iter().take_while(|&&byte| predicate(byte)).count();
    }

    #[inline]
    pub fn skip_spaces(&mut self) {
        self.skip_while(|byte| byte == b' ');
    }

    /// Moves from the end of a line's content to the start of the next line.
    #[inline]
    pub fn skip_comment_and_line_break(&mut self) -> Option<()> {
        if self.peek() == b'#' {
            self.skip_while(is_printable);
        }
        match self.text.as_bytes().get(self.offset..)? {
            [] => {}
            [b'\n', ..] => self.offset += 1,
            [b'\r', b'\n', ..] => self.offset += 2,
            _ => return None,
        }
        Some(())
    }

    /// Moves to the next content, provided that the current line has none left.
    #[inline]
    pub fn finish_line(&mut self) -> Option<()> {
        // A comment needs a space before it.
        if !self.is_blank_at(self.offset) {
            return None;
        }
        self.skip_spaces();
        self.skip_comment_and_line_break()?;
        self.skip_to_content()
    }

    /// Moves from the start of a line to the next content, and records its indentation.
    #[inline]
    pub fn skip_to_content(&mut self) -> Option<()> {
        while self.offset < self.text.len() {
            let line_start = self.offset;
            self.skip_spaces();
            if self.is_at_line_end() {
                self.skip_comment_and_line_break()?;
                continue;
            }

            let indent = self.offset - line_start;
            if indent == 0 && self.is_at_document_marker() {
                return None;
            }
            self.indent = Some(indent);
            return Some(());
        }

        self.indent = None;
        Some(())
    }

    fn is_at_document_marker(&self) -> bool {
        let next_three = self.text.get(self.offset..self.offset + 3);
        matches!(next_three, Some("---" | "..."))
    }
}

/// Whether a byte is printable ASCII. Tabs and all other characters are left to the full parser.
pub const fn is_printable(byte: u8) -> bool {
    matches!(byte, b' '..=b'~')
}

#[inline]
pub fn leading_spaces(text: &str) -> usize {
    text.bytes().take_while(|&byte| byte == b' ').count()
}
