//! Formats text for the editor to show, so that what users wrote can never turn into markup.

use gen_lsp_types::{MarkupContent, MarkupKind};

use crate::text::wording::{self, printable};

/// The characters that have a meaning in Markdown wherever they are.
const ALWAYS_SPECIAL: &str = "\\`*_[]<>&|~#$";
/// The characters that start a list or a horizontal rule, at the start of a line or after a number.
const SPECIAL_AT_START: &str = "-+=.)";

/// The format that the editor can show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Markup {
    Plain,
    Markdown,
}

impl Markup {
    /// Formats prose as one paragraph.
    pub fn text(self, text: &str) -> String {
        let words: Vec<&str> = text.split_whitespace().collect();
        let text = printable(&words.join(" ")).into_owned();
        if self == Markup::Plain {
            return text;
        }

        let after_number = text.find(|character: char| !character.is_ascii_digit());
        let mut escaped = String::with_capacity(text.len());
        for (offset, character) in text.char_indices() {
            let is_marker = Some(offset) == after_number && SPECIAL_AT_START.contains(character);
            if is_marker || ALWAYS_SPECIAL.contains(character) {
                escaped.push('\\');
            }
            escaped.push(character);
        }
        escaped
    }

    /// Formats a name or a value as code.
    pub fn code(self, text: &str) -> String {
        let text = printable(text);
        if self == Markup::Plain {
            return text.into_owned();
        }

        // A code span ends at a run of backticks that is as long as the one that opened it.
        let backtick_runs = text.split(|character| character != '`');
        let longest_run = backtick_runs.map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run + 1);
        if longest_run > 0 || text.is_empty() {
            format!("{fence} {text} {fence}")
        } else {
            format!("{fence}{text}{fence}")
        }
    }

    /// Formats several names as code, in a list that is cut short if it is long.
    pub fn codes(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        let codes = names.into_iter().map(|name| self.code(name.as_ref()));
        wording::join(codes.collect())
    }

    pub fn content(self, value: String) -> MarkupContent {
        let kind = match self {
            Markup::Plain => MarkupKind::PlainText,
            Markup::Markdown => MarkupKind::Markdown,
        };
        MarkupContent { kind, value }
    }
}
