//! Builds a [`Diff`] from the outcomes of all Clusters, and groups what they have in common.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::claims::Claims;
use super::classes::{ClassComparer, ClassFindings};
use super::cluster::PatchProblem;
use super::comparer::{Comparer, Outcome};
use super::fields::Field;
use super::group::Group;
use super::groups;
use super::object_change::Edit;
use super::old_clusters::{OldCluster, OldClusters};
use super::result::{Affected, Change, Diff, Effect, MachineCounts, Notice, Omission, Rollout};
use super::unread::Unread;
use crate::capi::Classes;
use crate::capi::model::{ClassId, Cluster, MachineGroup};
use crate::finding::Severity;
use crate::input::LoadError;

/// The results so far.
#[derive(Default)]
pub struct Collector {
    diff: Diff,
    claims: Claims,
    /// The new Clusters that have no old version.
    added: Vec<AddedCluster>,
    /// How many new Clusters have each name.
    name_counts: FxHashMap<String, usize>,
    /// The new classes that have a Cluster.
    used_classes: BTreeSet<ClassId>,
    problems: BTreeMap<ProblemKey, SharedProblem>,
    /// The names of the Clusters that have each problem.
    patch_problems: BTreeMap<PatchProblem, Vec<String>>,
    /// Indexes into `diff.changes`.
    changes: FxHashMap<ChangeKey, usize>,
    /// The names of the Clusters that have each set of groups.
    rollouts: BTreeMap<DisruptedGroups, Vec<String>>,
}

struct AddedCluster {
    name: String,
    file: Arc<str>,
    machines: MachineCounts,
}

/// A problem, with the Clusters that have it. One Cluster can run into it several times.
struct SharedProblem {
    notice: Notice,
    clusters: IndexSet<String>,
}

/// Sorts breaking problems first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ProblemKey {
    is_harmless: bool,
    message: String,
}

#[derive(PartialEq, Eq, Hash)]
struct ChangeKey {
    template: String,
    effect: Effect,
    /// The fields with `<cluster>` in place of the Cluster's name.
    fields: Vec<Field>,
}

/// The groups of one Cluster that lose machines.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct DisruptedGroups {
    may_roll: BTreeSet<String>,
    deletes: BTreeSet<String>,
    rolls: BTreeSet<String>,
    scales_down: BTreeSet<String>,
    may_scale_down: BTreeSet<String>,
}

impl DisruptedGroups {
    fn of(edits: &[Edit]) -> DisruptedGroups {
        let mut groups = DisruptedGroups::default();
        for edit in edits.iter().filter(|edit| !edit.group.is_empty()) {
            let set = match edit.effect {
                Effect::Deletes => &mut groups.deletes,
                Effect::Rolls => &mut groups.rolls,
                Effect::MayRoll => &mut groups.may_roll,
                Effect::ScalesDown => &mut groups.scales_down,
                Effect::MayScaleDown => &mut groups.may_scale_down,
                Effect::Creates | Effect::InPlace | Effect::Deferred => continue,
            };
            set.insert(edit.group.clone());
        }
        groups.may_roll = &groups.may_roll - &groups.rolls;
        groups
    }
}

impl Collector {
    pub fn add(&mut self, outcome: Outcome) {
        self.used_classes.extend(outcome.class);
        for decided in self.claims.add(outcome) {
            self.record(decided);
        }
    }

    /// The errors that kept old Clusters from being read. Call it after all outcomes are added.
    pub fn old_load_errors(&self, old_clusters: &OldClusters) -> Vec<LoadError> {
        let mut errors = old_clusters.load_errors.clone();
        for (index, cluster) in old_clusters.all.iter().enumerate() {
            if !self.claims.is_claimed(index) {
                errors.extend(cluster.document.syntax_error());
            }
        }
        errors
    }

    /// Adds the Clusters that only one side has, and the changes to the classes.
    pub fn finish(mut self, comparer: &Comparer, unread: &Unread, findings: ClassFindings) -> Diff {
        for outcome in self.claims.settle() {
            self.record(outcome);
        }
        for cluster in mem::take(&mut self.added) {
            self.record_added(cluster, unread);
        }
        for (index, cluster) in comparer.old_clusters.all.iter().enumerate() {
            if !self.claims.is_claimed(index) {
                self.record_removed(cluster, comparer.sides.old.classes, unread);
            }
        }
        self.record_patch_problems(findings);

        let classes = ClassComparer {
            sides: comparer.sides,
            unread,
            findings,
            used: &self.used_classes,
        };
        let mut diff = self.diff;
        diff.classes = classes.compare_all();
        for problem in self.problems.into_values() {
            diff.problems.push(Notice {
                clusters: Vec::from_iter(problem.clusters),
                ..problem.notice
            });
        }
        diff.changes
            .sort_by_cached_key(|change| (change.template.clone(), change.effect));
        for (groups, clusters) in self.rollouts {
            diff.rollouts.push(Rollout {
                clusters,
                rolls: Vec::from_iter(groups.rolls),
                may_roll: Vec::from_iter(groups.may_roll),
                deletes: Vec::from_iter(groups.deletes),
                scales_down: Vec::from_iter(groups.scales_down),
                may_scale_down: Vec::from_iter(groups.may_scale_down),
            });
        }
        diff
    }

