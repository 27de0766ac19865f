//! The functions on strings, including those that take regular expressions.
//!
//! In CEL an index counts characters. Here an offset counts bytes.

use std::rc::Rc;

use regex::Regex;

use crate::lang::cel::budget::Budget;
use crate::lang::cel::eval::{Failure, Outcome, Stop, Unsupported};
use crate::lang::cel::value::Val;
use crate::lang::regexp;
use crate::value::Text;

const OUT_OF_RANGE: Stop = Stop::Failed(Failure::IndexOutOfRange {
    container: "string",
});

pub(super) fn call(name: &str, operands: &[Val], budget: &mut Budget) -> Outcome<Option<Val>> {
    let [Val::Str(text), arguments @ ..] = operands else {
        return Ok(None);
    };
    let result = match (name, arguments) {
        ("size", []) => Val::Int(text.chars().count() as i64),
        ("contains", [Val::Str(part)]) => Val::Bool(text.contains(part.as_str())),
        ("startsWith", [Val::Str(part)]) => Val::Bool(text.starts_with(part.as_str())),
        ("endsWith", [Val::Str(part)]) => Val::Bool(text.ends_with(part.as_str())),
        ("lowerAscii", []) => Val::text(text.to_ascii_lowercase()),
        ("upperAscii", []) => Val::text(text.to_ascii_uppercase()),
        ("trim", []) => Val::text(text.trim()),
        ("charAt", [Val::Int(index)]) => {
            let rest = &text[offset_of(text, *index)?..];
            Val::text(rest.chars().take(1).collect::<String>())
        }
        ("indexOf", [Val::Str(part)]) => index_at(text, text.find(part.as_str())),
        ("lastIndexOf", [Val::Str(part)]) => index_at(text, text.rfind(part.as_str())),
        // An empty string is found where the search starts, even outside the text.
        ("indexOf" | "lastIndexOf", [Val::Str(part), Val::Int(from)]) if part.is_empty() => {
            Val::Int(*from)
        }
        ("indexOf", [Val::Str(part), Val::Int(from)]) => {
            index_at(text, find_from(text, part, *from)?)
        }
        ("lastIndexOf", [Val::Str(part), Val::Int(from)]) => {
            index_at(text, rfind_from(text, part, *from)?)
        }
        ("substring", [Val::Int(start)]) => Val::text(&text[offset_of(text, *start)?..]),
        ("substring", [Val::Int(start), Val::Int(end)]) => {
            let range = offset_of(text, *start)?..offset_of(text, *end)?;
            Val::text(text.get(range).ok_or(OUT_OF_RANGE)?)
        }
        ("replace", [Val::Str(old), Val::Str(new), limit @ ..]) => {
            let limit = result_limit(limit)?;
            let replacements = text.matches(old.as_str()).take(limit).count();
            budget.spend(replacements.saturating_mul(1 + new.len() / 4))?;
            Val::text(text.replacen(old.as_str(), new, limit))
        }
        ("split", [Val::Str(separator), limit @ ..]) => {
            budget.spend(text.len())?;
            split(text, separator, result_limit(limit)?)
        }
        ("matches" | "find" | "findAll", [Val::Str(pattern), limit @ ..]) => {
            search(name, text, pattern, result_limit(limit)?, budget)?
        }
        _ => return Ok(None),
    };
    Ok(Some(result))
}

/// Converts an index to an offset. The index just after the last character is valid.
fn offset_of(text: &str, index: i64) -> Outcome<usize> {
    let index = usize::try_from(index).map_err(|_| OUT_OF_RANGE)?;
    let starts = text.char_indices().map(|(offset, _)| offset);
    starts.chain([text.len()]).nth(index).ok_or(OUT_OF_RANGE)
}

/// Converts the offset of a match to an index. Without a match, the index is -1.
fn index_at(text: &str, offset: Option<usize>) -> Val {
    match offset {
        Some(offset) => Val::Int(text[..offset].chars().count() as i64),
        None => Val::Int(-1),
    }
}

/// Converts the index at which a search starts. Returns `None` at or past the end of the text.
fn search_start(text: &str, index: i64) -> Outcome<Option<usize>> {
    let index = usize::try_from(index).map_err(|_| OUT_OF_RANGE)?;
    Ok(text.char_indices().nth(index).map(|(offset, _)| offset))
}

/// Returns the offset of the first match that starts at or after the index `from`.
fn find_from(text: &str, part: &str, from: i64) -> Outcome<Option<usize>> {
    let Some(start) = search_start(text, from)? else {
        return Ok(None);
    };
    Ok(text[start..].find(part).map(|offset| start + offset))
}

/// Returns the offset of the last match that starts at or before the index `from`.
fn rfind_from(text: &str, part: &str, from: i64) -> Outcome<Option<usize>> {
    let Some(start) = search_start(text, from)? else {
        return Ok(None);
    };
    let end = text.floor_char_boundary(start + part.len());
    Ok(text[..end].rfind(part))
}

/// Reads an optional last operand that limits the number of results. A negative one does not.
fn result_limit(operands: &[Val]) -> Outcome<usize> {
    match operands {
        [] => Ok(usize::MAX),
        [Val::Int(limit)] => Ok(usize::try_from(*limit).unwrap_or(usize::MAX)),
        _ => Err(Stop::mismatch("a limit")),
    }
}

/// Splits a text into at most `limit` parts, of which the last holds the rest.
fn split(text: &str, separator: &str, limit: usize) -> Val {
    if !separator.is_empty() {
        return Val::List(text.splitn(limit, separator).map(Val::text).collect());
    }

    // Go splits between the characters. Rust would add an empty part at both ends.
    let starts = text.char_indices().map(|(offset, _)| offset).take(limit);
    let ends = starts.clone().skip(1).chain([text.len()]);
    let parts = starts.zip(ends).map(|(start, end)| &text[start..end]);
    Val::List(parts.map(Val::text).collect())
}

/// Implements `matches`, `find` and `findAll`.
fn search(
    function: &str,
    text: &str,
    pattern: &Text,
    limit: usize,
    budget: &mut Budget,
) -> Outcome {
    // A counted repetition makes a short pattern into a large automaton.
    let expansion = if pattern.contains('{') { 8 } else { 1 };
    let automaton_size = pattern.len().saturating_mul(expansion);
    let pass_cost = text.len().saturating_mul(1 + automaton_size / 16);
    budget.spend_on_pattern(pattern)?;
    budget.spend(pass_cost)?;

    let regex = compile(pattern)?;
    match function {
        "matches" => Ok(Val::Bool(regex.is_match(text))),
        "find" => Ok(Val::text(
            regex.find(text).map_or("", |found| found.as_str()),
        )),
        _ => {
            let mut matches = Vec::new();
            for found in regex.find_iter(text).take(limit) {
                // Each match may have searched to the end of the text.
                budget.spend(1 + pass_cost / 16)?;
                matches.push(Val::text(found.as_str()));
            }
            Ok(Val::List(matches.into()))
        }
    }
}

fn compile(pattern: &str) -> Outcome<Rc<Regex>> {
    match regexp::compile(pattern) {
        Some(regex) => Ok(regex),
        None if regexp::fault(pattern).is_some() => {
            Err(Stop::failed("its regular expression is not valid"))
        }
        None => Err(Unsupported::LargePattern.into()),
    }
}
