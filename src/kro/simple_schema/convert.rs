//! Converts the declarations of inputs and custom types, from the top down.

use rustc_hash::FxHashMap;

use super::error::{ErrorKind, MAX_TYPE_NESTING, MarkerError, SchemaError, TypeError};
use super::field::FieldSchema;
use super::markers;
use crate::limits;
use crate::text::Span;
use crate::value::{Map, Value};
use crate::yaml::{Entry, Node};

pub const BUILT_IN_TYPES: [&str; 5] = ["string", "integer", "boolean", "float", "object"];

/// Custom types that use one another can expand exponentially, as YAML aliases do. Fields beyond
/// this many in one object are treated as unknown.
const MAX_FIELDS: usize = 20_000;

/// Returns the OpenAPI schema of `spec`, and the errors in both `spec` and the custom types.
pub fn to_open_api<'a>(
    spec: Option<&'a Node>,
    custom_types: &'a [Entry],
) -> (Value, Vec<SchemaError<'a>>) {
    let mut converter = Converter::default();
    for entry in custom_types {
        let pending = CustomType::Pending(&entry.value);
        converter.custom_types.insert(&entry.key, pending);
    }

    // A type that nothing uses must be valid too.
    for entry in custom_types {
        converter.custom_type(&entry.key);
    }

    let schema = match spec {
        Some(spec) if !spec.is_map() => converter.report(spec, None, TypeError::SpecIsNotMapping),
        Some(spec) => converter.object(spec.entries()),
        None => converter.object(&[]),
    };
    (schema.keywords.into(), converter.errors)
}

/// Returns the mapping that declares the fields of an object, following the names of custom types.
/// Returns `None` if the declaration is not that of an object with fields.
pub fn nested_fields<'a>(mut declaration: &'a Node, custom_types: &'a [Entry]) -> Option<&'a Node> {
    // The limit ends a cycle of names.
    for _ in 0..limits::DEPTH {
        if declaration.is_map() {
            return Some(declaration);
        }
        let name = declaration.as_str()?.split('|').next()?.trim();
        if BUILT_IN_TYPES.contains(&name) {
            return None;
        }
        declaration = &custom_types.iter().find(|entry| entry.key == name)?.value;
    }
    None
}

/// The state of a type under `spec.schema.types`. Each is converted once, on first use.
enum CustomType<'a> {
    Pending(&'a Node),
    InProgress,
    Done(FieldSchema),
}

#[derive(Default)]
struct Converter<'a> {
    custom_types: FxHashMap<&'a str, CustomType<'a>>,
    errors: Vec<SchemaError<'a>>,
    /// How many declarations surround the one that is being converted.
    depth: usize,
}

impl<'a> Converter<'a> {
    /// Records an error, and returns the schema that stands in for the invalid type.
    fn report(&mut self, node: &'a Node, span: Option<Span>, error: TypeError) -> FieldSchema {
        let kind = ErrorKind::Type(error);
        self.errors.push(SchemaError { node, span, kind });
        FieldSchema::unknown()
    }

    fn report_marker(&mut self, node: &'a Node, span: Option<Span>, error: MarkerError) {
        let kind = ErrorKind::Marker(error);
        self.errors.push(SchemaError { node, span, kind });
    }

    /// Returns `None` if there is no such type, or if the type is being converted.
    fn custom_type(&mut self, name: &'a str) -> Option<FieldSchema> {
        let declaration = match self.custom_types.get(name)? {
            CustomType::Pending(declaration) => *declaration,
            CustomType::InProgress => return None,
            CustomType::Done(schema) => return Some(schema.clone()),
        };

        self.custom_types.insert(name, CustomType::InProgress);
        let schema = self.declaration(declaration);
        self.custom_types
            .insert(name, CustomType::Done(schema.clone()));
        Some(schema)
    }

    fn declaration(&mut self, node: &'a Node) -> FieldSchema {
        if self.depth >= limits::DEPTH {
            return FieldSchema::unknown();
        }

        self.depth += 1;
        let schema = if let Some(text) = node.as_str() {
            self.type_with_markers(node, text)
        } else if node.is_map() {
            self.object(node.entries())
        } else {
            let actual = node.type_name();
            self.report(node, None, TypeError::NotDeclaration { actual })
        };
        self.depth -= 1;

        // A custom type that was converted earlier adds levels without any recursion here.
        if schema.depth > limits::DEPTH {
            return FieldSchema::unknown();
        }
        schema
    }

