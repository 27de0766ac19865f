//! Reads the field tables into OpenAPI schemas.
//!
//! A table is a list of `Name = type`. A definition starts at the margin, and goes on in indented lines.
//!
//! | Type | Means |
//! |---|---|
//! | `text`, `bool`, `int32`, `int64`, `time`, `bytes`, `intOrText`, `any` | a single value |
//! | `one(a b)` | one of these strings |
//! | `[T]`, `map(T)` | a list, a map |
//! | `{a T, b! T, ..Name}` | an object: `b` is required, and it has all that `Name` has |
//! | `{+ a T}` | an object that must not be empty in v1beta2, or with `++` in either version |
//!
//! | After a type | Means |
//! |---|---|
//! | `(2..9)`, `(2..)`, `(..9)` | the bounds of a number, or of the length of a string or list |
//! | `(9)` | `(1..9)` |
//! | `(+9)` | `(1..9)` in v1beta2, and `(..9)` in v1beta1 |
//! | `by(a b)` | the fields that tell the items of a list apart |
//! | `like "PATTERN" "what it is"` | a pattern of the CRD |
//! | `decodes "PATTERN" "what it is"` | a pattern that the CRD lacks, and that Go needs to read the string |
//! | `rule "CEL" "message"` | a validation rule |
//! | `default "YAML"`, `says "description"` | |
//!
//! `@v1beta1` or `@v1beta2`, before a field or after the name of a definition, limits it to that version. `@v1.14`
//! before a field names the release that brought it.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::capi::api::{Release, Version};
use crate::schema::PATTERN_NOUN;
use crate::value::{Map, Text, Value};

const TABLES: [&str; 3] = [include_str!("common.table"), include_str!("topology.table"), include_str!("kubeadm.table")];

/// Marks a pattern that comes from `decodes`.
pub(super) const DECODES: &str = "x-varscope-decodes";

/// For each name, with its mark, the text from its type on.
static DEFINITIONS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let mut definitions = FxHashMap::default();
    for table in TABLES {
        for end in memchr::memchr_iter(b'\n', table.as_bytes()) {
            let rest = &table[end + 1..];
            if rest.starts_with(|first: char| first.is_ascii_uppercase()) {
                let mut tokens = Tokens { rest };
                let (name, _equals) = (tokens.take(), tokens.take());
                definitions.insert(name, tokens.rest);
            }
        }
    }
    definitions
});

/// The names of the fields that a release has brought.
pub(super) fn newer_names() -> Vec<&'static str> {
    let marked = TABLES.iter().flat_map(|table| table.split("@v1.").skip(1));
    marked.filter_map(|rest| rest.split_whitespace().nth(1)).collect()
}

struct Tokens {
    rest: &'static str,
}

impl Tokens {
    /// A word, a sign, or a string with its quotes. It is empty at the end.
    fn take(&mut self) -> &'static str {
        let is_sign = |byte: u8| matches!(byte, b'{' | b'}' | b'[' | b']' | b'(' | b')' | b',' | b'!');
        let text = self.rest.trim_ascii_start();
        let length = match text.bytes().next() {
            Some(b'"') => text[1..].find('"').map_or(text.len(), |end| end + 2),
            Some(first) if is_sign(first) => 1,
            _ => text.bytes().position(|byte| is_sign(byte) || byte.is_ascii_whitespace()).unwrap_or(text.len()),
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
    fn words(&mut self) -> Option<Value> {
        self.expect("(")?;
        let (words, rest) = self.rest.split_once(')')?;
        self.rest = rest;
        Some(Value::list(words.split(' ').map(text)))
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

/// Reads the tables for one version in one release. `None` from any method is a mistake in a table.
pub(super) struct Reader {
    version: Version,
    release: Release,
    /// Whether another release would have given another result so far.
    pub depends_on_release: bool,
    read: FxHashMap<&'static str, Value>,
}

impl Reader {
    pub fn new(version: Version, release: Release) -> Reader {
        Reader { version, release, depends_on_release: false, read: FxHashMap::default() }
    }

    pub fn named(&mut self, name: &'static str) -> Option<Value> {
        if let Some(schema) = self.read.get(name) {
            return Some(schema.clone());
        }
        let rest = DEFINITIONS.get(name).or_else(|| DEFINITIONS.get(&*format!("{name}@{}", self.version.name())))?;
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
            "one" => of_type("string", Some(("enum", tokens.words()?))),
            "[" => of_type("array", Some(("items", self.enclosed(tokens, "]")?))),
            "map" => {
                tokens.expect("(")?;
                of_type("object", Some(("additionalProperties", self.enclosed(tokens, ")")?)))
            }
            "{" => self.object(tokens)?,
            name => self.named(name)?,
        };
        loop {
            let mut ahead = Tokens { rest: tokens.rest };
            let word = ahead.take();
            if !matches!(word, "(" | "by" | "like" | "decodes" | "rule" | "default" | "says") {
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
                set(schema, "x-kubernetes-list-map-keys", tokens.words()?);
            }
            "like" | "decodes" => {
                set(schema, "pattern", text(tokens.string()?));
                set(schema, PATTERN_NOUN, text(tokens.string()?));
                if word == "decodes" {
                    set(schema, DECODES, Value::Bool(true));
                }
            }
            "rule" => {
                let rule = Value::map([("rule", text(tokens.string()?)), ("message", text(tokens.string()?))]);
                set(schema, "x-kubernetes-validations", Value::list([rule]));
            }
            "default" => set(schema, "default", crate::yaml::parse_output(tokens.string()?).ok()?),
            _ => set(schema, "description", text(tokens.string()?)),
        }
        Some(())
    }

    fn bound(&self, schema: &mut Map, tokens: &mut Tokens) -> Option<()> {
        let range = tokens.take();
        let (least, most) = match (range.split_once(".."), range.strip_prefix('+')) {
            (Some(bounds), _) => bounds,
            (_, Some(most)) if self.version == Version::V1beta1 => ("", most),
            (_, most) => ("1", most.unwrap_or(range)),
        };
        let keywords = match schema.get("type")?.as_str()? {
            "string" => ["minLength", "maxLength"],
            "array" => ["minItems", "maxItems"],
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
        if tokens.skip("++") || (tokens.skip("+") && self.version == Version::V1beta2) {
            set(&mut schema, "minProperties", Value::Int(1));
        }
        while !tokens.skip("}") {
            if tokens.skip("@") && !self.has(tokens.take())? {
                skip_field(tokens)?;
            } else if tokens.skip("..") {
                let other = self.named(tokens.take())?;
                let inherited = other.get("properties")?.as_map()?.iter();
                properties.extend(inherited.map(|(name, schema)| (name.clone(), schema.clone())));
                required.extend_from_slice(other.get("required").and_then(Value::as_list).unwrap_or_default());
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

    /// Whether what has this mark is there.
    fn has(&mut self, mark: &str) -> Option<bool> {
        if let Some(version) = Version::named(mark) {
            return Some(version == self.version);
        }
        self.depends_on_release = true;
        Some(self.release >= mark.parse().ok()?)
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
