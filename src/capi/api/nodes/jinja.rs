//! Finds text that Jinja is certain to reject, such as a Go template in a file's content.
//!
//! This is not a Jinja parser, so it misses some errors.

use crate::value::{TextMode, placeholder};

/// How much of an invalid tag a message shows.
const MAX_EXCERPT_BYTES: usize = 40;

/// The three kinds of Jinja tag.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TagKind {
    Statement,
    Expression,
    Comment,
}

impl TagKind {
    fn closing_delimiter(self) -> &'static str {
        match self {
            TagKind::Statement => "%}",
            TagKind::Expression => "}}",
            TagKind::Comment => "#}",
        }
    }
}

/// Scans the texts of one configuration in order. They all become one cloud-init document, so a
/// `{% raw %}` in one text still applies in the next.
#[derive(Default)]
pub struct Scanner {
    in_raw_block: bool,
}

impl Scanner {
    /// Returns the beginning of the first tag in `text` that Jinja cannot parse.
    pub fn first_invalid_tag<'a>(&mut self, text: &'a str, text_mode: TextMode) -> Option<&'a str> {
        if text_mode.allows_placeholders() && placeholder::is_sops_or_helm_value(text) {
            return None;
        }

        let mut rest = text;
        while let Some(brace) = rest.find('{') {
            let from_brace = &rest[brace..];
            let Some(kind) = self.tag_at_start(from_brace) else {
                rest = &from_brace[1..];
                continue;
            };

            // Every opening delimiter has two bytes.
            let Some((code, after)) = from_brace[2..].split_once(kind.closing_delimiter()) else {
                return if self.in_raw_block {
                    None
                } else {
                    Some(excerpt(from_brace))
                };
            };
            // `-` and `+` next to a delimiter control whitespace.
            let code = code.trim_matches(['-', '+']).trim();

            if kind == TagKind::Statement && matches!(code, "raw" | "endraw") {
                self.in_raw_block = code == "raw";
            } else if kind == TagKind::Expression && is_invalid_expression(code, text_mode) {
                let tag = &from_brace[..from_brace.len() - after.len()];
                return Some(excerpt(tag));
            }
            rest = after;
        }
        None
    }

    fn tag_at_start(&self, text: &str) -> Option<TagKind> {
        match text.get(..2)? {
            "{%" => Some(TagKind::Statement),
            "{{" if !self.in_raw_block => Some(TagKind::Expression),
            "{#" if !self.in_raw_block => Some(TagKind::Comment),
            _ => None,
        }
    }
}

/// Whether the code between `{{` and `}}` is empty, or is a Go template action.
///
/// Go's actions start with a dot, a dollar sign or a comment, or have a space between a function
/// and its arguments.
fn is_invalid_expression(code: &str, text_mode: TextMode) -> bool {
    if text_mode.has_placeholder(code) {
        return false;
    }

    let mut words = code.split_whitespace();
    let Some(first) = words.next() else {
        return true;
    };
    let is_function_name = first.chars().all(char::is_alphanumeric) && first != "not";
    let is_go_argument = |word: &str| word.starts_with(['$', '"']) || word == ".";

    first.starts_with(['.', '$', '/'])
        || (is_function_name && words.next().is_some_and(is_go_argument))
}

fn excerpt(text: &str) -> &str {
    let line = text.lines().next().unwrap_or(text);
    &line[..line.floor_char_boundary(MAX_EXCERPT_BYTES)]
}
