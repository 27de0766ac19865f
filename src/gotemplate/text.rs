//! Go's view of a string: any bytes, and Unicode classes by general category.
//!
//! A byte that is not UTF-8 (from `b64dec`, or a `trunc` inside a character) is held as one of the last
//! 128 private-use characters. It then counts as one character, as in Go, and can be turned back.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

const STRAY_BYTE_BASE: u32 = 0x10_FF00;

pub fn from_bytes(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Cow::Borrowed(text);
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().filter_map(|byte| char::from_u32(STRAY_BYTE_BASE + u32::from(*byte))));
    }
    Cow::Owned(text)
}

/// A set of characters that the standard library does not tell apart.
struct Class(Option<Regex>);

impl Class {
    fn new(pattern: &str) -> Class {
        Class(Regex::new(pattern).ok())
    }

    fn holds(&self, character: char) -> bool {
        self.0.as_ref().is_some_and(|class| class.is_match(character.encode_utf8(&mut [0; 4])))
    }
}

pub fn is_letter(character: char) -> bool {
    static LETTERS: LazyLock<Class> = LazyLock::new(|| Class::new(r"\p{L}"));
    if character.is_ascii() { character.is_ascii_alphabetic() } else { LETTERS.holds(character) }
}

pub fn is_digit(character: char) -> bool {
    static DIGITS: LazyLock<Class> = LazyLock::new(|| Class::new(r"\p{Nd}"));
    if character.is_ascii() { character.is_ascii_digit() } else { DIGITS.holds(character) }
}

pub fn is_word(character: char) -> bool {
    character == '_' || is_letter(character) || is_digit(character)
}
