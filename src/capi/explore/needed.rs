//! Finds the fewest values with which a Cluster of a class renders, for `init-cluster`.

use super::candidate::Candidate;
use super::explorer::{Explorer, Observation};
use super::generator::Generator;
use super::scenarios::Scenario;
use super::values::{is_accepted, placeholder_for};
use crate::capi::model::Class;
use crate::capi::topology::ProblemKind;
use crate::finding::Secrets;
use crate::value::Value;

/// Each round gets past at least one absent value in each template.
const MAX_ROUNDS: usize = 64;

/// For each variable, the value that a first Cluster should set, if any. A placeholder stands
/// wherever no value could be generated.
pub fn needed_values(class: &Class) -> Vec<Option<Value>> {
    let generator = Generator::new(class);
    // No output of a template is shown from here, so there is nothing to mask.
    let secrets = Secrets::default();
    let mut explorer = Explorer::new(&generator, &secrets);
    let everything = explorer.slice_for(&Scenario::everything(Candidate::default()));

    let mut candidate = Candidate::default();
    for _ in 0..MAX_ROUNDS {
        let observations = explorer.render(&candidate, &everything, None);
        let improved = improve(&generator, &candidate, &observations);
        if improved == candidate {
            break;
        }
        candidate = improved;
    }

    let mut values = Vec::new();
    for (variable_id, variable) in class.variables.iter_enumerated() {
        values.push(match candidate.values.remove(&variable_id) {
            Some(value) if is_accepted(variable, &value) => Some(value),
            Some(_) => Some(placeholder_for(variable)),
            None => generator.required_value(variable_id).cloned(),
        });
    }
    values
}

/// Sets the values that rendering found absent. If there is nothing left to set, the generated
/// values near the remaining failures are replaced with placeholders.
fn improve(
    generator: &Generator,
    candidate: &Candidate,
    observations: &[Observation],
) -> Candidate {
    let class = generator.class;
    let problems = || observations.iter().map(|observation| &observation.problem);

    let mut improved = candidate.clone();
    for path in problems().filter_map(|problem| problem.kind.absent_path()) {
        generator.ensure_set(&mut improved, path);
    }
    if improved != *candidate {
        return improved;
    }

    for problem in problems() {
        let Some((expression, span)) = problem.expression_span else {
            continue;
        };
        if !problem.kind.is_fatal() && !matches!(problem.kind, ProblemKind::Absent { .. }) {
            continue;
        }

        for read in &class.expressions[expression].reads {
            // A default is the author's choice, so only a generated value can be to blame.
            if read.span.overlaps(span)
                && let Some(variable) = read
                    .path
                    .first_key()
                    .and_then(|name| class.variable_id(name))
                && generator.written_value(candidate, variable).is_some()
            {
                improved
                    .values
                    .insert(variable, placeholder_for(&class.variables[variable]));
            }
        }
    }
    improved
}
