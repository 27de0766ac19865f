//! Semantic versions.

use std::cmp::Ordering;

use super::not_a;
use crate::lang::cel::eval::Outcome;
use crate::lang::cel::{Budget, Val};

pub(super) fn call(name: &str, operands: &[Val], _: &mut Budget) -> Outcome<Option<Val>> {
    let text = match (name, operands) {
        ("semver" | "isSemver", [Val::Str(text)] | [Val::Str(text), Val::Bool(false)]) => {
            text.to_string()
        }
        ("semver" | "isSemver", [Val::Str(text), Val::Bool(true)]) => normalised(text),
        ("major" | "minor" | "patch", [Val::Semver(text)]) => {
            let index = usize::from(name != "major") + usize::from(name == "patch");
            return Ok(parse(text).map(|(numbers, _)| Val::Int(numbers[index] as i64)));
        }
        _ => return Ok(None),
    };
    match (name, parse(&text).is_some()) {
        ("isSemver", valid) => Ok(Some(Val::Bool(valid))),
        (_, true) => Ok(Some(Val::Semver(text.into()))),
        (_, false) => Err(not_a("a semantic version", &text)),
    }
}

/// Without a `v` or leading zeros, and with all three numbers.
fn normalised(text: &str) -> String {
    let trimmed = |part: &str| {
        let rest = part.trim_start_matches('0');
        let was_zero = rest.len() < part.len() && !rest.starts_with(|c: char| c.is_ascii_digit());
        format!("{}{rest}", if was_zero { "0" } else { "" })
    };
    let mut parts: Vec<_> = text
        .strip_prefix('v')
        .unwrap_or(text)
        .splitn(3, '.')
        .map(trimmed)
        .collect();
    parts.resize(3, "0".to_owned());
    parts.join(".")
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Label<'a> {
    Number(u64),
    Word(&'a str),
    /// Stands for the absence of a pre-release, which comes after any.
    Release,
}

fn label(text: &str) -> Option<Label<'_>> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return text
            .parse()
            .ok()
            .filter(|_| text == "0" || !text.starts_with('0'))
            .map(Label::Number);
    }
    text.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        .then_some(Label::Word(text))
}

fn parse(text: &str) -> Option<([u64; 3], Vec<Label<'_>>)> {
    let text = text.split('+').next()?;
    let (numbers, labels) = match text.split_once('-') {
        Some((numbers, labels)) => (
            numbers,
            labels.split('.').map(label).collect::<Option<_>>()?,
        ),
        None => (text, vec![Label::Release]),
    };
    match numbers.split('.').map(label).collect::<Option<Vec<_>>>()?[..] {
        [
            Label::Number(major),
            Label::Number(minor),
            Label::Number(patch),
        ] => Some(([major, minor, patch], labels)),
        _ => None,
    }
}

pub(in crate::lang::cel) fn order(a: &str, b: &str) -> Option<Ordering> {
    Some(parse(a)?.cmp(&parse(b)?))
}
