//! Compares what a Composition writes into an object with the object's schema.
//!
//! A [`Body`] is only partly known, so it cannot go through a validator. This compares what is
//! known: the names of fields, the types of values, and strings that must be in an `enum`.

use super::body::{Body, Content};
use crate::finding::{Diagnostic, Rule};
use crate::schema::{Schema, SchemaType, StepResult};
use crate::text::{Location, Span};
use crate::value::{Path, Step, Text, Value};

/// How many names are compared with a misspelt one to suggest a correction.
pub const MAX_COMPARED_NAMES: usize = 1_000;

/// A difference between a body and its schema.
pub struct Mismatch<'a> {
    pub span: Span,
    /// The path of the value that `schema` describes.
    path: Path,
    schema: &'a Schema,
    pub kind: MismatchKind,
    /// Whether the object surely has this problem whenever it is output.
    pub is_certain: bool,
}

pub enum MismatchKind {
    UnknownField(Text),
    MissingField(Text),
    /// The value has this type in place of the schema's.
    WrongType(SchemaType),
    NotInEnum(Text),
}

/// What the fields around a value imply for it.
#[derive(Clone, Copy)]
struct Surroundings {
    is_certain: bool,
    /// Whether all of its fields are known, so that one can be missing.
    is_complete: bool,
}

/// Returns the differences between an object and its schema.
pub fn check<'a>(body: &Body, schema: &'a Schema) -> Vec<Mismatch<'a>> {
    let mut checker = Checker {
        path: Path::default(),
        mismatches: Vec::new(),
    };
    let surroundings = Surroundings {
        is_certain: true,
        is_complete: true,
    };
    checker.visit(body, schema, surroundings);
    checker.mismatches
}

struct Checker<'a> {
    /// The path of the value that is being visited.
    path: Path,
    mismatches: Vec<Mismatch<'a>>,
}

impl<'a> Checker<'a> {
    fn visit(&mut self, body: &Body, schema: &'a Schema, outer: Surroundings) {
        let is_certain = outer.is_certain && !body.is_doubtful;
        let is_complete = outer.is_complete && !body.is_open();

        let count_before = self.mismatches.len();
        for written in &body.values {
            if let Some(kind) = compare_content(&written.content, schema) {
                self.report(written.span, schema, kind, is_certain);
            }
        }
        // The parts of a value of the wrong type would only repeat that problem.
        if self.mismatches.len() > count_before {
            return;
        }

        let has_wildcard = body.children.contains_key(&Step::Any);
        let mut has_unknown_field = false;
        for (step, child) in &body.children {
            match step_into(schema, step, self.path.len()) {
                StepResult::Found(child_schema) => {
                    // A patch with `[*]` may overwrite what the base has in an item.
                    let may_be_overwritten = has_wildcard && matches!(step, Step::Index(_));
                    let surroundings = Surroundings {
                        is_certain: is_certain && !may_be_overwritten,
                        is_complete,
                    };
                    self.path.0.push(step.clone());
                    self.visit(child, child_schema, surroundings);
                    self.path.0.pop();
                }
                StepResult::Missing => {
                    has_unknown_field = true;
                    let kind = missing_step_kind(schema, step);
                    self.report(
                        child.key_span,
                        schema,
                        kind,
                        is_certain && !child.is_doubtful,
                    );
                }
                StepResult::Open => {}
            }
        }

        // An unknown field is likely to be the required one, misspelt.
        if is_complete && !has_unknown_field {
            self.check_required(body, schema, is_certain);
        }
    }

    fn check_required(&mut self, body: &Body, schema: &'a Schema, is_certain: bool) {
        // The API server drops a null, and does not validate an absent object.
        let is_object = |content: &Content| matches!(content, Content::Collection(_));
        let is_written_out = body.values.iter().any(|value| is_object(&value.content));
        if !is_written_out && body.children.is_empty() {
            return;
        }

        for name in &schema.required {
            let field = schema.property(name);
            let has_default = field.is_some_and(|field| field.default.is_some());
            if !has_default && body.at(&[name]).is_none() {
                // An object that only a patch creates is absent when the patch is skipped.
                let kind = MismatchKind::MissingField(name.clone());
                self.report(body.key_span, schema, kind, is_certain && is_written_out);
            }
        }
    }

    fn report(&mut self, span: Span, schema: &'a Schema, kind: MismatchKind, is_certain: bool) {
        self.mismatches.push(Mismatch {
            span,
            path: self.path.clone(),
            schema,
            kind,
            is_certain,
        });
    }
}

/// Looks up one step in the schema of a value that is `depth` steps below the top of an object.
fn step_into<'a>(schema: &'a Schema, step: &Step, depth: usize) -> StepResult<'a> {
    // A CRD says nothing about an embedded object's metadata except that it is an object.
    if depth > 0 && schema.is_embedded_resource() && step.key() == Some("metadata") {
        return StepResult::Open;
    }
    schema.step(step)
}

