//! Sprig's functions for regular expressions. The pattern comes first, and the text second.

use std::ops::Range;
use std::rc::Rc;

use crate::lang::gotemplate::call::{Call, CallResult};
use crate::lang::gotemplate::pattern::{Match, Pattern};
use crate::lang::gotemplate::runtime::{ElementType, FunctionError, GoValue, List, RuntimeResult};
use crate::lang::gotemplate::text;

functions! { FUNCTIONS:
    ["regexMatch"](String, String) -> Bool = is_match;
    ["mustRegexMatch"](String, String) -> Bool = must_match;
    ["regexFind", "mustRegexFind"](String, String) -> String = find;
    ["regexFindAll", "mustRegexFindAll"](String, String, Int) -> List = find_all;
    ["regexSplit", "mustRegexSplit"](String, String, Int) -> List = split;
    ["regexReplaceAll", "mustRegexReplaceAll"](String, String, String) -> String =
        |call| replace_all(call, Replacement::Expanded);
    ["regexReplaceAllLiteral", "mustRegexReplaceAllLiteral"](String, String, String) -> String =
        |call| replace_all(call, Replacement::Literal);
    ["regexQuoteMeta"](String) -> String = quote_meta;
}

/// Compiles the first argument, and fails if it is not a valid pattern.
fn compile(call: &Call) -> RuntimeResult<Rc<Pattern>> {
    let source = call.text(0);
    match call.patterns.get(call, source)? {
        Some(pattern) => Ok(pattern),
        None => Err(call.error(FunctionError::unparsable(source, "a regular expression"))),
    }
}

fn is_match<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    // This is the only function that ignores an invalid pattern.
    let Some(pattern) = call.patterns.get(call, call.text(0))? else {
        return Ok(GoValue::Bool(false));
    };
    pattern.is_match(call, call.text(1)).map(GoValue::Bool)
}

fn must_match<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    compile(call)?
        .is_match(call, call.text(1))
        .map(GoValue::Bool)
}

/// Returns the third argument as a limit. A negative one means no limit.
fn limit_argument(call: &Call) -> usize {
    usize::try_from(call.int(2)).unwrap_or(usize::MAX)
}

fn find_ranges(call: &Call, limit: usize) -> RuntimeResult<Vec<Range<usize>>> {
    let pattern = compile(call)?;

    let mut ranges = Vec::new();
    for found in pattern.matches(call, call.text(1)).take(limit) {
        ranges.push(found?.range);
    }
    Ok(ranges)
}

fn find<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    match find_ranges(call, 1)?.pop() {
        Some(range) => Ok(GoValue::Str(&call.text(1)[range])),
        None => Ok(GoValue::Str("")),
    }
}

fn find_all<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let ranges = find_ranges(call, limit_argument(call))?;
    if ranges.is_empty() {
        return Ok(GoValue::List(List::Nil(ElementType::String)));
    }

    let text = call.text(1);
    call.new_string_list(ranges.into_iter().map(|range| &text[range]))
}

/// Go's `Regexp.Split`, whose limit is the number of parts. The last part is the unsplit rest.
fn split<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let text = call.text(1);
    let limit = limit_argument(call);
    let separators = find_ranges(call, limit)?;

    if limit == 0 {
        return Ok(GoValue::List(List::Nil(ElementType::String)));
    }
    if text.is_empty() && !call.text(0).is_empty() {
        return call.new_string_list([""]);
    }

    // An empty match at either end of the text does not produce an empty part.
    let mut parts = Vec::new();
    let mut previous = 0..0;
    for separator in separators {
        if parts.len() + 1 == limit {
            break;
        }
        if separator.end > 0 {
            parts.push(&text[previous.end..separator.start]);
        }
        previous = separator;
    }
    if previous.start < text.len() {
        parts.push(&text[previous.end..]);
    }
    call.new_string_list(parts)
}

/// How the replacement text is read.
#[derive(Clone, Copy)]
enum Replacement {
    Literal,
    /// `$1` and `${name}` stand for groups of the match, and `$$` for a dollar sign.
    Expanded,
}

fn replace_all<'a>(call: &Call<'_, 'a>, replacement: Replacement) -> CallResult<'a> {
    let pattern = compile(call)?;
    let text = call.text(1);

    let mut result = String::new();
    let mut copied_up_to = 0;
    for found in pattern.matches(call, text) {
        let found = found?;
        result.push_str(&text[copied_up_to..found.range.start]);
        copied_up_to = found.range.end;

        match replacement {
            Replacement::Literal => result.push_str(call.text(2)),
            Replacement::Expanded => push_expanded(call, &pattern, &found, &mut result)?,
        }
        call.check_text_size(result.len())?;
    }

    result.push_str(&text[copied_up_to..]);
    call.new_string(result)
}

fn push_expanded(
    call: &Call,
    pattern: &Pattern,
    found: &Match,
    out: &mut String,
) -> RuntimeResult<()> {
    let text = call.text(1);
    let mut rest = call.text(2);

    while let Some((literal, after_dollar)) = rest.split_once('$') {
        call.charge(1 + pattern.group_count() / 8)?;
        out.push_str(literal);

        // Without a name after it, a `$` stands for itself, and so does `$$`.
        let Some((name, after_name)) = split_group_name(after_dollar) else {
            out.push('$');
            rest = after_dollar.strip_prefix('$').unwrap_or(after_dollar);
            continue;
        };

        // A group that does not exist, or did not match, expands to nothing.
        call.charge_bytes(name.len())?;
        if let Some(range) = pattern.group(found, name) {
            out.push_str(&text[range]);
        }
        call.check_text_size(out.len())?;
        rest = after_name;
    }

    out.push_str(rest);
    Ok(())
}

/// Splits the text after a `$` into the name of a group and the rest.
fn split_group_name(text: &str) -> Option<(&str, &str)> {
    // The name is as long as possible, so `$1x` means `${1x}` and not `${1}x`.
    let inside = text.strip_prefix('{').unwrap_or(text);
    let rest = inside.trim_start_matches(text::is_word);
    let name = inside.strip_suffix(rest)?;

    if name.is_empty() {
        return None;
    }
    if text.starts_with('{') {
        return Some((name, rest.strip_prefix('}')?));
    }
    Some((name, rest))
}

fn quote_meta<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let mut quoted = String::new();
    for character in call.text(0).chars() {
        if r"\.+*?()|[]{}^$".contains(character) {
            quoted.push('\\');
        }
        quoted.push(character);
    }
    call.new_string(quoted)
}
