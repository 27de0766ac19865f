//! Decides for which values a patch writes the wrong type into a field.
//!
//! The output of a Go template is read as YAML, so a string variable can give any type. A wrong
//! type with one generated string therefore proves nothing, and other strings are tried too.

use super::plausible::{has_known_types, output_with_strings};
use crate::capi::model::{Action, Class, Expression, ExpressionKind, OperationId};
use crate::capi::topology::json_patch;
use crate::lang::gotemplate::flow::{Argument, Piece};
use crate::schema::{Schema, SchemaType};
use crate::value::{Path, Pointer, Value};
use crate::yaml;

/// One string for each type that YAML can read from a string.
const STRINGS_OF_EACH_TYPE: [&str; 6] = ["a", "1", "true", "[a]", "- a", "a: b"];

/// A value of the wrong type that an operation wrote with generated values.
pub struct WrongType<'a> {
    pub class: &'a Class,
    pub template: usize,
    pub operation: OperationId,
    pub expression: &'a Expression,
    /// The field of the template that has the wrong type.
    pub path: &'a Path,
    /// The variables and builtins that the expression saw.
    pub data: &'a Value,
}

impl WrongType<'_> {
    /// Whether the type stays wrong whatever the strings among the values hold.
    pub fn holds_for_any_string(&self) -> bool {
        if !has_known_types(self.class, self.expression) {
            return false;
        }
        if !matches!(self.expression.kind, ExpressionKind::Template(_)) {
            return true;
        }

        // A function such as `b64dec` can make anything of a string, unless its result is quoted.
        let prints_only_data = self.prints_only_data();
        let mut has_wrong_output = false;
        for text in STRINGS_OF_EACH_TYPE {
            let Some(output) = output_with_strings(self.class, self.expression, self.data, text)
            else {
                continue;
            };
            let Ok(parsed) = yaml::parse_output_as(&output, self.class.text_mode()) else {
                continue;
            };
            if self.fits(&parsed.root.to_value()) || !(prints_only_data || is_quoted(&output)) {
                return false;
            }
            has_wrong_output = true;
        }
        has_wrong_output
    }

    /// Whether the type is wrong for every Cluster that reaches the operation.
    pub fn holds_for_any_values(&self) -> bool {
        let has_branches = self
            .expression
            .outputs
            .iter()
            .any(|output| !output.guards.is_empty());
        let prints_only_data = self.prints_only_data();
        let has_fixed_type = |path: &Path| {
            // A function may give null for an absent value, and a null fits every field.
            self.has_fixed_type(path) && (prints_only_data || self.is_always_set(path))
        };

        !has_branches
            && !self.may_be_overwritten()
            && self
                .expression
                .reads
                .iter()
                .all(|read| has_fixed_type(&read.path))
            && self.holds_for_any_string()
    }

    /// Whether the value at `path` has the same type in every Cluster, as far as the field cares.
    fn has_fixed_type(&self, path: &Path) -> bool {
        let Some(schema) = self.class.schema_at(path) else {
            return false;
        };
        match schema.kind {
            SchemaType::Unknown => false,
            // A whole number fits a field that a fraction does not fit.
            SchemaType::Number => !self.accepts(&Value::Int(1)),
            // An empty list or object has no parts whose type could be wrong.
            SchemaType::Array | SchemaType::Object => self.path.len() == self.write_depth(),
            SchemaType::String | SchemaType::Integer | SchemaType::Boolean => true,
        }
    }

    fn is_always_set(&self, path: &Path) -> bool {
        (1..=path.len()).all(|length| !self.class.is_optional(&path.prefix(length)))
    }

    /// Whether a later operation can replace or remove the field.
    fn may_be_overwritten(&self) -> bool {
        let field = Pointer::from_path(self.path);
        self.class
            .operations_on(self.template)
            .filter(|&later| later > self.operation)
            .map(|later| &self.class.operations[later])
            .filter(|later| !(later.action == Some(Action::Add) && later.pointer.is_insertion()))
            .any(|later| later.pointer.overlaps(&field))
    }

    /// Whether each action prints a value as it is, without passing it through a function.
    fn prints_only_data(&self) -> bool {
        self.expression
            .outputs
            .iter()
            .all(|output| match &output.piece {
                Piece::Text(_) => true,
                Piece::Value { when_true, .. } => matches!(when_true[..], [Argument::Data(_)]),
            })
    }

    fn write_depth(&self) -> usize {
        self.class.operations[self.operation].pointer.len()
    }

    /// Whether the field has a type that it accepts if the operation writes `value`.
    fn fits(&self, value: &Value) -> bool {
        let field = Pointer::from_path(self.path);
        let inside_value = field.get(self.write_depth()..).unwrap_or_default();
        json_patch::get(value, inside_value).is_none_or(|found| self.accepts(found))
    }

    fn accepts(&self, value: &Value) -> bool {
        let template = &self.class.templates[self.template];
        let Some(crd) = template.crd() else {
            let stored = template.stored.as_ref();
            let own_value = stored.and_then(|stored| self.path.lookup(&stored.object));
            return own_value.is_none_or(|own_value| !differ_in_shape(own_value, value));
        };
        crd.schemas().any(|schema| match schema.resolve(self.path) {
            Ok(Some(field)) => has_type_of(field, value),
            _ => true,
        })
    }
}

/// Whether one of two values is a list or an object, and the other is not the same.
pub fn differ_in_shape(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Null, _) | (_, Value::Null) => false,
        (Value::List(_), Value::List(_)) | (Value::Map(_), Value::Map(_)) => false,
        (Value::List(_) | Value::Map(_), _) | (_, Value::List(_) | Value::Map(_)) => true,
        _ => false,
    }
}

fn has_type_of(field: &Schema, value: &Value) -> bool {
    if value.is_null() {
        return true;
    }
    if field.is_int_or_string() {
        return SchemaType::Integer.accepts(value) || SchemaType::String.accepts(value);
    }
    field.kind.accepts(value)
}

fn is_quoted(output: &str) -> bool {
    output.trim_start().starts_with(['"', '\''])
}
