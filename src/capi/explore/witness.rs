//! Turns a candidate into a Cluster manifest that a user can apply to reproduce a problem.

use super::candidate::Candidate;
use super::generator::Generator;
use super::skeleton::skeleton;
use super::values::EXAMPLE;
use crate::capi::model::{Class, PlaceId};
use crate::capi::topology::Problem;
use crate::text::wording;
use crate::value::{Path, Value};

/// A value whose JSON is longer than this is described only as "set".
const MAX_SHOWN_LENGTH: usize = 40;

/// A generated Cluster, with a description of what is special about it.
pub struct Witness {
    /// The values that matter, such as "`proxy` unset". Empty for the minimal Cluster.
    pub conditions: String,
    pub cluster: Value,
}

impl Witness {
    /// The witness for a problem on `template`. It has a worker group only if the problem needs it.
    pub(super) fn of_problem(
        generator: &Generator,
        candidate: &Candidate,
        problem: &Problem,
        template: usize,
    ) -> Witness {
        let class = generator.class;
        let place = class.templates[template].place;
        let workers: &[PlaceId] = if class.places[place].kind.is_worker() {
            &[place]
        } else {
            &[]
        };
        Witness::new(generator, candidate, problem.kind.absent_path(), workers)
    }

    /// A Cluster with one group on each of `workers`. `absent` is a value whose absence matters.
    pub(super) fn new(
        generator: &Generator,
        candidate: &Candidate,
        absent: Option<&Path>,
        workers: &[PlaceId],
    ) -> Witness {
        let class = generator.class;
        let mut variables = Vec::new();
        for (variable_id, variable) in class.variables.iter_enumerated() {
            if let Some(value) = generator.written_value(candidate, variable_id) {
                variables.push(Value::map([
                    ("name", (*variable.name).into()),
                    ("value", value.clone()),
                ]));
            }
        }

        let mut cluster = skeleton(class, workers, candidate);
        if !variables.is_empty() {
            cluster.set_at(&["spec", "topology", "variables"], Value::list(variables));
        }
        Witness {
            conditions: describe(class, candidate, absent),
            cluster,
        }
    }
}

/// Says how a candidate differs from the minimal Cluster.
fn describe(class: &Class, candidate: &Candidate, absent: Option<&Path>) -> String {
    let mut conditions = Vec::new();
    for (&variable, value) in &candidate.values {
        // "`proxy.url` unset" already implies that `proxy` is set.
        let name = &class.variables[variable].name;
        if absent.is_some_and(|path| path.first_key() == Some(name)) {
            continue;
        }
        if value.to_string().len() <= MAX_SHOWN_LENGTH && value.as_str() != Some(EXAMPLE) {
            conditions.push(format!("`{name}` = {value}"));
        } else {
            conditions.push(format!("`{name}` set"));
        }
    }

    for (path, value) in &candidate.builtin_settings {
        conditions.push(format!("`{path}` = {value}"));
    }
    if let Some(path) = absent.or(candidate.omitted_builtin.as_ref()) {
        conditions.push(format!("`{path}` unset"));
    }

    if conditions.is_empty() {
        String::new()
    } else {
        wording::join(conditions)
    }
}
