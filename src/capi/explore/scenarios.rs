//! The Clusters to try, the smallest first.

use rustc_hash::FxHashSet;

use super::candidate::{Candidate, Candidates};
use super::settings;
use crate::capi::model::{Class, Expression, VariableId};
use crate::lang::{Condition, Read, Use};
use crate::schema::{Schema, Type, sample};
use crate::value::{Path, Step, Value};

/// Values of one `enum` that are tried.
const MAX_CHOICES: usize = 32;
/// From here on Go prints a number with an exponent.
const LARGE: f64 = 1e6;

/// Which operations a candidate is tried on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Aim {
    Everything,
    /// Those that the candidate's values can affect.
    Changes,
    /// One expression, without applying its value.
    Expression(usize),
}

/// The minimal Cluster, then each variable changed alone, each patch switched on, and each version that matters.
pub fn by_variable<'a>(
    class: &'a Class,
    candidates: &'a Candidates,
) -> impl Iterator<Item = (Candidate, Aim)> + 'a {
    let single = read_variables(class)
        .into_iter()
        .flat_map(|variable| one_variable(class, candidates, variable));
    let compares_versions = |it: &&Expression| {
        it.text().contains("semver")
            && it
                .inputs
                .iter()
                .any(|path| settings::settable(path) == Some(settings::version_path()))
    };
    let versions = settings::versions_around(
        class,
        class
            .expressions
            .iter()
            .filter(compares_versions)
            .map(Expression::text),
    );
    let versions = versions.into_iter().map(|version| Candidate {
        settings: [(settings::version_path(), version)].into(),
        ..Candidate::default()
    });
    let switched = switches(class).filter_map(|switch| {
        let mut candidate = Candidate::default();
        candidates
            .satisfy(&mut candidate, &switch, true, None)
            .map(|()| candidate)
    });
    let changes = single
        .chain(switched)
        .chain(versions)
        .filter(|candidate| !candidate.is_minimal())
        .map(|candidate| (candidate, Aim::Changes));
    std::iter::once((Candidate::default(), Aim::Everything)).chain(changes)
}

/// Clusters aimed at each read, then one with every patch switched on, and one with every value set.
pub fn by_read<'a>(
    class: &'a Class,
    candidates: &'a Candidates,
) -> impl Iterator<Item = (Candidate, Aim)> + 'a {
    let full = |index: VariableId| Some((index, sample::full(&class.variables[index].schema)?));
    let everything_on = Candidate {
        values: read_variables(class).into_iter().filter_map(full).collect(),
        ..Candidate::default()
    };
    let mut all_switched_on = Candidate::default();
    for switch in switches(class) {
        candidates.satisfy(&mut all_switched_on, &switch, true, None);
    }
    let aimed = class
        .expressions
        .iter()
        .enumerate()
        .flat_map(|(index, it)| one_expression(class, candidates, index, it));
    aimed.chain([
        (all_switched_on, Aim::Everything),
        (everything_on, Aim::Everything),
    ])
}

fn switches(class: &Class) -> impl Iterator<Item = Condition> {
    class
        .expressions
        .iter()
        .filter(|it| it.is_enabled_if())
        .map(Expression::switched_on)
}

fn read_variables(class: &Class) -> Vec<VariableId> {
    let read: FxHashSet<Option<&str>> = class
        .expressions
        .iter()
        .flat_map(|it| &it.inputs)
        .map(Path::root)
        .collect();
    let is_read = |index: &VariableId| {
        let variable = &class.variables[*index];
        variable.inline.is_some() && (read.contains(&None) || read.contains(&Some(&*variable.name)))
    };
    class.variables.indices().filter(is_read).collect()
}

/// The variable at its smallest and its fullest, and with each value that one of its fields singles out.
fn one_variable(class: &Class, candidates: &Candidates, index: VariableId) -> Vec<Candidate> {
    let variable = &class.variables[index];
    let root = Path::of_keys([&*variable.name]);
    let samples = [sample::minimal, sample::full]
        .into_iter()
        .filter_map(|sample| sample(&variable.schema));
    let mut edits: Vec<(Path, Value)> = samples.map(|value| (root.clone(), value)).collect();
    notable_values(&variable.schema, root, &mut edits);
    let edited = edits.into_iter().filter_map(|(path, value)| {
        let mut candidate = Candidate::default();
        candidates.put(&mut candidate, &path, Some(value))?;
        (candidates.effective(&candidate, index)
            != candidates.effective(&Candidate::default(), index))
        .then_some(candidate)
    });
    edited.collect()
}

fn notable_values(schema: &Schema, path: Path, found: &mut Vec<(Path, Value)>) {
    let flags = (schema.kind == Type::Boolean)
        .then_some([Value::Bool(true), Value::Bool(false)])
        .into_iter()
        .flatten();
    let bounds = ["minimum", "maximum"]
        .into_iter()
        .filter_map(|bound| schema.keyword(bound));
    let large = bounds
        .filter(|bound| bound.as_f64().is_some_and(|bound| bound.abs() >= LARGE))
        .cloned();
    let values = schema
        .choices()
        .iter()
        .take(MAX_CHOICES)
        .cloned()
        .chain(flags)
        .chain(large);
    found.extend(values.map(|value| (path.clone(), value)));
    for (name, property) in &schema.properties {
        notable_values(property, path.child(Step::Key(name.clone())), found);
    }
    if let Some(items) = schema.items.as_ref().or(schema.additional.as_ref()) {
        notable_values(items, path.child(Step::Any), found);
    }
}

/// For each read, a Cluster that reaches it with its value there, and one for each part that can be absent.
fn one_expression(
    class: &Class,
    candidates: &Candidates,
    index: usize,
    expression: &Expression,
) -> Vec<(Candidate, Aim)> {
    let switch = class.switch_of(expression);
    let reaching = |read: &Read, absent: Option<&Path>| {
        let mut candidate = Candidate::default();
        let mut conditions = [&switch]
            .into_iter()
            .chain(read.guards.iter().map(|guard| &guard.condition));
        conditions.try_for_each(|condition| {
            candidates.satisfy(&mut candidate, condition, true, absent)
        })?;
        match absent {
            Some(absent) => candidates.put(&mut candidate, absent, None)?,
            None => candidates
                .fill(&mut candidate, &read.path)
                .unwrap_or_default(),
        }
        Some(candidate)
    };
    let mut found = Vec::new();
    for read in expression
        .reads
        .iter()
        .filter(|read| read.usage != Use::Bound && read.pristine)
    {
        found.extend(reaching(read, None));
        let parts = (1..=read.path.len()).map(|length| read.path.prefix(length));
        found.extend(
            parts
                .filter(|part| class.is_optional(part))
                .filter_map(|part| reaching(read, Some(&part))),
        );
    }
    found
        .into_iter()
        .filter(|candidate| !candidate.is_minimal())
        .map(|candidate| (candidate, Aim::Expression(index)))
        .collect()
}
