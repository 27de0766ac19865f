//! Reads tables of fields into OpenAPI schemas. They hold what we know of the kinds of Cluster API, kro and Crossplane.
//!
//! A table is a list of `Name = type`. A definition starts at the margin, and goes on in indented lines.
//!
//! | Type | Means |
//! |---|---|
//! | `text`, `bool`, `int32`, `int64`, `time`, `bytes`, `regexp`, `intOrText`, `any` | a single value |
//! | `one(a b:x:y)` | one of these strings; with `b`, the fields `x` and `y` must stand beside it |
//! | `usual(a b)` | the same, where another string is taken and has no effect |
//! | `[T]`, `map(T)` | a list, a map |
//! | `{a T, b! T, ..Name}` | an object: `b` is required, and it has all that `Name` has |
//! | `{* a T}` | an object that may have any other field too |
//! | `{+ a T}` | an object that must not be empty under the mark `+`, or with `++` in any case |
//!
//! | After a type | Means |
//! |---|---|
//! | `(2..9)`, `(2..)`, `(..9)` | the bounds of a number, or of the length of a string, list or map |
//! | `(9)` | `(1..9)` |
//! | `(+9)` | `(1..9)` under the mark `+`, and else `(..9)` |
//! | `by(a b)`, `unique` | what tells the items of a list apart: these fields, or all of an item |
//! | `like "PATTERN" "what it is"` | a pattern of the CRD |
//! | `decodes "PATTERN" "what it is"` | a pattern that the CRD lacks, and that Go needs to read the string |
//! | `rule "CEL" "message"` | a validation rule |
//! | `default "YAML"`, `says "description"` | |
//!
//! `@mark`, before a field or after the name of a definition, limits it to a version or a release. The user of a table
//! says which marks hold.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{PATTERN_NOUN, Schema};
use crate::value::{Map, Text, Value};

/// Marks a pattern that comes from `decodes`.
pub const DECODES: &str = "x-varscope-decodes";
/// For each string of an `enum`, the fields that must stand beside it.
pub const NEEDS: &str = "x-varscope-needs";
/// Marks an `enum` that comes from `usual`.
pub const USUAL: &str = "x-varscope-usual";
/// Marks a string that must be one of Go's regular expressions.
pub const REGEXP: &str = "x-varscope-regexp";

/// Whether a mark holds. `None` for one that does not exist.
type Marks<'a> = &'a dyn Fn(&str) -> Option<bool>;

/// For each name, its definitions: each with its mark, and the text from its type on.
pub struct Tables(FxHashMap<&'static str, Vec<(Option<&'static str>, &'static str)>>);

impl Tables {
    /// They can also use the names of `kubernetes.table`.
    pub fn new(tables: &[&'static str]) -> Tables {
        let mut definitions = FxHashMap::<_, Vec<_>>::default();
        for table in tables.iter().chain([&include_str!("kubernetes.table")]) {
            for end in memchr::memchr_iter(b'\n', table.as_bytes()) {
                let rest = &table[end + 1..];
                if rest.starts_with(|first: char| first.is_ascii_uppercase()) {
                    let mut tokens = Tokens { rest };
                    let (name, _equals) = (tokens.take(), tokens.take());
                    let (name, mark) = name
                        .split_once('@')
                        .map_or((name, None), |(name, mark)| (name, Some(mark)));
                    definitions
                        .entry(name)
                        .or_default()
                        .push((mark, tokens.rest));
                }
            }
        }
        Tables(definitions)
    }

    /// For a table without marks.
    pub fn schema(&self, name: &'static str) -> Arc<Schema> {
        Arc::new(self.schema_with(name, &|_| None))
    }

    /// A mistake in a table gives a schema without a type, which the tests of each table look out for.
    pub fn schema_with(&self, name: &'static str, marks: Marks) -> Schema {
        let mut reader = Reader {
            tables: self,
            marks,
            read: FxHashMap::default(),
        };
        Schema::from_value(&reader.named(name).unwrap_or_default(), None)
    }
}

struct Tokens {
    rest: &'static str,
}

impl Tokens {
    /// A word, a sign, or a string with its quotes. It is empty at the end.
    fn take(&mut self) -> &'static str {
        let is_sign =
            |byte: u8| matches!(byte, b'{' | b'}' | b'[' | b']' | b'(' | b')' | b',' | b'!');
        let text = self.rest.trim_ascii_start();
        let length = match text.bytes().next() {
            Some(b'"') => text[1..].find('"').map_or(text.len(), |end| end + 2),
            Some(first) if is_sign(first) => 1,
            _ => text
                .bytes()
                .position(|byte| is_sign(byte) || byte.is_ascii_whitespace())
                .unwrap_or(text.len()),
        };
        self.rest = &text[length..];
        &text[..length]
    }

    fn skip(&mut self, token: &str) -> bool {
        let rest = self.rest.trim_ascii_start().strip_prefix(token);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.skip(token).then_some(())
    }

    fn string(&mut self) -> Option<&'static str> {
        self.take().strip_prefix('"')?.strip_suffix('"')
    }

    /// `(a b c)`
    fn words(&mut self) -> Option<impl Iterator<Item = &'static str> + Clone + use<>> {
        self.expect("(")?;
        let (words, rest) = self.rest.split_once(')')?;
        self.rest = rest;
        Some(words.split_ascii_whitespace())
    }
}

