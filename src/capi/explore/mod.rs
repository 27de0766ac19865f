//! Finds a class's faults before any Cluster exists, by rendering small Clusters made from its schemas.
//!
//! Each scenario differs from the minimal Cluster in a few values, so their number is linear in the size of the
//! class. Nothing is reported that the renderer has not confirmed with values that the schemas admit.

mod candidate;
mod needed;
mod overwrites;
mod plausible;
mod scenarios;
mod settings;
mod slices;
mod stage;
mod steer;
mod witness;

use rustc_hash::FxHashSet;

pub use candidate::minimal_value;
pub use needed::needed_values;
pub use witness::{Witness, cluster_skeleton};

use super::model::{Class, OperationId};
use super::topology::{Fault, Problem};
use crate::schema::sample;
use candidate::{Candidate, Candidates};
use scenarios::Aim;
use slices::Slice;
use stage::Stage;

/// Operations that each of the two searches may apply. It is a count, so that the result is the same on any machine.
const BUDGET: usize = 250_000;

#[derive(Default)]
pub struct Exploration {
    pub discoveries: Vec<Discovery>,
    /// Whether the budget ran out first.
    pub cut_short: bool,
    /// The patches that no scenario switched on.
    pub unreached: Vec<usize>,
}

pub struct Discovery {
    pub problem: Problem,
    pub template: usize,
    pub witness: Witness,
    /// Whether it happens whatever the values are.
    pub always: bool,
}

/// What makes two problems the same: where they are, and their kind.
#[derive(PartialEq, Eq, Hash)]
struct Identity(
    Option<OperationId>,
    Option<(usize, crate::text::Span)>,
    std::mem::Discriminant<Fault>,
    String,
);

fn identity(problem: &Problem) -> Identity {
    let detail = match &problem.fault {
        Fault::Crd(violation) => violation.path.to_string(),
        Fault::Overwrites { earlier } => format!("{earlier:?}"),
        _ => String::new(),
    };
    Identity(
        problem.operation,
        problem.within,
        std::mem::discriminant(&problem.fault),
        detail,
    )
}

pub fn explore(class: &Class) -> Exploration {
    if class.operations.is_empty() {
        return Exploration::default();
    }
    let candidates = Candidates::new(class);
    let ((first, early), (second, late)) = rayon::join(
        || {
            search(
                class,
                &candidates,
                scenarios::by_variable(class, &candidates),
            )
        },
        || search(class, &candidates, scenarios::by_read(class, &candidates)),
    );
    let (stages, cut_short) = ([first, second], early.cut_short || late.cut_short);
    let mut found = FxHashSet::default();
    let all = early.discoveries.into_iter().chain(late.discoveries);
    let mut discoveries: Vec<Discovery> = all
        .filter(|it| found.insert(identity(&it.problem)))
        .collect();
    for discovery in &mut discoveries {
        let problem = &discovery.problem;
        discovery.always &= !cut_short
            && match (problem.within, problem.operation) {
                (Some((expression, _)), _) => !stages
                    .iter()
                    .any(|stage| stage.engine.memory.succeeded[expression]),
                (_, Some(operation)) if matches!(problem.fault, Fault::Path(_)) => {
                    !stages.iter().any(|stage| stage.applied[operation])
                        && class.templates[discovery.template].crd().is_some()
                }
                _ => true,
            };
    }
    let is_unreached = |&number: &usize| {
        let lands = class.patches[number]
            .operations_by_template
            .iter()
            .any(|operations| !operations.is_empty());
        lands && !cut_short && !stages.iter().any(|stage| stage.was_on[number])
    };
    Exploration {
        discoveries,
        cut_short,
        unreached: (0..class.patches.len()).filter(is_unreached).collect(),
    }
}

