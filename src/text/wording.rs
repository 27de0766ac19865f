//! Helpers for writing messages: suggestions, lists, plurals and escaping.

use std::borrow::Cow;
use std::fmt::Display;

use strsim::osa_distance;

/// Longer names get no suggestion, because edit distance takes quadratic time.
const MAX_NAME_BYTES: usize = 256;
/// A shorter prefix or suffix is too weak a hint that two names are related.
const MIN_AFFIX_BYTES: usize = 4;
/// The number of phrases that a list shows, including the closing "N more".
const MAX_PHRASES: usize = 12;

/// Returns the known name that `name` is most likely a misspelling of. Case is ignored.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > MAX_NAME_BYTES {
        return None;
    }
    let lowercase_name = name.to_lowercase();
    let max_edits = lowercase_name.chars().count().div_ceil(3);

    let mut matches = Vec::new();
    for candidate in known {
        if candidate != name
            && let Some(distance) = distance(&lowercase_name, &candidate.to_lowercase(), max_edits)
        {
            matches.push((distance, candidate));
        }
    }

    // Ties go to the first name in alphabetical order, so the order of `known` does not matter.
    let (_, nearest) = matches.into_iter().min()?;
    Some(nearest)
}

/// Measures how different two names are, or returns `None` if they are unrelated.
fn distance(name: &str, candidate: &str, max_edits: usize) -> Option<usize> {
    if candidate.len().abs_diff(name.len()) <= max_edits {
        let edits = osa_distance(name, candidate);
        if edits <= max_edits {
            return Some(edits);
        }
    }

    // A name such as `podSecurity` for `podSecurityStandard` ranks below every typo.
    if is_affix_of(name, candidate) || is_affix_of(candidate, name) {
        return Some(max_edits + 1);
    }
    None
}

fn is_affix_of(part: &str, whole: &str) -> bool {
    part.len() >= MIN_AFFIX_BYTES && (whole.starts_with(part) || whole.ends_with(part))
}

/// Puts names in backticks and joins them as [`join`] does.
pub fn list(names: impl IntoIterator<Item = impl Display>) -> String {
    join(names.into_iter().map(|name| format!("`{name}`")).collect())
}

/// Joins phrases with commas and "and". A long list ends in "and N more".
pub fn join(mut phrases: Vec<String>) -> String {
    if phrases.len() > MAX_PHRASES {
        let shown = MAX_PHRASES - 1;
        let hidden = phrases.len() - shown;
        phrases.truncate(shown);
        phrases.push(format!("{hidden} more"));
    }

    match phrases.as_slice() {
        [] => "nothing".to_owned(),
        [only] => only.clone(),
        [rest @ .., last] => format!("{} and {last}", rest.join(", ")),
    }
}

/// Writes a number with its noun, such as `1 error`, `2 errors` or `2 classes`.
pub fn count(number: usize, noun: &str) -> String {
    if number == 1 {
        format!("1 {noun}")
    } else if noun.ends_with(['s', 'h']) {
        format!("{number} {noun}es")
    } else {
        format!("{number} {noun}s")
    }
}

/// Escapes the characters that could move a terminal's cursor, start a line, or change the
/// writing direction.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(needs_escape) {
        return Cow::Borrowed(text);
    }

    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if needs_escape(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    Cow::Owned(escaped)
}

/// Whether [`printable`] escapes a character.
pub fn needs_escape(character: char) -> bool {
    // The ranges contain Unicode's line and paragraph separators and its bidirectional controls.
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::{nearest, printable};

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
