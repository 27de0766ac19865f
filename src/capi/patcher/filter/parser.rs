//! Splits the JSON of a request into its fields, items and variables.
//!
//! This parser handles only the brackets and commas around those parts. serde_json validates each
//! part, and reads each byte once. No error quotes the input, which may hold a secret.

use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::request::{Field, MIN_ITEMS_FOR_THREADS, Request, Variable};
use crate::limits;
use crate::value::{Value, check_json_depth};

/// The keys of a request or an item that filtering depends on.
const REQUEST_KEYS: [&str; 5] = ["variables", "items", "holderReference", "kind", "settings"];
const VARIABLE_KEYS: [&str; 2] = ["name", "value"];

/// The reason why a text is not a request that can be filtered.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ParseError {
    #[error("{reason}")]
    TooDeep { reason: String },
    #[error("{0}")]
    InvalidJson(Arc<serde_json::Error>),
    #[error("{problem} at line {line} column {column}")]
    WrongShape {
        problem: ShapeError,
        line: usize,
        column: usize,
    },
    #[error("its `kind` is neither GeneratePatchesRequest nor ValidateTopologyRequest")]
    WrongKind,
}

/// The reason why the parser stopped.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ShapeError {
    #[error("expected {0}")]
    Expected(&'static str),
    #[error("duplicate key `{key}`")]
    DuplicateKey { key: String },
    #[error("a key differs from `{expected}` only in letter case")]
    KeyInOtherCase { expected: &'static str },
    #[error("a variable needs exactly one `name`")]
    UnnamedVariable,
}

impl<'a> Request<'a> {
    pub fn parse(text: &'a str) -> Result<Request<'a>, ParseError> {
        let text = text.trim_start_matches('\u{feff}');
        let mut parser = Parser { text, offset: 0 };
        let parsed = parser.document();

        if !parsed.as_ref().is_ok_and(is_certainly_shallow) {
            check_json_depth(text).map_err(|error| ParseError::TooDeep {
                reason: error.to_string(),
            })?;
        }
        let request = parsed.map_err(|problem| parser.explain(problem))?;

        match request.field("kind").as_ref().and_then(Value::as_str) {
            Some("GeneratePatchesRequest" | "ValidateTopologyRequest") => Ok(request),
            None if request.has_field("items") => Ok(request),
            _ => Err(ParseError::WrongKind),
        }
    }
}

/// Whether no part of a request has enough brackets to exceed the limit on nesting. Counting
/// brackets is many times faster than measuring their depth.
fn is_certainly_shallow(request: &Request) -> bool {
    let fields = request.fields.iter().filter_map(|field| field.json);
    let variables = request.variables.iter().map(|variable| variable.json);
    if !fields.chain(variables).all(has_few_brackets) {
        return false;
    }

    if request.items.len() < MIN_ITEMS_FOR_THREADS {
        request.items.iter().all(is_certainly_shallow)
    } else {
        request.items.par_iter().all(is_certainly_shallow)
    }
}

fn has_few_brackets(json: &str) -> bool {
    /// A part lies at most inside the request, its `items`, an item and its `variables`.
    const OUTER_LEVELS: usize = 4;

    if json.len() < limits::DEPTH {
        return true;
    }

    let mut brackets = 0;
    // A chunk's count fits in one byte, which lets the compiler vectorize the inner loop.
    for chunk in json.as_bytes().chunks(128) {
        let mut in_chunk = 0u8;
        for byte in chunk {
            in_chunk += u8::from(matches!(byte, b'{' | b'['));
        }
        brackets += usize::from(in_chunk);
    }
    brackets + OUTER_LEVELS <= limits::DEPTH
}

/// A JSON string that borrows from the input unless it has escapes.
#[derive(Deserialize)]
struct JsonString<'a>(#[serde(borrow)] Cow<'a, str>);

/// Which object is being parsed. Only the request has a list of items.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Request,
    Item,
}

