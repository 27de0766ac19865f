//! What a change does to one Cluster. The old state is worked out beside the new one, so that neither is kept.

use std::sync::{Arc, Mutex, PoisonError};

use super::effects::{self, Edit, Effect, State};
use super::known::Known;
use super::pairing::{Earlier, Fit, name_of};
use super::{DiffSide, Notice, tolerance, update};
use crate::capi::check::Observer;
use crate::capi::model::{ClassId, Cluster, VariableValue};
use crate::capi::reconcile::{DesiredState, Reconciler, Verdict};
use crate::capi::topology::{Builtins, Problem, ProblemKind, Topology, Values};
use crate::finding::fingerprint::new_findings;
use crate::finding::{Cause, Diagnostic, Severity};
use crate::input::Document;

pub struct Comparer<'a> {
    pub(super) sides: [DiffSide<'a>; 2],
    pub(super) earlier: &'a Earlier,
    /// For each thread, one on each side.
    reconcilers: Vec<Mutex<([Reconciler<'a>; 2], Known)>>,
}

/// What comes of one Cluster of the new side.
#[derive(Default)]
pub struct Outcome {
    pub(super) name: String,
    pub(super) own_name: String,
    pub(super) file: Option<Arc<str>>,
    pub(super) class: Option<ClassId>,
    /// The old Cluster that it claims. Another may claim it with a better fit, and then this one is new.
    pub(super) pair: Option<(usize, Fit, Compared)>,
    pub(super) as_new: Compared,
}

#[derive(Default)]
pub struct Compared {
    pub problems: Vec<Notice>,
    /// Of the faults in patches that it newly meets, each with whether it stops a Cluster that was not stopped.
    pub causes: Vec<(Cause, bool)>,
    pub edits: Vec<Edit>,
    /// Why it was not compared, as a whole or in part.
    pub omissions: Vec<String>,
    pub is_compared: bool,
}

impl<'a> Comparer<'a> {
    pub fn new(sides: [DiffSide<'a>; 2], earlier: &'a Earlier) -> Comparer<'a> {
        let pair = |_| {
            Mutex::new((
                sides.map(|side| Reconciler::new(side.classes, side.options)),
                Known::default(),
            ))
        };
        Comparer {
            sides,
            earlier,
            reconcilers: (0..rayon::current_num_threads()).map(pair).collect(),
        }
    }

    fn outcome(
        &self,
        document: &Document,
        as_new: Compared,
        compare: impl FnOnce(&Document) -> Compared,
    ) -> Outcome {
        let pair = self.earlier.find(&self.sides, document);
        let pair = pair.and_then(|(at, fit)| {
            Some((
                at,
                fit,
                compare(
                    &self.earlier.records[at]
                        .document
                        .document_beside(document)?,
                ),
            ))
        });
        Outcome {
            name: name_of(document),
            own_name: document.name().to_owned(),
            file: Some(document.source.file.clone()),
            class: None,
            pair,
            as_new,
        }
    }
}

impl Observer for Comparer<'_> {
    type Output = Outcome;

    fn observe_without_topology(
        &self,
        document: &Document,
        findings: &[Diagnostic],
    ) -> Option<Outcome> {
        let as_new = Compared {
            problems: notices(findings),
            ..Compared::default()
        };
        Some(self.outcome(document, as_new, |old| {
            let mut problems = notices(new_findings(
                &crate::capi::check::check_cluster_without_topology(old, self.sides[0].options),
                findings,
                tolerance([old.api_version()], [document.api_version()]),
            ));
            problems.extend(update::topology_removed(old, document));
            let is_changed = old.part("spec") != document.part("spec");
            Compared {
                problems,
                omissions: Vec::from_iter(is_changed.then(|| "it has no class".to_owned())),
                ..Compared::default()
            }
        }))
    }

    fn observe(&self, cluster: &Cluster, state: &DesiredState) -> Option<Outcome> {
        let as_new = |only_errors: bool| Compared {
            problems: notices(
                state
                    .findings
                    .iter()
                    .filter(|finding| !only_errors || finding.is_error()),
            ),
            causes: state
                .causes()
                .into_iter()
                .map(|(_, cause)| (cause, false))
                .collect(),
            ..Compared::default()
        };
        let compare = |old: &Document| match Cluster::read(old) {
            Some(old) => {
                old.reuse_validation_of(cluster);
                let own = &self.reconcilers
                    [rayon::current_thread_index().unwrap_or(0) % self.reconcilers.len()];
                let ([before, after], known) =
                    &mut *own.lock().unwrap_or_else(PoisonError::into_inner);
                compare(
                    (&old, &before.reconcile(&old)),
                    (cluster, state),
                    (after, known),
                    self.sides[1],
                )
            }
            None => {
                let mut compared = as_new(false);
                compared.problems.extend(update::topology_added(cluster));
                compared.omissions.push("it had no class".to_owned());
                compared
            }
        };
        let mut outcome = self.outcome(cluster.document, Compared::default(), compare);
        // This is kept for each Cluster of a fleet, so one that has found its pair keeps only its errors.
        let alone = as_new(outcome.pair.is_some());
        (outcome.class, outcome.as_new) = (state.class.map(|analyzed| analyzed.id), alone);
        Some(outcome)
    }
}

fn notices<'a>(findings: impl IntoIterator<Item = &'a Diagnostic>) -> Vec<Notice> {
    findings
        .into_iter()
        .filter(|finding| finding.severity() != Severity::Note)
        .map(Notice::of)
        .collect()
}

