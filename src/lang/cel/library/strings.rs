//! The functions on strings, including those that take regular expressions.
//!
//! In CEL an index counts characters. Here an offset counts bytes.

use std::rc::Rc;

use regex::Regex;

use crate::lang::cel::budget::Budget;
use crate::lang::cel::outcome::{EvalError, Failure, Outcome, Unsupported};
use crate::lang::cel::value::CelValue;
use crate::lang::regexp;
use crate::value::Text;

const OUT_OF_RANGE: EvalError = EvalError::Failed(Failure::IndexOutOfRange {
    container: "string",
});

pub(super) fn call(
    name: &str,
    operands: &[CelValue],
    budget: &mut Budget,
) -> Outcome<Option<CelValue>> {
    let [CelValue::Str(text), arguments @ ..] = operands else {
        return Ok(None);
    };
    let result = match (name, arguments) {
        ("size", []) => CelValue::Int(text.chars().count() as i64),
        ("contains", [CelValue::Str(part)]) => CelValue::Bool(text.contains(part.as_str())),
        ("startsWith", [CelValue::Str(part)]) => CelValue::Bool(text.starts_with(part.as_str())),
        ("endsWith", [CelValue::Str(part)]) => CelValue::Bool(text.ends_with(part.as_str())),
        ("lowerAscii", []) => CelValue::text(text.to_ascii_lowercase()),
        ("upperAscii", []) => CelValue::text(text.to_ascii_uppercase()),
        ("trim", []) => CelValue::text(text.trim()),
        ("charAt", [CelValue::Int(index)]) => {
            let rest = &text[offset_of(text, *index)?..];
            CelValue::text(rest.chars().take(1).collect::<String>())
        }
        ("indexOf", [CelValue::Str(part)]) => index_at(text, text.find(part.as_str())),
        ("lastIndexOf", [CelValue::Str(part)]) => index_at(text, text.rfind(part.as_str())),
        // An empty string is found where the search starts, even outside the text.
        ("indexOf" | "lastIndexOf", [CelValue::Str(part), CelValue::Int(from)])
            if part.is_empty() =>
        {
            CelValue::Int(*from)
        }
        ("indexOf", [CelValue::Str(part), CelValue::Int(from)]) => {
            index_at(text, find_from(text, part, *from)?)
        }
        ("lastIndexOf", [CelValue::Str(part), CelValue::Int(from)]) => {
            index_at(text, rfind_from(text, part, *from)?)
        }
        ("substring", [CelValue::Int(start)]) => CelValue::text(&text[offset_of(text, *start)?..]),
        ("substring", [CelValue::Int(start), CelValue::Int(end)]) => {
            let range = offset_of(text, *start)?..offset_of(text, *end)?;
            CelValue::text(text.get(range).ok_or(OUT_OF_RANGE)?)
        }
        ("replace", [CelValue::Str(old), CelValue::Str(new), limit @ ..]) => {
            let limit = result_limit(limit)?;
            let replacements = text.matches(old.as_str()).take(limit).count();
            budget.spend(replacements.saturating_mul(1 + new.len() / 4))?;
            CelValue::text(text.replacen(old.as_str(), new, limit))
        }
        ("split", [CelValue::Str(separator), limit @ ..]) => {
            budget.spend(text.len())?;
            split(text, separator, result_limit(limit)?)
        }
        ("matches" | "find" | "findAll", [CelValue::Str(pattern), limit @ ..]) => {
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
fn index_at(text: &str, offset: Option<usize>) -> CelValue {
    match offset {
        Some(offset) => CelValue::Int(text[..offset].chars().count() as i64),
        None => CelValue::Int(-1),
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
fn result_limit(operands: &[CelValue]) -> Outcome<usize> {
    match operands {
        [] => Ok(usize::MAX),
        [CelValue::Int(limit)] => Ok(usize::try_from(*limit).unwrap_or(usize::MAX)),
        _ => Err(EvalError::mismatch("a limit")),
    }
}

/// Splits a text into at most `limit` parts, of which the last holds the rest.
fn split(text: &str, separator: &str, limit: usize) -> CelValue {
    if !separator.is_empty() {
        return CelValue::List(text.splitn(limit, separator).map(CelValue::text).collect());
    }

    // Go splits between the characters. Rust would add an empty part at both ends.
    let starts = text.char_indices().map(|(offset, _)| offset).take(limit);
    let ends = starts.clone().skip(1).chain([text.len()]);
    let parts = starts.zip(ends).map(|(start, end)| &text[start..end]);
    CelValue::List(parts.map(CelValue::text).collect())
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
        "matches" => Ok(CelValue::Bool(regex.is_match(text))),
        "find" => Ok(CelValue::text(
            regex.find(text).map_or("", |found| found.as_str()),
        )),
        _ => {
            let mut matches = Vec::new();
            for found in regex.find_iter(text).take(limit) {
                // Each match may have searched to the end of the text.
                budget.spend(1 + pass_cost / 16)?;
                matches.push(CelValue::text(found.as_str()));
            }
            Ok(CelValue::List(matches.into()))
        }
    }
}

fn compile(pattern: &str) -> Outcome<Rc<Regex>> {
    match regexp::compile(pattern) {
        Some(regex) => Ok(regex),
        None if regexp::rejection_reason(pattern).is_some() => {
            Err(EvalError::failed("its regular expression is not valid"))
        }
        None => Err(Unsupported::LargePattern.into()),
    }
}
