//! Integers and strings under their verbs.

use super::{Printer, Spec, quote};
use crate::lang::gotemplate::text;

impl Printer<'_, '_> {
    pub(super) fn integer(&mut self, number: i128, verb: char) {
        let character = u32::try_from(number).ok().and_then(char::from_u32);
        let shown = character.unwrap_or(char::REPLACEMENT_CHARACTER);
        match verb {
            'c' => self.pad(&shown.to_string()),
            'q' => self.pad(&quote::enclose(&shown.to_string(), '\'', self.spec.plus)),
            'U' => {
                let digits = format!("{:04X}", number as u64);
                let zeros = "0".repeat(
                    self.spec
                        .precision
                        .unwrap_or(0)
                        .saturating_sub(digits.len()),
                );
                let sample =
                    character.filter(|character| self.spec.sharp && text::is_printable(*character));
                let sample = sample
                    .map(|character| format!(" '{character}'"))
                    .unwrap_or_default();
                self.pad_with(' ', &format!("U+{zeros}{digits}{sample}"));
            }
            _ => self.digits(number, verb),
        }
    }

    /// An unsigned integer under `%#v`.
    pub(super) fn hexadecimal(&mut self, number: i128) {
        self.spec.sharp = true;
        self.digits(number, 'x');
        self.spec.sharp = false;
    }

    fn digits(&mut self, number: i128, verb: char) {
        let Spec {
            sharp,
            zero,
            minus,
            width,
            precision,
            ..
        } = self.spec;
        if number == 0 && precision == Some(0) {
            return self.pad_with(' ', "");
        }
        let magnitude = number.unsigned_abs() as u64;
        let (prefix, digits) = match verb {
            'b' => ("0b", format!("{magnitude:b}")),
            'o' | 'O' => ("0", format!("{magnitude:o}")),
            'x' => ("0x", format!("{magnitude:x}")),
            'X' => ("0X", format!("{magnitude:X}")),
            _ => ("", magnitude.to_string()),
        };
        let sign = self.sign(number < 0);
        let least = precision.unwrap_or(if zero && !minus {
            width.saturating_sub(sign.len())
        } else {
            0
        });
        let zeros = "0".repeat(least.saturating_sub(digits.len()));
        let is_octal_already = prefix == "0" && (number == 0 || !zeros.is_empty());
        let prefix = if sharp && !is_octal_already {
            prefix
        } else {
            ""
        };
        self.pad_with(
            ' ',
            &[
                sign,
                if verb == 'O' { "0o" } else { "" },
                prefix,
                &zeros,
                &digits,
            ]
            .concat(),
        );
    }

    pub(super) fn string(&mut self, text: &str, verb: char) {
        if matches!(verb, 'x' | 'X') {
            return self.hex_dump(text, verb == 'X');
        }
        let cut = self
            .spec
            .precision
            .and_then(|count| text.char_indices().nth(count));
        let text = cut.map_or(text, |(end, _)| &text[..end]);
        if verb == 'q' && self.spec.sharp && quote::fits_backticks(text) {
            self.pad(&format!("`{text}`"));
        } else if verb == 'q' || self.spec.go_syntax {
            self.pad(&quote::enclose(text, '"', self.spec.plus));
        } else {
            self.pad(text);
        }
    }

    fn hex_dump(&mut self, text: &str, upper: bool) {
        let Spec {
            sharp,
            space,
            precision,
            ..
        } = self.spec;
        let mut dump = String::new();
        for (index, byte) in text::to_bytes(text)
            .iter()
            .take(precision.unwrap_or(usize::MAX))
            .enumerate()
        {
            if space && index > 0 {
                dump.push(' ');
            }
            if sharp && (space || index == 0) {
                dump.push_str("0x");
            }
            dump.extend(
                [byte >> 4, byte & 15]
                    .into_iter()
                    .filter_map(|digit| char::from_digit(digit.into(), 16)),
            );
        }
        if upper {
            dump.make_ascii_uppercase();
        }
        self.pad(&dump);
    }
}
