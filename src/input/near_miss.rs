//! Finds documents that are meant to be a supported kind, but that Kubernetes would not recognize.

use std::sync::LazyLock;

use memchr::memmem;
use regex::Regex;

use crate::text::Span;
use crate::yaml::{Node, SpanIndex};

/// The top-level keys of a Kubernetes object, in lower case.
const OBJECT_KEYS: [&str; 5] = ["kind", "apiversion", "metadata", "spec", "status"];
/// A longer group is no typo, and comparing it would take quadratic time.
const MAX_GROUP_BYTES: usize = 64;

/// How to recognize a kind that is checked, even if its header is wrong.
pub struct KindSignature {
    pub group: &'static str,
    pub kind: &'static str,
    /// Paths below `spec`. Any of them tells this kind from another project's kind with its name.
    pub marks: &'static [&'static [&'static str]],
}

/// What is wrong with the `apiVersion` or `kind` of an object.
#[derive(Clone, Debug, thiserror::Error)]
pub enum NearMiss {
    #[error("this looks like a {kind}, but it has no `kind`")]
    NoKind { kind: &'static str },
    #[error("this looks like a {kind}, but it has no `apiVersion`")]
    NoApiVersion { kind: &'static str },
    #[error("this looks like a {kind}, but it has no `apiVersion` and no `kind`")]
    NoHeader { kind: &'static str },
    #[error("the group `{group}` has no kind `{written}`")]
    WrongKind {
        group: &'static str,
        kind: &'static str,
        written: String,
    },
    #[error("this looks like a {kind}, but its group is not `{group}`")]
    WrongGroup {
        group: &'static str,
        kind: &'static str,
        /// The version in the `apiVersion`, if it has a plausible one.
        version: Option<String>,
    },
}

impl NearMiss {
    /// The correct text for the field that is wrong.
    pub fn replacement(&self) -> Option<String> {
        match self {
            NearMiss::WrongKind { kind, .. } => Some((*kind).to_owned()),
            NearMiss::WrongGroup { group, version, .. } => {
                Some(format!("{group}/{}", version.as_ref()?))
            }
            _ => None,
        }
    }

    /// Whether the API server is certain to reject the object.
    pub fn is_certain(&self) -> bool {
        matches!(self, NearMiss::WrongKind { .. })
    }

    /// The span to report in the object that has this problem.
    pub(super) fn span_in(&self, root: &Node) -> Span {
        let field = match self {
            NearMiss::WrongKind { .. } => root.get("kind"),
            NearMiss::WrongGroup { .. } => root.get("apiVersion"),
            _ => None,
        };
        field.map_or(root.head_span(), |node| node.span)
    }
}

impl KindSignature {
    /// Whether `kind` is this kind or a misspelling of it.
    pub fn is_like(&self, kind: &str) -> bool {
        let max_typos = if self.kind.len() > 8 { 2 } else { 1 };
        kind.len().abs_diff(self.kind.len()) <= max_typos
            && strsim::osa_distance(&kind.to_lowercase(), &self.kind.to_lowercase()) <= max_typos
    }

    fn has_mark(&self, root: &Node) -> bool {
        let Some(spec) = root.get("spec") else {
            return false;
        };
        self.marks.iter().any(|mark| spec.at(mark).is_some())
    }

    fn has_group_like(&self, group: &str) -> bool {
        let group = group.to_lowercase();
        // A subgroup, such as `infrastructure.cluster.x-k8s.io`, is a common mistake too.
        group.is_empty()
            || group.ends_with(self.group)
            || (group.len() < MAX_GROUP_BYTES && strsim::osa_distance(&group, self.group) <= 3)
    }

    /// Says what is wrong with the header of an object, if the object is meant to be this kind.
    pub fn near_miss(&self, root: &Node) -> Option<NearMiss> {
        let api_version = root.str_at(&["apiVersion"]).unwrap_or_default();
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let Some(kind) = root.get("kind") else {
            return self.without_kind(root, group);
        };

        let written = kind.as_str()?;
        let is_correct = written == self.kind && group == self.group;
        if is_correct || !self.is_like(written) {
            return None;
        }
        if group == self.group {
            return Some(NearMiss::WrongKind {
                group: self.group,
                kind: self.kind,
                written: written.to_owned(),
            });
        }

        // Many projects have a kind named `Cluster`, so only the content can tell.
        if !self.has_mark(root) {
            return None;
        }
        if api_version.is_empty() {
            return Some(NearMiss::NoApiVersion { kind: self.kind });
        }
        let is_unknown = root.get("apiVersion").is_some_and(Node::is_unknown);
        if !is_unknown && !self.has_group_like(group) {
            return None;
        }
        let has_version = version.starts_with('v') && !is_unknown;
        Some(NearMiss::WrongGroup {
            group: self.group,
            kind: self.kind,
            version: has_version.then(|| version.to_owned()),
        })
    }

    fn without_kind(&self, root: &Node, group: &str) -> Option<NearMiss> {
        if !self.has_mark(root) {
            return None;
        }
        if root.get("apiVersion").is_some() {
            return (group == self.group).then_some(NearMiss::NoKind { kind: self.kind });
        }

        // The settings of other tools can have a `spec` too, but they have other keys beside it.
        let mut keys = root.entries().iter().map(|entry| entry.key.to_lowercase());
        let is_object = keys.all(|key| OBJECT_KEYS.contains(&key.as_str()));
        is_object.then_some(NearMiss::NoHeader { kind: self.kind })
    }
}

/// Finds a no-break space where YAML needs a plain space: in the indentation, after a dash, or next
/// to a key's colon. Text that is copied from a web page often has them.
///
/// `root` is absent if the document does not parse.
pub fn no_break_space(text: &str, root: Option<&Node>) -> Option<Span> {
    static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let before_value = r"^ *(?:- +)*(?:-|[\w./-]+:|[\w./-]+: +)?(\u{a0})";
        let before_colon = r"^ *(?:- +)*[\w./-]+(\u{a0})+:";
        Regex::new(&format!("(?m){before_value}|{before_colon}")).ok()
    });

    // Nearly every document has none, and costs only this search.
    memmem::find(text.as_bytes(), "\u{a0}".as_bytes())?;

    let outline = root.map(SpanIndex::new).unwrap_or_default();
    for captures in PATTERN.as_ref()?.captures_iter(text) {
        if let Some(space) = captures.get(1).or(captures.get(2))
            && !outline.is_in_quoted_or_block_scalar(space.start())
        {
            return Some(Span::new(space.start(), space.end()));
        }
    }
    None
}