fn text(text: &'static str) -> Value {
    Value::Str(Text::from_static_str(text))
}

fn set(schema: &mut Map, keyword: &'static str, value: Value) {
    schema.insert(Text::from_static_str(keyword), value);
}

fn of_type(name: &'static str, more: Option<(&'static str, Value)>) -> Value {
    Value::map([("type", text(name))].into_iter().chain(more))
}

/// `(a b:x:y)`
fn choices(tokens: &mut Tokens, is_usual: bool) -> Option<Value> {
    let words = tokens.words()?;
    let names = words
        .clone()
        .filter_map(|word| word.split(':').next())
        .map(text);
    let needs = words.filter_map(|word| word.split_once(':'));
    let needs =
        Value::map(needs.map(|(name, fields)| (name, Value::list(fields.split(':').map(text)))));
    let own = [(NEEDS, needs), (USUAL, Value::Bool(is_usual))]
        .into_iter()
        .filter(|(_, value)| value.is_truthy());
    Some(Value::map(
        [("type", text("string")), ("enum", Value::list(names))]
            .into_iter()
            .chain(own),
    ))
}

/// `None` from any method is a mistake in a table.
struct Reader<'a> {
    tables: &'a Tables,
    marks: Marks<'a>,
    read: FxHashMap<&'static str, Value>,
}

