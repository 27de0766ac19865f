//! Compiled patterns: what compiling and searching cost.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use regex_automata::meta::Regex;
use regex_automata::util::captures::Captures;
use rustc_hash::FxHashMap;

use crate::lang::gotemplate::runtime::{Fault, Outcome, Runtime};
use crate::lang::gotemplate::text;
use crate::lang::regexp::translate;

/// Counted Unicode classes are large: `\pL{63}` takes a few MiB.
const PATTERN_BYTES: usize = 10 << 20;
const SEARCH_CACHE_BYTES: usize = 256 << 10;
const STEPS_PER_PATTERN: usize = 10_000;
const STEPS_PER_PATTERN_BYTE: usize = 100;

pub struct Pattern {
    regex: Regex,
    /// Of each group from the first. Go lets several share one.
    names: Vec<String>,
    /// About the number of states, which bounds the work on each byte.
    size: usize,
}

/// The patterns that one execution has compiled and paid for.
#[derive(Default)]
pub struct Patterns<'a>(RefCell<FxHashMap<&'a str, Option<Rc<Pattern>>>>);

impl<'a> Patterns<'a> {
    /// `None` if Go would refuse the pattern.
    pub fn get(&self, runtime: &Runtime, source: &'a str) -> Outcome<Option<Rc<Pattern>>> {
        if let Some(known) = self.0.borrow().get(source) {
            return Ok(known.clone());
        }
        runtime.charge(STEPS_PER_PATTERN + STEPS_PER_PATTERN_BYTE * source.len())?;
        let pattern = Pattern::compile(runtime, source)?.map(Rc::new);
        self.0.borrow_mut().insert(source, pattern.clone());
        Ok(pattern)
    }
}

impl Pattern {
    fn compile(runtime: &Runtime, source: &str) -> Outcome<Option<Pattern>> {
        let Some(translation) = translate(source).filter(|_| !text::has_stray_bytes(source)) else {
            return Ok(None);
        };
        // A search that reports groups keeps a slot for each of them in each state.
        let setup_steps = translation.class_steps + 4 * translation.size * translation.names.len();
        runtime.charge(setup_steps)?;
        let config = Regex::config()
            .nfa_size_limit(Some(PATTERN_BYTES))
            .hybrid_cache_capacity(SEARCH_CACHE_BYTES);
        let regex = match Regex::builder()
            .configure(config)
            .build(&translation.pattern)
        {
            Ok(regex) => regex,
            Err(error) if error.syntax_error().is_some() => return Ok(None),
            Err(_) => return Err(Fault::limit("the regular expression is too large")),
        };
        let memory_steps = regex.memory_usage() / 4;
        runtime.charge(memory_steps)?;
        Ok(Some(Pattern {
            regex,
            names: translation.names,
            size: translation.size,
        }))
    }

    pub fn is_match(&self, runtime: &Runtime, text: &str) -> Outcome<bool> {
        runtime
            .charge(text.len() * self.size / 4)
            .map(|()| self.regex.is_match(text))
    }

    /// Each search may read all the text that is left, so each is charged for a share of it.
    pub fn matches(
        &self,
        runtime: &Runtime,
        text: &str,
    ) -> impl Iterator<Item = Outcome<(Range<usize>, Captures)>> {
        let mut searches = self.regex.captures_iter(text);
        let work_per_byte = self.size * (1 + self.names.len() / 16);
        let mut steps = text.len() * work_per_byte / 4;
        std::iter::from_fn(move || {
            if let Err(fault) = runtime.charge(8 + steps) {
                return Some(Err(fault));
            }
            let groups = searches.next()?;
            let found = groups.get_match()?.range();
            steps = (text.len() - found.end) * work_per_byte / 16;
            Some(Ok((found, groups)))
        })
    }

    pub fn group_count(&self) -> usize {
        self.names.len()
    }

    pub fn group(&self, groups: &Captures, name: &str) -> Option<Range<usize>> {
        let group = match name.parse::<u32>() {
            Ok(index) if name == "0" || !name.starts_with('0') => groups.get_group(index as usize),
            _ => (1..)
                .zip(&self.names)
                .filter(|(_, known)| *known == name)
                .find_map(|(index, _)| groups.get_group(index)),
        };
        group.map(|group| group.range())
    }
}
