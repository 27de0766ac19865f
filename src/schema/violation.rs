//! The errors that validation finds in a value.

use super::spans::first_key_span;
use crate::text::Span;
use crate::value::{Path, Step, Text};
use crate::yaml::Node;

/// One way in which a value does not match its schema.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Violation {
    /// The path within the value. It ends in the key of an unknown field, and at the parent of a
    /// missing one.
    pub path: Path,
    /// The rest of a sentence that starts with the name of [`Violation::subject`].
    pub message: String,
    pub kind: ViolationKind,
    /// For [`ViolationKind::Required`], the name of the field that is missing.
    pub missing_field: Option<Text>,
}

/// The part of the schema that a value violates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ViolationKind {
    Type,
    Enum,
    /// Any other keyword that restricts a value, such as `pattern` or `minimum`.
    Constraint,
    /// A string or a list exceeds its limit.
    TooLong,
    Required,
    UnknownField,
    /// A CEL rule is false, or fails.
    Rule,
    /// A CEL rule cannot be evaluated here, so the value may well be valid.
    NotChecked,
    /// The schema rejects the value, but the server may have a newer schema or a webhook that
    /// repairs the value first.
    Unconfirmed,
}

impl Violation {
    /// Makes a violation of the value itself, with an empty path.
    pub(super) fn new(kind: ViolationKind, message: String) -> Violation {
        Violation::at(Path::default(), kind, message)
    }

    /// Makes a violation of the part of a value that is at `path`.
    pub fn at(path: Path, kind: ViolationKind, message: impl Into<String>) -> Violation {
        Violation {
            path,
            message: message.into(),
            kind,
            missing_field: None,
        }
    }

    /// Whether the API server rejects an object for this. It only drops an unknown field.
    pub fn is_rejection(&self) -> bool {
        !matches!(
            self.kind,
            ViolationKind::UnknownField | ViolationKind::NotChecked | ViolationKind::Unconfirmed
        )
    }

    /// Returns the whole message, for a value that is called `value_name`.
    pub fn full_message(&self, value_name: &str) -> String {
        let subject = self.subject();
        if subject.is_empty() {
            format!("{value_name} {}", self.message)
        } else {
            format!("`{subject}` in {value_name} {}", self.message)
        }
    }

    /// The path of what the message is about. For an unknown field, that is the object around it.
    pub fn subject(&self) -> Path {
        if self.kind == ViolationKind::UnknownField {
            self.path.prefix(self.path.len().saturating_sub(1))
        } else {
            self.path.clone()
        }
    }

    /// Locates the violation in the node whose value was validated. The span is that of a scalar,
    /// or of the key of anything larger.
    pub fn span_in(&self, root: &Node) -> Span {
        let mut node = root;
        let mut key_span = None;
        // Defaulting may have added the rest of the path, so the walk can end early.
        for step in self.path.iter() {
            match step {
                Step::Key(name) if let Some(entry) = node.entry(name) => {
                    key_span = Some(entry.key_span);
                    node = &entry.value;
                }
                Step::Index(index) if let Some(item) = node.items().get(*index) => {
                    key_span = None;
                    node = item;
                }
                _ => break,
            }
        }

        let points_at_key =
            self.kind == ViolationKind::UnknownField || node.scalar().is_none() || node.is_null();
        match key_span {
            Some(span) if points_at_key => span,
            _ => first_key_span(node),
        }
    }
}