impl Reader<'_> {
    fn named(&mut self, name: &'static str) -> Option<Value> {
        if let Some(schema) = self.read.get(name) {
            return Some(schema.clone());
        }
        let holds = |mark: &str| (self.marks)(mark) == Some(true);
        let (_, rest) = self
            .tables
            .0
            .get(name)?
            .iter()
            .find(|(mark, _)| mark.is_none_or(holds))?;
        let schema = self.schema(&mut Tokens { rest })?;
        self.read.insert(name, schema.clone());
        Some(schema)
    }

    fn schema(&mut self, tokens: &mut Tokens) -> Option<Value> {
        let mut schema = match tokens.take() {
            "text" => of_type("string", None),
            "bool" => of_type("boolean", None),
            format @ ("int32" | "int64") => of_type("integer", Some(("format", text(format)))),
            "time" => of_type("string", Some(("format", text("date-time")))),
            "bytes" => of_type("string", Some(("format", text("byte")))),
            "intOrText" => Value::map([("x-kubernetes-int-or-string", Value::Bool(true))]),
            "any" => Value::map([("x-kubernetes-preserve-unknown-fields", Value::Bool(true))]),
            "regexp" => of_type("string", Some((REGEXP, Value::Bool(true)))),
            word @ ("one" | "usual") => choices(tokens, word == "usual")?,
            "[" => of_type("array", Some(("items", self.enclosed(tokens, "]")?))),
            "map" => {
                tokens.expect("(")?;
                of_type(
                    "object",
                    Some(("additionalProperties", self.enclosed(tokens, ")")?)),
                )
            }
            "{" => self.object(tokens)?,
            name => self.named(name)?,
        };
        loop {
            let mut ahead = Tokens { rest: tokens.rest };
            let word = ahead.take();
            if !matches!(
                word,
                "(" | "by" | "unique" | "like" | "decodes" | "rule" | "default" | "says"
            ) {
                return Some(schema);
            }
            *tokens = ahead;
            self.restrict(schema.as_map_mut()?, word, tokens)?;
        }
    }

    fn enclosed(&mut self, tokens: &mut Tokens, closing: &str) -> Option<Value> {
        let schema = self.schema(tokens)?;
        tokens.expect(closing)?;
        Some(schema)
    }

    fn restrict(&self, schema: &mut Map, word: &str, tokens: &mut Tokens) -> Option<()> {
        match word {
            "(" => self.bound(schema, tokens)?,
            "by" => {
                set(schema, "x-kubernetes-list-type", text("map"));
                set(
                    schema,
                    "x-kubernetes-list-map-keys",
                    Value::list(tokens.words()?.map(text)),
                );
            }
            "unique" => set(schema, "x-kubernetes-list-type", text("set")),
            "like" | "decodes" => {
                set(schema, "pattern", text(tokens.string()?));
                set(schema, PATTERN_NOUN, text(tokens.string()?));
                if word == "decodes" {
                    set(schema, DECODES, Value::Bool(true));
                }
            }
            "rule" => {
                let rule = Value::map([
                    ("rule", text(tokens.string()?)),
                    ("message", text(tokens.string()?)),
                ]);
                set(schema, "x-kubernetes-validations", Value::list([rule]));
            }
            "default" => set(
                schema,
                "default",
                crate::yaml::parse_output(tokens.string()?).ok()?,
            ),
            _ => set(schema, "description", text(tokens.string()?)),
        }
        Some(())
    }

    fn bound(&self, schema: &mut Map, tokens: &mut Tokens) -> Option<()> {
        let range = tokens.take();
        let (least, most) = match (range.split_once(".."), range.strip_prefix('+')) {
            (Some(bounds), _) => bounds,
            (_, Some(most)) if !(self.marks)("+")? => ("", most),
            (_, most) => ("1", most.unwrap_or(range)),
        };
        let keywords = match schema.get("type")?.as_str()? {
            "string" => ["minLength", "maxLength"],
            "array" => ["minItems", "maxItems"],
            "object" => ["minProperties", "maxProperties"],
            _ => ["minimum", "maximum"],
        };
        for (keyword, bound) in keywords.into_iter().zip([least, most]) {
            if !bound.is_empty() {
                set(schema, keyword, Value::Int(bound.parse().ok()?));
            }
        }
        tokens.expect(")")
    }

    fn object(&mut self, tokens: &mut Tokens) -> Option<Value> {
        let mut schema = Map::new();
        let (mut properties, mut required) = (Vec::new(), Vec::new());
        if tokens.skip("*") {
            set(
                &mut schema,
                "x-kubernetes-preserve-unknown-fields",
                Value::Bool(true),
            );
        }
        if tokens.skip("++") || (tokens.skip("+") && (self.marks)("+")?) {
            set(&mut schema, "minProperties", Value::Int(1));
        }
        while !tokens.skip("}") {
            if tokens.skip("@") && !(self.marks)(tokens.take())? {
                skip_field(tokens)?;
            } else if tokens.skip("..") {
                let other = self.named(tokens.take())?;
                let inherited = other.get("properties")?.as_map()?.iter();
                properties.extend(inherited.map(|(name, schema)| (name.clone(), schema.clone())));
                required.extend_from_slice(
                    other
                        .get("required")
                        .and_then(Value::as_list)
                        .unwrap_or_default(),
                );
                if let Some(least) = other.get("minProperties") {
                    set(&mut schema, "minProperties", least.clone());
                }
            } else {
                let name = tokens.take();
                if tokens.skip("!") {
                    required.push(text(name));
                }
                properties.push((Text::from_static_str(name), self.schema(tokens)?));
            }
            tokens.skip(",");
        }
        set(&mut schema, "type", text("object"));
        set(&mut schema, "properties", Value::map(properties));
        if !required.is_empty() {
            set(&mut schema, "required", Value::list(required));
        }
        Some(schema.into())
    }
}

/// Passes over a field without reading its type, which may not exist in this version.
fn skip_field(tokens: &mut Tokens) -> Option<()> {
    let mut depth = 0;
    loop {
        let before = tokens.rest;
        match tokens.take() {
            "" => return None,
            "," | "}" if depth == 0 => {
                tokens.rest = before;
                return Some(());
            }
            "{" => depth += 1,
            "}" => depth -= 1,
            _ => {}
        }
    }
}
