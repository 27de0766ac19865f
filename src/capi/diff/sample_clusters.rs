//! Compares two editions of a class on the Clusters that exploration makes up.

use std::collections::{BTreeMap, BTreeSet};

use super::cluster::{Compared, compare};
use super::known::Known;
use super::{DiffSide, Effect, Notice};
use crate::capi::explore::{self, Witness};
use crate::capi::model::Cluster;
use crate::capi::reconcile::{Reconciler, Verdict};
use crate::capi::usage::AnalyzedClass;
use crate::input::Document;
use crate::text::wording;

pub struct Trial {
    pub witness: Witness,
    pub compared: Compared,
    /// Whether the old class reconciles it, and the new one does not.
    pub stops: bool,
}

/// The Clusters that are generated from either version of a class, the simplest first.
pub fn samples(before: &AnalyzedClass, after: &AnalyzedClass) -> Vec<Witness> {
    let mut samples = explore::samples(&before.class);
    samples.extend(explore::samples(&after.class));
    let mut seen = rustc_hash::FxHashSet::default();
    samples.retain(|witness| seen.insert(witness.cluster.clone()));
    samples
}

/// One trial for each of the generated Clusters that the old class admits.
pub fn trials_on(
    sides: [DiffSide; 2],
    before: &AnalyzedClass,
    after: &AnalyzedClass,
    samples: Vec<Witness>,
) -> Vec<Trial> {
    let [mut old, mut new] = sides.map(|side| Reconciler::new(side.classes, side.options));
    let [before, after] =
        [(0, before), (1, after)].map(|(side, it)| &sides[side].classes.all[it.id.index()]);
    let trial = |witness: Witness| {
        let document = Document::generated("a made-up Cluster", &witness.cluster)?;
        let cluster = Cluster::read(&document)?;
        let was = Some(old.reconcile_with_class(before, &cluster))
            .filter(|state| state.verdict != Verdict::Rejected)?;
        let now = new.reconcile_with_class(after, &cluster);
        let stops = was.verdict == Verdict::Reconciles && now.verdict != Verdict::Reconciles;
        Some(Trial {
            stops,
            compared: compare(
                (&cluster, &was),
                (&cluster, &now),
                (&mut new, &mut Known::default()),
                sides[1],
            ),
            witness,
        })
    };
    samples.into_iter().filter_map(trial).collect()
}

/// For which values the machines of each place roll.
pub fn rollouts(
    sides: [DiffSide; 2],
    before: &AnalyzedClass,
    after: &AnalyzedClass,
) -> Vec<Notice> {
    let trials = trials_on(sides, before, after, samples(before, after));
    let compared: Vec<&Trial> = trials
        .iter()
        .filter(|trial| trial.compared.is_compared)
        .collect();
    let mut showing: BTreeMap<(Effect, &str), BTreeSet<usize>> = BTreeMap::new();
    for (number, trial) in compared.iter().enumerate() {
        for edit in trial
            .compared
            .edits
            .iter()
            .filter(|it| matches!(it.effect, Effect::Rolls | Effect::MayRoll))
        {
            showing
                .entry((edit.effect, &edit.place))
                .or_default()
                .insert(number);
        }
    }
    let mut places: BTreeMap<(Effect, &BTreeSet<usize>), Vec<&str>> = BTreeMap::new();
    showing
        .iter()
        .filter(|((_, place), _)| !place.is_empty())
        .for_each(|((effect, place), it)| places.entry((*effect, it)).or_default().push(place));
    let location = after.class.document.location();
    let each = places
        .into_iter()
        .filter_map(|((effect, numbers), places)| {
            let first = &compared[*numbers.first()?].witness;
            let conditions: Vec<String> = numbers
                .iter()
                .take(3)
                .map(|&it| compared[it].witness.conditions.clone())
                .collect();
            let whom = match first.conditions.is_empty() {
                _ if numbers.len() == compared.len() => {
                    "in every Cluster that was tried".to_owned()
                }
                true => "in a Cluster that sets only what it must, though not with all values"
                    .to_owned(),
                false => format!("with {}", conditions.join(", or with ")),
            };
            let verb = if effect == Effect::Rolls {
                "roll"
            } else {
                "may roll"
            };
            let message = format!("the machines of {} {verb} {whom}", wording::list(places));
            Some(Notice {
                example: (effect == Effect::Rolls).then(|| first.cluster.clone()),
                ..Notice::new(false, location.clone(), message)
            })
        });
    let mut notices: Vec<Notice> = each.collect();
    // What only a stored object refuses shows with any Cluster, and none is given.
    let mut told = BTreeSet::new();
    let refusals = compared
        .iter()
        .take(1)
        .flat_map(|trial| &trial.compared.problems);
    notices.extend(
        refusals
            .filter(|it| {
                it.breaking && it.location.file == location.file && told.insert(&it.message)
            })
            .cloned(),
    );
    let gaps: BTreeSet<&String> = trials
        .first()
        .into_iter()
        .flat_map(|trial| &trial.compared.omissions)
        .collect();
    if notices.is_empty() || !gaps.is_empty() {
        let but = if gaps.is_empty() {
            String::new()
        } else {
            format!(
                ", but {}",
                wording::join(gaps.into_iter().cloned().collect())
            )
        };
        let verdict = if notices.is_empty() {
            "no machine rolls in"
        } else {
            "tried"
        };
        notices.push(Notice::new(
            false,
            location,
            format!(
                "{verdict} {}{but}",
                wording::count(compared.len(), "made-up Cluster")
            ),
        ));
    }
    notices
}
