//! Compares two versions of a class on Clusters that are generated from its schemas.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::cluster::{ClusterComparer, Comparison};
use super::result::{Effect, Notice};
use super::sides::{DiffSide, Sides};
use super::state::Reconciled;
use crate::capi::explore::{self, Witness};
use crate::capi::model::Cluster;
use crate::capi::reconcile::Verdict;
use crate::capi::usage::AnalyzedClass;
use crate::input::Document;
use crate::text::{Location, wording};

/// A message names the values of at most this many generated Clusters.
const MAX_CONDITIONS: usize = 3;

/// What a change to a class does to one generated Cluster.
pub struct Trial {
    pub witness: Witness,
    pub compared: Comparison,
    /// Whether the old class reconciles the Cluster, and the new one does not.
    pub stops: bool,
    verdicts: Sides<Verdict>,
}

/// What a change to a class does to all generated Clusters.
pub struct SampleReport {
    pub notices: Vec<Notice>,
    /// The notice that the controller newly fails on all of them, if it does.
    pub total_failure: Option<Notice>,
}

/// The Clusters that are generated from either version of a class, the simplest first.
pub fn samples(old: &AnalyzedClass, new: &AnalyzedClass) -> Vec<Witness> {
    let mut samples = explore::samples(&old.class);
    samples.extend(explore::samples(&new.class));

    let mut seen = FxHashSet::default();
    samples.retain(|witness| seen.insert(witness.cluster.clone()));
    samples
}

/// One trial for each of the generated Clusters that the old class admits.
pub fn trials_on<'a>(
    sides: Sides<DiffSide<'a>>,
    old: &AnalyzedClass,
    new: &AnalyzedClass,
    samples: Vec<Witness>,
) -> Vec<Trial> {
    let classes = Sides {
        old: sides.old.class(old.id),
        new: sides.new.class(new.id),
    };
    let mut comparer = ClusterComparer::new(sides);
    samples
        .into_iter()
        .filter_map(|witness| run_trial(&mut comparer, classes, witness))
        .collect()
}

fn run_trial<'a>(
    comparer: &mut ClusterComparer<'a>,
    classes: Sides<&'a AnalyzedClass>,
    witness: Witness,
) -> Option<Trial> {
    let document = Document::generated(
        "a generated Cluster",
        &witness.cluster,
        classes.new.class.text_mode(),
    )?;
    let cluster = &Cluster::read(&document)?;

    let reconcilers = &mut comparer.reconcilers;
    let old = reconcilers.old.reconcile_with_class(classes.old, cluster);
    if old.verdict == Verdict::Rejected {
        return None;
    }
    let new = reconcilers.new.reconcile_with_class(classes.new, cluster);

    let states = Sides { old, new };
    let verdicts = states.as_ref().map(|state| state.verdict);
    Some(Trial {
        witness,
        compared: comparer.compare(states.as_ref().map(|state| Reconciled { cluster, state })),
        stops: verdicts.old == Verdict::Reconciles && verdicts.new != Verdict::Reconciles,
        verdicts,
    })
}

/// Says for which values the machines of each place roll, for a class that has no Clusters.
pub fn compare(sides: Sides<DiffSide>, classes: Sides<&AnalyzedClass>) -> SampleReport {
    let samples = samples(classes.old, classes.new);
    let trials = trials_on(sides, classes.old, classes.new, samples);
    let compared: Vec<&Trial> = trials
        .iter()
        .filter(|trial| trial.compared.is_compared)
        .collect();

    let location = classes.new.class.document.location();
    let mut notices = rollouts(&compared, &location);
    if let Some(simplest) = compared.first() {
        notices.extend(update_errors(simplest, &location));
    }

    let mut total_failure = None;
    if let Some(failure) = failure(&compared, &location) {
        let fails = |trial: &&Trial| trial.verdicts.new == Verdict::Fails;
        if compared.iter().all(fails) {
            total_failure = Some(failure);
        } else {
            notices.push(failure.breaking_if(false));
        }
    }

    let omissions = trials.first().map(|trial| &trial.compared.omissions[..]);
    let omissions = omissions.unwrap_or_default();
    let clusters = wording::count(compared.len(), "generated Cluster");
    if !omissions.is_empty() || compared.is_empty() {
        let mut message = format!("compared {clusters}");
        if !omissions.is_empty() {
            message += &format!(", but {}", wording::join(omissions.to_vec()));
        }
        notices.push(Notice {
            may_replace_machines: true,
            ..Notice::harmless(location, message)
        });
    } else if notices.is_empty() && total_failure.is_none() {
        let message = format!("no machine rolls in {clusters}");
        notices.push(Notice::harmless(location, message));
    }
    SampleReport {
        notices,
        total_failure,
    }
}

