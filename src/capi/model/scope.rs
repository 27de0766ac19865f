//! Scope tags: their meaning, and their three spellings.

use super::{Place, PlaceKind, Word, matches_pattern};
use crate::text::{Source, Span};
use crate::value::Text;
use crate::yaml::Node;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tag {
    Cluster,
    ControlPlane,
    Workers,
    /// One kind of worker, narrowed to the classes that match a pattern if there is one.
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

    pub fn parse(text: &str) -> Option<Tag> {
        let (name, pattern) = text
            .split_once(':')
            .map_or((text, None), |(name, pattern)| (name, Some(pattern.trim())));
        match (name, pattern) {
            ("cluster", None) => Some(Tag::Cluster),
            ("controlPlane", None) => Some(Tag::ControlPlane),
            ("workers", None) => Some(Tag::Workers),
            (_, Some("")) => None,
            _ => PlaceKind::WORKERS
                .into_iter()
                .find(|kind| kind.name() == name)
                .map(|kind| Tag::Worker(kind, pattern.map(Text::from))),
        }
    }

    /// Whether it allows an override on a place. `cluster` allows none.
    pub fn covers(&self, kind: PlaceKind, class: &str) -> bool {
        match self {
            Tag::Cluster => false,
            Tag::ControlPlane => kind == PlaceKind::ControlPlane,
            Tag::Workers => kind.is_worker(),
            Tag::Worker(own, pattern) => {
                *own == kind && pattern.as_ref().is_none_or(|it| matches_pattern(it, class))
            }
        }
    }
}

impl std::fmt::Display for Tag {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Tag::Cluster => formatter.write_str("cluster"),
            Tag::ControlPlane => formatter.write_str("controlPlane"),
            Tag::Workers => formatter.write_str("workers"),
            Tag::Worker(kind, None) => formatter.write_str(kind.name()),
            Tag::Worker(kind, Some(pattern)) => write!(formatter, "{}:{pattern}", kind.name()),
        }
    }
}

/// The union of one or more tags.
#[derive(Clone, Debug)]
pub struct Scope {
    pub tags: Vec<(Tag, Span)>,
}

impl Scope {
    /// Whether the value goes to every template.
    pub fn is_cluster_wide(&self) -> bool {
        self.tags.iter().any(|(tag, _)| *tag == Tag::Cluster)
    }

    pub fn allows_override(&self, kind: PlaceKind, class: &str) -> bool {
        self.tags.iter().any(|(tag, _)| tag.covers(kind, class))
    }

    pub fn allows_read(&self, place: &Place) -> bool {
        self.is_cluster_wide() || self.allows_override(place.kind, &place.class)
    }

    pub fn names(&self) -> Vec<String> {
        self.tags.iter().map(|(tag, _)| tag.to_string()).collect()
    }

    pub fn span(&self) -> Span {
        self.tags
            .iter()
            .map(|(_, span)| *span)
            .reduce(Span::to)
            .unwrap_or_default()
    }

    pub fn has_same_tags(&self, other: &Scope) -> bool {
        let holds_all = |a: &Scope, b: &Scope| {
            b.tags
                .iter()
                .all(|(tag, _)| a.tags.iter().any(|(own, _)| own == tag))
        };
        holds_all(self, other) && holds_all(other, self)
    }
}

impl std::fmt::Display for Scope {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.names().join(", "))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpellingKind {
    Field,
    SchemaAnnotation,
    ClassAnnotation,
}

/// A scope as it was written, right or wrong.
#[derive(Clone, Debug)]
pub struct Spelling {
    pub kind: SpellingKind,
    pub span: Span,
    /// Empty when the value is neither a string nor a list of strings.
    pub words: Vec<Word>,
}

impl Spelling {
    /// `outer` maps a span of `source` into the class's document, for YAML inside an annotation.
    pub(super) fn read(
        kind: SpellingKind,
        node: &Node,
        source: &Source,
        outer: &dyn Fn(Span) -> Span,
    ) -> Spelling {
        let scalars = if node.is_list() {
            node.items()
        } else {
            std::slice::from_ref(node)
        };
        let mut words = Vec::new();
        for scalar in scalars {
            let Some(text) = scalar.as_str() else {
                words.clear();
                break;
            };
            let mut offset = 0;
            for piece in text.split(',') {
                let start = offset + piece.len() - piece.trim_start().len();
                let span =
                    outer(source.span_within(scalar, Span::new(start, start + piece.trim().len())));
                words.extend((!piece.trim().is_empty()).then(|| Word {
                    text: piece.trim().into(),
                    span,
                }));
                offset += piece.len() + 1;
            }
        }
        Spelling {
            kind,
            span: outer(node.span),
            words,
        }
    }

    /// The scope, if every word is a tag.
    pub fn scope(&self) -> Option<Scope> {
        let tags: Option<Vec<_>> = self
            .words
            .iter()
            .map(|word| Some((Tag::parse(word)?, word.span)))
            .collect();
        tags.filter(|tags| !tags.is_empty())
            .map(|tags| Scope { tags })
    }
}
