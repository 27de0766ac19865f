//! Text as a Go literal.

use crate::lang::gotemplate::text;

pub fn quote(text: &str) -> String {
    enclose(text, '"', false)
}

pub fn enclose(text: &str, mark: char, ascii_only: bool) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push(mark);
    for character in text.chars() {
        let (letter, digits, code) = match (character, text::stray_byte(character)) {
            (_, Some(byte)) => ('x', 2, byte.into()),
            _ if character == mark || character == '\\' => (character, 0, 0),
            _ if (character.is_ascii() || !ascii_only) && text::is_printable(character) => {
                quoted.push(character);
                continue;
            }
            ('\x07'..='\r', _) => (
                ['a', 'b', 't', 'n', 'v', 'f', 'r'][character as usize - 7],
                0,
                0,
            ),
            (..='\x7f', _) => ('x', 2, u32::from(character)),
            (..='\u{ffff}', _) => ('u', 4, character.into()),
            _ => ('U', 8, character.into()),
        };
        quoted.extend(['\\', letter]);
        quoted.extend(
            (0..digits)
                .rev()
                .filter_map(|place| char::from_digit(code >> (4 * place) & 15, 16)),
        );
    }
    quoted.push(mark);
    quoted
}

pub fn fits_backticks(text: &str) -> bool {
    text.chars().all(|character| {
        let is_control = character.is_ascii_control() && character != '\t';
        !is_control
            && !matches!(character, '`' | '\u{feff}')
            && text::stray_byte(character).is_none()
    })
}
