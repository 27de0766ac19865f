//! Makes half-typed YAML parse, so that one broken line does not hide the rest of its document.
//!
//! A repair adds to the end of a line or empties a line. So no line or column moves.

use std::borrow::Cow;
use std::mem;

use memchr::memchr_iter;

use crate::input::split;
use crate::yaml;

/// How much text may be parsed for one document, over all attempts.
const BUDGET_BYTES: usize = 4 << 20;
const MIN_ATTEMPTS: usize = 2;
const MAX_ATTEMPTS: usize = 64;
/// How many lines up to an error are tried with each kind of repair. The parser often notices an
/// error only some lines after its cause.
const SUSPECT_LINES: usize = 3;

/// A new text for one line.
struct Repair {
    index: usize,
    text: String,
}

/// A repair that was not enough by itself.
struct PartialRepair {
    repair: Repair,
    /// The index of the line at which the parser stops after it.
    error_line: usize,
}

/// Recovers each document of a file, except its Clusters. A file may hold thousands of those, and
/// only the one at the cursor is ever needed.
pub fn recover_definitions(text: &str) -> String {
    let mut recovered = String::with_capacity(text.len());
    for chunk in split::chunks(text.as_bytes(), 1) {
        let document = str::from_utf8(chunk.bytes).unwrap_or_default();
        if chunk.sniff("kind") == Some("Cluster") {
            recovered += document;
        } else {
            recovered += &recover_document(document, None);
        }
    }
    recovered
}

/// Returns a version of one document that parses, or the document itself if none is found.
///
/// `cursor_line` is the index of the line that is being typed. It is tried first, and is never
/// emptied.
pub fn recover_document(text: &str, cursor_line: Option<usize>) -> Cow<'_, str> {
    match search_repairs(text, cursor_line) {
        Some(recovered) => recovered.into(),
        None => text.into(),
    }
}

/// Returns `None` if the text parses already, or if the attempts run out.
fn search_repairs(text: &str, cursor_line: Option<usize>) -> Option<String> {
    let mut error_line = first_error_line(text)?;
    let mut lines: Vec<Cow<str>> = text.split('\n').map(Cow::from).collect();
    let mut attempts = (BUDGET_BYTES / text.len().max(1)).clamp(MIN_ATTEMPTS, MAX_ATTEMPTS);

    loop {
        let mut best: Option<PartialRepair> = None;
        for repair in candidate_repairs(&lines, error_line, cursor_line) {
            attempts = attempts.checked_sub(1)?;

            let original = mem::replace(&mut lines[repair.index], repair.text.clone().into());
            let attempt = lines.join("\n");
            lines[repair.index] = original;

            let Some(error_line) = first_error_line(&attempt) else {
                return Some(attempt);
            };
            if best
                .as_ref()
                .is_none_or(|best| error_line > best.error_line)
            {
                best = Some(PartialRepair { repair, error_line });
            }
        }

        // No single repair was enough, so keep the one that let the parser get furthest.
        let best = best?;
        error_line = best.error_line;
        lines[best.repair.index] = best.repair.text.into();
    }
}

/// Returns the index of the line at which the parser stops, if it does.
fn first_error_line(text: &str) -> Option<usize> {
    let error = yaml::parse_document(text).err()?;
    let offset = (error.span.start as usize).min(text.len());
    Some(memchr_iter(b'\n', &text.as_bytes()[..offset]).count())
}

/// Returns the repairs that are worth trying, with those that lose the least text first.
fn candidate_repairs(
    lines: &[Cow<str>],
    error_line: usize,
    cursor_line: Option<usize>,
) -> Vec<Repair> {
    let up_to_error = 0..lines.len().min(error_line + 1);
    let backwards = up_to_error
        .rev()
        .filter(|&index| !lines[index].trim().is_empty());
    let unclosed = backwards
        .clone()
        .filter(|&index| !missing_closers(&lines[index]).is_empty());

    let mut repairs = Vec::new();
    for index in cursor_line.into_iter().chain(unclosed.take(SUSPECT_LINES)) {
        if let Some(text) = lines.get(index).and_then(|line| finish_line(line)) {
            repairs.push(Repair { index, text });
        }
    }
    for index in backwards.take(SUSPECT_LINES) {
        if Some(index) != cursor_line {
            let text = String::new();
            repairs.push(Repair { index, text });
        }
    }
    repairs
}

/// Closes the quotes and brackets of a line, or adds the colon that a lone word lacks.
fn finish_line(line: &str) -> Option<String> {
    let closers = missing_closers(line);
    let line = line.trim_end();
    if !closers.is_empty() {
        Some(format!("{line}{closers}"))
    } else if !line.contains(':') {
        Some(format!("{line}:"))
    } else {
        None
    }
}

/// Returns the quotes and brackets that would close what a line leaves open.
fn missing_closers(line: &str) -> String {
    let mut closers = Vec::new();
    let mut previous = ':';
    let mut characters = line.chars().peekable();

    while let Some(character) = characters.next() {
        // In the middle of a plain scalar, quotes and brackets are ordinary characters.
        let starts_value = matches!(previous, ':' | '-' | ',' | '[' | '{');
        let is_placeholder_in_flow = previous == '$' && !closers.is_empty();

        match (closers.last().copied(), character) {
            // The two kinds of escape: `\"` and `''`.
            (Some('"'), '\\') => {
                characters.next();
            }
            (Some('\''), '\'') if characters.peek() == Some(&'\'') => {
                characters.next();
            }
            (Some(closer), _) if closer == character => {
                closers.pop();
            }
            (Some('"' | '\''), _) => {}
            (_, '"' | '\'') if starts_value => closers.push(character),
            (_, '[') if starts_value => closers.push(']'),
            (_, '{') if starts_value || is_placeholder_in_flow => closers.push('}'),
            _ => {}
        }
        if !character.is_whitespace() {
            previous = character;
        }
    }
    closers.into_iter().rev().collect()
}