/// Describes a step that a schema does not have.
fn missing_step_kind(schema: &Schema, step: &Step) -> MismatchKind {
    match step {
        Step::Key(key) if schema.kind.may_be_object() => MismatchKind::UnknownField(key.clone()),
        _ => MismatchKind::WrongType(SchemaType::Object),
    }
}

/// Returns the schema at a path in an object, or `None` if any value may be there. The error is
/// for the first step that the schema lacks, whose position `span_of` gives.
pub fn resolve<'a>(
    root: &'a Schema,
    path: &Path,
    span_of: impl Fn(usize) -> Span,
) -> Result<Option<&'a Schema>, Mismatch<'a>> {
    let mut schema = root;
    for (position, step) in path.iter().enumerate() {
        match step_into(schema, step, position) {
            StepResult::Found(child) => schema = child,
            StepResult::Open => return Ok(None),
            StepResult::Missing => {
                return Err(Mismatch {
                    span: span_of(position),
                    path: path.prefix(position),
                    schema,
                    kind: missing_step_kind(schema, step),
                    is_certain: true,
                });
            }
        }
    }
    Ok(Some(schema))
}

fn compare_content(content: &Content, schema: &Schema) -> Option<MismatchKind> {
    match content {
        Content::Literal(value) => compare_literal(value, schema),
        Content::Collection(actual) | Content::Computed(actual) => {
            (!may_accept(schema, *actual)).then_some(MismatchKind::WrongType(*actual))
        }
    }
}

/// Compares a value with the type and the `enum` of a schema.
pub fn compare_literal(value: &Value, schema: &Schema) -> Option<MismatchKind> {
    let actual = type_of(value);
    if !value.is_null() && (!may_accept(schema, actual) || !schema.kind.accepts(value)) {
        return Some(MismatchKind::WrongType(actual));
    }

    let choices = schema.enum_values();
    match value {
        Value::Str(text) if !choices.is_empty() && !choices.contains(value) => {
            Some(MismatchKind::NotInEnum(text.clone()))
        }
        _ => None,
    }
}

/// Returns whether a schema accepts some values of a type. A number may be a whole one.
pub fn may_accept(schema: &Schema, actual: SchemaType) -> bool {
    let is_number = matches!(actual, SchemaType::Integer | SchemaType::Number);
    match schema.kind {
        _ if actual == SchemaType::Unknown => true,
        _ if schema.is_int_or_string() => is_number || actual == SchemaType::String,
        SchemaType::Unknown => true,
        SchemaType::Integer | SchemaType::Number => is_number,
        expected => expected == actual,
    }
}

/// Returns the type of a value. That of null is unknown, because any field may be null.
pub fn type_of(value: &Value) -> SchemaType {
    match value {
        Value::Null => SchemaType::Unknown,
        Value::Bool(_) => SchemaType::Boolean,
        Value::Int(_) => SchemaType::Integer,
        Value::Float(_) => SchemaType::Number,
        Value::Str(_) => SchemaType::String,
        Value::List(_) => SchemaType::Array,
        Value::Map(_) => SchemaType::Object,
    }
}

/// Names the type that a schema accepts, with its article.
pub fn expected_noun(schema: &Schema) -> &'static str {
    if schema.is_int_or_string() {
        "an integer or a string"
    } else {
        schema.kind.noun()
    }
}

impl Mismatch<'_> {
    pub fn is_in_status(&self) -> bool {
        self.path.first_key() == Some("status")
    }

    /// Returns the finding for the mismatch in an object of the kind `kind_name`.
    pub fn to_finding(
        &self,
        rule: &Rule,
        location: Location,
        kind_name: &str,
        is_error: bool,
    ) -> Diagnostic {
        let subject = if self.path.is_empty() {
            format!("`{kind_name}`")
        } else {
            format!("`{}` of `{kind_name}`", self.path)
        };
        let report = |message: String| rule.error_if(is_error, location, message);

        match &self.kind {
            MismatchKind::UnknownField(name) => {
                let names = self.schema.property_names().take(MAX_COMPARED_NAMES);
                report(format!("{subject} has no field `{name}`")).with_nearest(name, names)
            }
            MismatchKind::MissingField(name) => {
                report(format!("{subject} lacks the required field `{name}`"))
            }
            MismatchKind::WrongType(actual) => {
                let expected = expected_noun(self.schema);
                let actual = actual.noun();
                report(format!(
                    "{subject} must be {expected}, but this is {actual}"
                ))
            }
            MismatchKind::NotInEnum(text) => {
                let choices = self.schema.enum_values().iter().filter_map(Value::as_str);
                report(format!("{subject} does not accept `{text}`"))
                    .with_nearest(text, choices.take(MAX_COMPARED_NAMES))
            }
        }
    }
}
