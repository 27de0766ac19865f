//! The output of a formatting call, and the flags that apply to the value being printed.

use std::iter::repeat_n;

use crate::lang::gotemplate::output::NoteKind;
use crate::lang::gotemplate::runtime::Runtime;

/// The flags, width and precision between a `%` and its verb.
#[derive(Clone, Copy, Default)]
pub struct Spec {
    /// `+` always prints a sign, and makes `%q` escape everything outside ASCII.
    pub plus: bool,
    /// `-` pads on the right.
    pub minus: bool,
    /// `#` selects an alternate format, such as `0x` before a hexadecimal number.
    pub sharp: bool,
    /// A space leaves room for a sign, and separates the bytes of `%x`.
    pub space: bool,
    /// `0` pads with zeros.
    pub zero: bool,
    /// `%#v` prints a value as Go source code.
    pub go_syntax: bool,
    /// `%+v` prints the names of a struct's fields.
    pub field_names: bool,
    pub width: usize,
    pub precision: Option<usize>,
}

impl Spec {
    /// Returns what to print before the digits of a number that is not negative.
    pub fn positive_sign(&self) -> &'static str {
        if self.plus {
            "+"
        } else if self.space {
            " "
        } else {
            ""
        }
    }

    /// Returns the width that a number must reach with zeros after its sign.
    pub fn zero_padded_width(&self, sign: &str) -> usize {
        if self.zero && !self.minus {
            self.width.saturating_sub(sign.len())
        } else {
            0
        }
    }
}

/// Appends formatted values to a string.
pub struct Printer<'p, 'a> {
    pub runtime: &'p Runtime<'a>,
    pub out: &'p mut String,
    pub spec: Spec,
    /// Whether the value goes straight to the template's output, and not to a function's result.
    pub in_action: bool,
    /// Whether the value is inside a marker such as `%!d(...)`, where Go ignores `String` methods.
    pub in_error_marker: bool,
}

impl<'p, 'a> Printer<'p, 'a> {
    pub fn new(runtime: &'p Runtime<'a>, out: &'p mut String) -> Self {
        Printer {
            runtime,
            out,
            spec: Spec::default(),
            in_action: false,
            in_error_marker: false,
        }
    }

    pub fn note(&self, kind: NoteKind) {
        // An error marker has a note of its own, which covers everything inside it.
        if !self.in_error_marker {
            self.runtime.note(kind);
        }
    }

    /// Writes text padded to the width, with zeros if the flags ask for them.
    pub fn pad(&mut self, text: &str) {
        let filler = if self.spec.zero { '0' } else { ' ' };
        self.pad_with(filler, text);
    }

    /// Writes text padded to the width. Padding on the right is always spaces.
    pub fn pad_with(&mut self, filler: char, text: &str) {
        let missing = self.spec.width - text.chars().take(self.spec.width).count();

        if self.spec.minus {
            self.out.push_str(text);
            self.out.extend(repeat_n(' ', missing));
        } else {
            self.out.extend(repeat_n(filler, missing));
            self.out.push_str(text);
        }
    }
}
