//! Splits the text of a table into tokens for `notation`.

/// A cursor in a table. Tables are compiled into the program, so tokens borrow from them for good.
#[derive(Clone, Copy)]
pub(super) struct Tokens {
    rest: &'static str,
}

impl Tokens {
    pub fn new(text: &'static str) -> Tokens {
        Tokens { rest: text }
    }

    /// Consumes a word, a punctuation mark, or a string with its quotes. It is empty at the end.
    pub fn take(&mut self) -> &'static str {
        let text = self.rest.trim_ascii_start();
        let length = match text.bytes().next() {
            Some(b'"') => text[1..].find('"').map_or(text.len(), |end| end + 2),
            Some(first) if is_punctuation(first) => 1,
            _ => text
                .bytes()
                .position(|byte| is_punctuation(byte) || byte.is_ascii_whitespace())
                .unwrap_or(text.len()),
        };
        let (token, rest) = text.split_at(length);
        self.rest = rest;
        token
    }

    /// Returns the next token without consuming it.
    pub fn peek(mut self) -> &'static str {
        self.take()
    }

    /// Consumes `prefix` if it comes next, and returns whether it did.
    pub fn accept(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.trim_ascii_start().strip_prefix(prefix) else {
            return false;
        };
        self.rest = rest;
        true
    }

    pub fn require(&mut self, prefix: &str) -> Option<()> {
        self.accept(prefix).then_some(())
    }

    /// Consumes a string, and returns it without its quotes.
    pub fn string(&mut self) -> Option<&'static str> {
        self.take().strip_prefix('"')?.strip_suffix('"')
    }

    /// Consumes `(a b c)`, and returns the words.
    pub fn words(&mut self) -> Option<impl Iterator<Item = &'static str> + use<>> {
        self.require("(")?;
        let (words, rest) = self.rest.split_once(')')?;
        self.rest = rest;
        Some(words.split_ascii_whitespace())
    }

    /// Skips a field of an object without reading its type, which may not exist in this version.
    pub fn skip_field(&mut self) -> Option<()> {
        let mut depth = 0;
        loop {
            match self.peek() {
                "" => return None,
                "," | "}" if depth == 0 => return Some(()),
                "{" => depth += 1,
                "}" => depth -= 1,
                _ => {}
            }
            self.take();
        }
    }
}

fn is_punctuation(byte: u8) -> bool {
    matches!(byte, b'{' | b'}' | b'[' | b']' | b'(' | b')' | b',' | b'!')
}