    fn object(&mut self, entries: &'a [Entry]) -> FieldSchema {
        let mut object = FieldSchema::of_type("object");
        let mut properties = Vec::new();
        let mut required = Vec::new();
        let mut has_default = false;
        let mut has_unknown_field = false;
        let earlier_errors = self.errors.len();

        for entry in entries {
            let mut field = self.declaration(&entry.value);
            if object.size + field.size > MAX_FIELDS {
                field = FieldSchema::unknown();
            }

            has_unknown_field |= !field.has_known_type();
            has_default |= field.keywords.contains("default");
            if field.required {
                required.push(Value::Str(entry.key.clone()));
            }
            object.size += field.size;
            object.depth = object.depth.max(field.depth + 1);
            properties.push((entry.key.clone(), field.keywords.into()));
        }

        // kro gives an object an empty default so that the defaults of its fields apply. With an
        // invalid field we cannot know whether it would, and assume that the object is present.
        let is_invalid = has_unknown_field || self.errors.len() > earlier_errors;
        if (has_default && required.is_empty()) || is_invalid {
            object = object.with("default", Map::new().into());
        }
        object
            .with("properties", Value::map(properties))
            .with("required", Value::list(required))
    }

    /// Converts `TYPE` or `TYPE | markers`. `text` is the value of `node`.
    fn type_with_markers(&mut self, node: &'a Node, text: &'a str) -> FieldSchema {
        let type_text = text.split('|').next().unwrap_or_default();
        let mut schema = self.parse_type(node, type_text.trim_end(), 0, 0);

        let has_markers = type_text.len() < text.len();
        if has_markers && let Err(failure) = markers::apply(&mut schema, text, type_text.len() + 1)
        {
            // The markers that were not applied may have made the field required or given it a
            // default, so it must not be reported as optional. A default is checked last.
            if !matches!(failure.error, MarkerError::Default { .. }) {
                schema.required = true;
            }
            self.report_marker(node, Some(failure.span), failure.error);
        } else if type_text.trim_start().starts_with("[]") && markers::needs_map_list(&schema) {
            self.report_marker(node, None, MarkerError::OldSelfWithoutMapList);
        }
        schema
    }

    /// Parses the type in `text` from `start` on, which follows `nesting` `[]` and `map[string]`.
    fn parse_type(
        &mut self,
        node: &'a Node,
        text: &'a str,
        start: usize,
        nesting: usize,
    ) -> FieldSchema {
        let name = text[start..].trim_start();
        let start = text.len() - name.len();
        let span = (!name.is_empty()).then(|| Span::new(start, text.len()));

        if nesting > MAX_TYPE_NESTING {
            return self.report(node, span, TypeError::TooDeep);
        }
        if name.starts_with("[]") {
            let item = self.parse_type(node, text, start + "[]".len(), nesting + 1);
            return FieldSchema::list_of(item);
        }
        if name.starts_with("map[string]") {
            let value = self.parse_type(node, text, start + "map[string]".len(), nesting + 1);
            return FieldSchema::map_of(value);
        }
        match self.named_type(name) {
            Ok(schema) => schema,
            Err(error) => self.report(node, span, error),
        }
    }

    fn named_type(&mut self, name: &'a str) -> Result<FieldSchema, TypeError> {
        match name {
            "" => Err(TypeError::Missing),
            "string" | "integer" | "boolean" => Ok(FieldSchema::of_type(name)),
            "float" => Ok(FieldSchema::of_type("number")),
            "object" => Ok(FieldSchema::of_type(name)
                .with("x-kubernetes-preserve-unknown-fields", Value::Bool(true))),
            _ if name.starts_with("map[") => Err(TypeError::MapKeyIsNotString),
            _ if self.custom_types.contains_key(name) => self
                .custom_type(name)
                .ok_or_else(|| TypeError::Recursive { name: name.into() }),
            _ => Err(TypeError::Unknown { name: name.into() }),
        }
    }
}
