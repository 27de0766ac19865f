//! The regular expressions of a template, and what compiling and searching cost it.

use std::cell::RefCell;
use std::iter;
use std::ops::Range;
use std::rc::Rc;

use regex_automata::meta::Regex;
use regex_automata::util::captures::Captures;
use rustc_hash::FxHashMap;

use super::runtime::{Runtime, RuntimeError, RuntimeResult};
use super::text;
use crate::lang::regexp::translate;

/// Counted Unicode classes are large: `\pL{63}` takes a few MiB.
const MAX_PATTERN_BYTES: usize = 10 << 20;
const MAX_SEARCH_BYTES: usize = 256 << 10;

const STEPS_PER_PATTERN: usize = 10_000;
const STEPS_PER_PATTERN_BYTE: usize = 100;

/// The patterns that one execution has compiled, so that a loop pays for each only once.
#[derive(Default)]
pub struct Patterns<'a> {
    by_source: RefCell<FxHashMap<&'a str, Option<Rc<Pattern>>>>,
}

impl<'a> Patterns<'a> {
    /// Returns the compiled pattern, or `None` if Go would reject it.
    pub fn get(&self, runtime: &Runtime, source: &'a str) -> RuntimeResult<Option<Rc<Pattern>>> {
        if let Some(pattern) = self.by_source.borrow().get(source) {
            return Ok(pattern.clone());
        }

        let pattern = Pattern::compile(runtime, source)?.map(Rc::new);
        self.by_source.borrow_mut().insert(source, pattern.clone());
        Ok(pattern)
    }
}

/// A compiled regular expression.
pub struct Pattern {
    regex: Regex,
    /// The name of each capturing group, starting with group 1. Go lets several share a name.
    group_names: Vec<String>,
    /// Roughly the number of states, which bounds the work for each byte of a search.
    size: usize,
}

/// One match of a [`Pattern`].
pub struct Match {
    pub range: Range<usize>,
    groups: Captures,
}

impl Pattern {
    fn compile(runtime: &Runtime, source: &str) -> RuntimeResult<Option<Pattern>> {
        runtime.charge(STEPS_PER_PATTERN + STEPS_PER_PATTERN_BYTE * source.len())?;

        // Go rejects a pattern that is not valid UTF-8.
        if text::has_invalid_bytes(source) {
            return Ok(None);
        }
        let Some(translation) = translate(source) else {
            return Ok(None);
        };

        // A search that reports groups keeps a slot for each of them in each state.
        let slot_steps = 4 * translation.size * translation.group_names.len();
        runtime.charge(translation.class_steps + slot_steps)?;

        // A pattern serves one run of one template, so a full DFA would never repay its building.
        let config = Regex::config()
            .dfa(false)
            .nfa_size_limit(Some(MAX_PATTERN_BYTES))
            .hybrid_cache_capacity(MAX_SEARCH_BYTES);
        let regex = match Regex::builder()
            .configure(config)
            .build(&translation.pattern)
        {
            Ok(regex) => regex,
            Err(error) if error.syntax_error().is_some() => return Ok(None),
            Err(_) => return Err(RuntimeError::PatternTooLarge.into()),
        };
        runtime.charge(regex.memory_usage() / 4)?;

        Ok(Some(Pattern {
            regex,
            group_names: translation.group_names,
            size: translation.size,
        }))
    }

    pub fn is_match(&self, runtime: &Runtime, text: &str) -> RuntimeResult<bool> {
        runtime.charge(text.len() * self.size / 4)?;
        Ok(self.regex.is_match(text))
    }

    /// Returns the matches in order, and charges for each search before it runs.
    pub fn matches(
        &self,
        runtime: &Runtime,
        text: &str,
    ) -> impl Iterator<Item = RuntimeResult<Match>> {
        let mut searches = self.regex.captures_iter(text);
        let work_per_byte = self.size * (1 + self.group_count() / 16);
        let mut search_steps = text.len() * work_per_byte / 4;

        iter::from_fn(move || {
            if let Err(error) = runtime.charge(8 + search_steps) {
                return Some(Err(error));
            }
            let groups = searches.next()?;
            let range = groups.get_match()?.range();

            // The next search may read all the text that is left, so it pays for a share of that.
            search_steps = (text.len() - range.end) * work_per_byte / 16;
            Some(Ok(Match { range, groups }))
        })
    }

    pub fn group_count(&self) -> usize {
        self.group_names.len()
    }

    /// Returns what the group with this number or name matched.
    pub fn group(&self, found: &Match, name: &str) -> Option<Range<usize>> {
        // Go reads a number with a leading zero as a name.
        if let Ok(number) = name.parse::<u32>()
            && (name == "0" || !name.starts_with('0'))
        {
            return Some(found.groups.get_group(number as usize)?.range());
        }

        // Among groups with the same name, the first that took part in the match wins.
        for (number, group_name) in (1..).zip(&self.group_names) {
            if group_name == name
                && let Some(group) = found.groups.get_group(number)
            {
                return Some(group.range());
            }
        }
        None
    }
}
