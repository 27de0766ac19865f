//! Facts about Go's and sprig's functions that their signatures do not give.

use std::borrow::Cow;

use super::term::Term;
use crate::lang::gotemplate::{Function, Type};

/// The functions that can fail on some values of any of their arguments.
const FALLIBLE_FUNCTIONS: [&str; 24] = [
    "buildCustomCert",
    "call",
    "chunk",
    "decryptAES",
    "derivePassword",
    "dig",
    "index",
    "len",
    "mustChunk",
    "mustDateModify",
    "mustFromJson",
    "mustSlice",
    "mustToDate",
    "must_date_modify",
    "randInt",
    "semver",
    "semverCompare",
    "seq",
    "slice",
    "substr",
    "until",
    "untilStep",
    "urlJoin",
    "urlParse",
];

/// Returns the name of a function without sprig's `must`, which changes only how it fails.
pub fn plain_name(name: &str) -> Cow<'_, str> {
    match name
        .strip_prefix("must")
        .and_then(|rest| rest.split_at_checked(1))
    {
        Some((initial, rest)) => Cow::Owned(initial.to_ascii_lowercase() + rest),
        None => Cow::Borrowed(name),
    }
}

pub fn may_return_collection(function: &Function) -> bool {
    matches!(function.result, Type::Any | Type::List | Type::Map)
}

/// Whether a function takes long to run even on short arguments.
pub fn is_slow(name: &str) -> bool {
    name.starts_with("gen") || matches!(name, "derivePassword" | "bcrypt" | "htpasswd")
}

/// Whether the value of an argument that has the right type can make a function fail.
pub fn can_fail_on(name: &str, position: usize, value: &Term) -> bool {
    match name {
        "has" | "mustHas" => position == 1 && value.kind() != Type::List,
        "div" | "divf" | "mod" => position > 0 && value.as_constant().is_none(),
        "repeat" | "indent" | "nindent" => position == 0 && value.as_constant().is_none(),
        // The first argument is the pattern.
        _ if name.starts_with("regex") || name.starts_with("mustRegex") => {
            position == 0 && value.as_constant().is_none()
        }
        _ => name.starts_with("gen") || FALLIBLE_FUNCTIONS.contains(&name),
    }
}
