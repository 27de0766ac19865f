//! Small helpers for the text of messages.

use std::borrow::Cow;
use std::fmt::Display;

/// The known name that `name` most likely misspells.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > 256 {
        return None;
    }
    let lower = name.to_lowercase();
    let limit = lower.chars().count().div_ceil(3);
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let extends = |long: &str, short: &str| {
            short.len() >= 4 && (long.starts_with(short) || long.ends_with(short))
        };
        let edits = match candidate.len().abs_diff(lower.len()) <= limit {
            true => strsim::osa_distance(&lower, &candidate),
            false => usize::MAX,
        };
        if edits <= limit {
            Some(edits)
        } else {
            (extends(&candidate, &lower) || extends(&lower, &candidate)).then_some(limit + 1)
        }
    };
    let candidates = known.into_iter().filter(|candidate| *candidate != name);
    candidates
        .filter_map(|candidate| Some((distance(candidate)?, candidate)))
        .min()
        .map(|(_, candidate)| candidate)
}

/// Names in backticks, joined with commas and "and". A long list is cut.
pub fn list(names: impl IntoIterator<Item = impl Display>) -> String {
    join(names.into_iter().map(|name| format!("`{name}`")).collect())
}

/// Phrases joined with commas and "and". A long list is cut.
pub fn join(mut phrases: Vec<String>) -> String {
    const MOST: usize = 12;
    if phrases.len() > MOST {
        let hidden = phrases.len() - (MOST - 1);
        phrases.truncate(MOST - 1);
        phrases.push(format!("{hidden} more"));
    }
    match phrases.split_last() {
        None => "nothing".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
    }
}

/// `1 error`, `2 errors`, `2 classes`.
pub fn count(number: usize, noun: &str) -> String {
    match number {
        1 => format!("1 {noun}"),
        _ if noun.ends_with(['s', 'h']) => format!("{number} {noun}es"),
        _ => format!("{number} {noun}s"),
    }
}

/// Text that cannot move the cursor, start a line or turn the writing direction of a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    let hidden =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(hidden) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if hidden(c) {
            shown.extend(c.escape_default())
        } else {
            shown.push(c)
        }
    }
    Cow::Owned(shown)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_name_is_within_a_few_edits_or_extends_the_typo() {
        assert_eq!(nearest("regoin", ["size", "region"]), Some("region"));
        assert_eq!(
            nearest("podSecurity", ["podSecurityStandard"]),
            Some("podSecurityStandard")
        );
        assert_eq!(nearest("colour", ["size", "region"]), None);
    }

    #[test]
    fn control_characters_are_shown_as_escapes() {
        assert_eq!(printable("a\u{1b}[31m\nb"), "a\\u{1b}[31m\\nb");
    }
}
