//! The scope of a variable: the places that may read it and override it.
//!
//! Cluster API lets any variable be overridden anywhere. A scope narrows that with a list of tags,
//! which can be written in three ways (see [`ScopeSyntax`]).

use std::{fmt, slice};

use super::fields::SpannedText;
use super::place::{Place, PlaceKind, matches_pattern};
use crate::text::{Source, Span};
use crate::value::{Text, TextMode};
use crate::yaml::Node;

/// One word of a scope.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tag {
    /// Every template may read the variable. This tag allows no override.
    Cluster,
    ControlPlane,
    /// All MachineDeployments and MachinePools.
    Workers,
    /// One kind of worker. With a pattern, only the worker classes that match it.
    Worker(PlaceKind, Option<Text>),
}

impl Tag {
    pub const NAMES: [&str; 5] = [
        "cluster",
        "controlPlane",
        "machineDeployment",
        "machinePool",
        "workers",
    ];

    /// Parses a tag such as `controlPlane` or `machineDeployment:gpu-*`.
    pub fn parse(text: &str) -> Option<Tag> {
        let (name, pattern) = match text.split_once(':') {
            Some((name, pattern)) => (name, Some(pattern.trim())),
            None => (text, None),
        };
        let worker = |kind| Tag::Worker(kind, pattern.map(Text::from));

        match (name, pattern) {
            (_, Some("")) => None,
            ("cluster", None) => Some(Tag::Cluster),
            ("controlPlane", None) => Some(Tag::ControlPlane),
            ("workers", None) => Some(Tag::Workers),
            ("machineDeployment", _) => Some(worker(PlaceKind::MachineDeployment)),
            ("machinePool", _) => Some(worker(PlaceKind::MachinePool)),
            _ => None,
        }
    }

    /// Whether the tag allows an override on the place with this kind and worker class.
    pub fn covers(&self, kind: PlaceKind, class: &str, text_mode: TextMode) -> bool {
        match self {
            Tag::Cluster => false,
            Tag::ControlPlane => kind == PlaceKind::ControlPlane,
            Tag::Workers => kind.is_worker(),
            Tag::Worker(tagged_kind, None) => *tagged_kind == kind,
            Tag::Worker(tagged_kind, Some(pattern)) => {
                *tagged_kind == kind && matches_pattern(pattern, class, text_mode)
            }
        }
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Tag::Cluster => formatter.write_str("cluster"),
            Tag::ControlPlane => formatter.write_str("controlPlane"),
            Tag::Workers => formatter.write_str("workers"),
            Tag::Worker(kind, None) => formatter.write_str(kind.name()),
            Tag::Worker(kind, Some(pattern)) => write!(formatter, "{}:{pattern}", kind.name()),
        }
    }
}

/// A valid scope. It allows what any of its tags allows.
#[derive(Clone, Debug)]
pub struct Scope {
    /// One or more tags, each with the position where it is written.
    pub tags: Vec<(Tag, Span)>,
    /// Whether the patterns, and the names of the worker classes, may have placeholders.
    pub text_mode: TextMode,
}

impl Scope {
    /// Whether the value goes to every template.
    pub fn is_cluster_wide(&self) -> bool {
        self.has_tag(&Tag::Cluster)
    }

    pub fn allows_override(&self, kind: PlaceKind, class: &str) -> bool {
        self.tags
            .iter()
            .any(|(tag, _)| tag.covers(kind, class, self.text_mode))
    }

    /// Whether a pattern covers a place for some values of the placeholders in its worker class.
    pub fn may_cover(&self, place: &Place) -> bool {
        let may_match = |(tag, _): &(Tag, Span)| match tag {
            // A plain name belongs to the worker class that is written with it.
            Tag::Worker(kind, Some(pattern)) if *kind == place.kind && pattern.contains('*') => {
                self.text_mode
                    .may_equal(&pattern.replace('*', "${ANY}"), &place.class)
            }
            _ => false,
        };
        self.text_mode.has_placeholder(&place.class) && self.tags.iter().any(may_match)
    }

    pub fn allows_read(&self, place: &Place) -> bool {
        self.is_cluster_wide() || self.allows_override(place.kind, &place.class)
    }

    /// Returns the tags as text.
    pub fn names(&self) -> Vec<String> {
        self.tags.iter().map(|(tag, _)| tag.to_string()).collect()
    }

    /// Returns the span from the first tag to the last.
    pub fn span(&self) -> Span {
        let spans = self.tags.iter().map(|(_, span)| *span);
        spans.reduce(Span::to).unwrap_or_default()
    }

    /// Whether two scopes have the same tags, in any order.
    pub fn has_same_tags(&self, other: &Scope) -> bool {
        self.tags.iter().all(|(tag, _)| other.has_tag(tag))
            && other.tags.iter().all(|(tag, _)| self.has_tag(tag))
    }

    fn has_tag(&self, wanted: &Tag) -> bool {
        self.tags.iter().any(|(tag, _)| tag == wanted)
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.names().join(", "))
    }
}

/// The three ways to write a scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeSyntax {
    /// A `scope` field in the definition of the variable.
    Field,
    /// An annotation in the `x-metadata` of the variable's schema.
    SchemaAnnotation,
    /// A `variable: scope` line in an annotation of the class.
    ClassAnnotation,
}

/// A scope as it is written, whether it is valid or not.
#[derive(Clone, Debug)]
pub struct ScopeDeclaration {
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub syntax: ScopeSyntax,
    pub span: Span,
    /// Empty if the value is neither a string nor a list of strings.
    pub words: Vec<SpannedText>,
    text_mode: TextMode,
}

impl ScopeDeclaration {
    /// Reads a string of comma-separated tags, or a list of such strings.
    pub(super) fn read(kind: ScopeSyntax, node: &Node, source: &Source) -> ScopeDeclaration {
        ScopeDeclaration {
            syntax: kind,
            span: node.span,
            words: read_words(node, source).unwrap_or_default(),
            text_mode: node.text_mode,
        }
    }

    /// Maps every span, for a scope that was read from YAML inside an annotation.
    pub(super) fn map_spans(mut self, map: impl Fn(Span) -> Span) -> ScopeDeclaration {
        self.span = map(self.span);
        for word in &mut self.words {
            word.span = map(word.span);
        }
        self
    }

    /// Returns the scope, if there is at least one word and every word is a tag.
    pub fn scope(&self) -> Option<Scope> {
        if self.words.is_empty() {
            return None;
        }

        let mut tags = Vec::new();
        for word in &self.words {
            tags.push((Tag::parse(word)?, word.span));
        }
        Some(Scope {
            tags,
            text_mode: self.text_mode,
        })
    }
}

fn read_words(node: &Node, source: &Source) -> Option<Vec<SpannedText>> {
    let strings = if node.is_list() {
        node.items()
    } else {
        slice::from_ref(node)
    };

    let mut words = Vec::new();
    for string in strings {
        let mut offset = 0;
        for piece in string.as_str()?.split(',') {
            let word = piece.trim();
            if !word.is_empty() {
                let leading_space = piece.len() - piece.trim_start().len();
                let start = offset + leading_space;
                words.push(SpannedText {
                    text: word.into(),
                    span: source.span_within(string, Span::new(start, start + word.len())),
                });
            }
            offset += piece.len() + 1;
        }
    }
    Some(words)
}
