//! A compact notation for OpenAPI schemas. The tables that hold what we know about the kinds of
//! Cluster API, kro and Crossplane are written in it.
//!
//! A table is a list of definitions, each written `Name = type`. A definition starts at the margin
//! and continues on indented lines.
//!
//! | Type | Meaning |
//! |---|---|
//! | `text`, `bool`, `int32`, `int64`, `number`, `intOrText`, `any` | one value |
//! | `time`, `bytes`, `regexp` | a string with a format |
//! | `one(a b:x:y)` | one of these strings; with `b`, the sibling fields `x` and `y` must be set |
//! | `usual(a b)` | the same, but any other string is accepted and has no effect |
//! | `[T]`, `map(T)` | a list, a map |
//! | `{a T, b! T, ..Name}` | an object: `b` is required, and it has all the fields of `Name` |
//! | `{* a T}` | an object that may have any other field too |
//! | `{+ a T}` | an object that must not be empty under the mark `+`, or with `++` in any case |
//!
//! | After a type | Meaning |
//! |---|---|
//! | `(2..9)`, `(2..)`, `(..9)` | the limits of a number, or of the size of a string, list or map |
//! | `(9)` | `(1..9)` |
//! | `(+9)` | `(1..9)` under the mark `+`, and otherwise `(..9)` |
//! | `by(a b)`, `unique` | what tells list items apart: these fields, or the whole item |
//! | `like "PATTERN" "what it is"` | a pattern of the CRD |
//! | `decodes "PATTERN" "what it is"` | a pattern that the CRD lacks, and that Go's decoder needs |
//! | `rule "CEL" "message"` | a validation rule |
//! | `among "YAML"` | the list of allowed values, for those that `one` cannot express |
//! | `default "YAML"`, `says "description"` | a default, a description |
//!
//! `@mark`, before a field or after the name of a definition, limits it to an API version or a
//! release. The caller of [`Tables::schema_with`] says which marks apply.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::keywords::{
    self, INT_OR_STRING, LIST_MAP_KEYS, LIST_TYPE, PATTERN_NOUN, PRESERVE_UNKNOWN_FIELDS,
    VALIDATIONS,
};
pub use super::keywords::{DECODES, NEEDS, REGEXP, USUAL};
use super::model::Schema;
use super::notation_tokens::Tokens;
use crate::value::{Map, Text, Value};
use crate::yaml;

/// The definitions that every table can use.
const KUBERNETES_TABLE: &str = include_str!("kubernetes.table");

/// The tokens that can follow a type and restrict it.
const MODIFIERS: [&str; 9] = [
    "(", "by", "unique", "like", "decodes", "rule", "among", "default", "says",
];

/// Says whether a mark applies. It returns `None` for a mark that does not exist.
type Marks<'a> = &'a dyn Fn(&str) -> Option<bool>;

/// An index of the definitions in some tables. A definition is parsed only when it is used.
pub struct Tables {
    /// The definitions of each name. There may be several, with different marks.
    definitions: FxHashMap<&'static str, Vec<Definition>>,
}

struct Definition {
    mark: Option<&'static str>,
    /// The position after the `=`.
    body: Tokens,
}

impl Tables {
    /// Indexes some tables, along with `kubernetes.table`.
    pub fn new(tables: &[&'static str]) -> Tables {
        let mut definitions: FxHashMap<&str, Vec<Definition>> = FxHashMap::default();
        for table in tables.iter().chain([&KUBERNETES_TABLE]) {
            // The first line of a table is a comment, so each definition follows a line break.
            for line_break in memchr::memchr_iter(b'\n', table.as_bytes()) {
                let rest = &table[line_break + 1..];
                if !rest.starts_with(|first: char| first.is_ascii_uppercase()) {
                    continue;
                }

                let mut body = Tokens::new(rest);
                let heading = body.take();
                body.accept("=");
                let (name, mark) = match heading.split_once('@') {
                    Some((name, mark)) => (name, Some(mark)),
                    None => (heading, None),
                };
                let definition = Definition { mark, body };
                definitions.entry(name).or_default().push(definition);
            }
        }
        Tables { definitions }
    }

    /// Returns the schema of a definition, in tables that have no marks.
    pub fn schema(&self, name: &'static str) -> Arc<Schema> {
        Arc::new(self.schema_with(name, &|_| None))
    }

    /// Returns the schema of a definition under the given marks.
    ///
    /// A mistake in a table gives a schema without a type. The tests of each table check for that.
    pub fn schema_with(&self, name: &'static str, marks: Marks) -> Schema {
        let mut reader = Reader {
            tables: self,
            marks,
            parsed: FxHashMap::default(),
        };
        let schema = reader.definition(name).unwrap_or_default();
        Schema::from_value(&schema, None)
    }
}

/// A parser of definitions. Its methods return `None` for a mistake in a table.
struct Reader<'a> {
    tables: &'a Tables,
    marks: Marks<'a>,
    /// The definitions parsed so far, which all their uses share.
    parsed: FxHashMap<&'static str, Value>,
}

