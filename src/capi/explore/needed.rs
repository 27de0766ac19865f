//! The fewest values with which a Cluster renders.

use super::candidate::{Candidate, Candidates, unknown_value};
use super::scenarios::Aim;
use super::stage::Stage;
use crate::capi::model::Class;
use crate::capi::topology::Fault;
use crate::value::Value;

/// Each round gets past at least one absent value in each template.
const ROUNDS: usize = 64;

/// For each variable, what a first Cluster should write. A placeholder stands where no value could be made up.
pub fn needed_values(class: &Class) -> Vec<Option<Value>> {
    let candidates = Candidates::new(class);
    let (mut stage, mut candidate) = (Stage::new(class, &candidates), Candidate::default());
    let everything = stage.slice_for(&candidate, Aim::Everything);
    for _ in 0..ROUNDS {
        let before = candidate.clone();
        let mut unmet = Vec::new();
        for (problem, ..) in stage.run(&before, &everything, None) {
            let Some((expression, span)) = problem
                .within
                .map(|(index, span)| (&class.expressions[index], span))
            else {
                continue;
            };
            if let Fault::Absent {
                cause: Some((_, path)),
                ..
            } = &problem.fault
            {
                candidates.fill(&mut candidate, path);
            }
            if problem.fault.is_fatal() || matches!(problem.fault, Fault::Absent { .. }) {
                let near = expression
                    .reads
                    .iter()
                    .filter(|read| read.span.overlaps(span));
                unmet.extend(near.filter_map(|read| class.variable_id(read.path.root()?)));
            }
        }
        if candidate == before {
            // Only what was made up can be to blame.
            unmet.retain(|variable| {
                candidate.values.contains_key(variable) || candidates.required[*variable].is_some()
            });
            candidate.values.extend(
                unmet
                    .into_iter()
                    .map(|variable| (variable, unknown_value(&class.variables[variable]))),
            );
        }
        if candidate == before {
            break;
        }
    }
    let values = class.variables.iter_enumerated().map(|(index, variable)| {
        match candidate.values.remove(&index) {
            Some(value) if super::candidate::admits(variable, &value) => Some(value),
            Some(_) => Some(unknown_value(variable)),
            None => candidates.required[index].clone(),
        }
    });
    values.collect()
}
