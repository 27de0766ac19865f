//! Go's view of a string: any bytes, and Unicode classes by general category.
//!
//! A byte that is not UTF-8 (from `b64dec`, or a `trunc` inside a character) is held as one of the last
//! 128 private-use characters. It then counts as one character, as in Go, and can be turned back.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

const STRAY_BYTE_BASE: u32 = 0x10_FF00;

/// The byte that a character holds, if it is not a real one.
pub fn stray_byte(character: char) -> Option<u8> {
    u32::from(character)
        .checked_sub(STRAY_BYTE_BASE)
        .map(|byte| byte as u8)
        .filter(|byte| !byte.is_ascii())
}

pub fn has_stray_bytes(text: &str) -> bool {
    // Only the last plane of Unicode starts with this byte.
    memchr::memchr(0xF4, text.as_bytes()).is_some()
        && text
            .chars()
            .any(|character| stray_byte(character).is_some())
}

/// Every byte beyond ASCII as a stray one, so that a search can match part of a character.
pub fn scatter(text: &str) -> String {
    let base = |byte: u8| if byte.is_ascii() { 0 } else { STRAY_BYTE_BASE };
    to_bytes(text)
        .iter()
        .filter_map(|byte| char::from_u32(base(*byte) + u32::from(*byte)))
        .collect()
}

pub fn to_bytes(text: &str) -> Cow<'_, [u8]> {
    if !has_stray_bytes(text) {
        return Cow::Borrowed(text.as_bytes());
    }
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match stray_byte(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    Cow::Owned(bytes)
}

/// A character as Go decodes it: a stray byte is U+FFFD.
pub fn rune(character: char) -> char {
    stray_byte(character).map_or(character, |_| char::REPLACEMENT_CHARACTER)
}

pub fn runes(text: &str) -> impl Iterator<Item = char> {
    text.chars().map(rune)
}

/// Text that can leave the engine, with U+FFFD for each stray byte.
pub fn finish(text: String) -> String {
    match to_bytes(&text) {
        Cow::Borrowed(_) => text,
        Cow::Owned(bytes) => runes(&from_bytes(&bytes)).collect(),
    }
}

pub fn from_bytes(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Cow::Borrowed(text);
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(
            chunk
                .invalid()
                .iter()
                .filter_map(|byte| char::from_u32(STRAY_BYTE_BASE + u32::from(*byte))),
        );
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
        self.0
            .as_ref()
            .is_some_and(|class| class.is_match(character.encode_utf8(&mut [0; 4])))
    }
}

pub fn is_letter(character: char) -> bool {
    static LETTERS: LazyLock<Class> = LazyLock::new(|| Class::new(r"\p{L}"));
    if character.is_ascii() {
        character.is_ascii_alphabetic()
    } else {
        LETTERS.holds(character)
    }
}

pub fn is_digit(character: char) -> bool {
    static DIGITS: LazyLock<Class> = LazyLock::new(|| Class::new(r"\p{Nd}"));
    if character.is_ascii() {
        character.is_ascii_digit()
    } else {
        DIGITS.holds(character)
    }
}

pub fn is_word(character: char) -> bool {
    character == '_' || is_letter(character) || is_digit(character)
}

pub fn is_punctuation(character: char) -> bool {
    static PUNCTUATION: LazyLock<Class> = LazyLock::new(|| Class::new(r"\p{P}"));
    if character.is_ascii() {
        return character.is_ascii_punctuation() && !"$+<=>^`|~".contains(character);
    }
    PUNCTUATION.holds(character)
}

pub fn is_printable(character: char) -> bool {
    static PRINTABLE: LazyLock<Class> =
        LazyLock::new(|| Class::new(r"[\p{L}\p{M}\p{N}\p{P}\p{S}]"));
    if character.is_ascii() {
        !character.is_ascii_control()
    } else {
        PRINTABLE.holds(character)
    }
}

/// Go maps one character to one, so `ß` stays as it is.
pub fn upper(character: char) -> char {
    let mut mapped = character.to_uppercase();
    if mapped.len() == 1 {
        mapped.next().unwrap_or(character)
    } else {
        character
    }
}

pub fn lower(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}