/// Clusters with a group of each worker class: the minimal one, and then those that set or steer one thing.
pub fn samples(class: &Class) -> Vec<Witness> {
    const MAX_TEMPLATES: usize = 4000;
    let candidates = Candidates::new(class);
    let workers: Vec<_> = class
        .places
        .indices()
        .filter(|&it| class.places[it].kind.is_worker())
        .collect();
    let scenarios =
        scenarios::by_variable(class, &candidates).chain(scenarios::by_read(class, &candidates));
    let mut tried = FxHashSet::default();
    let all = [Candidate::default()]
        .into_iter()
        .chain(scenarios.map(|(candidate, _)| candidate));
    let valid = all.filter(|it| tried.insert(it.clone())).filter_map(|it| {
        if candidates.is_valid(&it) {
            Some(it)
        } else {
            candidates.repaired(&it)
        }
    });
    valid
        .take(MAX_TEMPLATES / class.templates.len().max(1) + 1)
        .map(|it| Witness::of(class, &candidates, &it, None, &workers))
        .collect()
}

fn search<'a>(
    class: &'a Class,
    candidates: &'a Candidates,
    scenarios: impl Iterator<Item = (Candidate, Aim)>,
) -> (Stage<'a>, Exploration) {
    let mut stage = Stage::new(class, candidates);
    let (mut found, mut exploration) = (FxHashSet::default(), Exploration::default());
    let (mut tried, mut latest, mut slice) = (FxHashSet::default(), None, Slice::default());
    for (candidate, aim) in scenarios.filter(|scenario| tried.insert(scenario.clone())) {
        if stage.work > BUDGET {
            exploration.cut_short = true;
            break;
        }
        // Neighbours often differ only in their values.
        let changed = || {
            (
                candidate.changes_builtin(),
                Vec::from_iter(candidate.values.keys().copied()),
            )
        };
        let key = Some((aim, (aim == Aim::Changes).then(changed)));
        if latest != key {
            (latest, slice) = (key, stage.slice_for(&candidate, aim));
        }
        for (problem, template, data) in stage.run(&candidate, &slice, None) {
            if found.contains(&identity(&problem))
                || !plausible::is_worth_reporting(class, &problem, &data)
            {
                continue;
            }
            if let Some(candidate) = proof(&mut stage, candidates, &candidate, &problem, template) {
                found.insert(identity(&problem));
                let witness = Witness::new(class, candidates, &candidate, &problem, template);
                let always = plausible::needs_no_particular_value(class, &problem, &data);
                exploration.discoveries.push(Discovery {
                    problem,
                    template,
                    witness,
                    always,
                });
            }
        }
    }
    (stage, exploration)
}

/// The smallest valid candidate that still shows the problem. Each change that the problem does not need is dropped.
fn proof(
    stage: &mut Stage,
    candidates: &Candidates,
    candidate: &Candidate,
    problem: &Problem,
    template: usize,
) -> Option<Candidate> {
    let slice = stage.slice_around(problem);
    let wanted = identity(problem);
    let shows = |stage: &mut Stage, candidate: &Candidate| {
        stage.work <= BUDGET
            && stage
                .run(candidate, &slice, Some(template))
                .iter()
                .any(|(it, ..)| identity(it) == wanted)
    };
    let mut candidate = candidate.clone();
    if candidate.values.len() > 8 {
        let mut related = candidate.clone();
        related
            .values
            .retain(|variable, _| slice.variables.contains(variable));
        candidate = if shows(stage, &related) {
            related
        } else {
            candidate
        };
    }
    for variable in candidate.values.keys().copied().collect::<Vec<_>>() {
        candidate = candidates
            .simpler(&candidate, variable)
            .into_iter()
            .find(|it| shows(stage, it))
            .unwrap_or(candidate);
    }
    let usual = Candidate {
        settings: Default::default(),
        ..candidate.clone()
    };
    if usual != candidate && shows(stage, &usual) {
        candidate = usual;
    }
    if candidates.is_valid(&candidate) {
        return Some(candidate);
    }
    stage.work += sample::MAX_TRIES * candidate.values.len();
    (stage.work <= BUDGET)
        .then(|| candidates.repaired(&candidate))?
        .filter(|repaired| shows(stage, repaired))
}
