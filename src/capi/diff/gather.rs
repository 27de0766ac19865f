//! Joins what is the same for several Clusters, as their outcomes come in.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cluster::{Compared, Comparer, Outcome};
use super::effects::Edit;
use super::pairing::{Earlier, Fit};
use super::unread::Unread;
use super::{Affected, Change, Diff, Effect, Field, Notice, Omission, Rollout, class, tolerance};
use crate::capi::model::{ClassId, Cluster};
use crate::finding::fingerprint::new_findings;
use crate::finding::{Cause, Diagnostic};
use crate::input::LoadError;

#[derive(Default)]
pub struct Gathered {
    diff: Diff,
    /// By the position of the old Cluster: those that it may yet lose to a better fit.
    claims: BTreeMap<usize, Outcome>,
    /// The old Clusters that have found an equal in the same file.
    settled: BTreeSet<usize>,
    /// The new Clusters that have no old one, each with its file.
    unpaired: Vec<(String, Arc<str>)>,
    names: FxHashMap<String, usize>,
    used_classes: BTreeSet<ClassId>,
    problems: BTreeMap<(bool, String), Notice>,
    causes: BTreeMap<(Cause, bool), Vec<String>>,
    changes: FxHashMap<(String, Effect, Arc<[Field]>), usize>,
    rollouts: BTreeMap<[Vec<String>; 3], Vec<String>>,
}

fn fit_of(outcome: &Outcome) -> Option<Fit> {
    outcome.pair.as_ref().map(|(_, fit, _)| *fit)
}

impl Gathered {
    pub fn add(&mut self, mut outcome: Outcome) {
        self.used_classes.extend(outcome.class);
        match outcome
            .pair
            .as_ref()
            .map(|(at, fit, _)| (*at, *fit))
            .filter(|(at, _)| !self.settled.contains(at))
        {
            None => outcome.pair = None,
            Some((at, (true, true, _))) => {
                self.settled.insert(at);
                self.claims.remove(&at).into_iter().for_each(|loser| {
                    self.take(Outcome {
                        pair: None,
                        ..loser
                    })
                });
            }
            Some((at, fit)) => {
                let loser = match self.claims.get(&at) {
                    Some(holder) if fit_of(holder) >= Some(fit) => Some(outcome),
                    _ => self.claims.insert(at, outcome),
                };
                return loser.into_iter().for_each(|loser| {
                    self.take(Outcome {
                        pair: None,
                        ..loser
                    })
                });
            }
        }
        self.take(outcome);
    }

    fn take(
        &mut self,
        Outcome {
            name,
            own_name,
            file,
            pair,
            as_new,
            ..
        }: Outcome,
    ) {
        let name = self.unique(name);
        let Compared {
            problems,
            causes,
            edits,
            omissions,
            is_compared,
        } = match pair {
            Some((.., compared)) => compared,
            None => {
                self.unpaired.push((name.clone(), file.unwrap_or_default()));
                as_new
            }
        };
        self.diff.compared += usize::from(is_compared);
        self.diff
            .not_compared
            .extend(omissions.into_iter().map(|why| Omission {
                cluster: name.clone(),
                why,
                may_hide_change: false,
            }));
        problems
            .into_iter()
            .for_each(|problem| self.add_problem(problem, std::slice::from_ref(&name)));
        causes
            .into_iter()
            .for_each(|cause| self.causes.entry(cause).or_default().push(name.clone()));
        let groups_with = |effect| {
            let groups = edits
                .iter()
                .filter(|it| it.effect == effect && !it.group.is_empty());
            groups.map(|it| it.group.clone()).collect::<BTreeSet<_>>()
        };
        let rolls = groups_with(Effect::Rolls);
        let groups = [
            &groups_with(Effect::MayRoll) - &rolls,
            groups_with(Effect::Deletes),
            rolls,
        ]
        .map(Vec::from_iter);
        if groups.iter().any(|groups| !groups.is_empty()) {
            self.rollouts.entry(groups).or_default().push(name.clone());
        }
        edits
            .into_iter()
            .for_each(|edit| self.add_edit(edit, &name, &own_name));
    }

    fn unique(&mut self, name: String) -> String {
        let count = self.names.entry(name.clone()).or_default();
        *count += 1;
        if *count == 1 {
            name
        } else {
            format!("{name} ({count})")
        }
    }

    fn add_problem(&mut self, problem: Notice, names: &[String]) {
        let clusters = &mut self
            .problems
            .entry((!problem.breaking, problem.message.clone()))
            .or_insert(problem)
            .clusters;
        for name in names {
            if clusters.last() != Some(name) {
                clusters.push(name.clone());
            }
        }
    }

