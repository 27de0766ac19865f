//! Says which fields must change for a variable to get its tags.

use rustc_hash::FxHashMap;

use crate::capi::model::{Class, ScopeSyntax, Variable};
use crate::text::Span;
use crate::value::{Path, Step, Value};
use crate::yaml::edit::FieldEdit;

/// Where the tags of a variable come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TagSource {
    /// The places that read the variable.
    Inferred,
    /// The author's own `scope` field, which only changes its spelling.
    ScopeField,
}

/// Chooses the annotation that holds the tags of each variable of one class.
pub struct TagWriter<'a> {
    class: &'a Class,
    /// The position of each variable in `spec.variables`, by the span of its name.
    positions: FxHashMap<Span, usize>,
    has_discovery: bool,
}

impl<'a> TagWriter<'a> {
    pub fn new(class: &'a Class) -> TagWriter<'a> {
        let items = class.document.root.items_at(&["spec", "variables"]);
        let name_spans = items.iter().enumerate();
        let mut extensions = class
            .patches
            .iter()
            .filter_map(|patch| patch.external.as_ref());
        TagWriter {
            class,
            positions: name_spans
                .filter_map(|(position, item)| Some((item.get("name")?.span, position)))
                .collect(),
            has_discovery: extensions.any(|extension| extension.discover.is_some()),
        }
    }

    /// Whether the first tag of a variable goes in its schema, and not in the class's annotation.
    pub fn prefers_schema(&self, variable: &Variable) -> bool {
        // Cluster API stops a class whose inline schema differs from the extension's.
        !self.has_discovery && self.positions.contains_key(&variable.name.span)
    }

    /// Returns `None` if the variable's own text has to change and is not in the class.
    pub fn edits(
        &self,
        variable: &Variable,
        tags: &[String],
        source: TagSource,
    ) -> Option<Vec<FieldEdit>> {
        let has_spelling = |kind| {
            variable
                .scope_declarations
                .iter()
                .any(|own| own.syntax == kind)
        };
        let mut in_schema = has_spelling(ScopeSyntax::SchemaAnnotation);
        let mut in_class = has_spelling(ScopeSyntax::ClassAnnotation);
        if !in_schema && !in_class {
            in_schema = self.prefers_schema(variable);
            in_class = !in_schema;
        } else if source == TagSource::ScopeField {
            // The annotations agree with the field already.
            in_schema = false;
            in_class = false;
        }

        let key = &*self.class.annotation_key;
        let value = Value::from(tags.join(", "));
        let mut edits = Vec::new();
        if in_schema {
            let keys = [
                "schema",
                "openAPIV3Schema",
                "x-metadata",
                "annotations",
                key,
            ];
            edits.push(FieldEdit::Set(
                self.path_in(variable, &keys)?,
                value.clone(),
            ));
        }
        if in_class {
            edits.push(FieldEdit::SetInString {
                path: Path::from_keys(["metadata", "annotations", &format!("{key}s")]),
                key: variable.name.text.clone(),
                value,
            });
        }
        // The stock CRD rejects the field.
        if has_spelling(ScopeSyntax::Field) {
            edits.push(FieldEdit::Remove(self.path_in(variable, &["scope"])?));
        }
        Some(edits)
    }

    fn path_in(&self, variable: &Variable, keys: &[&str]) -> Option<Path> {
        let position = self.positions.get(&variable.name.span)?;
        let mut path = Path::from_keys(["spec", "variables"]).child(Step::Index(*position));
        path.0
            .extend(keys.iter().map(|key| Step::Key((*key).into())));
        Some(path)
    }
}
