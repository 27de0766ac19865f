//! Edits a candidate so that a guard or an `enabledIf` holds for it.
//!
//! This is a best effort. What cannot be steered is left alone, since only rendering decides.

use super::builtin_settings;
use super::candidate::Candidate;
use super::generator::Generator;
use super::values::{EXAMPLE, MAX_LIST_LENGTH, values_to_try};
use crate::capi::model::{Class, builtins};
use crate::lang::Condition;
use crate::lang::gotemplate::flow::Formula;
use crate::schema::{Schema, SchemaType, sample};
use crate::value::{Map, Path, Step, Value};

/// How many literals of a computed test are used as hints.
const MAX_LITERALS: usize = 8;

/// How many inputs of a computed test are varied.
const MAX_INPUTS: usize = 4;

/// Edits a candidate so that `condition` holds, without giving `absent` a value.
///
/// Returns `false` if that is impossible. The candidate may then be partly edited.
pub fn satisfy(
    generator: &Generator,
    candidate: &mut Candidate,
    condition: &Condition,
    absent: Option<&Path>,
) -> bool {
    Solver { generator, absent }.solve(candidate, condition, true)
}

struct Solver<'a> {
    generator: &'a Generator<'a>,
    /// A path that must stay without a value.
    absent: Option<&'a Path>,
}

impl Solver<'_> {
    /// Makes `condition` evaluate to `wanted`.
    fn solve(&self, candidate: &mut Candidate, condition: &Condition, wanted: bool) -> bool {
        match condition {
            Condition::Constant(value) => *value == wanted,
            Condition::Opaque => true,
            Condition::Computed(formula) => {
                if let Some(solved) = self.solve_formula(candidate, formula, wanted) {
                    *candidate = solved;
                }
                true
            }
            Condition::Not(inner) => self.solve(candidate, inner, !wanted),
            Condition::All(parts) if wanted => self.solve_all(candidate, parts, wanted),
            Condition::Any(parts) if !wanted => self.solve_all(candidate, parts, wanted),
            Condition::All(parts) | Condition::Any(parts) => {
                self.solve_one(candidate, parts, wanted)
            }
            Condition::Truthy(path) => self.solve_test(candidate, path, Test::Truthy, wanted),
            Condition::Present(path) => self.solve_test(candidate, path, Test::Present, wanted),
            Condition::Equals(path, value) => {
                self.solve_test(candidate, path, Test::Equals(value), wanted)
            }
        }
    }

    fn solve_all(&self, candidate: &mut Candidate, parts: &[Condition], wanted: bool) -> bool {
        parts.iter().all(|part| self.solve(candidate, part, wanted))
    }

    /// Solves the part that needs the fewest values. An opaque part is the last resort.
    fn solve_one(&self, candidate: &mut Candidate, parts: &[Condition], wanted: bool) -> bool {
        let attempts = parts.iter().filter_map(|part| {
            let mut attempt = candidate.clone();
            self.solve(&mut attempt, part, wanted)
                .then_some((part, attempt))
        });
        let best = attempts
            .min_by_key(|(part, attempt)| (**part == Condition::Opaque, attempt.values.len()));

        let Some((_, solved)) = best else {
            return false;
        };
        *candidate = solved;
        true
    }

    fn solve_test(&self, candidate: &mut Candidate, path: &Path, test: Test, wanted: bool) -> bool {
        let generator = self.generator;
        // Every test is false for an absent value.
        if self.must_be_absent(path) {
            return !wanted;
        }

        let can_set = generator.can_set(path);
        let holds = generator
            .value_at(candidate, path)
            .is_some_and(|value| test.holds_for(&value));
        if can_set && holds == wanted {
            return true;
        }
        if !wanted && generator.class.is_optional(path) {
            return generator.unset(candidate, path);
        }
        if !can_set {
            return true;
        }

        let compared_value = match test {
            Test::Equals(value) => Some(value.clone()),
            Test::Truthy | Test::Present => None,
        };
        let mut values = compared_value
            .into_iter()
            .chain(values_to_try(generator.class.schema_at(path)));
        match values.find(|value| test.holds_for(value) == wanted) {
            Some(value) => generator.set(candidate, path, value),
            None => false,
        }
    }

    /// Searches for a changed candidate for which a computed test, such as `semverCompare` or `gt`,
    /// gives `wanted`. It runs the test on the values that the test's own literals suggest.
    fn solve_formula(
        &self,
        candidate: &Candidate,
        formula: &Formula,
        wanted: bool,
    ) -> Option<Candidate> {
        let generator = self.generator;
        if self.evaluate(candidate, formula) == Some(wanted) {
            return None;
        }
        let inputs: Vec<&Path> = formula
            .inputs
            .iter()
            .map(|input| &input.path)
            .filter(|path| !self.must_be_absent(path))
            .take(MAX_INPUTS)
            .collect();

        // With several inputs absent, the test can fail whatever one of them is set to.
        let mut with_all_inputs = candidate.clone();
        for path in &inputs {
            generator.ensure_set(&mut with_all_inputs, path);
        }

        for base in [candidate, &with_all_inputs] {
            for path in &inputs {
                for value in hints(generator.class, formula, path) {
                    let mut attempt = base.clone();
                    if generator.set(&mut attempt, path, value)
                        && self.evaluate(&attempt, formula) == Some(wanted)
                        && generator.is_valid(&attempt)
                    {
                        return Some(attempt);
                    }
                }
            }
        }
        None
    }

    /// Runs a computed test. Returns `None` if it fails, or reads what a candidate cannot set.
    fn evaluate(&self, candidate: &Candidate, formula: &Formula) -> Option<bool> {
        let generator = self.generator;
        let mut data = Value::from(Map::new());
        for input in formula.inputs.iter() {
            let name = input.path.first_key()?;
            if name == builtins::NAME {
                if !generator.can_set(&input.path) {
                    return None;
                }
                if let Some(value) = generator.value_at(candidate, &input.path) {
                    let keys: Vec<&str> = input.path.iter().filter_map(Step::key).collect();
                    data.set_at(&keys, value);
                }
            } else {
                let variable = generator.class.variable_id(name)?;
                if let Some(value) = generator.effective_value(candidate, variable) {
                    data.set_at(&[name], value);
                }
            }
        }
        formula.holds(&data)
    }

    fn must_be_absent(&self, path: &Path) -> bool {
        self.absent.is_some_and(|absent| path.starts_with(absent))
    }
}

