//! The values of a made-up Cluster, and the edits that make a condition hold for it.

use std::collections::BTreeMap;

use index_vec::IndexVec;

use super::settings;
use crate::capi::model::{Class, Variable, VariableId, builtins};
use crate::lang::Condition;
use crate::lang::cel::Budget;
use crate::schema::{Lookup, Schema, Type, sample};
use crate::value::{Map, Path, Step, Value};

/// How a Cluster differs from the minimal one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Candidate {
    /// Values as the Cluster writes them, by the index of the variable.
    pub values: BTreeMap<VariableId, Value>,
    /// A part of `builtin` that the Cluster gives no value, although the minimal one does.
    pub omitted: Option<Path>,
    /// The parts of `builtin` that it gives other values, such as its version.
    pub settings: BTreeMap<Path, Value>,
}

impl Candidate {
    pub fn is_minimal(&self) -> bool {
        self.values.is_empty() && !self.changes_builtin()
    }

    pub fn changes_builtin(&self) -> bool {
        self.omitted.is_some() || !self.settings.is_empty()
    }
}

pub struct Candidates<'a> {
    pub(super) class: &'a Class,
    /// What the minimal Cluster writes: a value for each required variable that has no default.
    pub required: IndexVec<VariableId, Option<Value>>,
    /// The same after defaulting, for every variable.
    minimal: IndexVec<VariableId, Option<Value>>,
}

pub fn admits(variable: &Variable, written: &Value) -> bool {
    variable
        .validator
        .refusals(written, &mut Budget::default())
        .is_empty()
}

/// The smallest value that a variable admits. Where none is found, a placeholder stands for it.
pub fn minimal_value(variable: &Variable) -> Value {
    let mut samples = [sample::minimal, sample::full]
        .into_iter()
        .filter_map(|sample| sample(&variable.schema));
    samples
        .find_map(|value| sample::repaired(&variable.validator, value))
        .unwrap_or_else(|| unknown_value(variable))
}

pub fn unknown_value(variable: &Variable) -> Value {
    let name = variable
        .name
        .to_uppercase()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    format!("${{{name}}}").into()
}

impl<'a> Candidates<'a> {
    pub fn new(class: &'a Class) -> Candidates<'a> {
        let needed = |variable: &Variable| {
            (variable.required && variable.default.is_none()).then(|| minimal_value(variable))
        };
        let required: IndexVec<_, _> = class.variables.iter().map(needed).collect();
        let minimal =
            class
                .variables
                .iter()
                .zip(&required)
                .map(|(variable, written)| match written {
                    Some(written) => Some(defaulted(variable, written)),
                    None => variable.default.clone(),
                });
        Candidates {
            class,
            minimal: minimal.collect(),
            required,
        }
    }

    /// The value that patches see.
    pub fn effective(&self, candidate: &Candidate, variable: VariableId) -> Option<Value> {
        match candidate.values.get(&variable) {
            Some(written) => Some(defaulted(&self.class.variables[variable], written)),
            None => self.minimal[variable].clone(),
        }
    }

    pub fn is_valid(&self, candidate: &Candidate) -> bool {
        candidate
            .values
            .iter()
            .all(|(&variable, value)| admits(&self.class.variables[variable], value))
    }

    /// The candidate with the edits that the CEL rules of its variables ask for.
    pub fn repaired(&self, candidate: &Candidate) -> Option<Candidate> {
        let values = candidate.values.iter().map(|(&variable, value)| {
            Some((
                variable,
                sample::repaired(&self.class.variables[variable].validator, value.clone())?,
            ))
        });
        Some(Candidate {
            values: values.collect::<Option<_>>()?,
            ..candidate.clone()
        })
    }

    /// The candidate without its value for a variable, and then with the smallest one.
    pub fn simpler(&self, candidate: &Candidate, variable: VariableId) -> Vec<Candidate> {
        let (mut without, mut least) = (candidate.clone(), candidate.clone());
        let written = without
            .values
            .remove(&variable)
            .filter(|value| value.as_map().is_some());
        let smallest = written
            .as_ref()
            .and_then(|_| sample::minimal(&self.class.variables[variable].schema));
        match smallest.filter(|smallest| Some(smallest) != written.as_ref()) {
            Some(smallest) => {
                least.values.insert(variable, smallest);
                vec![without, least]
            }
            None => vec![without],
        }
    }

    fn variable_of(&self, path: &Path) -> Option<(VariableId, &'a Variable)> {
        let index = self.class.variable_id(path.root()?)?;
        Some((index, &self.class.variables[index]))
            .filter(|(_, variable)| variable.inline.is_some())
    }

    fn schema_at(&self, path: &Path) -> Option<&'a Schema> {
        self.variable_of(path)?.1.schema.resolve(&path[1..]).ok()?
    }

