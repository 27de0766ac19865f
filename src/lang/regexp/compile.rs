//! Compiles the patterns of schemas and CEL rules.

use std::cell::RefCell;
use std::rc::Rc;

use regex::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::translate::translate;

/// A Unicode class takes about 50 KB each time that it is repeated, and Go allows 1,000 repeats.
const MAX_COMPILED_BYTES: usize = 128 << 20;
const MAX_SEARCH_BYTES: usize = 1 << 20;

const MAX_CACHED_PATTERNS: usize = 128;
/// Patterns with a Unicode class may be large, so only a few of them are kept.
const MAX_CACHED_UNICODE_PATTERNS: usize = 4;

type Cache = FxHashMap<String, Option<Rc<Regex>>>;

thread_local! {
    /// A CEL rule runs for every Cluster, and compiling its pattern costs far more than matching.
    static CACHE: RefCell<Cache> = RefCell::default();
}

/// Compiles a Go pattern. Returns `None` if it is invalid or too large.
pub fn compile(pattern: &str) -> Option<Rc<Regex>> {
    CACHE.with_borrow_mut(|cache| {
        if let Some(cached) = cache.get(pattern) {
            return cached.clone();
        }
        if !has_room_for(cache, pattern) {
            cache.clear();
        }

        let compiled = build(pattern).map(Rc::new);
        cache.insert(pattern.to_owned(), compiled.clone());
        compiled
    })
}

fn build(pattern: &str) -> Option<Regex> {
    RegexBuilder::new(&translate(pattern)?.pattern)
        .size_limit(MAX_COMPILED_BYTES)
        .dfa_size_limit(MAX_SEARCH_BYTES)
        .build()
        .ok()
}

fn has_room_for(cache: &Cache, pattern: &str) -> bool {
    if cache.len() >= MAX_CACHED_PATTERNS {
        return false;
    }
    if !has_unicode_class(pattern) {
        return true;
    }

    let large = cache.keys().filter(|cached| has_unicode_class(cached));
    large.count() < MAX_CACHED_UNICODE_PATTERNS
}

fn has_unicode_class(pattern: &str) -> bool {
    pattern.contains(r"\p")
}

#[cfg(test)]
mod tests {
    use super::compile;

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
            let regex = compile(pattern).unwrap();
            assert_eq!(regex.is_match(text), matches, "{pattern}");
        }
    }
}
