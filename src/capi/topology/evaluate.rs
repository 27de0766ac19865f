//! Evaluates one expression of a patch, and finds what went wrong in it.

use super::problem::{AbsenceEffect, ProblemKind};
use crate::capi::model::{Expression, ExpressionKind};
use crate::lang::Use;
use crate::lang::gotemplate::{self, ErrorKind, Note, NoteKind, Output};
use crate::text::Span;
use crate::value::{Path, Step, TextMode, Value};
use crate::yaml;

/// How many notes of one run of a template are examined. Each is matched against all its reads.
const MAX_NOTES: usize = 200;

/// How many characters of a line of output a message quotes.
const MAX_QUOTED_LINE: usize = 80;

/// How many characters of a word of output a message quotes.
const MAX_QUOTED_WORD: usize = 40;

/// What Go prints for a missing key.
pub const NO_VALUE: &str = "<no value>";

/// What Go's `fmt` prints for nil.
const NIL: &str = "<nil>";

/// How every formatting error of Go's `fmt` starts.
const FORMAT_ERROR: &str = "%!";

/// What a number that Go prints with an exponent contains.
const EXPONENT: &str = "e+";

/// The result of evaluating an expression.
#[derive(Clone)]
pub struct Evaluation {
    /// `None` if the expression failed.
    pub value: Option<Value>,
    /// The problems, each with its span in the expression's text.
    pub problems: Vec<(Span, ProblemKind)>,
}

impl Evaluation {
    fn failure(span: Span, fault: ProblemKind) -> Evaluation {
        Evaluation {
            value: None,
            problems: vec![(span, fault)],
        }
    }
}

/// Evaluates a `valueFrom.variable`, a `valueFrom.template` or an `enabledIf`.
pub fn evaluate(expression: &Expression, data: &Value, text_mode: TextMode) -> Evaluation {
    let run = Run {
        expression,
        data,
        text_mode,
    };
    match &expression.kind {
        ExpressionKind::Variable(path) => match path.lookup(data) {
            Some(value) => Evaluation {
                value: Some(value.clone()),
                problems: Vec::new(),
            },
            None => run.absent_value_failure(run.whole_text(), String::new()),
        },
        ExpressionKind::Template(template) => match expression.execute(template, data) {
            Ok(output) => run.read_output(&output),
            Err(error) => run.template_failure(error),
        },
        _ => Evaluation::failure(run.whole_text(), ProblemKind::Unevaluated),
    }
}

/// The value of an expression on data that is made from its class, or `None` if it fails.
pub fn value_of(expression: &Expression, data: &Value) -> Option<Value> {
    evaluate(expression, data, expression.node.text_mode).value
}

/// An expression with the data that it is evaluated on.
struct Run<'a> {
    expression: &'a Expression,
    data: &'a Value,
    text_mode: TextMode,
}

