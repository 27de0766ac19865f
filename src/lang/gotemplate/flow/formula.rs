//! A part of a template, written out so that it stands alone: every name and dot is replaced by what it stands for.
//! The evaluator can then run it on any data, which is how guards are decided whichever functions they use.

use std::sync::OnceLock;

use crate::lang::Condition;
use crate::lang::gotemplate::{Options, Template, parse};
use crate::value::{Path, Step, Value, placeholder};

/// Names that build on one another would double the code at each step.
const LONGEST_CODE: usize = 2000;

#[derive(Clone, Debug)]
pub struct Formula {
    /// One operand, in which `$` is the root of the data.
    code: String,
    pub inputs: Vec<Input>,
    /// The literals in it, which hint at the values that turn it.
    pub constants: Vec<Value>,
    test: OnceLock<Option<Template>>,
}

/// A part of the data that the result depends on.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub path: Path,
    /// Otherwise it is only tested or compared.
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
            Value::Str(text) if placeholder::occurs_in(text) => return None,
            // Go tells `1.0` from `1`.
            Value::Float(number) => format!("{number:?}"),
            _ => value.to_string(),
        };
        Some(Formula {
            constants: vec![value.clone()],
            ..Formula::new(code)
        })
    }

    /// It has no inputs until something is made of it.
    pub fn of_path(path: &Path) -> Option<Formula> {
        path.iter()
            .try_fold(Formula::new("$".to_owned()), |formula, step| {
                formula.field(step)
            })
    }

    pub fn field(&self, step: &Step) -> Option<Formula> {
        let key = step.key()?;
        let is_name = key.starts_with(char::is_alphabetic)
            && key.chars().all(|c| c.is_alphanumeric() || c == '_');
        if is_name {
            return Some(Formula {
                code: format!("{}.{key}", self.code),
                test: OnceLock::new(),
                ..self.clone()
            });
        }
        let map = Formula::call("default", [Formula::call("dict", []), Some(self.clone())]);
        Formula::call("index", [map, Formula::constant(&key.into())])
    }

    pub fn call(
        function: &str,
        arguments: impl IntoIterator<Item = Option<Formula>>,
    ) -> Option<Formula> {
        let mut result = Formula::new(format!("({function}"));
        for argument in arguments {
            let argument =
                argument.filter(|it| result.code.len() + it.code.len() < LONGEST_CODE)?;
            result.code.extend([" ", &argument.code]);
            result.constants.extend(argument.constants);
            result = result.reading(argument.inputs);
        }
        result.code.push(')');
        Some(result)
    }

    pub fn reading(mut self, inputs: impl IntoIterator<Item = Input>) -> Formula {
        for input in inputs {
            if !self.inputs.contains(&input) {
                self.inputs.push(input);
            }
        }
        self
    }

    /// A boolean that says whether a condition holds.
    pub fn of_condition(condition: &Condition) -> Option<Formula> {
        let tested = |path: &Path| {
            [Input {
                path: path.clone(),
                is_whole: false,
            }]
        };
        let boolean = |formula| Formula::call("not", [Formula::call("not", [formula])]);
        match condition {
            Condition::Constant(holds) => Formula::constant(&Value::Bool(*holds)),
            Condition::Truthy(path) => Some(boolean(Formula::of_path(path))?.reading(tested(path))),
            Condition::Present(path) => {
                let (last, parents) = path.split_last()?;
                let map = Formula::call(
                    "default",
                    [
                        Formula::call("dict", []),
                        Formula::of_path(&Path(parents.into())),
                    ],
                );
                Some(
                    Formula::call("hasKey", [map, Formula::constant(&last.key()?.into())])?
                        .reading(tested(path)),
                )
            }
            Condition::Equals(path, value) => Some(
                Formula::call("eq", [Formula::of_path(path), Formula::constant(value)])?
                    .reading(tested(path)),
            ),
            Condition::Not(inner) => Formula::call("not", [Formula::of_condition(inner)]),
            Condition::All(parts) => Formula::call("and", parts.iter().map(Formula::of_condition)),
            Condition::Any(parts) => Formula::call("or", parts.iter().map(Formula::of_condition)),
            Condition::Computed(formula) => boolean(Some((**formula).clone())),
            Condition::Opaque => None,
        }
    }

    pub fn code(&self) -> &str {
        &self.code
    }

    pub fn calls(&self, function: &str) -> bool {
        self.code
            .match_indices(function)
            .any(|(start, _)| self.code[..start].ends_with('('))
    }

    /// Whether it is true for this data. `None` when it fails, or has no fixed result.
    pub fn holds(&self, data: &Value) -> Option<bool> {
        let test = self.test.get_or_init(|| {
            parse(
                &format!("{{{{if {}}}}}1{{{{end}}}}", self.code),
                &Options::default(),
            )
            .ok()
        });
        let output = test.as_ref()?.execute(data).ok()?;
        let is_random = output
            .notes
            .iter()
            .any(|note| matches!(note.kind, crate::lang::gotemplate::NoteKind::StandIn(_)));
        (!is_random).then_some(!output.text.is_empty())
    }
}
