//! A part of a template, rewritten so that it can be run on its own.
//!
//! Every variable and every dot is replaced by what it stands for. The evaluator can then run the
//! code on any data, which is how a guard is decided whichever functions it uses.

use std::sync::OnceLock;

use crate::lang::Condition;
use crate::lang::gotemplate::{NoteKind, Options, Template, parse};
use crate::value::{Path, Step, TextMode, Value};

/// Variables that build on each other would double the length of the code at each step.
const MAX_CODE_BYTES: usize = 2000;

/// One self-contained operand of a Go template.
///
/// The constructors return `None` for what cannot be written as a formula. They also accept `None`
/// and pass it on, so that calls can be nested.
#[derive(Clone, Debug)]
pub struct Formula {
    /// The operand, in which `$` is the root of the data.
    code: String,
    pub inputs: Vec<FormulaInput>,
    /// The literals in the code. They are good guesses for inputs that change the result.
    pub constants: Vec<Value>,
    /// A template that tests the operand. It is parsed on first use.
    test: OnceLock<Option<Template>>,
}

/// A part of the data that the result of a formula depends on.
#[derive(Clone, Debug, PartialEq)]
pub struct FormulaInput {
    pub path: Path,
    /// Whether all of its content matters. Otherwise it is only tested or compared.
    pub is_whole: bool,
}

impl PartialEq for Formula {
    fn eq(&self, other: &Formula) -> bool {
        self.code == other.code
    }
}

impl Formula {
    fn new(code: String) -> Formula {
        Formula {
            code,
            inputs: Vec::new(),
            constants: Vec::new(),
            test: OnceLock::new(),
        }
    }

    pub fn constant(value: &Value) -> Option<Formula> {
        let code = match value {
            // Go distinguishes `1.0` from `1`, and only the debug format keeps the decimal point.
            Value::Float(number) => format!("{number:?}"),
            _ => value.to_string(),
        };
        Some(Formula {
            constants: vec![value.clone()],
            ..Formula::new(code)
        })
    }

    /// Creates a formula for a path of the data. The path is not yet one of its `inputs`, because
    /// how much of the value matters depends on what is done with it.
    pub fn of_path(path: &[Step]) -> Option<Formula> {
        let mut formula = Formula::new("$".to_owned());
        for step in path {
            formula = formula.field(step)?;
        }
        Some(formula)
    }

    /// Creates a formula for a field of this formula's value.
    pub fn field(&self, step: &Step) -> Option<Formula> {
        let key = step.key()?;
        if is_identifier(key) {
            return Some(Formula {
                inputs: self.inputs.clone(),
                constants: self.constants.clone(),
                ..Formula::new(format!("{}.{key}", self.code))
            });
        }

        let map = or_empty_dict(Some(self.clone()));
        Formula::call("index", [map, Formula::constant(&key.into())])
    }

    pub fn call(
        function: &str,
        arguments: impl IntoIterator<Item = Option<Formula>>,
    ) -> Option<Formula> {
        let mut call = Formula::new(format!("({function}"));
        for argument in arguments {
            let argument = argument?;
            if call.code.len() + argument.code.len() >= MAX_CODE_BYTES {
                return None;
            }
            call.code.push(' ');
            call.code.push_str(&argument.code);
            call.constants.extend(argument.constants);
            call = call.with_inputs(argument.inputs);
        }
        call.code.push(')');
        Some(call)
    }

    /// Adds the inputs that the formula does not have yet.
    pub fn with_inputs(mut self, inputs: impl IntoIterator<Item = FormulaInput>) -> Formula {
        for input in inputs {
            if !self.inputs.contains(&input) {
                self.inputs.push(input);
            }
        }
        self
    }

    /// Creates a formula that is a boolean, and is true when `condition` holds.
    pub fn of_condition(condition: &Condition, text_mode: TextMode) -> Option<Formula> {
        let of_part = |part: &Condition| Formula::of_condition(part, text_mode);
        match condition {
            Condition::Constant(holds) => Formula::constant(&Value::Bool(*holds)),
            Condition::Truthy(path) => testing(path, to_boolean(Formula::of_path(path))),
            Condition::Present(path) => {
                let (last, parent) = path.split_last()?;
                let map = or_empty_dict(Formula::of_path(parent));
                let key = Formula::constant(&last.key()?.into());
                testing(path, Formula::call("hasKey", [map, key]))
            }
            Condition::Equals(_, value) if text_mode.is_placeholder(value) => None,
            Condition::Equals(path, value) => {
                let operands = [Formula::of_path(path), Formula::constant(value)];
                testing(path, Formula::call("eq", operands))
            }
            Condition::Not(inner) => Formula::call("not", [of_part(inner)]),
            Condition::All(parts) => Formula::call("and", parts.iter().map(of_part)),
            Condition::Any(parts) => Formula::call("or", parts.iter().map(of_part)),
            Condition::Computed(formula) => to_boolean(Some(Formula::clone(formula))),
            Condition::Opaque => None,
        }
    }

    pub fn code(&self) -> &str {
        &self.code
    }

    /// Whether the code calls a function whose name starts with `prefix`.
    pub fn calls(&self, prefix: &str) -> bool {
        self.code
            .match_indices(prefix)
            .any(|(start, _)| self.code[..start].ends_with('('))
    }

    /// Whether the formula is true for `data`. Returns `None` if it fails or has no fixed result.
    pub fn holds(&self, data: &Value) -> Option<bool> {
        let test = self.test.get_or_init(|| {
            let text = ["{{if ", &self.code, "}}1{{end}}"].concat();
            parse(&text, &Options::default()).ok()
        });
        let output = test.as_ref()?.execute(data).ok()?;

        // The evaluator substitutes a fixed value for the result of a random function.
        if output
            .notes
            .iter()
            .any(|note| matches!(note.kind, NoteKind::StandIn(_)))
        {
            return None;
        }
        Some(!output.text.is_empty())
    }
}

/// Whether a key can be written as `.key` in a template.
fn is_identifier(key: &str) -> bool {
    key.starts_with(char::is_alphabetic)
        && key
            .chars()
            .all(|letter| letter.is_alphanumeric() || letter == '_')
}

/// Makes a map safe to pass to `index` and `hasKey`, which can fail if it is absent.
fn or_empty_dict(map: Option<Formula>) -> Option<Formula> {
    Formula::call("default", [Formula::call("dict", []), map])
}

fn to_boolean(value: Option<Formula>) -> Option<Formula> {
    Formula::call("not", [Formula::call("not", [value])])
}

/// Records that `test` tests or compares the value at `path`.
fn testing(path: &Path, test: Option<Formula>) -> Option<Formula> {
    let input = FormulaInput {
        path: path.clone(),
        is_whole: false,
    };
    Some(test?.with_inputs([input]))
}
