//! Works out the value of one expression, and what went wrong in it.

use super::{Effect, Fault};
use crate::capi::model::{Expression, Form};
use crate::lang::Use;
use crate::lang::gotemplate::{ErrorKind, Note, NoteKind};
use crate::text::Span;
use crate::value::{Path, Step, Value};
use crate::yaml;

/// Each is looked up among all reads of its template.
const MAX_NOTES: usize = 200;

#[derive(Default)]
pub struct Evaluation {
    /// `None` when it failed.
    pub value: Option<Value>,
    pub faults: Vec<(Span, Fault)>,
}

impl Evaluation {
    fn failure(span: Span, fault: Fault) -> Evaluation {
        Evaluation {
            value: None,
            faults: vec![(span, fault)],
        }
    }
}

pub fn evaluate(expression: &Expression, data: &Value) -> Evaluation {
    let whole = Span::new(0, expression.text().len());
    let fails = |span, message: String| {
        Evaluation::failure(
            span,
            Fault::Absent {
                effect: Effect::Fails(message),
                cause: absent_read(expression, span, data),
            },
        )
    };
    let template = match &expression.form {
        Form::Template(template) => template,
        Form::Variable(path) => {
            let found = path.lookup(data).map(|value| Evaluation {
                value: Some(value.clone()),
                faults: Vec::new(),
            });
            return found.unwrap_or_else(|| fails(whole, String::new()));
        }
        _ => return Evaluation::failure(whole, Fault::Unevaluated),
    };
    let output = match expression.execute(template, data) {
        Ok(output) => output,
        Err(error) => {
            return match error.kind {
                ErrorKind::MissingValue => fails(error.span, error.message),
                ErrorKind::Other if absent_read(expression, error.span, data).is_some() => {
                    fails(error.span, error.message)
                }
                _ => Evaluation::failure(error.span, Fault::Template(error)),
            };
        }
    };
    let value = match yaml::parse_output(&output.text) {
        Ok(value) => value,
        Err(error) => {
            if let Some(note) = output
                .notes
                .iter()
                .find(|note| note.kind == NoteKind::NoValue)
                && yaml::parse_output(&output.text.replace("<no value>", "x")).is_ok()
            {
                return fails(note.span, "its output is not YAML".into());
            }
            let at = output
                .text
                .floor_char_boundary((error.span.start as usize).min(output.text.trim_end().len()));
            let line = output.text[output.text[..at].rfind('\n').map_or(0, |found| found + 1)..]
                .lines()
                .next();
            let output = line.unwrap_or_default().trim().chars().take(80).collect();
            return Evaluation::failure(
                whole,
                Fault::NotYaml {
                    message: error.message,
                    output,
                },
            );
        }
    };
    let faults = match expression.is_enabled_if() {
        true => nearly_true(&value)
            .map(|text| (whole, Fault::NearlyTrue(text)))
            .into_iter()
            .collect(),
        false => {
            let notes = output.notes.iter().take(MAX_NOTES);
            notes
                .filter_map(|note| Some((note.span, noted(expression, note, &value, data)?)))
                .collect()
        }
    };
    Evaluation {
        value: Some(value),
        faults,
    }
}

/// Two conditions that each write `true` give `truetrue`, which is off.
fn nearly_true(value: &Value) -> Option<String> {
    let text = value.as_str()?;
    let is_only_verdicts = !text
        .replace("true", "")
        .replace("false", "")
        .contains(char::is_alphanumeric);
    (text.contains("true") && is_only_verdicts).then(|| text.chars().take(80).collect())
}

/// Only what survives into the value matters: `2e+06` alone reads back as a number, and a comment is dropped.
fn noted(expression: &Expression, note: &Note, value: &Value, data: &Value) -> Option<Fault> {
    let absent = |text: &'static str| {
        word_with(value, text)?;
        Some(Fault::Absent {
            effect: Effect::Prints(text),
            cause: absent_read(expression, note.span, data),
        })
    };
    match &note.kind {
        NoteKind::NoValue => absent("<no value>"),
        NoteKind::Nil => absent("<nil>"),
        NoteKind::BadFormat => match word_with(value, "%!")? {
            word if word.contains("(<nil>)") => absent("%!"),
            word => Some(Fault::Garbled(word)),
        },
        NoteKind::GoSyntax => word_with(value, "map[").map(Fault::Garbled),
        NoteKind::Exponent => word_with(value, "e+").map(Fault::Exponent),
        NoteKind::StandIn(function) => Some(Fault::StandIn((*function).into())),
    }
}

/// The first word that holds `sign`, in any string or key of a value.
fn word_with(value: &Value, sign: &str) -> Option<String> {
    let in_text = |text: &str| {
        let at = text.find(sign)?;
        let start = if sign == "e+" {
            text[..at]
                .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
                .len()
        } else {
            at
        };
        let word = text[start..].split(char::is_whitespace).next()?;
        Some(word.chars().take(40).collect())
    };
    match value {
        Value::Str(text) => in_text(text),
        Value::List(items) => items.iter().find_map(|item| word_with(item, sign)),
        Value::Map(map) => map
            .iter()
            .find_map(|(key, value)| in_text(key).or_else(|| word_with(value, sign))),
        _ => None,
    }
}

/// The read within `span` that finds nothing in `data`. One that needs its value is likelier than one that tests it.
fn absent_read(expression: &Expression, span: Span, data: &Value) -> Option<(usize, Path)> {
    let near = expression
        .reads
        .iter()
        .enumerate()
        .filter(|(_, read)| read.span.overlaps(span) && read.pristine);
    let absent = near.filter_map(|(index, read)| {
        Some((index, read.path.prefix(absent_after(&read.path, data)? + 1)))
    });
    absent.min_by_key(|(index, _)| expression.reads[*index].usage != Use::Output)
}

/// How many steps can be taken before one finds nothing, for some item where the path has any.
fn absent_after(steps: &[Step], value: &Value) -> Option<usize> {
    let (step, rest) = steps.split_first()?;
    let below = |next: &Value| absent_after(rest, next).map(|taken| taken + 1);
    let next = match (step, value) {
        (Step::Any, Value::List(items)) => return items.iter().find_map(below),
        (Step::Any, Value::Map(map)) => return map.values().find_map(below),
        (Step::Any, _) => return None,
        (Step::Key(key), _) => value.get(key),
        (Step::Index(index), _) => value.as_list().and_then(|items| items.get(*index)),
    };
    next.filter(|next| !next.is_null()).map_or(Some(0), below)
}
