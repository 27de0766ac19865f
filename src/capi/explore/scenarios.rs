//! Lists the Clusters to try, the smallest first.

use std::hash::Hash;
use std::iter;

use rustc_hash::FxHashSet;

use super::builtin_settings;
use super::candidate::Candidate;
use super::generator::Generator;
use super::{conditions, values};
use crate::capi::model::{Class, Expression, VariableId};
use crate::lang::{Condition, Read, Use};
use crate::schema::{Schema, SchemaType, sample};
use crate::value::{Path, Step, Value};

/// How many values of one `enum` are tried.
const MAX_CHOICES: usize = 32;

/// The smallest number that Go's templates print with an exponent.
const EXPONENT_THRESHOLD: f64 = 1e6;

/// A Cluster to render, and the part of the class to render it with.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Scenario {
    pub candidate: Candidate,
    pub focus: Focus,
}

/// The operations that a scenario runs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Focus {
    Everything,
    /// The operations that the candidate's values can affect.
    ChangedValues,
    /// One expression, which is evaluated without applying its value.
    Expression(usize),
}

impl Scenario {
    /// A scenario that runs every operation of the class.
    pub fn everything(candidate: Candidate) -> Scenario {
        Scenario {
            candidate,
            focus: Focus::Everything,
        }
    }

    pub fn affects_same_operations(&self, other: &Scenario) -> bool {
        if self.focus != other.focus {
            return false;
        }
        if self.focus != Focus::ChangedValues {
            return true;
        }
        self.candidate.changes_builtin() == other.candidate.changes_builtin()
            && self
                .candidate
                .values
                .keys()
                .eq(other.candidate.values.keys())
    }
}

/// The minimal Cluster, then each variable changed on its own, each patch enabled, and each
/// Kubernetes version that a template tells apart.
pub fn by_variable<'a>(generator: &'a Generator) -> impl Iterator<Item = Scenario> + 'a {
    let class = generator.class;
    let one_variable_changed = read_variables(class)
        .into_iter()
        .flat_map(|variable| vary_variable(generator, variable));
    let one_patch_enabled = patch_conditions(class).filter_map(|condition| {
        let mut candidate = Candidate::default();
        let is_satisfied = conditions::satisfy(generator, &mut candidate, &condition, None);
        is_satisfied.then_some(candidate)
    });

    let changed = one_variable_changed
        .chain(one_patch_enabled)
        .chain(vary_version(class))
        .filter(|candidate| !candidate.is_minimal())
        .map(|candidate| Scenario {
            candidate,
            focus: Focus::ChangedValues,
        });
    iter::once(Scenario::everything(Candidate::default())).chain(changed)
}

/// Clusters that reach each read, then one with every patch enabled, and one with every value set.
pub fn by_read<'a>(generator: &'a Generator) -> impl Iterator<Item = Scenario> + 'a {
    let class = generator.class;

    let mut all_enabled = Candidate::default();
    for condition in patch_conditions(class) {
        conditions::satisfy(generator, &mut all_enabled, &condition, None);
    }

    let mut all_set = Candidate::default();
    for variable in read_variables(class) {
        if let Some(value) = sample::full(&class.variables[variable].schema) {
            all_set.values.insert(variable, value);
        }
    }

    (0..class.expressions.len())
        .flat_map(|expression| reach_reads(generator, expression))
        .chain([
            Scenario::everything(all_enabled),
            Scenario::everything(all_set),
        ])
}

/// For each `enabledIf`, the condition under which it enables its patch.
fn patch_conditions(class: &Class) -> impl Iterator<Item = Condition> {
    class
        .expressions
        .iter()
        .filter(|expression| expression.is_enabled_if())
        .map(Expression::true_condition)
}

/// The variables that an inline patch may read.
fn read_variables(class: &Class) -> Vec<VariableId> {
    let roots: FxHashSet<Option<&str>> = class
        .expressions
        .iter()
        .flat_map(|expression| &expression.inputs)
        .map(Path::first_key)
        .collect();
    // A path without a root is dot itself, which holds every variable.
    let reads_all = roots.contains(&None);

    let mut variables = Vec::new();
    for (variable_id, variable) in class.variables.iter_enumerated() {
        if variable.inline.is_some() && (reads_all || roots.contains(&Some(&*variable.name))) {
            variables.push(variable_id);
        }
    }
    variables
}

