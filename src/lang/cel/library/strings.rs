//! Strings and regular expressions. Positions count characters.

use crate::lang::cel::eval::Outcome;
use crate::lang::cel::{Budget, Stop, Val};
use crate::lang::regexp;
use crate::value::Text;

pub(super) fn call(name: &str, operands: &[Val], budget: &mut Budget) -> Outcome<Option<Val>> {
    let [Val::Str(text), rest @ ..] = operands else {
        return Ok(None);
    };
    let position =
        |offset: Option<usize>| Val::Int(offset.map_or(-1, |at| text[..at].chars().count() as i64));
    Ok(Some(match (name, rest) {
        ("size", []) => Val::Int(text.chars().count() as i64),
        ("contains", [Val::Str(part)]) => Val::Bool(text.contains(part.as_str())),
        ("startsWith", [Val::Str(part)]) => Val::Bool(text.starts_with(part.as_str())),
        ("endsWith", [Val::Str(part)]) => Val::Bool(text.ends_with(part.as_str())),
        ("lowerAscii", []) => Val::text(text.to_ascii_lowercase()),
        ("upperAscii", []) => Val::text(text.to_ascii_uppercase()),
        ("trim", []) => Val::text(text.trim()),
        ("charAt", [Val::Int(index)]) => Val::text(
            text[offset(text, *index)?..]
                .chars()
                .take(1)
                .collect::<String>(),
        ),
        ("indexOf", [Val::Str(part)]) => position(text.find(part.as_str())),
        ("indexOf" | "lastIndexOf", [Val::Str(part), Val::Int(from)]) if part.is_empty() => {
            Val::Int(*from)
        }
        ("indexOf", [Val::Str(part), Val::Int(from)]) => position(
            start_of_search(text, *from)?
                .and_then(|from| Some(from + text[from..].find(part.as_str())?)),
        ),
        ("lastIndexOf", [Val::Str(part)]) => position(text.rfind(part.as_str())),
        ("lastIndexOf", [Val::Str(part), Val::Int(from)]) => {
            let end = start_of_search(text, *from)?
                .map(|from| text.floor_char_boundary(from + part.len()));
            position(end.and_then(|end| text[..end].rfind(part.as_str())))
        }
        ("substring", [Val::Int(start)]) => Val::text(&text[offset(text, *start)?..]),
        ("substring", [Val::Int(start), Val::Int(end)]) => Val::text(
            text.get(offset(text, *start)?..offset(text, *end)?)
                .ok_or_else(out_of_range)?,
        ),
        ("replace", [Val::Str(old), Val::Str(new), limit @ ..]) => {
            let limit = most(limit)?;
            budget.spend(
                text.matches(old.as_str())
                    .take(limit)
                    .count()
                    .saturating_mul(1 + new.len() / 4),
            )?;
            Val::text(text.replacen(old.as_str(), new, limit))
        }
        ("split", [Val::Str(separator), limit @ ..]) => {
            budget.spend(text.len())?;
            match (separator.is_empty(), limit) {
                (true, _) => {
                    let mut cuts: Vec<usize> = text
                        .char_indices()
                        .map(|(at, _)| at)
                        .take(most(limit)?)
                        .collect();
                    cuts.push(text.len());
                    Val::List(
                        cuts.windows(2)
                            .map(|cut| Val::text(&text[cut[0]..cut[1]]))
                            .collect(),
                    )
                }
                (false, _) => Val::List(
                    text.splitn(most(limit)?, separator.as_str())
                        .map(Val::text)
                        .collect(),
                ),
            }
        }
        ("matches" | "find" | "findAll", [Val::Str(pattern), limit @ ..]) => {
            search(name, text, pattern, most(limit)?, budget)?
        }
        _ => return Ok(None),
    }))
}

fn out_of_range() -> Stop {
    Stop::failed("a position lies outside its string")
}

/// The byte at which a character starts. The end of the text counts as one.
fn offset(text: &str, index: i64) -> Outcome<usize> {
    let mut offsets = text
        .char_indices()
        .map(|(offset, _)| offset)
        .chain([text.len()]);
    usize::try_from(index)
        .ok()
        .and_then(|index| offsets.nth(index))
        .ok_or_else(out_of_range)
}

/// `None` past the end of the text.
fn start_of_search(text: &str, index: i64) -> Outcome<Option<usize>> {
    if index < 0 {
        Err(out_of_range())
    } else {
        Ok(offset(text, index).ok().filter(|at| *at < text.len()))
    }
}

/// An optional last operand that limits the number of results. A negative one does not.
fn most(limit: &[Val]) -> Outcome<usize> {
    match limit {
        [] => Ok(usize::MAX),
        [Val::Int(limit)] => Ok(usize::try_from(*limit).unwrap_or(usize::MAX)),
        _ => Err(Stop::mismatch("a limit")),
    }
}

fn search(name: &str, text: &str, pattern: &Text, limit: usize, budget: &mut Budget) -> Outcome {
    // A counted repetition makes a short pattern into a large automaton.
    let size = pattern
        .len()
        .saturating_mul(if pattern.contains('{') { 8 } else { 1 });
    let pass = text.len().saturating_mul(1 + size / 16);
    budget.spend_on_pattern(pattern)?;
    budget.spend(pass)?;
    let regex = regexp::compile(pattern).ok_or_else(|| match regexp::fault(pattern) {
        Some(_) => Stop::failed("its pattern is not valid"),
        None => Stop::Unsupported("its pattern is too large".to_owned()),
    })?;
    Ok(match name {
        "matches" => Val::Bool(regex.is_match(text)),
        "find" => Val::text(regex.find(text).map_or("", |found| found.as_str())),
        _ => {
            // Each match may have searched to the end of the text.
            let found = regex.find_iter(text).take(limit);
            let paid = found.map(|found| {
                budget
                    .spend(1 + pass / 16)
                    .map(|()| Val::text(found.as_str()))
            });
            Val::List(paid.collect::<Outcome<_>>()?)
        }
    })
}