struct Parser<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> Parser<'a> {
    fn document(&mut self) -> Result<Request<'a>, ShapeError> {
        let request = self.request(Level::Request)?;
        if !self.peek().is_empty() {
            return Err(ShapeError::Expected("the end of the input"));
        }
        Ok(request)
    }

    fn request(&mut self, level: Level) -> Result<Request<'a>, ShapeError> {
        let mut request = Request::default();
        self.object(&REQUEST_KEYS, |parser, key| {
            let is_split = key == "variables" || (key == "items" && level == Level::Request);
            // With two such lists, the extension could read the one that was not filtered.
            if is_split && request.has_field(&key) {
                return Err(ShapeError::DuplicateKey {
                    key: key.into_owned(),
                });
            }

            let mut json = None;
            if !is_split || parser.peek().starts_with("null") {
                json = Some(parser.raw_value()?);
            } else if key == "variables" {
                request.variables = parser.list(Parser::variable)?;
            } else {
                request.items = parser.list(|parser| parser.request(Level::Item))?;
            }
            request.fields.push(Field { key, json });
            Ok(())
        })?;
        Ok(request)
    }

    fn variable(&mut self) -> Result<Variable<'a>, ShapeError> {
        if !self.peek().starts_with('{') {
            return Err(ShapeError::UnnamedVariable);
        }
        let start = self.offset;

        let mut name = None;
        self.object(&VARIABLE_KEYS, |parser, key| {
            if key != "name" {
                parser.raw_value()?;
                return Ok(());
            }
            let is_second_name = name.is_some();
            name = parser.string();
            if name.is_none() || is_second_name {
                return Err(ShapeError::UnnamedVariable);
            }
            Ok(())
        })?;

        Ok(Variable {
            name: name.ok_or(ShapeError::UnnamedVariable)?,
            json: &self.text[start..self.offset],
        })
    }

    /// Parses an object. `parse_value` gets each key, and must consume the value that follows it.
    fn object(
        &mut self,
        known_keys: &[&'static str],
        mut parse_value: impl FnMut(&mut Self, Cow<'a, str>) -> Result<(), ShapeError>,
    ) -> Result<(), ShapeError> {
        self.expect(b'{', "an object")?;
        let mut is_first = true;
        while !self.consume(b'}') {
            if !is_first {
                self.expect(b',', "a comma")?;
            }
            is_first = false;

            let key = self.string().ok_or(ShapeError::Expected("a key"))?;
            self.expect(b':', "a key")?;
            reject_other_case(&key, known_keys)?;
            parse_value(self, key)?;
        }
        Ok(())
    }

    fn list<T>(
        &mut self,
        parse_item: impl Fn(&mut Self) -> Result<T, ShapeError>,
    ) -> Result<Vec<T>, ShapeError> {
        self.expect(b'[', "a list")?;
        let mut items = Vec::new();
        while !self.consume(b']') {
            if !items.is_empty() {
                self.expect(b',', "a comma")?;
            }
            items.push(parse_item(self)?);
        }
        Ok(items)
    }

    fn string(&mut self) -> Option<Cow<'a, str>> {
        let JsonString(text) = self.deserialize()?;
        Some(text)
    }

    /// Validates the next value, and returns its text.
    fn raw_value(&mut self) -> Result<&'a str, ShapeError> {
        self.skip_whitespace();
        let start = self.offset;
        self.deserialize::<IgnoredAny>()
            .and_then(|_| self.text.get(start..self.offset))
            .ok_or(ShapeError::Expected("a value"))
    }

    /// Lets serde_json parse the next value, and moves past it.
    fn deserialize<T: Deserialize<'a>>(&mut self) -> Option<T> {
        let mut values = serde_json::Deserializer::from_str(self.peek()).into_iter();
        let value = values.next()?.ok()?;
        self.offset += values.byte_offset();
        Some(value)
    }

    fn expect(&mut self, punctuation: u8, description: &'static str) -> Result<(), ShapeError> {
        if !self.consume(punctuation) {
            return Err(ShapeError::Expected(description));
        }
        Ok(())
    }

    /// Moves past `punctuation` if it comes next, and returns whether it did.
    fn consume(&mut self, punctuation: u8) -> bool {
        let is_next = self.peek().as_bytes().first() == Some(&punctuation);
        if is_next {
            self.offset += 1;
        }
        is_next
    }

    /// Returns the input from the next token on.
    fn peek(&mut self) -> &'a str {
        self.skip_whitespace();
        self.text.get(self.offset..).unwrap_or_default()
    }

    fn skip_whitespace(&mut self) {
        while let Some(b' ' | b'\t' | b'\n' | b'\r') = self.text.as_bytes().get(self.offset) {
            self.offset += 1;
        }
    }

    /// Turns the reason why the parser stopped into an error with a position.
    fn explain(&self, problem: ShapeError) -> ParseError {
        // serde_json describes a syntax error better, wherever it is.
        if let Err(error) = serde_json::from_str::<IgnoredAny>(self.text) {
            return ParseError::InvalidJson(Arc::new(error));
        }

        let parsed = self.text.get(..self.offset).unwrap_or_default();
        let last_line = parsed.rsplit('\n').next().unwrap_or_default();
        ParseError::WrongShape {
            problem,
            line: parsed.split('\n').count(),
            column: last_line.len() + 1,
        }
    }
}

/// Rejects a key such as `Variables`. Go's JSON decoder matches keys in any letter case, so an
/// extension would read a field that the filter has skipped.
fn reject_other_case(key: &str, known_keys: &[&'static str]) -> Result<(), ShapeError> {
    for &expected in known_keys {
        if key != expected && key.chars().map(fold).eq(expected.chars().map(fold)) {
            return Err(ShapeError::KeyInOtherCase { expected });
        }
    }
    Ok(())
}

/// Folds letter case as Go does, for the characters that fold to ASCII.
fn fold(character: char) -> char {
    const LONG_S: char = '\u{17f}';
    const KELVIN_SIGN: char = '\u{212a}';

    match character {
        LONG_S => 's',
        KELVIN_SIGN => 'k',
        _ => character.to_ascii_lowercase(),
    }
}