/// Candidates with a version on each side of those that the templates compare with.
fn vary_version(class: &Class) -> Vec<Candidate> {
    let comparisons = class.expressions.iter().filter(|expression| {
        expression.text().contains("semver")
            && expression.inputs.iter().any(builtin_settings::is_version)
    });

    let mut candidates = Vec::new();
    for version in builtin_settings::versions_around(class, comparisons.map(Expression::text)) {
        let mut candidate = Candidate::default();
        candidate
            .builtin_settings
            .insert(builtin_settings::version_path(), version);
        candidates.push(candidate);
    }
    candidates
}

/// Candidates with a variable at its smallest, at its fullest, and with each notable field value.
fn vary_variable(generator: &Generator, variable_id: VariableId) -> Vec<Candidate> {
    let variable = &generator.class.variables[variable_id];
    let root = Path::from_keys([&*variable.name]);
    let mut edits: Vec<(Path, Value)> = values::samples(&variable.schema)
        .map(|value| (root.clone(), value))
        .collect();
    collect_notable_values(&variable.schema, root, &mut edits);

    let unchanged = generator.effective_value(&Candidate::default(), variable_id);
    let mut candidates = Vec::new();
    for (path, value) in edits {
        let mut candidate = Candidate::default();
        if generator.set(&mut candidate, &path, value)
            && generator.effective_value(&candidate, variable_id) != unchanged
        {
            candidates.push(candidate);
        }
    }
    candidates
}

/// Collects the values that a schema singles out at any depth: enum values, both booleans, and
/// bounds that are large enough to be printed with an exponent.
fn collect_notable_values(schema: &Schema, path: Path, edits: &mut Vec<(Path, Value)>) {
    for choice in schema.enum_values().iter().take(MAX_CHOICES) {
        edits.push((path.clone(), choice.clone()));
    }
    if schema.kind == SchemaType::Boolean {
        edits.push((path.clone(), Value::Bool(true)));
        edits.push((path.clone(), Value::Bool(false)));
    }
    for keyword in ["minimum", "maximum"] {
        if let Some(bound) = schema.keyword(keyword)
            && bound
                .as_f64()
                .is_some_and(|number| number.abs() >= EXPONENT_THRESHOLD)
        {
            edits.push((path.clone(), bound.clone()));
        }
    }

    for (name, property) in &schema.properties {
        collect_notable_values(property, path.child(Step::Key(name.clone())), edits);
    }
    if let Some(items) = schema
        .items
        .as_ref()
        .or(schema.additional_properties.as_ref())
    {
        collect_notable_values(items, path.child(Step::Any), edits);
    }
}

/// For each read of an expression, a Cluster that reaches it with its value set, and one for each
/// optional part of its path in which that part is absent.
fn reach_reads(generator: &Generator, expression_index: usize) -> Vec<Scenario> {
    let class = generator.class;
    let expression = &class.expressions[expression_index];
    let enabled_if = class.enabling_condition(expression);

    let mut candidates = Vec::new();
    for read in &expression.reads {
        if read.usage == Use::Assigned || !read.is_unmodified {
            continue;
        }
        candidates.extend(reach_read(generator, &enabled_if, read, None));
        for length in 1..=read.path.len() {
            let prefix = read.path.prefix(length);
            if class.is_optional(&prefix) {
                candidates.extend(reach_read(generator, &enabled_if, read, Some(&prefix)));
            }
        }
    }

    candidates
        .into_iter()
        .filter(|candidate| !candidate.is_minimal())
        .map(|candidate| Scenario {
            candidate,
            focus: Focus::Expression(expression_index),
        })
        .collect()
}

/// A candidate that passes the patch's `enabledIf` and all guards of a read, and lacks `absent`.
fn reach_read(
    generator: &Generator,
    enabled_if: &Condition,
    read: &Read,
    absent: Option<&Path>,
) -> Option<Candidate> {
    let mut candidate = Candidate::default();
    let guards = read.guards.iter().map(|guard| &guard.condition);
    for condition in iter::once(enabled_if).chain(guards) {
        if !conditions::satisfy(generator, &mut candidate, condition, absent) {
            return None;
        }
    }

    match absent {
        Some(absent) => generator.unset(&mut candidate, absent).then_some(candidate),
        None => {
            generator.ensure_set(&mut candidate, &read.path);
            Some(candidate)
        }
    }
}
