//! Which documents matter, as far as that can be told without parsing them.

use crate::input::Known;
use crate::input::split::Chunk;

/// All other kinds are passed over.
#[derive(Clone, Copy)]
pub struct Kinds {
    /// Those that count as checked or not checked.
    pub checked: &'static [Known],
    /// Held in memory for the whole run.
    pub kept: fn(kind: &str) -> bool,
    /// Read on demand, one at a time. At most eight.
    pub streamed: &'static [&'static str],
    /// Whether a broken document with this kind and `apiVersion` is ours to report.
    pub reported: fn(kind: &str, api_version: &str) -> bool,
    /// Those in which `${...}` is not a placeholder.
    pub verbatim: &'static [&'static str],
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
            return if (self.reported)(kind, api_version) {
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
        let is_marked = |known: &Known| {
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
                marked.contains(kind) || versions.iter().any(|it| (self.reported)(kind, it))
            })
            .collect()
    }

    /// How many of these count as not checked when their document is lost.
    pub(super) fn count_checked(&self, kinds: &[&str]) -> usize {
        kinds
            .iter()
            .filter(|kind| self.checked.iter().any(|known| known.kind == **kind))
            .count()
    }
}