    /// Records a Cluster whose claim is decided.
    fn record(&mut self, outcome: Outcome) {
        let name = self.unique_name(outcome.qualified_name);
        let comparison = match outcome.claim {
            Some(claim) => {
                self.diff.machines.add(claim.comparison.machines);
                claim.comparison
            }
            None => {
                self.added.push(AddedCluster {
                    name: name.clone(),
                    file: outcome.file,
                    machines: outcome.as_added.machines,
                });
                outcome.as_added
            }
        };

        self.diff.compared += usize::from(comparison.is_compared);
        for why in comparison.omissions {
            self.diff.not_compared.push(Omission {
                cluster: name.clone(),
                why,
                may_hide_change: comparison.may_hide_change,
            });
        }
        for problem in comparison.problems {
            self.clusters_with(problem).insert(name.clone());
        }
        for problem in comparison.patch_problems {
            let names = self.patch_problems.entry(problem).or_default();
            names.push(name.clone());
        }

        let groups = DisruptedGroups::of(&comparison.edits);
        if groups != DisruptedGroups::default() {
            self.rollouts.entry(groups).or_default().push(name.clone());
        }
        for edit in comparison.edits {
            self.record_edit(edit, &name, &outcome.name);
        }
    }

    /// Numbers the second and later Clusters with one name.
    fn unique_name(&mut self, name: String) -> String {
        let count = self.name_counts.entry(name.clone()).or_default();
        *count += 1;
        if *count == 1 {
            name
        } else {
            format!("{name} ({count})")
        }
    }

    /// Returns the Clusters that are known to have a problem, for the caller to add to.
    fn clusters_with(&mut self, problem: Notice) -> &mut IndexSet<String> {
        let key = ProblemKey {
            is_harmless: !problem.breaking,
            message: problem.message.clone(),
        };
        let entry = self.problems.entry(key).or_insert_with(|| SharedProblem {
            notice: problem,
            clusters: IndexSet::new(),
        });
        &mut entry.clusters
    }

    /// `cluster` is the name to report, and `object_name` is the Cluster's `metadata.name`.
    fn record_edit(&mut self, edit: Edit, cluster: &str, object_name: &str) {
        let mut general_fields = edit.fields.clone();
        for field in &mut general_fields {
            if field.mentions(object_name) {
                *field = field.without_name(object_name);
            }
        }
        let key = ChangeKey {
            template: edit.template,
            effect: edit.effect,
            fields: general_fields,
        };

        let changes = &mut self.diff.changes;
        let change = if let Some(&index) = self.changes.get(&key) {
            // A change shows the actual values for as long as all its Clusters have the same.
            let change = &mut changes[index];
            if change.fields != edit.fields {
                change.fields = key.fields;
            }
            change
        } else {
            let index = changes.len();
            changes.push(Change {
                template: key.template.clone(),
                effect: key.effect,
                fields: edit.fields,
                clusters: Vec::new(),
            });
            self.changes.insert(key, index);
            &mut changes[index]
        };

        match change.clusters.last_mut() {
            Some(last) if last.name == cluster => last.targets.push(edit.target),
            _ => change.clusters.push(Affected {
                name: cluster.to_owned(),
                targets: vec![edit.target],
            }),
        }
    }

    fn record_added(&mut self, cluster: AddedCluster, unread: &Unread) {
        let name = cluster.name;
        if let Some(input) = unread.may_hide_old(&cluster.file) {
            self.diff.not_compared.push(input.omission(name));
            return;
        }
        self.diff.notes.insert(format!("Cluster `{name}` is added"));
        self.diff.machines.add(cluster.machines);
    }

    fn record_removed(&mut self, old: &OldCluster, classes: &Classes, unread: &Unread) {
        // A file that does not parse was never applied, and the change may be there to repair it.
        let Some(document) = old.document.document() else {
            return;
        };
        let file = old.document.file();
        let mut name = old.name.clone();
        if self.name_counts.contains_key(&name) {
            name = format!("{name} (in {file})");
        }
        if let Some(input) = unread.may_hide_new(file) {
            self.diff.not_compared.push(input.omission(name));
            return;
        }

        let note = format!("Cluster `{name}` is removed");
        self.diff.notes.insert(note);
        if let Some(cluster) = Cluster::read(&document) {
            let candidates = classes.candidates(&cluster).classes;
            let class = candidates.first().map(|analyzed| &analyzed.class);
            let size = groups::total_size(&Group::all(&cluster, class));
            self.diff.machines.add(groups::removed(size));

            let groups = DisruptedGroups {
                deletes: cluster.groups.iter().map(MachineGroup::target).collect(),
                ..DisruptedGroups::default()
            };
            self.rollouts.entry(groups).or_default().push(name);
        }
    }

    /// Reports each problem in a patch with the words of its finding on the class.
    fn record_patch_problems(&mut self, findings: ClassFindings) {
        let mut by_cause = BTreeMap::new();
        for finding in findings.by_class.new.iter().flatten() {
            for cause in &finding.detail.causes {
                by_cause.insert(*cause, finding);
            }
        }

        for (problem, clusters) in mem::take(&mut self.patch_problems) {
            let Some(finding) = by_cause.get(&problem.cause) else {
                continue;
            };
            if finding.severity() == Severity::Note {
                continue;
            }
            // A warning breaks a Cluster that it stops, unless the user chose that level.
            let mut notice = Notice::of(finding);
            notice.breaking |= problem.stops_cluster && !(findings.has_level)(finding.rule());
            self.clusters_with(notice).extend(clusters);
        }
    }
}
