//! A diff as Markdown that fits into a comment on a pull request.

use super::outline::{Entry, headline, outline};
use crate::capi::diff::Diff;
use crate::text::wording::{self, printable};

/// GitHub accepts 65,536 characters in a comment.
const MAX_BYTES: usize = 60_000;
const MAX_DETAILS: usize = 40;
const MAX_DETAIL_BYTES: usize = 400;

/// The characters that can start markup, a mention or a reference on GitHub.
const SPECIAL_CHARACTERS: &str = "\\*_[]<>&~|#!@$";

pub fn markdown(diff: &Diff) -> String {
    let mut text = format!("**varscope diff:** {}\n", headline(diff));
    let sections = outline(diff);
    for (position, section) in sections.iter().enumerate() {
        // Each section gets an equal share of the room that is left.
        let share = MAX_BYTES.saturating_sub(text.len()) / (sections.len() - position);
        let end = text.len() + share;

        text += &format!("\n### {}\n\n", section.title);
        for (index, entry) in section.entries.iter().enumerate() {
            let item = list_item(entry);
            if text.len() + item.len() > end {
                let rest = section.entries.len() - index;
                text += &format!("- {rest} more did not fit. Run `varscope diff` to see them.\n");
                break;
            }
            text += &item;
        }
    }
    text
}

fn list_item(entry: &Entry) -> String {
    let mut text = format!("- {}\n", escape(&entry.line));
    if entry.details.is_empty() {
        return text;
    }

    // Each detail is one line that starts with a sign or with `/`, so none can close the fence.
    text += "  ```diff\n";
    for detail in entry.details.iter().take(MAX_DETAILS) {
        text += &format!("  {}\n", printable(&shorten(detail)));
    }
    let rest = entry.details.len().saturating_sub(MAX_DETAILS);
    if rest > 0 {
        text += &format!("  # left out: {}\n", wording::count(rest, "more line"));
    }
    text + "  ```\n"
}

fn shorten(detail: &str) -> String {
    let end = detail.floor_char_boundary(MAX_DETAIL_BYTES);
    if end < detail.len() {
        format!("{} (cut)", &detail[..end])
    } else {
        detail.to_owned()
    }
}

/// Keeps code spans, and escapes everything outside them that could be markup.
///
/// A stray backtick in a name moves the spans. That is safe, since the rest is still escaped.
fn escape(line: &str) -> String {
    let line = printable(line);
    let pieces: Vec<&str> = line.split('`').collect();

    let mut text = String::new();
    for (position, piece) in pieces.iter().enumerate() {
        let is_code = position % 2 == 1 && position + 1 < pieces.len() && !piece.is_empty();
        if is_code {
            // Two backticks in a row would open a span of another kind.
            if text.ends_with('`') {
                text.push(' ');
            }
            text += &format!("`{piece}`");
            continue;
        }
        for character in piece.chars() {
            if SPECIAL_CHARACTERS.contains(character) {
                text.push('\\');
            }
            text.push(character);
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::escape;

    #[test]
    fn names_and_values_stay_text_in_markdown() {
        assert_eq!(
            escape("`a*b` is \"<b>[x](y)\n\""),
            "`a*b` is \"\\<b\\>\\[x\\](y)\\\\n\""
        );
        assert_eq!(escape("`a`<b>` c"), "`a`\\<b\\> c");
    }
}