/// What a problem has in common with itself under an edited class.
fn signature<'a>(state: &DesiredState<'a>, problem: &Problem) -> impl PartialEq + use<'a> {
    let operation = state
        .class
        .zip(problem.operation)
        .map(|(analyzed, it)| &analyzed.class.operations[it].pointer);
    let patch = state
        .class
        .and_then(|analyzed| analyzed.class.patches.get(problem.patch))
        .map(|patch| &patch.name.text);
    let hazard = if let ProblemKind::Node(_, it) = &problem.kind {
        Some(it.path.clone())
    } else {
        None
    };
    (
        std::mem::discriminant(&problem.kind),
        operation.map(|it| it.last().cloned()),
        patch.filter(|_| operation.is_none()),
        hazard,
    )
}

pub(super) fn compare<'a>(
    (old_cluster, old): (&Cluster, &DesiredState),
    (cluster, new): (&Cluster, &DesiredState),
    (reconciler, known): (&mut Reconciler<'a>, &mut Known),
    side: DiffSide<'a>,
) -> Compared {
    let tolerance = tolerance(
        [old_cluster.document.api_version()],
        [cluster.document.api_version()],
    );
    let mut compared = Compared {
        problems: notices(new_findings(&old.findings, &new.findings, tolerance)),
        ..Compared::default()
    };
    let was_stored = old.verdict != Verdict::Rejected && old.class_admission_errors().is_empty();
    let met: Vec<_> = old
        .rendering
        .problems
        .iter()
        .map(|problem| signature(old, problem))
        .collect();
    for (problem, cause) in new
        .causes()
        .into_iter()
        .filter(|(it, _)| !met.contains(&signature(new, it)))
    {
        let stops = problem.kind.is_fatal() && !problem.is_uncertain && !new.is_guess;
        compared
            .causes
            .push((cause, stops && was_stored && old.class.is_some()));
    }
    if new.class.is_none() && old.class.is_some() && was_stored {
        compared
            .problems
            .iter_mut()
            .for_each(|notice| notice.breaking = true);
    }
    if was_stored {
        compared
            .problems
            .extend(update::refusals((old_cluster, old), (cluster, new)));
    }
    let why = match (old.topology(old_cluster), new.topology(cluster)) {
        _ if !was_stored => "it or its class was refused before the change",
        _ if new.verdict == Verdict::Rejected => "it is refused",
        (Some(before), Some(after)) => {
            let before = State {
                topology: before,
                rendering: &old.rendering,
            };
            let mut edits_with = |values: Option<Values>, problems: &mut Vec<Notice>| {
                let stored = new.class.zip(values).map(|(it, values)| {
                    reconciler.reconcile_stored(&side.classes.all[it.id.index()], cluster, values)
                });
                let state = stored.as_ref().unwrap_or(new);
                let topology = Topology {
                    values: &state.values,
                    ..after
                };
                effects::edits(
                    before,
                    State {
                        topology,
                        rendering: &state.rendering,
                    },
                    known,
                    problems,
                )
            };
            let named = with_old_names(before.topology, after);
            let stored = with_old_defaults(
                before.topology,
                after,
                named.as_ref().unwrap_or(after.values),
            );
            let has_new_default = stored.is_some();
            compared.edits = edits_with(stored.or_else(|| named.clone()), &mut compared.problems);
            for mut edit in if has_new_default {
                edits_with(named, &mut Vec::new())
            } else {
                Vec::new()
            } {
                if !compared.edits.iter().any(|sure| sure.target == edit.target) {
                    edit.effect = if edit.effect == Effect::InPlace {
                        edit.effect
                    } else {
                        Effect::MayRoll
                    };
                    compared.edits.push(edit);
                }
            }
            let mut omissions =
                std::collections::BTreeSet::from_iter([old.omissions(), new.omissions()].concat());
            omissions.extend(
                [
                    effects::failures(before),
                    effects::failures(State {
                        topology: after,
                        rendering: &new.rendering,
                    }),
                ]
                .concat(),
            );
            return Compared {
                omissions: Vec::from_iter(omissions),
                is_compared: true,
                ..compared
            };
        }
        _ => "its class is not among the inputs",
    };
    compared.omissions.push(why.to_owned());
    compared
}

