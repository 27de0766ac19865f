//! Go's regular expressions, which Kubernetes uses in patterns and in CEL.

use std::cell::RefCell;
use std::rc::Rc;

use regex::{Regex, RegexBuilder};
use regex_syntax::ast::ErrorKind;
use rustc_hash::FxHashMap;

const COMPILED_BYTES: usize = 1 << 20;
const CACHED_PATTERNS: usize = 128;

/// The same pattern for the regex crate. In Go `\d`, `\w`, `\s` and `\b` are ASCII, a brace that starts no
/// repetition is a letter, and a class holds neither classes nor set operations.
pub fn translate(pattern: &str) -> String {
    let mut result = String::new();
    let mut rest = pattern;
    let mut class: Option<Class> = None;
    while let Some(first) = rest.chars().next() {
        let length = match (first, &mut class) {
            (']', Some(state)) if *state != Class::Start => {
                class = None;
                copy(rest, 1, &mut result)
            }
            (_, Some(state)) => class_member(rest, first, state, &mut result),
            ('\\', None) => escape(rest, &mut result),
            ('[', None) => {
                class = Some(Class::Start);
                copy(rest, if rest.starts_with("[^") { 2 } else { 1 }, &mut result)
            }
            ('{', None) => match repetition_length(rest) {
                Some(length) => copy(rest, length, &mut result),
                None => literal(first, &mut result),
            },
            _ => copy(rest, first.len_utf8(), &mut result),
        };
        rest = &rest[length..];
    }
    result
}

/// What came last within brackets, which decides whether a dash makes a range.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    Start,
    Letter,
    Dash,
    Complete,
}

fn class_member(rest: &str, first: char, state: &mut Class, result: &mut String) -> usize {
    let named = rest.strip_prefix("[:").map(|name| name.trim_start_matches(|c: char| c.is_alphabetic() || c == '^'));
    let after_letter = if *state == Class::Dash { Class::Complete } else { Class::Letter };
    let is_set = first == '\\' && rest[1..].starts_with(['d', 'D', 'w', 'W', 's', 'S', 'p', 'P']);
    let (next, length) = match (first, named.and_then(|after| after.strip_prefix(":]"))) {
        (_, Some(after)) => (Class::Complete, copy(rest, rest.len() - after.len(), result)),
        ('\\', _) => (if is_set { Class::Complete } else { after_letter }, escape(rest, result)),
        ('-', _) if *state == Class::Letter && !rest.starts_with("-]") => (Class::Dash, copy(rest, 1, result)),
        _ => (after_letter, literal(first, result)),
    };
    *state = next;
    length
}

fn copy(rest: &str, length: usize, result: &mut String) -> usize {
    result.push_str(&rest[..length]);
    length
}

fn literal(letter: char, result: &mut String) -> usize {
    regex_syntax::escape_into(letter.encode_utf8(&mut [0; 4]), result);
    letter.len_utf8()
}

fn repetition_length(rest: &str) -> Option<usize> {
    let is_digit = |c: char| c.is_ascii_digit();
    let after_least = rest[1..].strip_prefix(is_digit)?.trim_start_matches(is_digit);
    let after_most = after_least.strip_prefix(',').map_or(after_least, |most| most.trim_start_matches(is_digit));
    Some(rest.len() - after_most.strip_prefix('}')?.len())
}

fn escape(rest: &str, result: &mut String) -> usize {
    let Some(letter) = rest[1..].chars().next() else { return copy(rest, 1, result) };
    result.push_str(match letter {
        'd' => "[0-9]",
        'D' => "[^0-9]",
        'w' => "[0-9A-Za-z_]",
        'W' => "[^0-9A-Za-z_]",
        's' => r"[\t\n\f\r ]",
        'S' => r"[^\t\n\f\r ]",
        'b' => r"(?-u:\b)",
        'B' => r"(?-u:\B)",
        'Q' => {
            let quoted = rest[2..].split("\\E").next().unwrap_or_default();
            regex_syntax::escape_into(quoted, result);
            return (quoted.len() + 4).min(rest.len());
        }
        'p' | 'P' | 'x' if rest[2..].starts_with('{') => {
            return copy(rest, rest.find('}').map_or(rest.len(), |end| end + 1), result);
        }
        'x' => return copy(rest, rest.floor_char_boundary(4), result),
        _ if letter.is_ascii_punctuation() => return 1 + literal(letter, result),
        _ => return copy(rest, 1 + letter.len_utf8(), result),
    });
    2
}

/// Why Go is sure to refuse the pattern.
pub fn fault(pattern: &str) -> Option<&'static str> {
    let error = regex_syntax::ast::parse::ParserBuilder::new().octal(true).build().parse(&translate(pattern)).err()?;
    match error.kind() {
        ErrorKind::UnsupportedLookAround => Some("Go has no look-ahead or look-behind"),
        ErrorKind::ClassUnclosed => Some("a `[` is not closed"),
        ErrorKind::GroupUnclosed => Some("a `(` is not closed"),
        ErrorKind::GroupUnopened => Some("a `)` closes nothing"),
        ErrorKind::ClassRangeInvalid | ErrorKind::RepetitionCountInvalid => Some("a range ends before it starts"),
        ErrorKind::RepetitionMissing if !pattern.contains("(?") => Some("a repetition has nothing to repeat"),
        ErrorKind::EscapeUnexpectedEof => Some("it ends within an escape"),
        _ => None,
    }
}

/// None if the pattern is invalid or too large.
pub fn compile(pattern: &str) -> Option<Rc<Regex>> {
    thread_local! {
        static CACHE: RefCell<FxHashMap<String, Option<Rc<Regex>>>> = RefCell::default();
    }
    CACHE.with_borrow_mut(|cache| {
        if let Some(known) = cache.get(pattern) {
            return known.clone();
        }
        if cache.len() >= CACHED_PATTERNS {
            cache.clear();
        }
        let mut builder = RegexBuilder::new(&translate(pattern));
        let compiled = builder.size_limit(COMPILED_BYTES).dfa_size_limit(COMPILED_BYTES).build().ok().map(Rc::new);
        cache.insert(pattern.to_owned(), compiled.clone());
        compiled
    })
}
