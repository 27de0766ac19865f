//! Applies the operation of a placeholder, such as the `#v` of `${VERSION#v}`.
//!
//! The operations look like the shell's. Where they differ, this follows `drone/envsubst`, the
//! library that clusterctl uses.

use regex::Regex;

use crate::text::Span;
use crate::value::placeholder;

/// An operator comes before any that is a prefix of it.
const OPERATORS: [&str; 13] = [
    "^^", ",,", "##", "%%", "//", "/#", "/%", "^", ",", "#", "%", "/", ":",
];

/// Which match of a pattern is removed.
#[derive(Clone, Copy)]
enum Match {
    Shortest,
    Longest,
}

/// Applies an operation to a value. Returns `None` if the operation is malformed.
pub fn apply(value: &str, operation: &str) -> Option<String> {
    if operation == placeholder::LENGTH_OPERATION {
        return Some(value.len().to_string());
    }
    let Some(operator) = OPERATORS
        .iter()
        .find(|known| operation.starts_with(**known))
    else {
        return Some(value.to_owned());
    };

    // An operator that changes the case takes no argument, and all others need one.
    let argument = &operation[operator.len()..];
    let changes_case = operator.starts_with(['^', ',']);
    if changes_case != argument.is_empty() {
        return None;
    }

    let (first, rest) = value.split_at(value.chars().next().map_or(0, char::len_utf8));
    Some(match *operator {
        "^^" => value.to_uppercase(),
        ",," => value.to_lowercase(),
        "^" => first.to_uppercase() + rest,
        "," => first.to_lowercase() + rest,
        "#" => remove_prefix(value, argument, Match::Shortest),
        "##" => remove_prefix(value, argument, Match::Longest),
        "%" => remove_suffix(value, argument, Match::Shortest),
        "%%" => remove_suffix(value, argument, Match::Longest),
        ":" => substring(value, argument).unwrap_or(value).to_owned(),
        _ => replace(value, operator, argument)?,
    })
}

/// Finds the first `${` that clusterctl cannot parse.
pub fn first_malformed(text: &str) -> Option<Span> {
    let mut offset = 0;
    while let Some(distance) = text[offset..].find('$') {
        let start = offset + distance;
        let rest = &text[start..];
        if rest.starts_with("${") && !is_well_formed(text, start) {
            return Some(Span::new(start, start + 2));
        }

        // `$$` is an escaped dollar sign, so its second character starts nothing.
        let length = if rest.starts_with("$$") { 2 } else { 1 };
        offset = start + length;
    }
    None
}

/// Whether clusterctl can parse the `${` at the offset `start`.
fn is_well_formed(text: &str, start: usize) -> bool {
    let body = &text[start + 2..];
    let after_name = body.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');

    // A default can be any text, even one of several lines.
    if after_name.len() < body.len() && placeholder::default_value(after_name).is_some() {
        return true;
    }
    placeholder::parse_at(text, start).is_some_and(|found| apply("", found.operation).is_some())
}

/// Applies one of the operators `/`, `//`, `/#` and `/%`.
fn replace(value: &str, operator: &str, argument: &str) -> Option<String> {
    let (from, to) = split_replacement(argument)?;
    let replaced = match operator {
        "//" => Some(value.replace(&from, &to)),
        "/" => Some(value.replacen(&from, &to, 1)),
        // Unlike the shell, envsubst does not replace a prefix or a suffix with nothing.
        _ if to.is_empty() => None,
        "/#" => value.strip_prefix(&from).map(|rest| format!("{to}{rest}")),
        _ => value.strip_suffix(&from).map(|rest| format!("{rest}{to}")),
    };
    Some(replaced.unwrap_or_else(|| value.to_owned()))
}

/// Splits `from/to`, in which a backslash escapes a slash or a backslash.
fn split_replacement(argument: &str) -> Option<(String, String)> {
    let mut from = None;
    let mut current = String::new();
    let mut characters = argument.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '/' if from.is_none() => from = Some(std::mem::take(&mut current)),
            '\\' => {
                let escaped = characters.next_if(|next| matches!(next, '/' | '\\'));
                current.push(escaped.unwrap_or('\\'));
            }
            _ => current.push(character),
        }
    }

    let from = from.filter(|from| !from.is_empty())?;
    Some((from, current))
}

/// Applies `OFFSET` or `OFFSET:LENGTH`, which count bytes.
fn substring<'a>(value: &'a str, argument: &str) -> Option<&'a str> {
    let (offset, length) = match argument.split_once(':') {
        Some((offset, length)) => (offset, length.parse().ok()?),
        None => (argument, usize::MAX),
    };
    let start = offset.parse::<usize>().ok()?.min(value.len());
    let end = start.saturating_add(length).min(value.len());
    value.get(start..end)
}

/// Removes a prefix that matches a glob and is not empty.
fn remove_prefix(value: &str, glob: &str, wanted: Match) -> String {
    let Some(pattern) = glob_to_regex(glob) else {
        return value.to_owned();
    };
    let mut lengths = (1..=value.len())
        .filter(|&length| value.is_char_boundary(length) && pattern.is_match(&value[..length]));
    let length = match wanted {
        Match::Shortest => lengths.next(),
        Match::Longest => lengths.next_back(),
    };
    value[length.unwrap_or(0)..].to_owned()
}

/// envsubst reverses both texts and removes a prefix, so a class in brackets does not work here.
fn remove_suffix(value: &str, glob: &str, wanted: Match) -> String {
    reversed(&remove_prefix(&reversed(value), &reversed(glob), wanted))
}

fn reversed(text: &str) -> String {
    text.chars().rev().collect()
}

/// Converts a glob in which, as in a file name, `*` and `?` do not match a slash.
fn glob_to_regex(glob: &str) -> Option<Regex> {
    let mut pattern = String::from("^(?s)");
    let mut is_in_class = false;
    let mut characters = glob.chars();
    while let Some(character) = characters.next() {
        match character {
            '*' if !is_in_class => pattern += "[^/]*",
            '?' if !is_in_class => pattern += "[^/]",
            '[' if !is_in_class => {
                is_in_class = true;
                pattern.push('[');
            }
            ']' if is_in_class => {
                is_in_class = false;
                pattern.push(']');
            }
            '-' | '^' if is_in_class => pattern.push(character),
            '\\' => pattern += &regex::escape(&characters.next().unwrap_or('\\').to_string()),
            _ => pattern += &regex::escape(&character.to_string()),
        }
    }
    pattern.push('$');
    Regex::new(&pattern).ok()
}
