//! Keeps a name or a description text, wherever a template puts it.

use crate::text::wording::printable;

/// The language of a page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Markup {
    Markdown,
    Html,
}

impl Markup {
    pub fn text(self, text: &str) -> String {
        match self {
            Markup::Markdown => markdown(text),
            Markup::Html => html(text),
        }
    }

    /// The text in the type of code.
    pub fn code(self, text: &str) -> String {
        // Within backticks nothing can be escaped, and a table would still end its cell at a pipe.
        let suits_backticks =
            !text.is_empty() && !text.contains(['`', '|']) && printable(text) == text;
        match self {
            Markup::Markdown if suits_backticks => format!("`{text}`"),
            _ => format!("<code>{}</code>", self.text(text)),
        }
    }
}

fn lines(text: &str) -> impl Iterator<Item = String> {
    text.lines()
        .map(|line| printable(&line.replace('\t', " ")).into_owned())
}

/// For an element, or an attribute in quotes.
pub fn html(text: &str) -> String {
    let line = |line: String| {
        line.replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;")
            .replace('"', "&quot;")
            .replace('\'', "&#39;")
    };
    lines(text).map(line).collect::<Vec<_>>().join("\n")
}

/// One line, which can stand in a table's cell or start a paragraph.
fn markdown(text: &str) -> String {
    let joined = lines(text.trim_start()).collect::<Vec<_>>().join("\n");
    let after_digits = joined.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = after_digits.len() < joined.len()
        && after_digits
            .get(1..)
            .is_some_and(|it| it.is_empty() || it.starts_with(' '));
    let mut escaped = String::new();
    for (offset, c) in joined.char_indices() {
        let starts_block = (offset == 0 && "-+=".contains(c))
            || (is_numbered && offset == joined.len() - after_digits.len() && ".)".contains(c));
        match c {
            '\n' => escaped += "<br>",
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            _ if starts_block || "\\`*_[]|#~$".contains(c) => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_starts_a_block_or_ends_a_cell_in_markdown() {
        let cases = [
            ("a | b\r\n# c", r"a \| b<br>\# c"),
            ("    - [x](y)", r"\- \[x\](y)"),
            ("12. <b>&lt;", r"12\. &lt;b&gt;&amp;lt;"),
            ("1.30 or 2. x", "1.30 or 2. x"),
            ("\\|\u{1b}", r"\\\|\\u{1b}"),
        ];
        cases
            .iter()
            .for_each(|(text, expected)| assert_eq!(markdown(text), *expected));
    }

    #[test]
    fn code_falls_back_to_an_element_where_backticks_would_not_hold() {
        let shown = ["<a>", "a|b", "`", "a\nb", ""].map(|text| Markup::Markdown.code(text));
        assert_eq!(
            shown,
            [
                "`<a>`",
                r"<code>a\|b</code>",
                r"<code>\`</code>",
                "<code>a<br>b</code>",
                "<code></code>"
            ]
        );
    }
}
