//! Escapes names and descriptions, so that they stay plain text wherever a template puts them.

use crate::text::wording::{needs_escape, printable};

/// The characters that have a meaning anywhere in a line of Markdown.
const INLINE_MARKDOWN_SYNTAX: &str = "\\`*_[]|#~$";

/// The language of a page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Markup {
    Markdown,
    Html,
}

impl Markup {
    pub fn escape(self, text: &str) -> String {
        match self {
            Markup::Markdown => escape_markdown(text),
            Markup::Html => escape_html(text),
        }
    }

    /// Formats a text as inline code.
    pub fn code(self, text: &str) -> String {
        // Nothing can be escaped between backticks, and a `|` there would still end a table cell.
        let fits_in_backticks =
            !text.is_empty() && !text.contains(['`', '|']) && !text.contains(needs_escape);
        if self == Markup::Markdown && fits_in_backticks {
            format!("`{text}`")
        } else {
            format!("<code>{}</code>", self.escape(text))
        }
    }
}

/// Escapes text for the content of an element, or for an attribute in quotes.
pub fn escape_html(text: &str) -> String {
    printable_lines(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

/// Escapes text as a single line that is safe in a table cell and at the start of a paragraph.
fn escape_markdown(text: &str) -> String {
    // Leading spaces would start a code block.
    let text = printable_lines(text.trim_start());
    let block_marker = find_block_marker(&text);

    let mut escaped = String::new();
    for (offset, character) in text.char_indices() {
        if block_marker == Some(offset) || INLINE_MARKDOWN_SYNTAX.contains(character) {
            escaped.push('\\');
        }
        match character {
            '\n' => escaped.push_str("<br>"),
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Finds the character that would make a line a list item or the underline of a heading.
fn find_block_marker(text: &str) -> Option<usize> {
    if text.starts_with(['-', '+', '=']) {
        return Some(0);
    }

    // `12. a` is an item of a numbered list, but `1.30` is not.
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let after_marker = text[digits..].strip_prefix(['.', ')'])?;
    if digits > 0 && (after_marker.is_empty() || after_marker.starts_with(' ')) {
        Some(digits)
    } else {
        None
    }
}

/// Keeps line breaks as `\n`, turns tabs into spaces, and escapes other control characters.
fn printable_lines(text: &str) -> String {
    let lines: Vec<String> = text
        .lines()
        .map(|line| printable(&line.replace('\t', " ")).into_owned())
        .collect();
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::{Markup, escape_markdown};

    #[test]
    fn nothing_starts_a_block_or_ends_a_cell_in_markdown() {
        assert_eq!(escape_markdown("a | b\r\n# c"), r"a \| b<br>\# c");
        assert_eq!(escape_markdown("    - [x](y)"), r"\- \[x\](y)");
        assert_eq!(escape_markdown("12. <b>&lt;"), r"12\. &lt;b&gt;&amp;lt;");
        assert_eq!(escape_markdown("1.30 or 2. x"), "1.30 or 2. x");
        assert_eq!(escape_markdown("\\|\u{1b}"), r"\\\|\\u{1b}");
    }

    #[test]
    fn code_falls_back_to_an_element_where_backticks_would_break() {
        let code = |text: &str| Markup::Markdown.code(text);
        assert_eq!(code("<a>"), "`<a>`");
        assert_eq!(code("a|b"), r"<code>a\|b</code>");
        assert_eq!(code("`"), r"<code>\`</code>");
        assert_eq!(code("a\nb"), "<code>a<br>b</code>");
        assert_eq!(code(""), "<code></code>");
    }
}
