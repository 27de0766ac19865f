//! Says which kinds matter, and tells from the text of a document whether it has one of them.

use std::collections::BTreeSet;

use super::document::Document;
use super::near_miss::KindSignature;
use super::split::Chunk;

/// With more `apiVersion`s in one document, comparing each with each kind would be quadratic.
const MAX_API_VERSIONS: usize = 64;

/// The kinds that the analysis wants to have read. All other kinds are skipped.
#[derive(Clone)]
pub struct Kinds {
    /// The kinds that coverage counts.
    pub checked: &'static [KindSignature],
    /// Whether objects of a kind stay in memory for the whole run.
    pub kept: fn(kind: &str) -> bool,
    /// The kinds that are read on demand, one object at a time. There can be at most eight.
    pub streamed: &'static [&'static str],
    /// Whether a syntax error in a document with this kind and `apiVersion` is reported.
    pub reported: fn(kind: &str, api_version: &str) -> bool,
    /// The kinds in which `${...}` is not a placeholder.
    pub verbatim: &'static [&'static str],
    pub classes: ClassKinds,
    /// Returns the kinds that an object defines. Coverage counts their instances too.
    pub defined_by: fn(&Document) -> Vec<DefinedKind>,
    /// The kinds that the inputs define. It is empty until the first pass has read the definitions.
    pub defined: BTreeSet<DefinedKind>,
}

/// The kind of a class, and the streamed kind that refers to a class by its name.
#[derive(Clone)]
pub struct ClassKinds {
    pub class: &'static str,
    pub instance: &'static str,
    /// Returns the name of the class that an object refers to.
    pub class_name_of: fn(&Document) -> Option<&str>,
}

/// A kind that a definition among the inputs offers to its users.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct DefinedKind {
    pub kind: String,
    pub group: String,
}

/// Whether a kind is `List`, or a list of one kind such as `ClusterList`.
pub fn is_list(kind: &str) -> bool {
    kind.ends_with("List")
}

impl Kinds {
    /// The bit that stands for a streamed kind in a set of them, or 0 for any other kind.
    pub(super) fn streamed_bit(&self, kind: &str) -> u8 {
        match self.streamed.iter().position(|streamed| *streamed == kind) {
            Some(index) => 1 << index,
            None => 0,
        }
    }

    /// Whether the inputs define a kind in a group that passes a test.
    fn is_defined_where(&self, kind: &str, test: impl Fn(&str) -> bool) -> bool {
        // Most runs define no kind, and are spared the allocation.
        if self.defined.is_empty() {
            return false;
        }
        let first = DefinedKind {
            kind: kind.to_owned(),
            group: String::new(),
        };
        self.defined
            .range(first..)
            .take_while(|defined| defined.kind == kind)
            .any(|defined| test(&defined.group))
    }

    /// Whether the inputs define a kind, in any group.
    pub(super) fn is_defined(&self, kind: &str) -> bool {
        self.is_defined_where(kind, |_| true)
    }

    /// Whether coverage counts the objects of a kind.
    pub(super) fn is_checked(&self, kind: &str) -> bool {
        self.checked.iter().any(|checked| checked.kind == kind) || self.is_defined(kind)
    }

    fn is_reported(&self, kind: &str, api_version: &str) -> bool {
        let group = api_version.split('/').next().unwrap_or_default();
        (self.reported)(kind, api_version) || self.is_defined_where(kind, |own| own == group)
    }

    /// Whether a kind is a checked kind or a misspelling of one.
    pub(super) fn resembles_checked(&self, kind: &str) -> bool {
        self.checked.iter().any(|checked| checked.is_like(kind))
    }

    /// Whether a document mentions the fields that are typical of a checked kind.
    pub(super) fn has_mark_in(&self, chunk: &Chunk) -> bool {
        let mut signatures = self.checked.iter();
        signatures.any(|signature| mentions_mark(chunk, signature))
    }

    /// Returns the supported kinds in a document, once for each mention. It need not parse.
    pub(super) fn named_in<'a>(&self, chunk: &'a Chunk) -> Vec<&'a str> {
        if let Some(kind) = chunk.sniff("kind")
            && let Some(api_version) = chunk.sniff("apiVersion")
            && !is_list(kind)
        {
            if self.is_reported(kind, api_version) {
                return vec![kind];
            }
            return Vec::new();
        }

        let mut api_versions: Vec<&str> = chunk.words_after("apiVersion").collect();
        api_versions.sort_unstable();
        api_versions.dedup();
        api_versions.truncate(MAX_API_VERSIONS);

        // A Helm or ytt template may compute the `apiVersion`, and then only the content can tell.
        let mut marked_kinds = Vec::new();
        if api_versions.iter().any(|word| word.starts_with(['{', '#'])) {
            for signature in self.checked {
                if mentions_mark(chunk, signature) {
                    marked_kinds.push(signature.kind);
                }
            }
        }

        let mut kinds = Vec::new();
        for word in chunk.words_after("kind") {
            let kind = word.strip_suffix("List").unwrap_or(word);
            let is_reported = |api_version: &&str| self.is_reported(kind, api_version);
            if marked_kinds.contains(&kind) || api_versions.iter().any(is_reported) {
                kinds.push(kind);
            }
        }
        kinds
    }

    /// How many of these kinds coverage counts.
    pub(super) fn count_checked(&self, kinds: &[&str]) -> usize {
        kinds.iter().filter(|kind| self.is_checked(kind)).count()
    }
}

fn mentions_mark(chunk: &Chunk, signature: &KindSignature) -> bool {
    let mut marks = signature.marks.iter();
    marks.any(|mark| mark.iter().all(|key| chunk.mentions(key)))
}