impl Reader<'_> {
    /// Parses the first definition of a name whose mark applies.
    fn definition(&mut self, name: &'static str) -> Option<Value> {
        if let Some(schema) = self.parsed.get(name) {
            return Some(schema.clone());
        }

        let applies = |definition: &&Definition| match definition.mark {
            Some(mark) => (self.marks)(mark) == Some(true),
            None => true,
        };
        let candidates = self.tables.definitions.get(name)?;
        let mut body = candidates.iter().find(applies)?.body;

        let schema = self.schema(&mut body)?;
        self.parsed.insert(name, schema.clone());
        Some(schema)
    }

    /// Parses a type and the modifiers after it.
    fn schema(&mut self, tokens: &mut Tokens) -> Option<Value> {
        let mut schema = self.base_type(tokens)?;
        while MODIFIERS.contains(&tokens.peek()) {
            self.apply_modifier(schema.as_map_mut()?, tokens)?;
        }
        Some(schema)
    }

    fn base_type(&mut self, tokens: &mut Tokens) -> Option<Value> {
        let schema = match tokens.take() {
            "text" => Value::map([("type", text("string"))]),
            "bool" => Value::map([("type", text("boolean"))]),
            "number" => Value::map([("type", text("number"))]),
            format @ ("int32" | "int64") => typed("integer", "format", text(format)),
            "time" => typed("string", "format", text("date-time")),
            "bytes" => typed("string", "format", text("byte")),
            "regexp" => typed("string", REGEXP, Value::Bool(true)),
            "intOrText" => Value::map([(INT_OR_STRING, Value::Bool(true))]),
            "any" => Value::map([(PRESERVE_UNKNOWN_FIELDS, Value::Bool(true))]),
            "one" => string_enum(tokens)?.into(),
            "usual" => {
                let mut schema = string_enum(tokens)?;
                set(&mut schema, USUAL, Value::Bool(true));
                schema.into()
            }
            "[" => {
                let items = self.schema(tokens)?;
                tokens.require("]")?;
                typed("array", "items", items)
            }
            "map" => {
                tokens.require("(")?;
                let values = self.schema(tokens)?;
                tokens.require(")")?;
                typed("object", "additionalProperties", values)
            }
            "{" => self.object(tokens)?,
            name => self.definition(name)?,
        };
        Some(schema)
    }

    fn apply_modifier(&self, schema: &mut Map, tokens: &mut Tokens) -> Option<()> {
        match tokens.take() {
            "(" => self.apply_limits(schema, tokens)?,
            "by" => {
                let keys = Value::list(tokens.words()?.map(text));
                set(schema, LIST_TYPE, text("map"));
                set(schema, LIST_MAP_KEYS, keys);
            }
            "unique" => set(schema, LIST_TYPE, text("set")),
            modifier @ ("like" | "decodes") => {
                set(schema, "pattern", text(tokens.string()?));
                set(schema, PATTERN_NOUN, text(tokens.string()?));
                if modifier == "decodes" {
                    set(schema, DECODES, Value::Bool(true));
                }
            }
            "rule" => {
                let rule = text(tokens.string()?);
                let message = text(tokens.string()?);
                let validation = Value::map([("rule", rule), ("message", message)]);
                set(schema, VALIDATIONS, Value::list([validation]));
            }
            "among" => {
                let choices = yaml::parse_output(tokens.string()?).ok()?;
                set(schema, "enum", choices);
            }
            "default" => {
                let default = yaml::parse_output(tokens.string()?).ok()?;
                set(schema, "default", default);
            }
            "says" => set(schema, "description", text(tokens.string()?)),
            _ => return None,
        }
        Some(())
    }

    /// Parses a range after its opening parenthesis.
    fn apply_limits(&self, schema: &mut Map, tokens: &mut Tokens) -> Option<()> {
        let range = tokens.take();
        let (min, max) = if let Some(limits) = range.split_once("..") {
            limits
        } else if let Some(max) = range.strip_prefix('+') {
            let min = if (self.marks)("+")? { "1" } else { "" };
            (min, max)
        } else {
            ("1", range)
        };

        let (min_keyword, max_keyword) = match schema.get("type")?.as_str()? {
            "string" => ("minLength", "maxLength"),
            "array" => ("minItems", "maxItems"),
            "object" => ("minProperties", "maxProperties"),
            _ => ("minimum", "maximum"),
        };
        if !min.is_empty() {
            set(schema, min_keyword, Value::Int(min.parse().ok()?));
        }
        if !max.is_empty() {
            set(schema, max_keyword, Value::Int(max.parse().ok()?));
        }
        tokens.require(")")
    }

    /// Parses an object after its opening brace.
    fn object(&mut self, tokens: &mut Tokens) -> Option<Value> {
        let mut schema = Map::new();
        if tokens.accept("*") {
            set(&mut schema, PRESERVE_UNKNOWN_FIELDS, Value::Bool(true));
        }
        if tokens.accept("++") || (tokens.accept("+") && (self.marks)("+")?) {
            set(&mut schema, "minProperties", Value::Int(1));
        }

        let mut properties = Vec::new();
        let mut required = Vec::new();
        while !tokens.accept("}") {
            let is_excluded = tokens.accept("@") && !(self.marks)(tokens.take())?;
            if is_excluded {
                tokens.skip_field()?;
            } else if tokens.accept("..") {
                let base = self.definition(tokens.take())?;
                for (name, property) in base.get("properties")?.as_map()?.iter() {
                    properties.push((name.clone(), property.clone()));
                }
                required.extend_from_slice(keywords::list(&base, "required"));
                if let Some(min) = base.get("minProperties") {
                    set(&mut schema, "minProperties", min.clone());
                }
            } else {
                let name = tokens.take();
                if tokens.accept("!") {
                    required.push(text(name));
                }
                properties.push((Text::from_static_str(name), self.schema(tokens)?));
            }
            tokens.accept(",");
        }

        set(&mut schema, "type", text("object"));
        set(&mut schema, "properties", Value::map(properties));
        if !required.is_empty() {
            set(&mut schema, "required", Value::list(required));
        }
        Some(schema.into())
    }
}

/// Parses `(a b:x:y)`.
fn string_enum(tokens: &mut Tokens) -> Option<Map> {
    let mut values = Vec::new();
    let mut needed_fields = Map::new();
    for word in tokens.words()? {
        match word.split_once(':') {
            Some((value, fields)) => {
                values.push(text(value));
                let fields = Value::list(fields.split(':').map(text));
                set(&mut needed_fields, value, fields);
            }
            None => values.push(text(word)),
        }
    }

    let mut schema = Map::new();
    set(&mut schema, "type", text("string"));
    set(&mut schema, "enum", Value::list(values));
    if !needed_fields.is_empty() {
        set(&mut schema, NEEDS, needed_fields.into());
    }
    Some(schema)
}

/// Makes a schema with a type and one more keyword.
fn typed(type_name: &'static str, keyword: &'static str, value: Value) -> Value {
    Value::map([("type", text(type_name)), (keyword, value)])
}

/// Makes a string value without copying the text.
fn text(text: &'static str) -> Value {
    Value::Str(Text::from_static_str(text))
}

fn set(map: &mut Map, key: &'static str, value: Value) {
    map.insert(Text::from_static_str(key), value);
}