impl Run<'_> {
    fn whole_text(&self) -> Span {
        Span::new(0, self.expression.text().len())
    }

    fn absent_value(&self, span: Span, effect: AbsenceEffect) -> ProblemKind {
        ProblemKind::Absent {
            effect,
            cause: self.absent_read(span),
        }
    }

    fn absent_value_failure(&self, span: Span, message: String) -> Evaluation {
        Evaluation::failure(span, self.absent_value(span, AbsenceEffect::Fails(message)))
    }

    fn template_failure(&self, error: gotemplate::Error) -> Evaluation {
        let is_due_to_absent_value = match error.kind {
            ErrorKind::MissingValue => true,
            ErrorKind::Other => self.absent_read(error.span).is_some(),
            _ => false,
        };
        if is_due_to_absent_value {
            self.absent_value_failure(error.span, error.message)
        } else {
            Evaluation::failure(error.span, ProblemKind::Template(error))
        }
    }

    /// Parses the output of a template as YAML, as Cluster API does.
    fn read_output(&self, output: &Output) -> Evaluation {
        let document = match yaml::parse_output_as(&output.text, self.text_mode) {
            Ok(document) => document,
            Err(error) => {
                // If any word in place of `<no value>` would parse, the absent value is the cause.
                let no_value = output
                    .notes
                    .iter()
                    .find(|note| note.kind == NoteKind::NoValue);
                if let Some(note) = no_value
                    && yaml::parse_output_as(&output.text.replace(NO_VALUE, "x"), self.text_mode)
                        .is_ok()
                {
                    return self.absent_value_failure(note.span, "its output is not YAML".into());
                }
                let fault = ProblemKind::NotYaml {
                    message: error.message,
                    output: line_at(&output.text, error.span.start as usize),
                };
                return Evaluation::failure(self.whole_text(), fault);
            }
        };

        let value = document.root.to_value();
        let mut problems = Vec::new();
        if self.expression.is_enabled_if() {
            if let Some(text) = nearly_true(&value) {
                problems.push((self.whole_text(), ProblemKind::NearlyTrue(text)));
            }
        } else {
            for note in output.notes.iter().take(MAX_NOTES) {
                if let Some(fault) = self.problem_of_note(note, &value) {
                    problems.push((note.span, fault));
                }
            }
            for (_overridden, key) in document.duplicate_keys.iter().take(MAX_NOTES) {
                let key = output.text.get(key.range()).unwrap_or_default();
                problems.extend(self.repeated_key(key));
            }
        }
        Evaluation {
            value: Some(value),
            problems,
        }
    }

    /// The problem for a key that the output has twice, if the template itself spells it out.
    ///
    /// Any other key comes from a value, and the exploration generates equal values all the time.
    fn repeated_key(&self, key: &str) -> Option<(Span, ProblemKind)> {
        let text = self.expression.text();
        let (start, _) = text.rmatch_indices(&format!("{key}:")).find(|(start, _)| {
            *start == 0 || text[..*start].ends_with([' ', '\n', '{', '}', ','])
        })?;
        let span = Span::new(start, start + key.len());
        Some((span, ProblemKind::RepeatedKey(key.into())))
    }

    /// The problem for something suspicious that a template printed, if it survives into `value`.
    ///
    /// It may not: `2e+06` on its own reads back as a number, and a YAML comment is dropped.
    fn problem_of_note(&self, note: &Note, value: &Value) -> Option<ProblemKind> {
        let printed_marker = match &note.kind {
            NoteKind::NoValue => NO_VALUE,
            NoteKind::Nil => NIL,
            NoteKind::BadFormat => FORMAT_ERROR,
            NoteKind::GoSyntax => return find_word(value, "map[").map(ProblemKind::Garbled),
            NoteKind::Exponent => return find_word(value, EXPONENT).map(ProblemKind::Exponent),
            NoteKind::StandIn(function) => {
                return Some(ProblemKind::Nondeterministic((*function).into()));
            }
        };

        // `%!s(<nil>)` is an absent value, whereas `%!d(float64=3)` is a wrong verb.
        let word = find_word(value, printed_marker)?;
        if note.kind == NoteKind::BadFormat && !word.contains("(<nil>)") {
            return Some(ProblemKind::Garbled(word));
        }
        Some(self.absent_value(note.span, AbsenceEffect::Prints(printed_marker)))
    }

    /// The index of a read within `span` that finds nothing, and the absent prefix of its path.
    fn absent_read(&self, span: Span) -> Option<(usize, Path)> {
        let mut fallback = None;
        for (index, read) in self.expression.reads.iter().enumerate() {
            if !read.span.overlaps(span) || !read.is_unmodified {
                continue;
            }
            let Some(absent_step) = first_absent_step(&read.path, self.data) else {
                continue;
            };

            // A read that needs its value is a likelier cause than one that only tests it.
            let cause = (index, read.path.prefix(absent_step + 1));
            if read.usage == Use::Output {
                return Some(cause);
            }
            fallback.get_or_insert(cause);
        }
        fallback
    }
}

/// The start of the line of `text` that contains the byte at `offset`.
fn line_at(text: &str, offset: usize) -> String {
    // An error at the very end belongs to the last line that has any text.
    let offset = text.floor_char_boundary(offset.min(text.trim_end().len()));
    let line_start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    line.trim().chars().take(MAX_QUOTED_LINE).collect()
}

/// The text of an `enabledIf`'s value if it looks meant to be `true`. For example, two conditions
/// that each print `true` give `truetrue`, which disables the patch.
fn nearly_true(value: &Value) -> Option<String> {
    let text = value.as_str()?;
    let rest = text.replace("true", "").replace("false", "");
    if !text.contains("true") || rest.contains(char::is_alphanumeric) {
        return None;
    }
    Some(text.chars().take(MAX_QUOTED_LINE).collect())
}

/// The first word with `marker` in any string or key inside a value.
fn find_word(value: &Value, marker: &str) -> Option<String> {
    match value {
        Value::Str(text) => find_word_in_text(text, marker),
        Value::List(items) => items.iter().find_map(|item| find_word(item, marker)),
        Value::Map(map) => map.iter().find_map(|(key, field)| {
            find_word_in_text(key, marker).or_else(|| find_word(field, marker))
        }),
        _ => None,
    }
}

fn find_word_in_text(text: &str, marker: &str) -> Option<String> {
    let mut start = text.find(marker)?;
    // Every other marker starts its word, but an exponent follows the digits of its number.
    if marker == EXPONENT {
        let is_part_of_number = |character: char| character.is_ascii_digit() || character == '.';
        start = text[..start].trim_end_matches(is_part_of_number).len();
    }
    let word = text[start..].split(char::is_whitespace).next()?;
    Some(word.chars().take(MAX_QUOTED_WORD).collect())
}

/// The index of the first step that finds nothing. [`Step::Any`] tries every item.
fn first_absent_step(steps: &[Step], value: &Value) -> Option<usize> {
    let (step, rest) = steps.split_first()?;
    let search_below = |child: &Value| first_absent_step(rest, child).map(|index| index + 1);

    let child = match (step, value) {
        (Step::Any, Value::List(items)) => return items.iter().find_map(search_below),
        (Step::Any, Value::Map(map)) => return map.values().find_map(search_below),
        (Step::Any, _) => return None,
        (Step::Key(key), _) => value.get(key),
        (Step::Index(index), _) => value.as_list().and_then(|items| items.get(*index)),
    };
    match child {
        None | Some(Value::Null) => Some(0),
        Some(child) => search_below(child),
    }
}
