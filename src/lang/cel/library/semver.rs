//! The functions that Kubernetes adds to CEL for semantic versions.

use std::cmp::Ordering;

use crate::lang::cel::outcome::{Outcome, unparsable};
use crate::lang::cel::{Budget, CelValue};
use crate::lang::semver::Version;

/// Calls a version function. Returns `None` if there is none for this name and these operands.
pub(super) fn call(name: &str, operands: &[CelValue], _: &mut Budget) -> Outcome<Option<CelValue>> {
    let text = match (name, operands) {
        ("major", [CelValue::Semver(text)]) => return Ok(number_at(text, 0)),
        ("minor", [CelValue::Semver(text)]) => return Ok(number_at(text, 1)),
        ("patch", [CelValue::Semver(text)]) => return Ok(number_at(text, 2)),
        // The optional second argument asks for the text to be normalized first.
        ("semver" | "isSemver", [CelValue::Str(text), CelValue::Bool(true)]) => normalize(text),
        (
            "semver" | "isSemver",
            [CelValue::Str(text)] | [CelValue::Str(text), CelValue::Bool(false)],
        ) => text.to_string(),
        _ => return Ok(None),
    };

    let is_valid = Version::parse_strict(&text).is_some();
    if name == "isSemver" {
        return Ok(Some(CelValue::Bool(is_valid)));
    }
    if !is_valid {
        return Err(unparsable("a semantic version", &text));
    }
    Ok(Some(CelValue::Semver(text.into())))
}

fn number_at(version: &str, index: usize) -> Option<CelValue> {
    let number = *Version::parse_strict(version)?.numbers.get(index)?;
    Some(CelValue::Int(number as i64))
}

/// Removes the `v` and leading zeros, and fills in missing numbers with 0.
fn normalize(text: &str) -> String {
    let text = text.strip_prefix('v').unwrap_or(text);

    let mut parts: Vec<String> = text.splitn(3, '.').map(trim_leading_zeros).collect();
    parts.resize(3, "0".to_owned());
    parts.join(".")
}

fn trim_leading_zeros(part: &str) -> String {
    let rest = part.trim_start_matches('0');

    // One zero stays if it is the whole number, as in `00` or `00-rc`.
    if part.starts_with('0') && !rest.starts_with(|next: char| next.is_ascii_digit()) {
        return format!("0{rest}");
    }
    rest.to_owned()
}

/// Compares two versions by precedence. Returns `None` if either is not valid.
pub(in crate::lang::cel) fn compare(left: &str, right: &str) -> Option<Ordering> {
    let left = Version::parse_strict(left)?;
    let right = Version::parse_strict(right)?;
    Some(left.compare(&right))
}
