//! Prints integers and strings.

use data_encoding::HEXLOWER;

use super::printer::Printer;
use super::quote::{self, Charset};
use crate::lang::gotemplate::text;

impl Printer<'_, '_> {
    pub fn print_integer(&mut self, number: i128, verb: char) {
        let character = to_char(number).unwrap_or(char::REPLACEMENT_CHARACTER);

        match verb {
            'c' => self.pad(&character.to_string()),
            'q' => self.pad(&quote::quote_with(
                &character.to_string(),
                '\'',
                self.charset(),
            )),
            'U' => self.print_code_point(number),
            _ => self.print_digits(number, verb),
        }
    }

    /// Prints `%U`, such as `U+0041`, or `U+0041 'A'` with the `#` flag.
    fn print_code_point(&mut self, number: i128) {
        let digits = format!("{:04X}", number as u64);
        let min_digits = self.spec.precision.unwrap_or(0);
        let zeros = "0".repeat(min_digits.saturating_sub(digits.len()));

        let mut printed = format!("U+{zeros}{digits}");
        if self.spec.sharp
            && let Some(character) = to_char(number)
            && text::is_printable(character)
        {
            printed.extend([' ', '\'', character, '\'']);
        }
        self.pad_with(' ', &printed);
    }

    /// Prints an unsigned integer under `%#v`, which Go writes as `0x2a`.
    pub fn print_unsigned_literal(&mut self, number: i128) {
        self.spec.sharp = true;
        self.print_digits(number, 'x');
        self.spec.sharp = false;
    }

    fn print_digits(&mut self, number: i128, verb: char) {
        let spec = self.spec;

        // The precision is the least number of digits, and zero needs none.
        if number == 0 && spec.precision == Some(0) {
            self.pad_with(' ', "");
            return;
        }

        let magnitude = number.unsigned_abs() as u64;
        let digits = match verb {
            'b' => format!("{magnitude:b}"),
            'o' | 'O' => format!("{magnitude:o}"),
            'x' => format!("{magnitude:x}"),
            'X' => format!("{magnitude:X}"),
            _ => magnitude.to_string(),
        };

        let sign = if number < 0 {
            "-"
        } else {
            spec.positive_sign()
        };
        let min_digits = spec.precision.unwrap_or(spec.zero_padded_width(sign));
        let zeros = "0".repeat(min_digits.saturating_sub(digits.len()));

        let verb_prefix = if verb == 'O' { "0o" } else { "" };
        let sharp_prefix = match verb {
            _ if !spec.sharp => "",
            'b' => "0b",
            'x' => "0x",
            'X' => "0X",
            // An octal number needs a leading zero only if it has none yet.
            'o' | 'O' if number != 0 && zeros.is_empty() => "0",
            _ => "",
        };
        self.pad_with(
            ' ',
            &[sign, verb_prefix, sharp_prefix, &zeros, &digits].concat(),
        );
    }

    pub fn print_string(&mut self, mut text: &str, verb: char) {
        if matches!(verb, 'x' | 'X') {
            self.print_hex_bytes(text, verb);
            return;
        }

        // The precision is the most characters to print.
        if let Some(max_characters) = self.spec.precision
            && let Some((end, _)) = text.char_indices().nth(max_characters)
        {
            text = &text[..end];
        }

        if verb == 'q' && self.spec.sharp && quote::can_backquote(text) {
            self.pad(&format!("`{text}`"));
        } else if verb == 'q' || self.spec.go_syntax {
            self.pad(&quote::quote_with(text, '"', self.charset()));
        } else {
            self.pad(text);
        }
    }

    /// Prints a string under `%x` or `%X`, as two digits for each byte.
    fn print_hex_bytes(&mut self, text: &str, verb: char) {
        let spec = self.spec;
        let bytes = text::to_bytes(text);
        let max_bytes = spec.precision.unwrap_or(usize::MAX);

        let mut printed = String::new();
        for (index, byte) in bytes.iter().take(max_bytes).enumerate() {
            if spec.space && index > 0 {
                printed.push(' ');
            }
            if spec.sharp && (spec.space || index == 0) {
                printed.push_str("0x");
            }
            HEXLOWER.encode_append(&[*byte], &mut printed);
        }

        if verb == 'X' {
            printed.make_ascii_uppercase();
        }
        self.pad(&printed);
    }

    fn charset(&self) -> Charset {
        if self.spec.plus {
            Charset::Ascii
        } else {
            Charset::Unicode
        }
    }
}

fn to_char(number: i128) -> Option<char> {
    char::from_u32(u32::try_from(number).ok()?)
}
