//! Finds the `{{ ... }}` actions of a chart's template, and the blocks that they form.
//!
//! Unlike the parser for a class's templates, this accepts Helm's functions and broken templates.

use std::ops::Range;

/// One `{{ ... }}` that is not a comment.
pub struct Action<'a> {
    pub range: Range<usize>,
    /// The text between the braces, without the trim markers.
    pub code: &'a str,
}

/// A named template.
pub struct Definition<'a> {
    pub name: &'a str,
    /// The text between the `define` and its `end`.
    pub body: Range<usize>,
}

impl<'a> Action<'a> {
    /// The first word, such as `if` or `end`.
    pub fn keyword(&self) -> &'a str {
        let is_word = |character: char| character.is_ascii_alphabetic();
        let rest = self.code.trim_start_matches(is_word);
        &self.code[..self.code.len() - rest.len()]
    }

    /// Whether the action starts a block that an `end` closes.
    pub fn opens_block(&self) -> bool {
        matches!(self.keyword(), "if" | "with" | "range" | "define" | "block")
    }

    /// The string that follows a word, as in `include "name"`.
    pub fn string_after(&self, word: &str) -> Option<&'a str> {
        self.code.match_indices(word).find_map(|(start, _)| {
            let rest = self.code[start + word.len()..].trim_start();
            let (text, _) = rest.strip_prefix('"')?.split_once('"')?;
            Some(text)
        })
    }
}

/// Returns the actions of a template, up to the first one that is not closed.
pub fn actions(text: &str) -> Vec<Action<'_>> {
    let mut actions = Vec::new();
    let mut offset = 0;
    while let Some(distance) = text[offset..].find("{{") {
        let start = offset + distance;
        let rest = &text[start + 2..];
        let is_comment = without_trim_markers(rest).starts_with("/*");
        let length = if is_comment {
            comment_length(rest)
        } else {
            code_length(rest)
        };
        let Some(length) = length else {
            break;
        };

        offset = start + length + "{{}}".len();
        if !is_comment {
            actions.push(Action {
                range: start..offset,
                code: without_trim_markers(&rest[..length]),
            });
        }
    }
    actions
}

fn without_trim_markers(code: &str) -> &str {
    let code = code.strip_prefix('-').unwrap_or(code);
    code.strip_suffix('-').unwrap_or(code).trim()
}

fn comment_length(rest: &str) -> Option<usize> {
    let comment_end = rest.find("*/")?;
    Some(comment_end + rest[comment_end..].find("}}")?)
}

fn code_length(rest: &str) -> Option<usize> {
    offsets_outside_strings(rest).find(|&offset| rest[offset..].starts_with("}}"))
}

/// Returns the offset of each character of some code that is not in a string literal.
pub fn offsets_outside_strings(code: &str) -> impl Iterator<Item = usize> {
    let mut open_quote = None;
    let mut is_escaped = false;
    code.char_indices().filter_map(move |(offset, character)| {
        match open_quote {
            None if matches!(character, '"' | '`' | '\'') => open_quote = Some(character),
            None => return Some(offset),
            Some(_) if is_escaped => is_escaped = false,
            Some(quote) if character == quote => open_quote = None,
            // A raw string has no escapes.
            Some(quote) => is_escaped = character == '\\' && quote != '`',
        }
        None
    })
}

/// Returns the named templates that a file defines.
pub fn definitions(text: &str) -> Vec<Definition<'_>> {
    let mut definitions = Vec::new();
    let mut open_blocks = Vec::new();
    for action in actions(text) {
        if action.opens_block() {
            open_blocks.push(action);
        } else if action.keyword() == "end"
            && let Some(opening) = open_blocks.pop()
            && opening.keyword() == "define"
            && let Some(name) = opening.string_after("define")
        {
            let body = opening.range.end..action.range.start;
            definitions.push(Definition { name, body });
        }
    }
    definitions
}