    fn add_edit(
        &mut self,
        Edit {
            template,
            target,
            effect,
            fields,
            ..
        }: Edit,
        name: &str,
        own_name: &str,
    ) {
        let general = match fields.iter().any(|field| field.mentions(own_name)) {
            true => fields
                .iter()
                .map(|field| field.without_name(own_name))
                .collect(),
            false => fields.clone(),
        };
        let changes = &mut self.diff.changes;
        let position = *self
            .changes
            .entry((template, effect, general.clone()))
            .or_insert_with_key(|(template, ..)| {
                changes.push(Change {
                    template: template.clone(),
                    effect,
                    fields: fields.to_vec(),
                    clusters: Vec::new(),
                });
                changes.len() - 1
            });
        let change = &mut changes[position];
        if *change.fields != *fields {
            change.fields = general.to_vec();
        }
        match change.clusters.last_mut().filter(|last| last.name == name) {
            Some(last) => last.targets.push(target),
            None => change.clusters.push(Affected {
                name: name.to_owned(),
                targets: vec![target],
            }),
        }
    }

    /// What kept Clusters of the old side from being read. Ask once every outcome has been added.
    pub fn old_load_errors(&self, earlier: &Earlier) -> Vec<LoadError> {
        let mut errors = earlier.load_errors.clone();
        for (position, record) in earlier.records.iter().enumerate() {
            if !self.settled.contains(&position) && !self.claims.contains_key(&position) {
                errors.extend(record.document.syntax_error());
            }
        }
        errors
    }

    /// `findings` are those of each side on each of its classes. `is_fixed` says whether the user has set a rule's level.
    pub fn finish(
        mut self,
        comparer: &Comparer,
        unread: &Unread,
        findings: [&[Vec<Diagnostic>]; 2],
        is_fixed: impl Fn(&str) -> bool,
    ) -> Diff {
        for (at, outcome) in std::mem::take(&mut self.claims) {
            self.settled.insert(at);
            self.take(outcome);
        }
        for (name, file) in std::mem::take(&mut self.unpaired) {
            match unread.may_hide_old(&file) {
                Some(input) => self.diff.not_compared.push(input.omission(name)),
                None => _ = self.diff.notes.insert(format!("Cluster `{name}` is added")),
            }
        }
        for (_, record) in comparer
            .earlier
            .records
            .iter()
            .enumerate()
            .filter(|(at, _)| !self.settled.contains(at))
        {
            // A broken old file is what a change may be there to repair.
            let Some(document) = record.document.document() else {
                continue;
            };
            let count = self.names.entry(record.name.clone()).or_default();
            let name = if *count == 0 {
                record.name.clone()
            } else {
                format!("{} (in {})", record.name, record.document.file())
            };
            if let Some(input) = unread.may_hide_new(record.document.file()) {
                self.diff.not_compared.push(input.omission(name));
                continue;
            }
            self.diff
                .notes
                .insert(format!("Cluster `{name}` is removed"));
            if let Some(cluster) = Cluster::read(&document) {
                let groups = cluster
                    .groups
                    .iter()
                    .map(|group| group.target())
                    .collect::<BTreeSet<_>>();
                self.rollouts
                    .entry([Vec::new(), Vec::from_iter(groups), Vec::new()])
                    .or_default()
                    .push(name);
            }
        }
        let on_patches = findings[1]
            .iter()
            .flatten()
            .flat_map(|it| it.detail.causes.iter().map(move |cause| (*cause, it)));
        let by_cause: BTreeMap<Cause, &Diagnostic> = on_patches.collect();
        for ((cause, stops), names) in std::mem::take(&mut self.causes) {
            if let Some(finding) = by_cause
                .get(&cause)
                .filter(|it| it.severity() != crate::finding::Severity::Note)
            {
                let breaking = finding.is_error() || (stops && !is_fixed(finding.rule()));
                self.add_problem(
                    Notice {
                        breaking,
                        ..Notice::of(finding)
                    },
                    &names,
                );
            }
        }
        let mut diff = self.diff;
        diff.classes = class::compare_all(comparer.sides, unread, findings, &self.used_classes);
        let [before, after] = comparer.sides.map(|side| {
            crate::capi::check::check_unreferenced_templates(side.classes, side.options)
        });
        let [old_versions, new_versions] = comparer.sides.map(|side| {
            let templates = side.classes.unreferenced_templates.iter();
            templates.map(|template| template.document.api_version())
        });
        diff.classes.extend(
            new_findings(&before, &after, tolerance(old_versions, new_versions))
                .into_iter()
                .filter(|it| it.is_error())
                .map(Notice::of),
        );
        diff.problems = self.problems.into_values().collect();
        diff.changes
            .sort_by(|a, b| (&a.template, a.effect).cmp(&(&b.template, b.effect)));
        let rollout = |([may_roll, deletes, rolls], clusters): ([_; 3], _)| Rollout {
            clusters,
            rolls,
            may_roll,
            deletes,
        };
        diff.rollouts = self.rollouts.into_iter().map(rollout).collect();
        diff.breaks = diff
            .classes
            .iter()
            .chain(&diff.problems)
            .any(|notice| notice.breaking);
        diff
    }
}
