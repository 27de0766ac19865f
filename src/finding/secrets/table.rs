//! Finds any of many secret texts in a message, in time that hardly depends on their number.

use std::collections::BTreeMap;
use std::ops::Bound;

use super::Secrets;

/// A shorter value, such as `3`, occurs in many messages for other reasons.
pub const MIN_DISTINCT_LENGTH: usize = 4;
/// A message may cut a long value short. This much of its start gives it away.
pub const MIN_START_LENGTH: usize = 8;

/// Each secret text, with what is shown in its place.
#[derive(Default)]
pub struct Table(BTreeMap<String, String>);

/// Of two masks for one text the same one wins, whichever thread comes first. A placeholder
/// outranks [`Secrets::MASK`], because it also says that the value is not in the repository.
fn outranks(mask: &str, other: &str) -> bool {
    (mask == Secrets::MASK, mask) < (other == Secrets::MASK, other)
}

impl Table {
    pub fn insert(&mut self, text: String, mask: &str) {
        if !self.has(&text, mask) {
            self.0.insert(text, mask.to_owned());
        }
    }

    pub fn has(&self, text: &str, mask: &str) -> bool {
        self.mask_of(text)
            .is_some_and(|known| !outranks(mask, known))
    }

    pub fn mask_of(&self, text: &str) -> Option<&str> {
        self.0.get(text).map(String::as_str)
    }

    pub fn entries(&self) -> Vec<(String, String)> {
        self.0.clone().into_iter().collect()
    }

    /// Replaces each secret in a text. `replacement` gets the secret as found, and its mask.
    pub fn replace(&self, text: &str, replacement: impl Fn(&str, &str) -> String) -> String {
        let mut result = String::with_capacity(text.len());
        let mut offset = 0;
        while let Some(next) = text[offset..].chars().next() {
            let (before, rest) = text.split_at(offset);
            match self
                .cut_secret_at(rest)
                .or_else(|| self.secret_at(before, rest))
            {
                Some((length, mask)) => {
                    result += &replacement(&rest[..length], mask);
                    offset += length;
                }
                None => {
                    result.push(next);
                    offset += next.len_utf8();
                }
            }
        }
        result
    }

    /// The length and the mask of the longest secret that `rest` starts with.
    fn secret_at(&self, before: &str, rest: &str) -> Option<(usize, &str)> {
        // The last secret that sorts before a text either starts it, or shows how much of the text
        // any other secret could share.
        let mut probe = rest;
        while !probe.is_empty() {
            let (secret, mask) = self.last_up_to(probe)?;
            if !probe.starts_with(secret) {
                probe = &probe[..shared_length(probe, secret)];
                continue;
            }
            let is_distinct = secret.len() >= MIN_DISTINCT_LENGTH;
            if is_distinct || is_shown_as_value(before, &rest[secret.len()..]) {
                return Some((secret.len(), mask));
            }
            return None;
        }
        None
    }

    /// The same for the start of a long secret, which a message has cut short.
    fn cut_secret_at(&self, rest: &str) -> Option<(usize, &str)> {
        let mut later = self
            .0
            .range::<str, _>((Bound::Included(rest), Bound::Unbounded));
        let neighbours = self.last_up_to(rest).into_iter().chain(later.next());
        let (length, mask) = neighbours
            .map(|(secret, mask)| (shared_length(rest, secret), mask))
            .max()?;

        let after = &rest[length..];
        let is_cut = after.is_empty() || after.starts_with("...") || after.starts_with(['`', '"']);
        (length >= MIN_START_LENGTH && is_cut).then_some((length, mask))
    }

    fn last_up_to(&self, text: &str) -> Option<(&String, &String)> {
        self.0
            .range::<str, _>((Bound::Unbounded, Bound::Included(text)))
            .next_back()
    }
}

/// How many bytes two texts start with alike.
fn shared_length(left: &str, right: &str) -> usize {
    let pairs = left.chars().zip(right.chars());
    let shared = pairs.take_while(|(left, right)| left == right);
    shared.map(|(character, _)| character.len_utf8()).sum()
}

/// Whether a few characters stand where a message or a file shows a value.
fn is_shown_as_value(before: &str, after: &str) -> bool {
    const LEADS: [&str; 5] = ["\"", "'", ": ", " is ", "number "];
    LEADS.iter().any(|lead| before.ends_with(lead)) && !after.starts_with(char::is_alphanumeric)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_cut_and_short_secrets_are_found() {
        let mut table = Table::default();
        for text in ["word", "wordsmith", "wordy-and-very-long", "7"] {
            table.insert(text.to_owned(), "*");
        }
        let mask = |text| table.replace(text, |_, mask| mask.to_owned());

        assert_eq!(mask("a wordsmith, words, wor"), "a *, *s, wor");
        assert_eq!(
            mask("is wordy-and-v... or wordy-and-x"),
            "is *... or *y-and-x"
        );
        assert_eq!(
            mask("at most 7, but is 7, not \"77\""),
            "at most 7, but is *, not \"77\""
        );
    }
}