    /// The value at a path, taking the first item where the path has any.
    pub(super) fn value_at(&self, candidate: &Candidate, path: &Path) -> Option<Value> {
        if let Some(setting) = settings::settable(path) {
            let usual = || {
                settings::usual(self.class, &setting)
                    .filter(|_| candidate.omitted.as_ref() != Some(path))
            };
            return candidate.settings.get(&setting).cloned().or_else(usual);
        }
        let root = self.effective(candidate, self.variable_of(path)?.0)?;
        let found = path[1..]
            .iter()
            .try_fold(&root, |value, step| match (step, value) {
                (Step::Key(key), _) => value.get(key),
                (Step::Index(index), _) => value.as_list()?.get(*index),
                (Step::Any, Value::Map(map)) => map.values().next(),
                (Step::Any, _) => value.as_list()?.first(),
            });
        found.cloned()
    }

    /// Sets or removes the value at a path, creating its parents.
    pub fn put(&self, candidate: &mut Candidate, path: &Path, value: Option<Value>) -> Option<()> {
        if path.root() == Some(builtins::NAME) {
            match value {
                Some(value) => _ = candidate.settings.insert(settings::settable(path)?, value),
                None => candidate.omitted = Some(path.clone()),
            }
            return Some(());
        }
        let (index, variable) = self.variable_of(path)?;
        let current = candidate
            .values
            .get(&index)
            .or(self.required[index].as_ref())
            .or(variable.schema.default.as_ref());
        match edited(current.cloned(), Some(&variable.schema), &path[1..], value)? {
            Some(value) => candidate.values.insert(index, value),
            None => candidate.values.remove(&index),
        };
        Some(())
    }

    /// Makes sure that there is a value at a path.
    pub fn fill(&self, candidate: &mut Candidate, path: &Path) -> Option<()> {
        if self.value_at(candidate, path).is_some() {
            return Some(());
        }
        self.variable_of(path)?;
        self.put(
            candidate,
            path,
            Some(
                self.schema_at(path)
                    .map_or(Some("example".into()), sample::minimal)?,
            ),
        )
    }

