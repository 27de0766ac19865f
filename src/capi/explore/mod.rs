//! Finds a class's faults before any Cluster exists, by rendering small Clusters made from its schemas.
//!
//! Each scenario differs from the minimal Cluster in a few values, so their number is linear in the size of the
//! class. Nothing is reported that the renderer has not confirmed with values that the schemas admit.

mod draft;
mod needed;
mod overwrites;
mod plausible;
mod scenarios;
mod slices;
mod stage;
mod witness;

use rustc_hash::FxHashSet;

pub use draft::minimal_value;
pub use needed::needed_values;
pub use witness::{Witness, cluster_skeleton};

use super::model::Class;
use super::render::{Fault, Problem};
use draft::{Draft, Drafts};
use scenarios::Aim;
use slices::Slice;
use stage::Stage;

/// Operations that one class's exploration may apply. It is a count, so that the result is the same on any machine.
const BUDGET: usize = 500_000;

#[derive(Default)]
pub struct Exploration {
    pub discoveries: Vec<Discovery>,
    /// Whether the budget ran out first.
    pub cut_short: bool,
}

pub struct Discovery {
    pub problem: Problem,
    pub slot: usize,
    pub witness: Witness,
    /// Whether it happens whatever the values are.
    pub always: bool,
}

/// What makes two problems the same: where they are, and their kind.
#[derive(PartialEq, Eq, Hash)]
struct Identity(Option<usize>, Option<(usize, crate::span::Span)>, std::mem::Discriminant<Fault>, String);

fn identity(problem: &Problem) -> Identity {
    let detail = match &problem.fault {
        Fault::Crd(violation) => violation.path.to_string(),
        Fault::Overwrites { earlier } => format!("{earlier:?}"),
        _ => String::new(),
    };
    Identity(problem.operation, problem.within, std::mem::discriminant(&problem.fault), detail)
}

pub fn explore(class: &Class) -> Exploration {
    if class.operations.is_empty() {
        return Exploration::default();
    }
    let drafts = Drafts::new(class);
    let mut stage = Stage::new(class, &drafts);
    let (mut found, mut exploration) = (FxHashSet::default(), Exploration::default());
    let (mut latest, mut slice) = (None, Slice::default());
    for (draft, aim) in scenarios::all(class, &drafts) {
        if stage.work > BUDGET {
            exploration.cut_short = true;
            break;
        }
        // Neighbours often differ only in their values.
        let key = Some((
            aim,
            (aim == Aim::Changes).then(|| (draft.omitted.is_some(), Vec::from_iter(draft.values.keys().copied()))),
        ));
        if latest != key {
            (latest, slice) = (key, stage.slice_for(&draft, aim));
        }
        for (problem, slot, data) in stage.run(&draft, &slice, None) {
            if found.contains(&identity(&problem)) || !plausible::is_worth_reporting(class, &problem, &data) {
                continue;
            }
            let draft = smallest(&mut stage, &drafts, &draft, &problem, slot);
            if drafts.is_valid(&draft) {
                found.insert(identity(&problem));
                let witness = Witness::new(class, &drafts, &draft, &problem, slot);
                let always = plausible::needs_no_particular_value(class, &problem, &data);
                exploration.discoveries.push(Discovery { problem, slot, witness, always });
            }
        }
    }
    for discovery in &mut exploration.discoveries {
        let problem = &discovery.problem;
        discovery.always &= !exploration.cut_short
            && match (problem.within, problem.operation) {
                (Some((expression, _)), _) => !stage.engine.memory.succeeded[expression],
                (_, Some(operation)) if matches!(problem.fault, Fault::Path(_)) => {
                    !stage.applied[operation] && class.slots[discovery.slot].crd().is_some()
                }
                _ => true,
            };
    }
    exploration
}

/// Drops each change that the problem does not need.
fn smallest(stage: &mut Stage, drafts: &Drafts, draft: &Draft, problem: &Problem, slot: usize) -> Draft {
    let slice = stage.slice_around(problem);
    let wanted = identity(problem);
    let mut shows = |candidate: &Draft| {
        stage.work <= BUDGET && stage.run(candidate, &slice, Some(slot)).iter().any(|(it, ..)| identity(it) == wanted)
    };
    let mut draft = draft.clone();
    if draft.values.len() > 8 {
        let mut related = draft.clone();
        related.values.retain(|variable, _| slice.variables.contains(variable));
        draft = if shows(&related) { related } else { draft };
    }
    for variable in draft.values.keys().copied().collect::<Vec<_>>() {
        draft = drafts.simpler(&draft, variable).into_iter().find(&mut shows).unwrap_or(draft);
    }
    draft
}
