//! Follows the value of a patch through its transforms. It follows `transforms.go` of
//! function-patch-and-transform, which Resources mode agrees with.

use super::schema_check::{may_accept, type_of};
use crate::schema::{Schema, SchemaType};
use crate::value::{Value, placeholder};
use crate::yaml::Node;

/// How many values of an `enum` are followed. Every patch from the field copies them.
const MAX_CHOICES: usize = 200;

/// What is known about the value of a patch, before or after a transform.
#[derive(Default)]
pub struct Carried<'a> {
    pub kind: SchemaType,
    /// The schema of the source field, as long as no transform has changed the value.
    pub schema: Option<&'a Schema>,
    /// Values that it can have: those of an `enum`, a default, or the results of a transform.
    pub choices: Vec<Value>,
}

/// One transform of a patch, with the value that it receives.
pub struct Applied<'a> {
    pub transform: &'a Node,
    pub input: Carried<'a>,
}

/// The course of a value through the transforms of one patch.
pub struct Trace<'a> {
    pub transforms: Vec<Applied<'a>>,
    /// The value that the patch writes.
    pub output: Carried<'a>,
}

/// Follows `source` through the transforms of `patch`.
pub fn trace<'a>(patch: &'a Node, source: Carried<'a>) -> Trace<'a> {
    let mut transforms = Vec::new();
    let mut value = source;
    for transform in patch.items_at(&["transforms"]) {
        let output = output_of(transform, &value);
        transforms.push(Applied {
            transform,
            input: value,
        });
        value = output;
    }
    Trace {
        transforms,
        output: value,
    }
}

impl<'a> Carried<'a> {
    pub fn of_type(kind: SchemaType) -> Carried<'a> {
        Carried {
            kind,
            ..Carried::default()
        }
    }

    /// Describes the value of a field with this schema.
    pub fn of_field(schema: &'a Schema) -> Carried<'a> {
        let allowed = schema.enum_values().iter().take(MAX_CHOICES);
        let mut choices: Vec<Value> = allowed.cloned().collect();
        if let Some(default) = &schema.default
            && !choices.contains(default)
        {
            choices.push(default.clone());
        }
        choices.retain(is_known);
        Carried {
            kind: schema.kind,
            schema: Some(schema),
            choices,
        }
    }

    /// Describes a value that is one of `results`.
    fn of_results<'n>(results: impl Iterator<Item = &'n Node>) -> Carried<'a> {
        let mut choices: Vec<Value> = results.map(Node::to_value).collect();
        let first_type = choices.first().map(type_of).unwrap_or_default();
        let has_one_type = choices
            .iter()
            .all(|choice| is_known(choice) && type_of(choice) == first_type);
        choices.retain(is_known);

        let kind = if has_one_type {
            first_type
        } else {
            SchemaType::Unknown
        };
        Carried {
            kind,
            schema: None,
            choices,
        }
    }

    /// Returns whether a field with this schema accepts some values of the carried type.
    pub fn may_fit(&self, target: &Schema) -> bool {
        may_accept(target, self.kind)
    }
}

impl Applied<'_> {
    /// Returns the `type` of the transform.
    pub fn name(&self) -> &str {
        self.transform.str_at(&["type"]).unwrap_or_default()
    }

    /// Returns the type that the transform needs, if it fails on the type that it receives.
    pub fn unmet_type(&self) -> Option<SchemaType> {
        let needed = match self.name() {
            "map" | "match" => SchemaType::String,
            "math" => SchemaType::Number,
            "string" if self.transform.str_at(&["string", "type"]) == Some("Join") => {
                SchemaType::Array
            }
            _ => return None,
        };
        match (self.input.kind, needed) {
            (SchemaType::Unknown, _) | (SchemaType::Integer, SchemaType::Number) => None,
            (actual, _) => (actual != needed).then_some(needed),
        }
    }
}

fn is_known(value: &Value) -> bool {
    !value.is_null() && !placeholder::occurs_within(value)
}

fn output_of<'a>(transform: &Node, input: &Carried) -> Carried<'a> {
    match transform.str_at(&["type"]) {
        Some("string") => Carried::of_type(SchemaType::String),
        Some("math") if input.kind == SchemaType::Integer => Carried::of_type(SchemaType::Integer),
        Some("math") => Carried::of_type(SchemaType::Number),
        Some("convert") => Carried::of_type(converted_type(transform)),
        Some("map") => {
            let pairs = transform.get("map").map(Node::entries).unwrap_or_default();
            Carried::of_results(pairs.iter().map(|pair| &pair.value))
        }
        Some("match")
            if matches!(
                transform.str_at(&["match", "fallbackTo"]),
                None | Some("Value")
            ) =>
        {
            let patterns = transform.items_at(&["match", "patterns"]);
            let results = patterns.iter().filter_map(|pattern| pattern.get("result"));
            Carried::of_results(results.chain(transform.at(&["match", "fallbackValue"])))
        }
        _ => Carried::default(),
    }
}

fn converted_type(transform: &Node) -> SchemaType {
    match transform.str_at(&["convert", "toType"]) {
        Some("string") => SchemaType::String,
        Some("bool") => SchemaType::Boolean,
        Some("int" | "int64") => SchemaType::Integer,
        Some("float64") => SchemaType::Number,
        Some("array") => SchemaType::Array,
        Some("object") => SchemaType::Object,
        _ => SchemaType::Unknown,
    }
}