/// An object keeps its name when the class's naming template changes.
fn with_old_names(old: Topology, new: Topology) -> Option<Values> {
    let naming = |side: Topology, group: usize| {
        side.class.places[side.values.groups[group].place?]
            .naming
            .as_ref()
            .map(|(node, _)| node.to_value())
    };
    let mut values = None;
    for (before, after) in effects::kept_groups(old, new)
        .filter(|&(before, after)| naming(old, before) != naming(new, after))
    {
        let builtin = Builtins::new(old.class, old.cluster)
            .of_group(old.values.groups[before].place?, before);
        values.get_or_insert_with(|| new.values.clone()).groups[after].name =
            builtin.get("name").cloned();
    }
    values
}

/// A stored Cluster keeps the defaults that it was given, and gets only those that are new.
fn with_old_defaults(old: Topology, new: Topology, base: &Values) -> Option<Values> {
    let mut values = None;
    let written = |list: &[VariableValue], name: &str| {
        list.iter()
            .find(|given| given.name == name)
            .map(|given| given.value.map(crate::yaml::Node::to_value))
    };
    for (id, variable) in new.class.variables.iter_enumerated() {
        let Some(was) = old.class.variable_id(&variable.name) else {
            continue;
        };
        if old.class.variables[was].schema.keywords == variable.schema.keywords {
            continue;
        }
        let kept = |value: &crate::value::Value| {
            let mut value = value.clone();
            variable.schema.apply_defaults(&mut value);
            value
        };
        let stored = old.values.top_level[was].as_ref().map(kept);
        let is_unchanged = written(&old.cluster.variables, &variable.name)
            == written(&new.cluster.variables, &variable.name);
        if is_unchanged && stored.is_some() && stored != base.top_level[id] {
            values.get_or_insert_with(|| base.clone()).top_level[id] = stored;
        }
        for (before, after) in effects::kept_groups(old, new) {
            let [then, now] = [(old, before), (new, after)]
                .map(|(side, group)| &side.cluster.groups[group].overrides);
            let position = |list: &[VariableValue]| {
                list.iter().position(|given| *given.name == *variable.name)
            };
            let Some((from, to)) = position(then).zip(position(now)) else {
                continue;
            };
            let stored = kept(&old.values.groups[before].overrides[from].value);
            if written(then, &variable.name) == written(now, &variable.name)
                && stored != base.groups[after].overrides[to].value
            {
                values.get_or_insert_with(|| base.clone()).groups[after].overrides[to].value =
                    stored;
            }
        }
    }
    values
}