/// A simple test of one value.
#[derive(Clone, Copy)]
enum Test<'a> {
    Truthy,
    Present,
    Equals(&'a Value),
}

impl Test<'_> {
    fn holds_for(self, value: &Value) -> bool {
        match self {
            Test::Truthy => value.is_truthy(),
            Test::Present => true,
            Test::Equals(other) => value == other,
        }
    }
}

/// The values to try at `path`, which is an input of a computed test.
fn hints(class: &Class, formula: &Formula, path: &Path) -> Vec<Value> {
    let literals = formula.constants.iter().take(MAX_LITERALS);
    let mut hints =
        builtin_settings::versions_around(class, literals.clone().filter_map(Value::as_str));
    if builtin_settings::is_version(path) {
        return hints;
    }

    for literal in literals {
        if let Some(text) = literal.as_str() {
            // The longer texts serve `hasPrefix`, `hasSuffix` and `contains`.
            hints.extend([
                text.into(),
                format!("{text}a").into(),
                format!("a{text}").into(),
            ]);
            if formula.calls("regex") || formula.calls("mustRegex") {
                let schema = Value::map([("type", "string".into()), ("pattern", literal.clone())]);
                hints.extend(sample::minimal(&Schema::from_value(&schema, None)));
            }
        } else if let Some(number) = literal.as_f64() {
            hints.extend([number, number + 1.0, number - 1.0].map(Value::number));
        }
    }

    let schema = class.schema_at(path);
    if let Some(schema) = schema
        && schema.kind == SchemaType::Array
    {
        hints = as_lists(schema, &hints);
    }
    hints.extend(values_to_try(schema));
    if let Some(schema) = schema {
        hints.retain(|hint| schema.kind.accepts(hint));
    }
    hints
}

/// Turns each hint into a list: a small integer is taken as a length, and all else as an item.
fn as_lists(list_schema: &Schema, hints: &[Value]) -> Vec<Value> {
    let item = list_schema
        .items
        .as_deref()
        .and_then(sample::minimal)
        .unwrap_or(EXAMPLE.into());

    let mut lists = Vec::new();
    for hint in hints {
        if let Value::Int(number) = hint
            && let Ok(length) = usize::try_from(*number)
            && length <= MAX_LIST_LENGTH
        {
            lists.push(Value::list(vec![item.clone(); length]));
        } else {
            lists.push(Value::list([hint.clone()]));
        }
    }
    lists
}
