//! A validation error, and the finding that reports it.

use crate::finding::{Diagnostic, Rule};
use crate::input::Document;
use crate::schema::notation::USUAL;
use crate::schema::{Schema, Violation, ViolationKind};
use crate::text::wording;
use crate::value::{Path, Step, Text, Value};

/// How many of a schema's names are compared with an unknown name to suggest a correction.
const MAX_COMPARED_NAMES: usize = 1_000;

/// Returns whether an unknown name differs from a known one by letter case and at most one edit.
pub fn is_obvious_typo<'a>(name: &str, known_names: impl Iterator<Item = &'a str>) -> bool {
    let nearest = wording::nearest(name, known_names.take(MAX_COMPARED_NAMES));
    nearest.is_some_and(|known| {
        let edits = strsim::osa_distance(&known.to_lowercase(), &name.to_lowercase());
        known.len() > 3 && edits <= 1
    })
}

/// One way in which a part of a document violates its schema.
pub struct ValidationError<'a> {
    pub kind: ViolationKind,
    /// The path from the top of the document. It ends at the key of an unknown field, and at the
    /// parent of a missing field.
    pub path: Path,
    /// How many leading steps of `path` a message leaves out.
    hidden_steps: usize,
    message: String,
    missing_field: Option<Text>,
    unknown: Option<UnknownName<'a>>,
}

/// The name of an unknown field, or a string that is not among the values of an `enum`.
struct UnknownName<'a> {
    name: String,
    /// The schema that lacks the name.
    schema: &'a Schema,
}

impl<'a> ValidationError<'a> {
    /// Describes a violation of `schema` by `value`, which is the part of a document at `base`.
    pub(super) fn new(
        violation: Violation,
        schema: &'a Schema,
        base: &[Step],
        value: &Value,
    ) -> ValidationError<'a> {
        let name = match violation.kind {
            ViolationKind::UnknownField => violation.path.last().and_then(Step::key),
            ViolationKind::Enum => violation.path.lookup(value).and_then(Value::as_str),
            _ => None,
        };
        let unknown = match (name, schema.resolve(&violation.subject())) {
            (Some(name), Ok(Some(schema))) => Some(UnknownName {
                name: name.to_owned(),
                schema,
            }),
            _ => None,
        };

        ValidationError {
            kind: violation.kind,
            path: Path([base, &violation.path].concat()),
            hidden_steps: base.len().saturating_sub(1),
            message: violation.message,
            missing_field: violation.missing_field,
            unknown,
        }
    }

    /// Returns the names that the schema has in place of the unknown one.
    fn known_names(&self) -> impl Iterator<Item = &str> {
        self.unknown.iter().flat_map(|unknown| {
            let fields = unknown.schema.property_names();
            let choices = unknown
                .schema
                .enum_values()
                .iter()
                .filter_map(Value::as_str);
            fields.chain(choices).take(MAX_COMPARED_NAMES)
        })
    }

    /// Returns the known name that the unknown one most likely misspells.
    pub(super) fn nearest_name(&self) -> Option<&str> {
        let unknown = self.unknown.as_ref()?;
        wording::nearest(&unknown.name, self.known_names())
    }

    /// Returns whether the error says that the required field `field` is missing.
    pub(super) fn reports_missing(&self, field: &str) -> bool {
        self.missing_field.as_deref() == Some(field)
    }

    /// Returns whether this is an unknown field that is not an obvious typo. A newer or an older
    /// release may have such a field.
    pub fn may_exist_in_other_release(&self) -> bool {
        let (ViolationKind::UnknownField, Some(unknown)) = (self.kind, &self.unknown) else {
            return false;
        };
        !is_obvious_typo(&unknown.name, self.known_names())
    }

    /// Returns whether kro or Crossplane is sure to reject one of its own kinds for this error.
    ///
    /// Only a complete object must have all its required fields. A patch may leave them out.
    pub fn is_certain(&self, is_complete: bool) -> bool {
        !self.may_exist_in_other_release() && (is_complete || self.kind != ViolationKind::Required)
    }

    /// Returns the finding for the error. It is a warning unless `is_certain` is set.
    pub fn to_finding(&self, rule: &Rule, document: &Document, is_certain: bool) -> Diagnostic {
        let (key_span, _) = document.root.deepest_node(&self.path);
        let value_span = document.root.span_of(&self.path);
        let message = format!("{} {}", self.describe_path(self.path.len()), self.message);

        match (self.kind, &self.unknown) {
            (ViolationKind::NotChecked, _) => rule.note(document.locate(key_span), message),
            (ViolationKind::UnknownField, Some(unknown)) => {
                let parent = self.describe_path(self.path.len() - 1);
                let message = format!("{parent} has no field `{}`", unknown.name);
                rule.error_if(is_certain, document.locate(key_span), message)
                    .with_nearest(&unknown.name, self.known_names())
            }
            (_, Some(unknown)) => {
                // Such a schema lists the usual values, and other values are accepted too.
                let is_accepted = unknown.schema.keyword(USUAL).is_some();
                // The message already lists the choices, so the help only names a near one.
                rule.error_if(
                    is_certain && !is_accepted,
                    document.locate(value_span),
                    message,
                )
                .with_nearest(&unknown.name, self.nearest_name())
            }
            (_, None) => rule.error_if(is_certain, document.locate(value_span), message),
        }
    }

    /// Names the value at the first `length` steps of the path, for use in a message.
    fn describe_path(&self, length: usize) -> String {
        if length == 0 {
            return "the object".to_owned();
        }
        format!("`{}`", Path(self.path[self.hidden_steps..length].to_vec()))
    }
}
