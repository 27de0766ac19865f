//! The value that sprig's `semver` function returns.

use crate::lang::semver;

/// Go's `semver.Version` from Masterminds/semver 3.4, or a pointer to one.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Version<'a> {
    pub parsed: semver::Version<'a>,
    /// The text that the version was parsed from.
    pub original: &'a str,
    /// `semver` returns a pointer. Its methods return plain values, which have fewer methods.
    pub is_pointer: bool,
}
