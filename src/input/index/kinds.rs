//! Which documents matter, as far as that can be told without parsing them.

use std::collections::BTreeSet;

use crate::input::split::Chunk;
use crate::input::{Document, KindSignature};

/// All other kinds are passed over.
#[derive(Clone)]
pub struct Kinds {
    /// Those that count as checked or not checked.
    pub checked: &'static [KindSignature],
    /// Held in memory for the whole run.
    pub kept: fn(kind: &str) -> bool,
    /// Read on demand, one at a time. At most eight.
    pub streamed: &'static [&'static str],
    /// Whether a broken document with this kind and `apiVersion` is ours to report.
    pub reported: fn(kind: &str, api_version: &str) -> bool,
    /// Those in which `${...}` is not a placeholder.
    pub verbatim: &'static [&'static str],
    /// The kinds that an object defines, and whose instances count as checked.
    pub defined_by: fn(&Document) -> Vec<DefinedKind>,
    /// Those of all the inputs. It is empty until the first pass has read the definitions.
    pub defined: BTreeSet<DefinedKind>,
}

/// A kind that a definition among the inputs offers to its users.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct DefinedKind {
    pub kind: String,
    pub group: String,
}

pub fn is_list(kind: &str) -> bool {
    kind.ends_with("List")
}

impl Kinds {
    pub(super) fn streamed_bit(&self, kind: &str) -> u8 {
        self.streamed
            .iter()
            .position(|streamed| *streamed == kind)
            .map_or(0, |index| 1 << index)
    }

    /// The groups in which a definition among the inputs defines a kind.
    pub(super) fn groups_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a str> {
        let first = (!self.defined.is_empty()).then(|| DefinedKind {
            kind: kind.to_owned(),
            group: String::new(),
        });
        first
            .into_iter()
            .flat_map(|first| self.defined.range(first..))
            .take_while(move |defined| defined.kind == kind)
            .map(|defined| defined.group.as_str())
    }

    fn is_reported(&self, kind: &str, api_version: &str) -> bool {
        let group = api_version.split('/').next().unwrap_or_default();
        (self.reported)(kind, api_version) || self.groups_of(kind).any(|own| own == group)
    }

    pub(super) fn may_be_meant(&self, kind: &str) -> bool {
        self.checked.iter().any(|known| known.is_like(kind))
    }

    /// Whether a document that has lost its header may still be ours.
    pub(super) fn may_be_in(&self, chunk: &Chunk) -> bool {
        let mut marks = self.checked.iter().flat_map(|known| known.marks);
        chunk.mentions("kind") || marks.any(|mark| mark.iter().all(|key| chunk.mentions(key)))
    }

    /// Our kinds in a document that may not parse, once for each mention.
    pub(super) fn named_in<'a>(&self, chunk: &'a Chunk) -> Vec<&'a str> {
        if let (Some(kind), Some(api_version)) = (chunk.sniff("kind"), chunk.sniff("apiVersion"))
            && !is_list(kind)
        {
            return if self.is_reported(kind, api_version) {
                vec![kind]
            } else {
                Vec::new()
            };
        }
        let mut versions: Vec<&str> = chunk.words_after("apiVersion").collect();
        versions.sort_unstable();
        versions.dedup();
        versions.truncate(64);
        // A template may work out the `apiVersion`, and then only the content tells.
        let is_marked = |known: &KindSignature| {
            known
                .marks
                .iter()
                .any(|mark| mark.iter().all(|key| chunk.mentions(key)))
        };
        let is_computed = versions
            .iter()
            .any(|version| version.starts_with(['{', '#']));
        let marked: Vec<&str> = self
            .checked
            .iter()
            .filter(|it| is_computed && is_marked(it))
            .map(|it| it.kind)
            .collect();

        let kinds = chunk
            .words_after("kind")
            .map(|kind| kind.strip_suffix("List").unwrap_or(kind));
        kinds
            .filter(|kind| {
                marked.contains(kind) || versions.iter().any(|it| self.is_reported(kind, it))
            })
            .collect()
    }

    /// How many of these count as not checked when their document is lost.
    pub(super) fn count_checked(&self, kinds: &[&str]) -> usize {
        let is_checked = |kind: &str| {
            self.checked.iter().any(|known| known.kind == kind)
                || self.groups_of(kind).next().is_some()
        };
        kinds.iter().filter(|kind| is_checked(kind)).count()
    }
}
