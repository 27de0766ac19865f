//! Writes text as a Go literal.

use crate::lang::gotemplate::text;

/// The printable characters that a literal may contain without an escape.
#[derive(Clone, Copy, PartialEq)]
pub enum Charset {
    Ascii,
    Unicode,
}

/// Go's `strconv.Quote`, which puts text in double quotes and escapes what is not printable.
pub fn quote(text: &str) -> String {
    quote_with(text, '"', Charset::Unicode)
}

pub fn quote_with(text: &str, quote_mark: char, charset: Charset) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push(quote_mark);

    for character in text.chars() {
        let is_in_charset = character.is_ascii() || charset == Charset::Unicode;

        if let Some(byte) = text::invalid_byte(character) {
            push_hex_escape(&mut quoted, r"\x", byte.into(), 2);
        } else if character == quote_mark || character == '\\' {
            quoted.push('\\');
            quoted.push(character);
        } else if is_in_charset && text::is_printable(character) {
            quoted.push(character);
        } else {
            push_escape(&mut quoted, character);
        }
    }

    quoted.push(quote_mark);
    quoted
}

fn push_escape(out: &mut String, character: char) {
    match character {
        '\x07' => out.push_str(r"\a"),
        '\x08' => out.push_str(r"\b"),
        '\t' => out.push_str(r"\t"),
        '\n' => out.push_str(r"\n"),
        '\x0b' => out.push_str(r"\v"),
        '\x0c' => out.push_str(r"\f"),
        '\r' => out.push_str(r"\r"),
        _ if character.is_ascii() => push_hex_escape(out, r"\x", character.into(), 2),
        _ if character <= '\u{ffff}' => push_hex_escape(out, r"\u", character.into(), 4),
        _ => push_hex_escape(out, r"\U", character.into(), 8),
    }
}

fn push_hex_escape(out: &mut String, prefix: &str, code: u32, digit_count: u32) {
    out.push_str(prefix);
    for place in (0..digit_count).rev() {
        let digit = (code >> (4 * place)) & 0xf;
        out.extend(char::from_digit(digit, 16));
    }
}

/// Go's `strconv.CanBackquote`, which tells whether text can go between backticks unchanged.
pub fn can_backquote(text: &str) -> bool {
    text.chars().all(|character| match character {
        '\t' => true,
        '`' | '\u{feff}' => false,
        _ => !character.is_ascii_control() && text::invalid_byte(character).is_none(),
    })
}
