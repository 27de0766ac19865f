//! Go's regular expressions, which Kubernetes uses in schemas and in CEL, and sprig in templates.

mod translate;

use std::cell::RefCell;
use std::rc::Rc;

use regex::{Regex, RegexBuilder};
use regex_syntax::ast::ErrorKind;
use rustc_hash::FxHashMap;

pub use translate::translate;

/// A Unicode class takes some 50 KB each time that it is repeated, which Go allows 1,000 times.
const COMPILED_BYTES: usize = 128 << 20;
const SEARCH_BYTES: usize = 1 << 20;
const CACHED_PATTERNS: usize = 128;

/// The same pattern for the regex crate. `None` if Go refuses it.
pub fn in_rust_syntax(pattern: &str) -> Option<String> {
    translate(pattern).map(|translation| translation.pattern)
}

/// Why Go is sure to refuse the pattern.
pub fn fault(pattern: &str) -> Option<&'static str> {
    if translate(pattern).is_some() {
        return None;
    }
    let Err(error) = regex_syntax::ast::parse::ParserBuilder::new()
        .octal(true)
        .build()
        .parse(pattern)
    else {
        // If small counts mend it, the counts are what Go refuses.
        let small = Regex::new(r"\{\d+(,\d*)?\}")
            .ok()?
            .replace_all(pattern, "{1}");
        return translate(&small).map(|_| "it repeats something more than 1,000 times");
    };
    match error.kind() {
        ErrorKind::UnsupportedLookAround => Some("Go has no look-ahead or look-behind"),
        ErrorKind::ClassUnclosed => Some("a `[` is not closed"),
        ErrorKind::GroupUnclosed => Some("a `(` is not closed"),
        ErrorKind::GroupUnopened => Some("a `)` closes nothing"),
        ErrorKind::ClassRangeInvalid | ErrorKind::RepetitionCountInvalid => {
            Some("a range ends before it starts")
        }
        ErrorKind::RepetitionMissing if !pattern.contains("(?") => {
            Some("a repetition has nothing to repeat")
        }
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
        // One that repeats a Unicode class may be large, so it drives the others out.
        if cache.len() >= CACHED_PATTERNS
            || (pattern.contains(r"\p") && cache.keys().filter(|it| it.contains(r"\p")).count() > 3)
        {
            cache.clear();
        }
        let build = |pattern: String| {
            RegexBuilder::new(&pattern)
                .size_limit(COMPILED_BYTES)
                .dfa_size_limit(SEARCH_BYTES)
                .build()
                .ok()
        };
        let compiled = in_rust_syntax(pattern).and_then(build).map(Rc::new);
        cache.insert(pattern.to_owned(), compiled.clone());
        compiled
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_mean_what_they_mean_in_go() {
        for (pattern, text, matches) in [
            (r"^[\w-.]+$", "a-b.c", true),
            (r"^[a-z0-9-_]+$", "a-_", true),
            (r"^[a-z0-9-_]+$", "A", false),
            (r"^{a}x{,2}$", "{a}x{,2}", true),
            (r"^[[&&]+$", "[&", true),
            (r"^[[:alpha:]]{2}\<\Qa.\E$", "ab<a.", true),
            (r"^\w$", "é", false),
        ] {
            assert_eq!(
                compile(pattern).unwrap().is_match(text),
                matches,
                "{pattern}"
            );
        }
        assert_eq!(fault("a(?!b)"), Some("Go has no look-ahead or look-behind"));
    }
}