    /// Edits the candidate so that a condition comes out as `wanted`, without giving `absent` a value. What cannot be
    /// steered is left alone, since only the renderer has the last word.
    pub fn satisfy(
        &self,
        candidate: &mut Candidate,
        condition: &Condition,
        wanted: bool,
        absent: Option<&Path>,
    ) -> Option<()> {
        let (path, holds): (&Path, &dyn Fn(&Value) -> bool) = match condition {
            Condition::Constant(holds) => return (*holds == wanted).then_some(()),
            Condition::Opaque => return Some(()),
            Condition::Computed(formula) => {
                self.steer(candidate, formula, wanted, absent);
                return Some(());
            }
            Condition::Not(inner) => return self.satisfy(candidate, inner, !wanted, absent),
            Condition::All(parts) | Condition::Any(parts) => {
                if matches!(condition, Condition::All(_)) == wanted {
                    return parts
                        .iter()
                        .try_for_each(|part| self.satisfy(candidate, part, wanted, absent));
                }
                let attempts = parts.iter().filter_map(|part| {
                    let mut attempt = candidate.clone();
                    self.satisfy(&mut attempt, part, wanted, absent)
                        .map(|()| (*part == Condition::Opaque, attempt))
                });
                *candidate = attempts
                    .min_by_key(|(opaque, attempt)| (*opaque, attempt.values.len()))?
                    .1;
                return Some(());
            }
            Condition::Truthy(path) => (path, &Value::is_truthy),
            Condition::Present(path) => (path, &|_| true),
            Condition::Equals(path, other) => (path, &move |value| value == other),
        };
        if absent.is_some_and(|absent| path.starts_with(absent)) {
            return (!wanted).then_some(());
        }
        let is_variable = self.variable_of(path).is_some() || settings::settable(path).is_some();
        if is_variable
            && self
                .value_at(candidate, path)
                .is_some_and(|value| holds(&value))
                == wanted
        {
            return Some(());
        }
        if !wanted && self.class.is_optional(path) {
            return self.put(candidate, path, None);
        }
        if !is_variable {
            return Some(());
        }
        let demanded = if let Condition::Equals(_, value) = condition {
            Some(value.clone())
        } else {
            None
        };
        let mut candidates = demanded
            .into_iter()
            .chain(candidates(self.class.schema_at(path)));
        self.put(
            candidate,
            path,
            Some(candidates.find(|value| holds(value) == wanted)?),
        )
    }
}

fn defaulted(variable: &Variable, written: &Value) -> Value {
    let mut value = written.clone();
    variable.schema.apply_defaults(&mut value);
    value
}

/// Values to try at a place, the plainest first.
pub fn candidates(schema: Option<&Schema>) -> impl Iterator<Item = Value> {
    let plain = match schema.map_or(Type::Unknown, |schema| schema.kind) {
        Type::Boolean => vec![Value::Bool(true), Value::Bool(false)],
        Type::Integer | Type::Number => vec![Value::Int(1), Value::Int(0)],
        Type::Array => vec![Value::list([])],
        Type::Object => vec![Map::new().into()],
        Type::String | Type::Unknown => vec!["example".into(), "".into()],
    };
    let samples = [sample::minimal, sample::full]
        .into_iter()
        .filter_map(move |sample| sample(schema?));
    schema
        .map(Schema::choices)
        .unwrap_or_default()
        .iter()
        .cloned()
        .chain(samples)
        .chain(plain)
}

/// `current` with `new` at `steps`. The outer `None` means that there is no such place.
fn edited(
    current: Option<Value>,
    schema: Option<&Schema>,
    steps: &[Step],
    new: Option<Value>,
) -> Option<Option<Value>> {
    let Some((step, rest)) = steps.split_first() else {
        return Some(new);
    };
    let inner = match schema.map(|schema| schema.step(step)) {
        Some(Lookup::Missing) => return None,
        Some(Lookup::Found(inner)) => Some(inner),
        _ => None,
    };
    let start = || {
        schema
            .filter(|schema| schema.kind != Type::Unknown)
            .map_or(Some(Map::new().into()), sample::minimal)
    };
    let mut value = current.or_else(start)?;
    if let Some(items) = value.as_list_mut() {
        let position = if let Step::Index(index) = step {
            *index
        } else {
            0
        };
        let item = edited(items.get(position).cloned(), inner, rest, new)??;
        items.resize(
            items
                .len()
                .max(position.checked_add(1).filter(|length| *length <= 16)?),
            item.clone(),
        );
        items[position] = item;
        return Some(Some(value));
    }
    let map = value.as_map_mut()?;
    let key = step
        .key()
        .or(map.keys().next().map(|key| key.as_str()))
        .unwrap_or("example")
        .to_owned();
    let child = map
        .get(&key)
        .or(inner.and_then(|inner| inner.default.as_ref()))
        .cloned();
    match edited(child, inner, rest, new)? {
        Some(child) => map.insert(key, child),
        None => map.remove(&key),
    };
    Some(Some(value))
}
