//! Computes a function whose arguments are all known, by running it in the real evaluator.

use serde_json::Value as Json;

use super::functions::{is_slow, may_return_collection};
use super::interpreter::Interpreter;
use super::sources::Sources;
use super::state::Contents;
use super::term::{Constant, Entry, Shape, Term};
use crate::lang::gotemplate::{ErrorKind, Function, NoteKind, Options, Type, parse, quote};
use crate::value::Value;

/// A call whose arguments take more code than this is not run.
const MAX_CODE_BYTES: usize = 4096;

/// How deeply the lists and maps in an argument can be nested.
const MAX_NESTING: usize = 4;

/// A call is run for each combination of its arguments only if they have at most this many choices.
const MAX_CHOICES: usize = 8;

/// The cost of running a call, apart from the length of its code and its result.
const COST_OF_RUN: usize = 8;

/// How many bytes of code or of a result make up one unit of cost.
const BYTES_PER_COST: usize = 8;

impl Interpreter<'_> {
    /// Returns the position of an argument that chooses between constants, if the other arguments
    /// are known too. The call can then be run for each case.
    pub fn choice_worth_splitting(
        &mut self,
        function: &Function,
        values: &[Term],
    ) -> Option<usize> {
        let is_choice = |value: &Term| matches!(value.shape(), Shape::Choice(_));
        let position = values.iter().position(is_choice)?;

        let choices = values.iter().filter(|value| is_choice(value));
        if choices.map(|choice| choice.size).sum::<usize>() > MAX_CHOICES {
            return None;
        }
        // A function on a list can work with the items that it has in each case.
        let takes_list = function.parameter(position) == Some(Type::List);
        (takes_list || values.iter().all(|value| self.is_known(value))).then_some(position)
    }

    fn is_known(&mut self, value: &Term) -> bool {
        match value.shape() {
            Shape::Choice(choice) => {
                self.is_known(&choice.then) && self.is_known(&choice.otherwise)
            }
            _ => self.write_code(value, 0, &mut String::new()).is_some(),
        }
    }

    /// Returns `None` if an argument or the result is not a known value.
    pub fn apply_to_constants(&mut self, function: &Function, values: &[Term]) -> Option<Term> {
        // The result could share a map with an argument, and the copy that is made here would not.
        let may_share_maps = self.template.mutates_maps
            && may_return_collection(function)
            && values.iter().any(|value| value.as_constant().is_none());
        if may_share_maps || is_slow(function.name) || self.has_given_up() {
            return None;
        }

        let mut code = function.name.to_owned();
        for value in values {
            self.write_code(value, 0, &mut code)?;
        }
        let text = ["{{$v := ", &code, "}}{{typeOf $v}}\n{{toJson $v}}"].concat();
        let template = parse(&text, &Options::default()).ok()?;

        let mut sources = Sources::default();
        for value in values {
            sources.add(&self.sources_of(value));
        }
        self.charge(COST_OF_RUN + text.len() / BYTES_PER_COST);
        let output = match template.execute(&Value::Null) {
            Ok(output) => output,
            Err(error) => {
                if error.kind == ErrorKind::Limit {
                    self.give_up();
                }
                sources.is_doubtful = true;
                let result = Term::computed(function.result, sources);
                self.fail_on_constant(&result);
                return Some(result);
            }
        };
        self.charge(output.text.len() / BYTES_PER_COST);

        // The evaluator substitutes a fixed value for the result of a random function.
        let mut notes = output.notes.iter();
        if notes.any(|note| matches!(note.kind, NoteKind::StandIn(_))) || self.has_given_up() {
            return None;
        }
        let (go_type, json) = output.text.split_once('\n')?;
        self.term_of_result(go_type, serde_json::from_str(json).ok()?, &sources)
    }

    /// Appends a known value to `code`, as an operand.
    fn write_code(&mut self, value: &Term, nesting: usize, code: &mut String) -> Option<()> {
        self.charge(1);
        if nesting > MAX_NESTING || code.len() > MAX_CODE_BYTES {
            return None;
        }

        code.push(' ');
        match value.shape() {
            Shape::Constant(constant) => code.push_str(&code_of_constant(constant)?),
            Shape::List(_) => {
                code.push_str("(list");
                for item in value.as_fixed_list()? {
                    self.write_code(&item.value, nesting + 1, code)?;
                }
                code.push(')');
            }
            Shape::Map(id) => {
                let contents = self.state.contents(*id);
                if contents.others.is_some() {
                    return None;
                }
                code.push_str("(dict");
                for (key, entry) in &contents.entries {
                    if !entry.presence.is_true() {
                        return None;
                    }
                    self.write_code(&Term::literal(Value::Str(key.clone())), nesting, code)?;
                    self.write_code(&entry.value, nesting + 1, code)?;
                }
                code.push(')');
            }
            Shape::Data(_) | Shape::Choice(_) | Shape::Computed(_) => return None,
        }
        Some(())
    }

    /// Converts a result, if its JSON and its type in Go describe it fully.
    fn term_of_result(&mut self, go_type: &str, json: Json, sources: &Sources) -> Option<Term> {
        let constant = |value: Value, kind: Type| {
            Some(Term::new(Shape::Constant(Constant {
                value,
                kind,
                sources: sources.clone(),
            })))
        };

        match (go_type, json) {
            ("<nil>", _) => constant(Value::Null, Type::Any),
            ("bool" | "interface {}", Json::Bool(flag)) => constant(Value::Bool(flag), Type::Bool),
            ("string" | "interface {}", Json::String(text)) => constant(text.into(), Type::String),
            ("int", json) => constant(Value::Int(json.as_i64()?), Type::Int),
            ("int64", json) => constant(Value::Int(json.as_i64()?), Type::Int64),
            (_, Json::Array(elements)) => {
                let element_type = go_type.strip_prefix("[]")?;
                let mut items = Vec::new();
                for element in elements {
                    let item = self.term_of_result(element_type, element, sources)?;
                    items.push(Entry::present(item));
                }
                Some(Term::list(items))
            }
            (_, Json::Object(fields)) => {
                let element_type = go_type.strip_prefix("map[string]")?;
                let mut contents = Contents::default();
                for (key, element) in fields {
                    let value = self.term_of_result(element_type, element, sources)?;
                    contents.entries.insert(key.into(), Entry::present(value));
                }
                Some(self.new_map(contents))
            }
            _ => None,
        }
    }
}

fn code_of_constant(constant: &Constant) -> Option<String> {
    let code = match &constant.value {
        // The code runs without data, so the root is a missing value.
        Value::Null => "$".to_owned(),
        Value::Str(text) if text.len() > MAX_CODE_BYTES => return None,
        Value::Str(text) => quote(text),
        // Go distinguishes `1.0` from `1`, and only the debug format keeps the decimal point.
        Value::Float(number) => format!("{number:?}"),
        Value::Int(number) if constant.kind == Type::Int64 => format!("(int64 {number})"),
        other => other.to_string(),
    };
    Some(code)
}
