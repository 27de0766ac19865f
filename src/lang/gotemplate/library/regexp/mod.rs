//! Sprig's regular expressions.

mod pattern;

use std::ops::Range;
use std::rc::Rc;

use regex_automata::util::captures::Captures;

use crate::lang::gotemplate::error::cite;
use crate::lang::gotemplate::runtime::{Call, Datum, Element, List, Outcome};
use crate::lang::gotemplate::text;
use pattern::Pattern;
pub use pattern::Patterns;

functions! { FUNCTIONS:
    ["regexMatch"](String, String) -> Bool = |call| match call.patterns.get(call, call.text(0))? {
        Some(pattern) => pattern.is_match(call, call.text(1)).map(Datum::Bool),
        None => Ok(Datum::Bool(false)),
    };
    ["mustRegexMatch"](String, String) -> Bool = |call| compile(call)?.is_match(call, call.text(1)).map(Datum::Bool);
    ["regexFind", "mustRegexFind"](String, String) -> String =
        |call| Ok(Datum::Str(matches(call, 1)?.pop().map_or("", |found| &call.text(1)[found])));
    ["regexFindAll", "mustRegexFindAll"](String, String, Int) -> List = find_all;
    ["regexSplit", "mustRegexSplit"](String, String, Int) -> List = split;
    ["regexReplaceAll", "mustRegexReplaceAll"](String, String, String) -> String = |call| replace(call, true);
    ["regexReplaceAllLiteral", "mustRegexReplaceAllLiteral"](String, String, String) -> String =
        |call| replace(call, false);
    ["regexQuoteMeta"](String) -> String = quote_meta;
}

fn compile(call: &Call) -> Outcome<Rc<Pattern>> {
    let invalid = || {
        call.fault(format!(
            "cannot read {} as a regular expression",
            cite(call.text(0))
        ))
    };
    call.patterns.get(call, call.text(0))?.ok_or_else(invalid)
}

/// A negative count stands for no limit.
fn count_argument(call: &Call) -> usize {
    usize::try_from(call.int(2)).unwrap_or(usize::MAX)
}

fn matches(call: &Call, most: usize) -> Outcome<Vec<Range<usize>>> {
    compile(call)?
        .matches(call, call.text(1))
        .take(most)
        .map(|found| Ok(found?.0))
        .collect()
}

fn find_all<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let found = matches(call, count_argument(call))?;
    if found.is_empty() {
        Ok(Datum::List(List::Nil(Element::String)))
    } else {
        call.string_list(found.into_iter().map(|found| &call.text(1)[found]))
    }
}

fn split<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let (text, most) = (call.text(1), count_argument(call));
    let separators = matches(call, most)?;
    if most == 0 {
        return Ok(Datum::List(List::Nil(Element::String)));
    }
    if text.is_empty() && !call.text(0).is_empty() {
        return call.string_list([""]);
    }
    let (mut parts, mut latest) = (Vec::new(), 0..0);
    for separator in separators {
        if parts.len() + 1 == most {
            break;
        }
        if separator.end > 0 {
            parts.push(&text[latest.end..separator.start]);
        }
        latest = separator;
    }
    if latest.start < text.len() {
        parts.push(&text[latest.end..]);
    }
    call.string_list(parts)
}

fn replace<'a>(call: &Call<'_, 'a>, expands: bool) -> Outcome<Datum<'a>> {
    let (pattern, text) = (compile(call)?, call.text(1));
    let (mut result, mut copied) = (String::new(), 0);
    for found in pattern.matches(call, text) {
        let (found, groups) = found?;
        result.push_str(&text[copied..found.start]);
        copied = found.end;
        if expands {
            expand(call, &pattern, &groups, &mut result)?;
        } else {
            result.push_str(call.text(2));
        }
        call.allow_text(result.len())?;
    }
    call.string(result + &text[copied..])
}

/// Writes the replacement with its `$1`, `${name}` and `$$` filled in.
fn expand(call: &Call, pattern: &Pattern, groups: &Captures, out: &mut String) -> Outcome<()> {
    let mut rest = call.text(2);
    while let Some((literal, after)) = rest.split_once('$') {
        call.charge(1 + pattern.group_count() / 8)?;
        out.push_str(literal);
        if let Some((name, after)) = reference(after) {
            call.charge_bytes(name.len())?;
            out.push_str(
                pattern
                    .group(groups, name)
                    .map_or("", |group| &call.text(1)[group]),
            );
            call.allow_text(out.len())?;
            rest = after;
        } else {
            out.push('$');
            rest = after.strip_prefix('$').unwrap_or(after);
        }
    }
    out.push_str(rest);
    Ok(())
}

/// The name after a `$`, taken as long as it can be, and the text after that.
fn reference(text: &str) -> Option<(&str, &str)> {
    let braced = text.strip_prefix('{');
    let inside = braced.unwrap_or(text);
    let (name, rest) =
        inside.split_at(inside.len() - inside.trim_start_matches(text::is_word).len());
    Some((
        name,
        if braced.is_some() {
            rest.strip_prefix('}')?
        } else {
            rest
        },
    ))
    .filter(|_| !name.is_empty())
}

fn quote_meta<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let mut quoted = String::new();
    for character in call.text(0).chars() {
        if r"\.+*?()|[]{}^$".contains(character) {
            quoted.push('\\');
        }
        quoted.push(character);
    }
    call.string(quoted)
}
