//! Sprig's functions that indent, wrap and shorten text. Widths count bytes, not characters.

use super::strings::{checked_repeat, checked_replace};
use crate::lang::gotemplate::call::{Call, CallResult};
use crate::lang::gotemplate::runtime::GoValue;
use crate::lang::gotemplate::text;

functions! { FUNCTIONS:
    ["indent"](Int, String) -> String = |call| indent(call, "");
    ["nindent"](Int, String) -> String = |call| indent(call, "\n");
    ["wrap"](Int, String) -> String = |call| wrap(call, call.text(1), "\n", LongWords::Keep);
    ["wrapWith"](Int, String, String) -> String =
        |call| wrap(call, call.text(2), call.text(1), LongWords::Split);
    ["abbrev"](Int, String) -> String = |call| abbreviate(call, call.text(1), 0, call.int(0));
    ["abbrevboth"](Int, Int, String) -> String =
        |call| abbreviate(call, call.text(2), call.int(0), call.int(1));
    ["nospace"](String) -> String = remove_spaces;
    ["initials"](String) -> String = initials;
}

/// Indents every line of the second argument by the first, and puts `prefix` before it all.
fn indent<'a>(call: &Call<'_, 'a>, prefix: &str) -> CallResult<'a> {
    let margin = checked_repeat(call, " ", call.int(0))?;
    let lines = checked_replace(call, call.text(1), "\n", &format!("\n{margin}"))?;
    call.new_string([prefix, &margin, &lines].concat())
}

/// What wrapping does with a word that is longer than a line.
#[derive(Clone, Copy, PartialEq)]
enum LongWords {
    Keep,
    Split,
}

/// Wraps `text` at the width in the first argument.
fn wrap<'a>(
    call: &Call<'_, 'a>,
    text: &str,
    line_break: &str,
    long_words: LongWords,
) -> CallResult<'a> {
    call.charge(text.len() / 4)?;
    let width = call.int(0).max(1) as usize;
    let line_break = text::to_bytes(if line_break.is_empty() {
        "\n"
    } else {
        line_break
    });

    let bytes = text::to_bytes(text);
    let mut rest = &bytes[..];
    let mut wrapped = Vec::new();

    while rest.len() > width {
        if let Some(after_space) = rest.strip_prefix(b" ") {
            rest = after_space;
            continue;
        }

        let line_end = match memchr::memrchr(b' ', &rest[..=width]) {
            Some(space) => space,
            None if long_words == LongWords::Split => width,
            None => match memchr::memchr(b' ', rest) {
                Some(space) => space,
                None => break,
            },
        };
        let (line, after_line) = rest.split_at(line_end);

        wrapped.extend_from_slice(line);
        wrapped.extend_from_slice(&line_break);
        call.check_text_size(wrapped.len())?;

        // The line break takes the place of one space.
        rest = after_line.strip_prefix(b" ").unwrap_or(after_line);
    }

    wrapped.extend_from_slice(rest);
    call.new_string_from_bytes(&wrapped)
}

/// Shortens `text` to `width` bytes that start near `offset`, with `...` for what is left out.
fn abbreviate<'a>(call: &Call<'_, 'a>, text: &'a str, offset: i64, width: i64) -> CallResult<'a> {
    const DOTS: &[u8] = b"...";

    // Sprig leaves the text alone unless there is room for the dots and one more byte.
    let min_width = if offset > 0 { 7 } else { 4 };
    let bytes = text::to_bytes(text);
    if width < min_width || bytes.len() as i64 <= width {
        return Ok(GoValue::Str(text));
    }

    let room = width as usize - DOTS.len();
    let start = (offset.max(0) as usize).min(bytes.len() - room);

    // Leading dots are used only if they replace more than four bytes.
    let shortened = if start <= 4 {
        [&bytes[..room], DOTS].concat()
    } else if start + room < bytes.len() {
        [DOTS, &bytes[start..start + room - DOTS.len()], DOTS].concat()
    } else {
        [DOTS, &bytes[start..]].concat()
    };
    call.new_string_from_bytes(&shortened)
}

/// Reads each byte as a character, as sprig does in the next two. This garbles all but ASCII.
fn bytes_as_characters(text: &str) -> String {
    text::to_bytes(text)
        .iter()
        .copied()
        .map(char::from)
        .collect()
}

fn remove_spaces<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    call.charge(call.text(0).len() / 4)?;
    let text = bytes_as_characters(call.text(0));

    // Text without spaces is returned as it came, and so is not garbled.
    if !text.contains(char::is_whitespace) {
        return Ok(call.argument(0));
    }
    call.new_string(text.replace(char::is_whitespace, ""))
}

fn initials<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    call.charge(call.text(0).len() / 4)?;
    let text = bytes_as_characters(call.text(0));

    let initials: String = text
        .split_whitespace()
        .filter_map(|word| word.chars().next())
        .collect();
    call.new_string(initials)
}
