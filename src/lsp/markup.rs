//! Text for the editor to show, in which what users wrote can never turn into markup.

use gen_lsp_types::{MarkupContent, MarkupKind};

use crate::text::wording::{self, printable};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Markup {
    #[default]
    Plain,
    Markdown,
}

impl Markup {
    /// One paragraph of prose.
    pub fn text(self, text: &str) -> String {
        let text = one_line(text);
        if self == Markup::Plain {
            return text;
        }
        // A list or a rule can start with the first character that is no digit.
        let marker = text.find(|character: char| !character.is_ascii_digit());
        let mut escaped = String::with_capacity(text.len());
        for (offset, character) in text.char_indices() {
            if "\\`*_[]<>&|~#$".contains(character)
                || (Some(offset) == marker && "-+=.)".contains(character))
            {
                escaped.push('\\');
            }
            escaped.push(character);
        }
        escaped
    }

    pub fn code(self, text: &str) -> String {
        let text = printable(text);
        let longest_run = text
            .split(|character| character != '`')
            .map(str::len)
            .max()
            .unwrap_or(0);
        let (fence, padding) = (
            "`".repeat(longest_run + 1),
            if longest_run > 0 || text.is_empty() {
                " "
            } else {
                ""
            },
        );
        match self {
            Markup::Plain => text.into_owned(),
            Markup::Markdown => format!("{fence}{padding}{text}{padding}{fence}"),
        }
    }

    /// A long list is cut.
    pub fn codes(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        wording::join(
            names
                .into_iter()
                .map(|name| self.code(name.as_ref()))
                .collect(),
        )
    }

    pub fn content(self, value: String) -> MarkupContent {
        MarkupContent {
            kind: if self == Markup::Plain {
                MarkupKind::PlainText
            } else {
                MarkupKind::Markdown
            },
            value,
        }
    }
}

fn one_line(text: &str) -> String {
    printable(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}
