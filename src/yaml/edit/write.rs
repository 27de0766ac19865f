//! Writes the text of new keys and values, in the style of what is around them.
//!
//! All text here starts at the left margin, has LF for line breaks, and does not end in one. The
//! caller indents it.

use crate::value::{Text, Value};
use crate::yaml::emit;

/// The value of an entry that is about to be written.
pub enum Content<'a> {
    New(&'a Value),
    /// A value that is written elsewhere in the document, and keeps its text.
    Moved(MovedText),
}

/// The text of an existing value, in both of the forms that its new place may need.
pub struct MovedText {
    /// What follows the key in a block mapping, from the colon on.
    pub block: String,
    /// The value in a flow mapping.
    pub flow: String,
    /// The comment lines above the key, each with its line break.
    pub comments_above: String,
}

/// How the text between brackets is written.
#[derive(Clone, Copy)]
pub struct FlowStyle<'a> {
    pub is_json: bool,
    /// One level of indentation, if each entry has a line of its own.
    pub indent: Option<&'a str>,
}

impl FlowStyle<'_> {
    pub fn key(self, key: &Text) -> String {
        self.value(&Value::Str(key.clone()))
    }

    pub fn value(self, value: &Value) -> String {
        match value {
            Value::Map(map) => {
                let entries = map
                    .iter()
                    .map(|(key, value)| format!("{}: {}", self.key(key), self.value(value)));
                self.enclose('{', entries.collect(), '}')
            }
            Value::List(items) => {
                let items = items.iter().map(|item| self.value(item));
                self.enclose('[', items.collect(), ']')
            }
            scalar => {
                let text = emit::inline(scalar);
                let is_bare_string = scalar.as_str().is_some() && !text.starts_with('"');
                if self.is_json && is_bare_string {
                    format!("\"{text}\"")
                } else {
                    text
                }
            }
        }
    }

    /// An entry whose value lies under one or more nested keys.
    pub fn entry(self, keys: &[Text], content: &Content) -> String {
        let mut text = match content {
            Content::New(value) => self.value(value),
            Content::Moved(moved) => moved.flow.clone(),
        };
        for (depth, key) in keys.iter().enumerate().rev() {
            text = format!("{}: {text}", self.key(key));
            if depth > 0 {
                text = self.enclose('{', vec![text], '}');
            }
        }
        text
    }

    pub fn enclose(self, open: char, members: Vec<String>, close: char) -> String {
        match self.indent {
            Some(indent) if !members.is_empty() => {
                let body = indent_following_lines(&members.join(",\n"), indent);
                format!("{open}\n{indent}{body}\n{close}")
            }
            _ => format!("{open}{}{close}", members.join(", ")),
        }
    }
}

/// A block entry whose value lies under one or more nested keys. `indent` is one level.
pub fn block_entry(keys: &[Text], content: &Content, indent: &str) -> String {
    let mut text = String::new();
    for key in keys.iter().rev() {
        let key = emit::inline(&Value::Str(key.clone()));
        text = match content {
            _ if !text.is_empty() => {
                format!("{key}:\n{indent}{}", indent_following_lines(&text, indent))
            }
            Content::New(value) => format!("{key}{}", block_value(value)),
            Content::Moved(moved) => format!("{}{key}{}", moved.comments_above, moved.block),
        };
    }
    text
}

/// What follows a key in a block mapping, from the colon on.
pub fn block_value(value: &Value) -> String {
    let mut text = ":".to_owned();
    emit::write_after_key(&mut text, value, 0);

    let is_literal = text.starts_with(": |");
    if value.as_str().is_some() && !is_literal {
        return format!(": {}", emit::inline(value));
    }
    text.pop();
    text
}

/// Indents every line but the first, which continues at the current position. Blank lines stay
/// blank, but a line break at the very end is indented for the text that follows it.
pub fn indent_following_lines(text: &str, indent: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for (number, line) in text.split_inclusive('\n').enumerate() {
        if number > 0 && line != "\n" {
            result += indent;
        }
        result += line;
    }
    if text.ends_with('\n') {
        result += indent;
    }
    result
}

/// Removes up to `width` columns of indentation from every line but the first.
pub fn unindent_following_lines(text: &str, width: usize) -> String {
    let mut lines = text.lines();
    let mut result = lines.next().unwrap_or_default().to_owned();
    for line in lines {
        let indent = line.len() - line.trim_start_matches([' ', '\t']).len();
        result.push('\n');
        result += &line[indent.min(width)..];
    }
    result
}

pub fn spaces(count: usize) -> String {
    " ".repeat(count)
}