/// Says on which Clusters the controller newly fails. It is breaking if the first has a new error.
fn failure(trials: &[&Trial], location: &Location) -> Option<Notice> {
    let mut failing = trials.to_vec();
    failing.retain(|trial| trial.verdicts.new == Verdict::Fails && trial.verdicts.differ());
    let mut problems = failing.first()?.compared.problems.iter();
    let error = problems.find(|notice| notice.breaking);

    let witnesses: Vec<&Witness> = failing.iter().map(|trial| &trial.witness).collect();
    let clusters = describe_clusters(&witnesses, trials.len());
    let mut message = format!("reconciling newly fails {clusters}");
    if let Some(error) = error {
        message += &format!(": {}", error.message);
    }
    Some(Notice::harmless(location.clone(), message).breaking_if(error.is_some()))
}

/// One notice for each set of places that roll in the same trials.
fn rollouts(trials: &[&Trial], location: &Location) -> Vec<Notice> {
    let mut trials_by_place: BTreeMap<(Effect, &str), BTreeSet<usize>> = BTreeMap::new();
    for (index, trial) in trials.iter().enumerate() {
        for edit in &trial.compared.edits {
            if edit.effect.may_remove_machines() && !edit.place.is_empty() {
                let key = (edit.effect, edit.place.as_str());
                trials_by_place.entry(key).or_default().insert(index);
            }
        }
    }

    let mut places_by_trials: BTreeMap<(Effect, BTreeSet<usize>), Vec<&str>> = BTreeMap::new();
    for ((effect, place), indexes) in trials_by_place {
        let places = places_by_trials.entry((effect, indexes)).or_default();
        places.push(place);
    }

    let mut notices = Vec::new();
    for ((effect, indexes), places) in places_by_trials {
        let witnesses: Vec<&Witness> = indexes
            .into_iter()
            .map(|index| &trials[index].witness)
            .collect();
        let verb = match effect {
            Effect::Rolls => "roll",
            Effect::MayRoll => "may roll",
            _ => "may be scaled down",
        };
        let message = format!(
            "the machines of {} {verb} {}",
            wording::list(places),
            describe_clusters(&witnesses, trials.len())
        );

        let mut notice = Notice::harmless(location.clone(), message);
        notice.may_replace_machines = true;
        if effect == Effect::Rolls {
            notice.example = witnesses.first().map(|witness| witness.cluster.clone());
        }
        notices.push(notice);
    }
    notices
}

/// Says in which of `total` generated Clusters something happens.
fn describe_clusters(witnesses: &[&Witness], total: usize) -> String {
    if witnesses.len() == total {
        return "in every generated Cluster".to_owned();
    }

    let shown = witnesses.iter().take(MAX_CONDITIONS);
    let conditions: Vec<&str> = shown.map(|witness| witness.conditions.as_str()).collect();
    if conditions.first() == Some(&"") {
        return "in a Cluster that sets only the required variables, but not in every Cluster"
            .to_owned();
    }
    format!("with {}", conditions.join(", or with "))
}

/// The updates that are rejected because of the class, and not because of the generated Cluster.
fn update_errors(trial: &Trial, class_location: &Location) -> Vec<Notice> {
    let mut seen = BTreeSet::new();
    let mut errors = Vec::new();
    for notice in &trial.compared.problems {
        let is_in_class = notice.location.file == class_location.file;
        if notice.breaking && is_in_class && seen.insert(&notice.message) {
            errors.push(notice.clone());
        }
    }
    errors
}
