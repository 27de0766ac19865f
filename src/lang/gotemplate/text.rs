//! Go's view of a string: any bytes, and Unicode classes by general category.
//!
//! A Go string may contain bytes that are not UTF-8, for example from `b64dec` or from a `trunc`
//! inside a character. A Rust string cannot, so each such *invalid byte* is stored as one of the
//! last 128 private-use characters. It then counts as one character, as in Go, and [`to_bytes`]
//! turns it back.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// An invalid byte is stored as the character with this code plus the byte.
const INVALID_BYTE_BASE: u32 = 0x10_FF00;

/// Returns the byte that a character stands for, if it is not a real character.
pub fn invalid_byte(character: char) -> Option<u8> {
    let byte = u32::from(character).checked_sub(INVALID_BYTE_BASE)? as u8;
    (!byte.is_ascii()).then_some(byte)
}

/// Returns the character that stores a single byte. ASCII stands for itself.
fn character_for_byte(byte: u8) -> char {
    if byte.is_ascii() {
        return byte.into();
    }
    char::from_u32(INVALID_BYTE_BASE + u32::from(byte)).unwrap_or(char::REPLACEMENT_CHARACTER)
}

pub fn has_invalid_bytes(text: &str) -> bool {
    // Only the last plane of Unicode starts with this byte, so most text is ruled out quickly.
    memchr::memchr(0xF4, text.as_bytes()).is_some()
        && text
            .chars()
            .any(|character| invalid_byte(character).is_some())
}

/// Stores each byte as a character of its own, so that a search can match part of a character.
pub fn split_into_bytes(text: &str) -> String {
    to_bytes(text)
        .iter()
        .copied()
        .map(character_for_byte)
        .collect()
}

/// Returns the bytes of the Go string.
pub fn to_bytes(text: &str) -> Cow<'_, [u8]> {
    if !has_invalid_bytes(text) {
        return Cow::Borrowed(text.as_bytes());
    }

    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match invalid_byte(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    Cow::Owned(bytes)
}

/// Returns the Go string that has these bytes.
pub fn from_bytes(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Cow::Borrowed(text);
    }

    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(character_for_byte));
    }
    Cow::Owned(text)
}

/// Returns a character as Go decodes it, which makes an invalid byte U+FFFD.
pub fn rune(character: char) -> char {
    match invalid_byte(character) {
        Some(_) => char::REPLACEMENT_CHARACTER,
        None => character,
    }
}

/// Returns the characters that Go's `for range` yields for a string.
pub fn runes(text: &str) -> impl Iterator<Item = char> {
    text.chars().map(rune)
}

/// Converts a Go string to ordinary text, with U+FFFD for each invalid byte.
pub fn into_lossy(text: String) -> String {
    if !has_invalid_bytes(&text) {
        return text;
    }

    // Invalid bytes that ended up next to each other may form a valid character.
    runes(&from_bytes(&to_bytes(&text))).collect()
}

/// A Unicode general category, for which the standard library has no test.
struct Category(Option<Regex>);

impl Category {
    fn new(pattern: &str) -> Category {
        Category(Regex::new(pattern).ok())
    }

    fn contains(&self, character: char) -> bool {
        let Some(regex) = &self.0 else {
            return false;
        };
        regex.is_match(character.encode_utf8(&mut [0; 4]))
    }
}

/// Go's `unicode.IsLetter`.
pub fn is_letter(character: char) -> bool {
    static LETTERS: LazyLock<Category> = LazyLock::new(|| Category::new(r"\p{L}"));

    if character.is_ascii() {
        return character.is_ascii_alphabetic();
    }
    LETTERS.contains(character)
}

/// Go's `unicode.IsDigit`.
fn is_digit(character: char) -> bool {
    static DIGITS: LazyLock<Category> = LazyLock::new(|| Category::new(r"\p{Nd}"));

    if character.is_ascii() {
        return character.is_ascii_digit();
    }
    DIGITS.contains(character)
}

/// Returns whether a character may be part of an identifier.
pub fn is_word(character: char) -> bool {
    character == '_' || is_letter(character) || is_digit(character)
}

/// Go's `unicode.IsPunct`.
pub fn is_punctuation(character: char) -> bool {
    static PUNCTUATION: LazyLock<Category> = LazyLock::new(|| Category::new(r"\p{P}"));

    if character.is_ascii() {
        // Unicode counts these as symbols.
        return character.is_ascii_punctuation() && !"$+<=>^`|~".contains(character);
    }
    PUNCTUATION.contains(character)
}

/// Go's `unicode.IsPrint`.
pub fn is_printable(character: char) -> bool {
    static PRINTABLE: LazyLock<Category> =
        LazyLock::new(|| Category::new(r"[\p{L}\p{M}\p{N}\p{P}\p{S}]"));

    if character.is_ascii() {
        return !character.is_ascii_control();
    }
    PRINTABLE.contains(character)
}

/// Go's `unicode.ToUpper`. It maps one character to one, so `ß` stays as it is.
pub fn to_upper(character: char) -> char {
    let mut mapped = character.to_uppercase();
    if mapped.len() != 1 {
        return character;
    }
    mapped.next().unwrap_or(character)
}

/// Go's `unicode.ToLower`.
pub fn to_lower(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}
