//! Semantic versions, such as `1.2.3-rc.1+build`.
//!
//! CEL follows the specification strictly, while sprig allows a `v`, leading zeros and missing
//! numbers. The two agree on everything after the numbers, and on the order of versions.

use std::cmp::Ordering;
use std::fmt;

/// A parsed semantic version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Version<'a> {
    /// The major, minor and patch numbers.
    pub numbers: [u64; 3],
    /// The text after the `-`. It is empty for a release.
    pub prerelease: &'a str,
    /// The text after the `+`, which plays no part in the order.
    pub metadata: &'a str,
}

impl<'a> Version<'a> {
    /// Parses a version that has exactly three numbers and no `v`.
    pub fn parse_strict(text: &'a str) -> Option<Version<'a>> {
        let parts = Parts::split(text)?;

        for identifier in parts.prerelease.split('.') {
            if is_numeric(identifier) && identifier.parse::<u64>().is_err() {
                return None;
            }
        }
        Some(parts.with_numbers(parse_numbers(parts.numbers)?))
    }

    /// Parses a version as Masterminds/semver 3.4 does: with an optional `v`, minor and patch.
    pub fn parse_lenient(text: &'a str) -> Option<Version<'a>> {
        let parts = Parts::split(text.strip_prefix('v').unwrap_or(text))?;

        let mut numbers = [0; 3];
        for (index, digits) in parts.numbers.split('.').enumerate() {
            *numbers.get_mut(index)? = digits.parse().ok()?;
        }
        Some(parts.with_numbers(numbers))
    }

    /// Compares two versions by precedence. Unlike `==`, this ignores the metadata.
    pub fn compare(&self, other: &Version) -> Ordering {
        // A release comes after all of its prereleases.
        let is_release = self.prerelease.is_empty();
        let other_is_release = other.prerelease.is_empty();

        self.numbers
            .cmp(&other.numbers)
            .then(is_release.cmp(&other_is_release))
            .then_with(|| identifiers(self.prerelease).cmp(identifiers(other.prerelease)))
    }
}

impl fmt::Display for Version<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.numbers;
        write!(formatter, "{major}.{minor}.{patch}")?;

        if !self.prerelease.is_empty() {
            write!(formatter, "-{}", self.prerelease)?;
        }
        if !self.metadata.is_empty() {
            write!(formatter, "+{}", self.metadata)?;
        }
        Ok(())
    }
}

/// A version whose numbers are still text, because each dialect reads them in its own way.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    /// The text before the prerelease and the metadata, such as `1.2.3` or `1.x`.
    pub numbers: &'a str,
    prerelease: &'a str,
    metadata: &'a str,
}

impl<'a> Parts<'a> {
    /// Splits a version, and returns `None` if its prerelease or metadata is malformed.
    pub fn split(text: &'a str) -> Option<Parts<'a>> {
        // The metadata goes first, because it may contain a `-`.
        let (rest, metadata) = split_suffix(text, '+', is_valid_metadata)?;
        let (numbers, prerelease) = split_suffix(rest, '-', is_valid_prerelease)?;

        Some(Parts {
            numbers,
            prerelease,
            metadata,
        })
    }

    /// Completes the version with the numbers that the caller has read.
    pub fn with_numbers(self, numbers: [u64; 3]) -> Version<'a> {
        Version {
            numbers,
            prerelease: self.prerelease,
            metadata: self.metadata,
        }
    }
}

fn split_suffix(text: &str, separator: char, is_valid: fn(&str) -> bool) -> Option<(&str, &str)> {
    match text.split_once(separator) {
        Some((rest, suffix)) if is_valid(suffix) => Some((rest, suffix)),
        Some(_) => None,
        None => Some((text, "")),
    }
}

/// Parses exactly three numbers without leading zeros, such as `1.33.0`.
pub fn parse_numbers(text: &str) -> Option<[u64; 3]> {
    let mut parts = text.splitn(3, '.');
    let mut numbers = [0; 3];

    for number in &mut numbers {
        let digits = parts.next()?;
        if !is_numeric(digits) || has_leading_zero(digits) {
            return None;
        }
        *number = digits.parse().ok()?;
    }
    Some(numbers)
}

/// Returns whether the text is identifiers of letters, digits and `-`, joined by dots.
pub fn is_valid_metadata(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';

    text.split('.')
        .all(|identifier| !identifier.is_empty() && identifier.bytes().all(is_allowed))
}

/// Returns whether the text is valid metadata in which no number has a leading zero.
pub fn is_valid_prerelease(text: &str) -> bool {
    is_valid_metadata(text) && !text.split('.').any(has_leading_zero)
}

fn is_numeric(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn has_leading_zero(text: &str) -> bool {
    text.len() > 1 && text.starts_with('0') && is_numeric(text)
}

/// One of the dot-separated parts of a prerelease. Numbers sort before words.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identifier<'a> {
    Number(u64),
    Word(&'a str),
}

fn identifiers(prerelease: &str) -> impl Iterator<Item = Identifier<'_>> {
    prerelease.split('.').map(|part| match part.parse() {
        Ok(number) => Identifier::Number(number),
        Err(_) => Identifier::Word(part),
    })
}

#[cfg(test)]
mod tests {
    use super::Version;

    #[test]
    fn versions_sort_by_precedence() {
        let ascending = [
            "1.0.0-2",
            "1.0.0-10",
            "1.0.0-rc",
            "1.0.0-rc.1",
            "1.0.0",
            "1.0.1+a",
        ];
        let versions = ascending.map(|text| Version::parse_strict(text).unwrap());

        for pair in versions.windows(2) {
            assert!(pair[0].compare(&pair[1]).is_lt(), "{pair:?}");
        }
    }

    #[test]
    fn the_dialects_differ_in_their_numbers() {
        for text in ["v1.2.0", "1.2", "1.02.0"] {
            assert_eq!(Version::parse_strict(text), None, "{text}");
            assert_eq!(Version::parse_lenient(text).unwrap().to_string(), "1.2.0");
        }
        for text in ["", "1.2.3.4", "1.2.3-", "1.2.3-01", "1.2.3+", "1.2.3+a_b"] {
            assert_eq!(Version::parse_strict(text), None, "{text}");
            assert_eq!(Version::parse_lenient(text), None, "{text}");
        }
    }
}
