//! Reads and edits candidates with the help of their class's schemas.

use index_vec::IndexVec;

use super::builtin_settings;
use super::candidate::Candidate;
use super::values::{self, EXAMPLE};
use crate::capi::model::{Class, Variable, VariableId, builtins};
use crate::schema::sample;
use crate::value::{Path, Step, Value};

/// Builds the candidates of one class, starting from its minimal Cluster.
pub struct Generator<'a> {
    pub class: &'a Class,
    /// What the minimal Cluster writes: a value for each required variable without a default.
    required: IndexVec<VariableId, Option<Value>>,
    /// The value of every variable in the minimal Cluster, after defaulting.
    minimal: IndexVec<VariableId, Option<Value>>,
}

impl<'a> Generator<'a> {
    pub fn new(class: &'a Class) -> Generator<'a> {
        let mut required = IndexVec::new();
        let mut minimal = IndexVec::new();
        for variable in &class.variables {
            if variable.required && variable.default.is_none() {
                let written = values::minimal_value(variable);
                minimal.push(Some(defaulted(variable, &written)));
                required.push(Some(written));
            } else {
                minimal.push(variable.default.clone());
                required.push(None);
            }
        }
        Generator {
            class,
            required,
            minimal,
        }
    }

    /// The value that the minimal Cluster writes for a variable.
    pub fn required_value(&self, variable: VariableId) -> Option<&Value> {
        self.required[variable].as_ref()
    }

    /// The value that a candidate's manifest has for a variable.
    pub fn written_value<'b>(
        &'b self,
        candidate: &'b Candidate,
        variable: VariableId,
    ) -> Option<&'b Value> {
        candidate
            .values
            .get(&variable)
            .or(self.required_value(variable))
    }

    /// The value that patches see for a variable, after defaulting.
    pub fn effective_value(&self, candidate: &Candidate, variable: VariableId) -> Option<Value> {
        match candidate.values.get(&variable) {
            Some(written) => Some(defaulted(&self.class.variables[variable], written)),
            None => self.minimal[variable].clone(),
        }
    }

    /// Whether the webhook accepts all values of a candidate.
    pub fn is_valid(&self, candidate: &Candidate) -> bool {
        candidate
            .values
            .iter()
            .all(|(&variable, value)| values::is_accepted(&self.class.variables[variable], value))
    }

    /// The candidate with its values adjusted to satisfy the CEL rules of their variables.
    pub fn repaired(&self, candidate: &Candidate) -> Option<Candidate> {
        let mut repaired = candidate.clone();
        for (&variable, value) in &mut repaired.values {
            *value =
                sample::satisfy_rules(&self.class.variables[variable].validator, value.clone())?;
        }
        Some(repaired)
    }

    /// The candidate without its value for a variable and, if that value is an object, with the
    /// smallest object instead.
    pub fn simplifications(&self, candidate: &Candidate, variable: VariableId) -> Vec<Candidate> {
        let mut without = candidate.clone();
        let removed = without.values.remove(&variable);
        let mut simpler = vec![without];

        if let Some(object @ Value::Map(_)) = removed
            && let Some(smallest) = sample::minimal(&self.class.variables[variable].schema)
            && smallest != object
        {
            let mut with_smallest = candidate.clone();
            with_smallest.values.insert(variable, smallest);
            simpler.push(with_smallest);
        }
        simpler
    }

    /// Whether a candidate can choose the value at `path`.
    pub fn can_set(&self, path: &Path) -> bool {
        self.variable_of(path).is_some() || builtin_settings::setting_for(path).is_some()
    }

    /// The value that patches see at `path`. [`Step::Any`] stands for the first item or key.
    pub fn value_at(&self, candidate: &Candidate, path: &Path) -> Option<Value> {
        if let Some(setting) = builtin_settings::setting_for(path) {
            if let Some(value) = candidate.builtin_settings.get(&setting) {
                return Some(value.clone());
            }
            if candidate.omitted_builtin.as_ref() == Some(path) {
                return None;
            }
            return builtin_settings::default_value(self.class, &setting);
        }

        let root = self.effective_value(candidate, self.variable_of(path)?)?;
        let mut value = &root;
        for step in &path[1..] {
            value = match (step, value) {
                (Step::Key(key), _) => value.get(key)?,
                (Step::Index(index), _) => value.as_list()?.get(*index)?,
                (Step::Any, Value::Map(map)) => map.values().next()?,
                (Step::Any, _) => value.as_list()?.first()?,
            };
        }
        Some(value.clone())
    }

    /// Sets the value at `path`, creating its parents. Returns whether that was possible.
    pub fn set(&self, candidate: &mut Candidate, path: &Path, value: Value) -> bool {
        if path.first_key() != Some(builtins::NAME) {
            return self.edit_variable(candidate, path, Some(value));
        }
        let Some(setting) = builtin_settings::setting_for(path) else {
            return false;
        };
        candidate.builtin_settings.insert(setting, value);
        true
    }

    /// Removes the value at `path`, creating its parents. Returns whether that was possible.
    pub fn unset(&self, candidate: &mut Candidate, path: &Path) -> bool {
        if path.first_key() != Some(builtins::NAME) {
            return self.edit_variable(candidate, path, None);
        }
        candidate.omitted_builtin = Some(path.clone());
        true
    }

    /// Gives a variable's field the smallest value, if it has none and one can be generated.
    pub fn ensure_set(&self, candidate: &mut Candidate, path: &Path) {
        if self.value_at(candidate, path).is_some() {
            return;
        }
        let Some(variable) = self.variable_of(path) else {
            return;
        };

        let value = match self.class.variables[variable].schema.resolve(&path[1..]) {
            Ok(Some(schema)) => sample::minimal(schema),
            _ => Some(EXAMPLE.into()),
        };
        if let Some(value) = value {
            self.set(candidate, path, value);
        }
    }

    fn edit_variable(&self, candidate: &mut Candidate, path: &Path, new: Option<Value>) -> bool {
        let Some(variable) = self.variable_of(path) else {
            return false;
        };
        let schema = &self.class.variables[variable].schema;
        let current = self
            .written_value(candidate, variable)
            .or(schema.default.as_ref());

        let Ok(edited) = values::with_field(current.cloned(), Some(schema), &path[1..], new) else {
            return false;
        };
        match edited {
            Some(value) => candidate.values.insert(variable, value),
            None => candidate.values.remove(&variable),
        };
        true
    }

    /// The variable that `path` starts with, if inline patches can see it.
    fn variable_of(&self, path: &Path) -> Option<VariableId> {
        let variable = self.class.variable_id(path.first_key()?)?;
        self.class.variables[variable]
            .inline
            .is_some()
            .then_some(variable)
    }
}

fn defaulted(variable: &Variable, written: &Value) -> Value {
    let mut value = written.clone();
    variable.schema.apply_defaults(&mut value);
    value
}
