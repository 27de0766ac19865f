//! Indenting, wrapping and shortening text. Widths count bytes.

use super::strings;
use crate::lang::gotemplate::runtime::{Call, Datum, Outcome};
use crate::lang::gotemplate::text;

functions! { FUNCTIONS:
    ["indent"](Int, String) -> String = |call| indent(call, "");
    ["nindent"](Int, String) -> String = |call| indent(call, "\n");
    ["wrap"](Int, String) -> String = |call| wrap(call, call.text(1), "\n", false);
    ["wrapWith"](Int, String, String) -> String = |call| wrap(call, call.text(2), call.text(1), true);
    ["abbrev"](Int, String) -> String = |call| abbreviate(call, call.text(1), 0, call.int(0));
    ["abbrevboth"](Int, Int, String) -> String = |call| abbreviate(call, call.text(2), call.int(0), call.int(1));
    ["nospace"](String) -> String = remove_spaces;
    ["initials"](String) -> String = initials;
}

fn indent<'a>(call: &Call<'_, 'a>, lead: &str) -> Outcome<Datum<'a>> {
    let margin = strings::repeat(call, " ", call.int(0))?;
    call.string(
        [
            lead,
            &margin,
            &strings::replace(call, call.text(1), "\n", &format!("\n{margin}"))?,
        ]
        .concat(),
    )
}

fn wrap<'a>(
    call: &Call<'_, 'a>,
    text: &str,
    newline: &str,
    cuts_words: bool,
) -> Outcome<Datum<'a>> {
    call.charge(text.len() / 4)?;
    let width = call.int(0).max(1) as usize;
    let newline = text::to_bytes(if newline.is_empty() { "\n" } else { newline });
    let bytes = text::to_bytes(text);
    let mut rest = &bytes[..];
    let mut wrapped = Vec::new();
    while rest.len() > width {
        let (end, resume) = match memchr::memrchr(b' ', &rest[..=width]) {
            _ if rest[0] == b' ' => {
                rest = &rest[1..];
                continue;
            }
            Some(space) => (space, space + 1),
            None if cuts_words => (width, width),
            None => match memchr::memchr(b' ', rest) {
                Some(space) => (space, space + 1),
                None => break,
            },
        };
        wrapped.extend_from_slice(&rest[..end]);
        wrapped.extend_from_slice(&newline);
        call.allow_text(wrapped.len())?;
        rest = &rest[resume..];
    }
    wrapped.extend_from_slice(rest);
    call.string_of_bytes(&wrapped)
}

fn abbreviate<'a>(
    call: &Call<'_, 'a>,
    text: &'a str,
    offset: i64,
    width: i64,
) -> Outcome<Datum<'a>> {
    const DOTS: &[u8] = b"...";
    let bytes = text::to_bytes(text);
    if width < 4 || (offset > 0 && width < 7) || bytes.len() as i64 <= width {
        return Ok(Datum::Str(text));
    }
    let room = width as usize - DOTS.len();
    let start = (offset.max(0) as usize).min(bytes.len() - room);
    let parts: &[&[u8]] = if start <= 4 {
        &[&bytes[..room], DOTS]
    } else if start + room < bytes.len() {
        &[DOTS, &bytes[start..start + room - DOTS.len()], DOTS]
    } else {
        &[DOTS, &bytes[start..]]
    };
    call.string_of_bytes(&parts.concat())
}

/// Sprig reads each byte as a character here, which garbles all but ASCII.
fn latin1(text: &str) -> String {
    text::to_bytes(text)
        .iter()
        .copied()
        .map(char::from)
        .collect()
}

fn remove_spaces<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    call.charge(call.text(0).len() / 4)?;
    let text = latin1(call.text(0));
    if text.contains(char::is_whitespace) {
        call.string(text.replace(char::is_whitespace, ""))
    } else {
        Ok(call.any(0))
    }
}

fn initials<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    call.charge(call.text(0).len() / 4)?;
    call.string(
        latin1(call.text(0))
            .split_whitespace()
            .filter_map(|word| word.chars().next())
            .collect::<String>(),
    )
}
