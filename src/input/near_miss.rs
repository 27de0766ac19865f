//! Finds documents that were meant to be one of our kinds, and that Kubernetes would not take for one.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::Span;
use crate::yaml::{Node, SpanIndex};

/// A kind that is checked, and so must not get lost.
pub struct KindSignature {
    pub group: &'static str,
    pub kind: &'static str,
    /// Paths below `spec`. Any one of them tells it from other projects' kinds of the same name.
    pub marks: &'static [&'static [&'static str]],
}

pub struct NearMiss {
    pub span: Span,
    pub message: String,
    /// What should stand at the span.
    pub replacement: Option<String>,
    /// Whether nothing else can be meant.
    pub is_certain: bool,
}

impl KindSignature {
    /// Whether a kind is this one, or a slip of it.
    pub fn is_like(&self, kind: &str) -> bool {
        let slips = if self.kind.len() > 8 { 2 } else { 1 };
        kind.len().abs_diff(self.kind.len()) <= slips
            && strsim::osa_distance(&kind.to_lowercase(), &self.kind.to_lowercase()) <= slips
    }

    fn has_mark(&self, root: &Node) -> bool {
        root.get("spec")
            .is_some_and(|spec| self.marks.iter().any(|mark| spec.at(mark).is_some()))
    }

    /// A group within ours, such as `infrastructure.cluster.x-k8s.io`, is a common slip too.
    fn has_group_like(&self, group: &str) -> bool {
        let group = group.to_lowercase();
        group.is_empty()
            || group.ends_with(self.group)
            || (group.len() < 64 && strsim::osa_distance(&group, self.group) <= 3)
    }

    pub fn near_miss(&self, root: &Node) -> Option<NearMiss> {
        let (api_version, kind) = (root.get("apiVersion"), root.get("kind"));
        let written = api_version.and_then(Node::as_str).unwrap_or_default();
        let (group, version) = written.split_once('/').unwrap_or(("", written));
        let first_key = root.entries().first()?.key_span;
        let lacks = |what: &str| NearMiss {
            span: first_key,
            message: format!("this looks like a {}, but it has no {what}", self.kind),
            replacement: None,
            is_certain: false,
        };
        let Some(kind) = kind else {
            // Other tools' settings have a `spec` too, but with more beside it.
            let is_bare = root.entries().iter().all(|it| {
                ["kind", "apiversion", "metadata", "spec", "status"]
                    .contains(&&*it.key.to_lowercase())
            });
            return match api_version {
                Some(_) if group == self.group && self.has_mark(root) => Some(lacks("`kind`")),
                None if is_bare && self.has_mark(root) => Some(lacks("`apiVersion` and no `kind`")),
                _ => None,
            };
        };
        let name = kind
            .as_str()
            .filter(|name| (*name != self.kind || group != self.group) && self.is_like(name))?;
        if group == self.group {
            let message = format!("the group `{group}` has no kind `{name}`");
            return Some(NearMiss {
                span: kind.span,
                message,
                replacement: Some(self.kind.to_owned()),
                is_certain: true,
            });
        }
        match api_version.filter(|_| !written.is_empty()) {
            _ if !self.has_mark(root) => None,
            None => Some(lacks("`apiVersion`")),
            Some(node) if node.is_unknown() || self.has_group_like(group) => Some(NearMiss {
                span: node.span,
                message: format!(
                    "this looks like a {}, but its group is not `{}`",
                    self.kind, self.group
                ),
                replacement: (version.starts_with('v') && !node.is_unknown())
                    .then(|| format!("{}/{version}", self.group)),
                is_certain: false,
            }),
            Some(_) => None,
        }
    }
}

/// A no-break space where YAML needs a plain one: in the indentation, after a dash, or beside a key's colon. It comes
/// with text that was copied from a web page. `root` is absent when the document does not parse.
pub fn no_break_space(text: &str, root: Option<&Node>) -> Option<Span> {
    static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(
            r"(?m)^ *(?:- +)*(?:-|[\w./-]+:|[\w./-]+: +)?(\u{a0})|^ *(?:- +)*[\w./-]+(\u{a0})+:",
        )
        .ok()
    });
    memchr::memmem::find(text.as_bytes(), "\u{a0}".as_bytes())?;
    let outline = root.map(SpanIndex::new).unwrap_or_default();
    let mut spaces = PATTERN
        .as_ref()?
        .captures_iter(text)
        .filter_map(|found| found.get(1).or(found.get(2)));
    spaces
        .find(|space| !outline.is_in_quoted_or_block_scalar(space.start()))
        .map(|space| Span::new(space.start(), space.end()))
}
