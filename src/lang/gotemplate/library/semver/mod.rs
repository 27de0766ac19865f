//! Sprig's functions for semantic versions, and the methods of a version.

mod constraint;

use std::cmp::Ordering;

use crate::lang::gotemplate::call::{Call, CallResult};
use crate::lang::gotemplate::error::Excerpt;
use crate::lang::gotemplate::runtime::{FunctionError, GoValue, RuntimeResult};
use crate::lang::gotemplate::version::Version;
use crate::lang::semver;

functions! { FUNCTIONS:
    ["semver"](String) -> Version = new_version;
    ["semverCompare"](String, String) -> Bool = satisfies_constraint;
}

functions! { METHODS:
    ["Major"]() -> Any = |call| Ok(GoValue::Uint64(receiver(call)?.parsed.numbers[MAJOR]));
    ["Minor"]() -> Any = |call| Ok(GoValue::Uint64(receiver(call)?.parsed.numbers[MINOR]));
    ["Patch"]() -> Any = |call| Ok(GoValue::Uint64(receiver(call)?.parsed.numbers[PATCH]));
    ["Prerelease"]() -> String = |call| Ok(GoValue::Str(receiver(call)?.parsed.prerelease));
    ["Metadata"]() -> String = |call| Ok(GoValue::Str(receiver(call)?.parsed.metadata));
    ["String", "Value"]() -> String = |call| call.new_string(receiver(call)?.parsed.to_string());
    ["IncMajor"]() -> Version = |call| increment(call, MAJOR);
    ["IncMinor"]() -> Version = |call| increment(call, MINOR);
    ["IncPatch"]() -> Version = |call| increment(call, PATCH);
    ["SetPrerelease"](String) -> Version = set_prerelease;
    ["SetMetadata"](String) -> Version = set_metadata;
}

// Go declares these on the pointer type, so only the direct result of `semver` has them.
functions! { POINTER_METHODS:
    ["Original"]() -> String = |call| Ok(GoValue::Str(receiver(call)?.original));
    ["Compare"](Version) -> Int = |call| Ok(GoValue::Int(compare(call)? as i64));
    ["Equal"](Version) -> Bool = |call| Ok(GoValue::Bool(compare(call)?.is_eq()));
    ["LessThan"](Version) -> Bool = |call| Ok(GoValue::Bool(compare(call)?.is_lt()));
    ["LessThanEqual"](Version) -> Bool = |call| Ok(GoValue::Bool(compare(call)?.is_le()));
    ["GreaterThan"](Version) -> Bool = |call| Ok(GoValue::Bool(compare(call)?.is_gt()));
    ["GreaterThanEqual"](Version) -> Bool = |call| Ok(GoValue::Bool(compare(call)?.is_ge()));
}

const MAJOR: usize = 0;
const MINOR: usize = 1;
const PATCH: usize = 2;

fn parse<'a>(call: &Call, text: &'a str) -> RuntimeResult<semver::Version<'a>> {
    call.charge(text.len())?;
    semver::Version::parse_lenient(text)
        .ok_or_else(|| call.error(FunctionError::unparsable(text, "a version")))
}

fn new_version<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let original = call.text(0);
    let version = Version {
        parsed: parse(call, original)?,
        original,
        is_pointer: true,
    };
    call.alloc(version).map(GoValue::Version)
}

fn satisfies_constraint<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let text = call.text(0);
    call.charge(2 * text.len())?;

    let version = parse(call, call.text(1))?;
    match constraint::check(text, &version) {
        Some(is_satisfied) => Ok(GoValue::Bool(is_satisfied)),
        None => Err(call.error(FunctionError::unparsable(text, "a version constraint"))),
    }
}

fn expect_version<'a>(call: &Call<'_, 'a>, value: GoValue<'a>) -> RuntimeResult<Version<'a>> {
    let GoValue::Version(version) = value else {
        return Err(call.wrong_type("a version", value));
    };
    call.charge(version.original.len() / 2)?;
    Ok(*version)
}

fn receiver<'a>(call: &Call<'_, 'a>) -> RuntimeResult<Version<'a>> {
    expect_version(call, call.receiver)
}

fn compare(call: &Call) -> RuntimeResult<Ordering> {
    let left = receiver(call)?;
    let right = expect_version(call, call.argument(0))?;
    Ok(left.parsed.compare(&right.parsed))
}

/// Returns the new prerelease or metadata. An empty one is allowed, and removes the old one.
fn suffix_argument<'a>(call: &Call<'_, 'a>, is_valid: fn(&str) -> bool) -> RuntimeResult<&'a str> {
    let suffix = call.text(0);
    if !suffix.is_empty() && !is_valid(suffix) {
        let suffix = Excerpt::new(suffix);
        return Err(call.error(FunctionError::InvalidVersionSuffix { suffix }));
    }
    Ok(suffix)
}

fn set_prerelease<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let prerelease = suffix_argument(call, semver::is_valid_prerelease)?;
    let mut version = receiver(call)?;
    version.parsed.prerelease = prerelease;
    finish_change(call, version)
}

fn set_metadata<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let metadata = suffix_argument(call, semver::is_valid_metadata)?;
    let mut version = receiver(call)?;
    version.parsed.metadata = metadata;
    finish_change(call, version)
}

/// Raises the number at `position`, and resets everything after it.
fn increment<'a>(call: &Call<'_, 'a>, position: usize) -> CallResult<'a> {
    let mut version = receiver(call)?;
    let parsed = &mut version.parsed;

    // The patch release after `1.2.3-rc.1` is `1.2.3` itself.
    if position != PATCH || parsed.prerelease.is_empty() {
        parsed.numbers[position] = parsed.numbers[position].wrapping_add(1);
    }
    parsed.numbers[position + 1..].fill(0);
    parsed.prerelease = "";
    parsed.metadata = "";

    finish_change(call, version)
}

/// Returns a changed version as Go does: by value, and with its text rewritten but the `v` kept.
fn finish_change<'a>(call: &Call<'_, 'a>, mut version: Version<'a>) -> CallResult<'a> {
    let prefix = if version.original.starts_with('v') {
        "v"
    } else {
        ""
    };
    version.original = call.alloc_text(&format!("{prefix}{}", version.parsed))?;
    version.is_pointer = false;

    call.alloc(version).map(GoValue::Version)
}
