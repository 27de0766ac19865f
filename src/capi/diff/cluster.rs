//! Compares the old and the new version of one Cluster.

use std::collections::BTreeSet;
use std::mem::{self, Discriminant};

use rustc_hash::FxHashMap;

use super::fields::Field;
use super::group::PAUSED;
use super::object_change::Edit;
use super::objects::{self, ObjectEdits};
use super::result::{Effect, MachineCounts, Notice};
use super::sides::{DiffSide, Sides, tolerance};
use super::state::{Reconciled, Rendered};
use super::{apply_order, cluster_update, groups, stored_values};
use crate::capi::model::{Class, ClassId, Cluster};
use crate::capi::reconcile::{DesiredState, Reconciler, Verdict};
use crate::capi::topology::{Problem, ProblemKind, Topology, Values};
use crate::finding::fingerprint::new_findings;
use crate::finding::{Cause, Diagnostic, Severity};
use crate::value::{Path, Pointer, Text, Value};

/// The parts of a Cluster that patches can read.
const CLUSTER_INPUTS: [&[&str]; 4] = [
    &["spec", "topology"],
    &["spec", "clusterNetwork"],
    &["metadata", "labels"],
    &["metadata", "annotations"],
];

/// The settings outside the topology whose changes are listed.
const OWN_SETTINGS: [&[&str]; 3] = [
    &["metadata", "annotations", PAUSED],
    &["spec", "clusterNetwork"],
    &["spec", "paused"],
];

/// What a change does to one Cluster.
#[derive(Default)]
pub struct Comparison {
    /// The new findings on the Cluster, and the reasons why its update is rejected.
    pub problems: Vec<Notice>,
    pub patch_problems: BTreeSet<PatchProblem>,
    pub edits: Vec<Edit>,
    pub machines: MachineCounts,
    /// The reasons why the Cluster was not compared, or only partly.
    pub omissions: Vec<String>,
    /// Whether there are omissions, and the Cluster or its class has changed.
    pub may_hide_change: bool,
    /// Whether its objects were compared.
    pub is_compared: bool,
}

/// A problem in a patch that a Cluster newly runs into. The finding for it is on the class.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PatchProblem {
    pub cause: Cause,
    /// Whether it certainly stops the controller from reconciling an existing Cluster.
    pub stops_cluster: bool,
}

/// Compares Clusters one after another. Each thread has its own, since reconcilers hold caches.
pub struct ClusterComparer<'a> {
    sides: Sides<DiffSide<'a>>,
    pub reconcilers: Sides<Reconciler<'a>>,
    /// Whether an old and a new class differ. Many Clusters ask about the same two.
    class_changes: FxHashMap<(ClassId, ClassId), bool>,
}

impl<'a> ClusterComparer<'a> {
    pub fn new(sides: Sides<DiffSide<'a>>) -> ClusterComparer<'a> {
        ClusterComparer {
            sides,
            reconcilers: sides.map(|side| Reconciler::new(side.classes, side.options)),
            class_changes: FxHashMap::default(),
        }
    }

    pub fn compare(&mut self, reconciled: Sides<Reconciled>) -> Comparison {
        let was_stored = reconciled.old.is_stored();
        let mut comparison = new_problems(reconciled, was_stored);

        if was_stored {
            let update_errors = cluster_update::errors(reconciled);
            comparison.problems.extend(update_errors);
        }
        if !was_stored {
            comparison.omit("the old Cluster or its class is rejected by the API server");
        } else if reconciled.new.state.verdict == Verdict::Rejected {
            comparison.omit("the new Cluster is rejected by the API server");
        } else {
            self.compare_admitted(reconciled, &mut comparison);
        }

        if !comparison.omissions.is_empty() {
            comparison.may_hide_change = self.have_inputs_changed(reconciled);
        }
        comparison
    }

    fn compare_admitted(&mut self, reconciled: Sides<Reconciled>, comparison: &mut Comparison) {
        let clusters = reconciled.map(|side| side.cluster);
        let class_ids = reconciled.map(|side| Some(side.state.class?.id));

        let mut object_edits = None;
        if let Some(rendered) = reconciled.map(Reconciled::rendered).both()
            && let Some(class_ids) = class_ids.both()
        {
            let old_class = self.sides.old.class(class_ids.old);
            let error = apply_order::error(reconciled, old_class, &mut self.reconcilers.old);
            comparison.problems.extend(error);

            let objects = self.compare_objects(rendered, class_ids.new);
            object_edits = Some(objects.edits);
            comparison.problems.extend(objects.problems);

            let mut omissions = BTreeSet::from_iter(reconciled.old.state.omissions());
            omissions.extend(reconciled.new.state.omissions());
            omissions.extend(failed_patches(rendered.old));
            omissions.extend(failed_patches(rendered.new));
            comparison.omissions.extend(omissions);
            comparison.is_compared = true;
        } else {
            comparison.omit("its class is not among the inputs");
        }
        let is_opaque = clusters.map(|cluster| !cluster.opaque_placeholders.is_empty());
        if is_opaque.old || is_opaque.new {
            comparison.omit("a placeholder stands for a part of its topology");
        }

        let groups = groups::compare(reconciled, object_edits);
        comparison.edits = groups.edits;
        comparison.edits.extend(own_edit(clusters));
        comparison.machines = groups.machines;
    }

    /// Whether anything differs that a patch can read or write.
    fn have_inputs_changed(&mut self, reconciled: Sides<Reconciled>) -> bool {
        let clusters = reconciled.map(|side| &side.cluster.validated().v1beta2);
        for keys in CLUSTER_INPUTS {
            if clusters.map(|cluster| cluster.at(keys)).differ() {
                return true;
            }
        }

        let classes = reconciled.map(|side| side.state.class);
        let Some(classes) = classes.both() else {
            return classes.old.is_some() || classes.new.is_some();
        };
        let entry = self.class_changes.entry((classes.old.id, classes.new.id));
        *entry.or_insert_with(|| classes.map(|side| class_inputs(&side.class)).differ())
    }

    /// Compares the objects of a Cluster that exists, and so keeps its names and its defaults.
    fn compare_objects(&mut self, rendered: Sides<Rendered>, new_class: ClassId) -> ObjectEdits {
        let topologies = rendered.map(|side| side.topology);
        let named = stored_values::with_old_names(topologies);
        let base = named.as_ref().unwrap_or(topologies.new.values);
        let Some(stored) = stored_values::with_old_defaults(topologies, base) else {
            return self.compare_with_values(rendered, new_class, named);
        };

        // A tool that replaces the whole list of variables makes the Cluster take the new
        // defaults after all. What only those change may roll.
        let mut result = self.compare_with_values(rendered, new_class, Some(stored));
        for mut edit in self.compare_with_values(rendered, new_class, named).edits {
            if result.edits.iter().any(|known| known.target == edit.target) {
                continue;
            }
            if edit.effect != Effect::InPlace {
                edit.effect = Effect::MayRoll;
            }
            result.edits.push(edit);
        }
        result
    }

    /// With `values`, the new side is first rendered again with those.
    fn compare_with_values(
        &mut self,
        rendered: Sides<Rendered>,
        new_class: ClassId,
        values: Option<Values>,
    ) -> ObjectEdits {
        let Some(values) = values else {
            return objects::compare(rendered);
        };

        let topology = rendered.new.topology;
        let class = self.sides.new.class(new_class);
        let reconciler = &mut self.reconcilers.new;
        let state = reconciler.reconcile_stored(class, topology.cluster, values);
        objects::compare(Sides {
            old: rendered.old,
            new: Rendered {
                topology: Topology {
                    values: &state.values,
                    ..topology
                },
                rendering: &state.rendering,
            },
        })
    }
}

impl Comparison {
    /// The result for a Cluster that has no old version, so that each of its problems is new.
    pub fn of_added<'f>(
        state: &DesiredState,
        findings: impl IntoIterator<Item = &'f Diagnostic>,
    ) -> Comparison {
        let mut comparison = Comparison::of_findings(findings);
        for (_, cause) in state.causes() {
            comparison.patch_problems.insert(PatchProblem {
                cause,
                stops_cluster: false,
            });
        }
        comparison
    }

    /// A result that has only the errors and warnings among `findings`.
    pub fn of_findings<'f>(findings: impl IntoIterator<Item = &'f Diagnostic>) -> Comparison {
        let mut comparison = Comparison::default();
        for finding in findings {
            if finding.severity() != Severity::Note {
                comparison.problems.push(Notice::of(finding));
            }
        }
        comparison
    }

    pub fn omit(&mut self, why: &str) {
        self.omissions.push(why.to_owned());
    }
}

/// The `spec` of a class and of each of its templates.
fn class_inputs(class: &Class) -> Vec<Option<&Value>> {
    let mut specs = vec![class.validated.v1beta2.get("spec")];
    for template in &class.templates {
        let stored = template.stored.as_ref();
        specs.push(stored.and_then(|stored| stored.object.get("spec")));
    }
    specs
}

/// The edit for the settings of a Cluster that are outside its topology.
fn own_edit(clusters: Sides<&Cluster>) -> Option<Edit> {
    let mut fields = Vec::new();
    for keys in OWN_SETTINGS {
        let values = clusters.map(|cluster| cluster.validated().v1beta2.at(keys));
        if values.differ() {
            let pointer = Pointer::from_path(&Path::from_keys(keys.iter().copied()));
            fields.push(Field::new(pointer.to_string(), values.old, values.new));
        }
    }
    if fields.is_empty() {
        return None;
    }
    Some(Edit {
        template: "cluster".to_owned(),
        target: "cluster".to_owned(),
        group: String::new(),
        place: String::new(),
        effect: Effect::InPlace,
        fields,
    })
}

/// The findings and the problems in patches that only the new side has.
fn new_problems(reconciled: Sides<Reconciled>, was_stored: bool) -> Comparison {
    let Sides { old, new } = reconciled.map(|side| side.state);
    let tolerance = tolerance(reconciled.map(|side| [side.cluster.document.api_version()]));
    let findings = new_findings(&old.findings, &new.findings, tolerance);
    let mut comparison = Comparison::of_findings(findings);

    let was_running = was_stored && old.class.is_some();
    let Some(new_class) = new.class else {
        // A missing class is only a warning in `check`, but this Cluster had one.
        if was_running {
            for notice in &mut comparison.problems {
                notice.breaking = true;
            }
        }
        return comparison;
    };

    let mut known = Vec::new();
    if let Some(old_class) = old.class {
        for problem in &old.rendering.problems {
            known.push(ProblemKey::of(&old_class.class, problem));
        }
    }
    for (problem, cause) in new.causes() {
        if known.contains(&ProblemKey::of(&new_class.class, problem)) {
            continue;
        }
        let is_certain = !problem.is_uncertain && !new.is_guess;
        comparison.patch_problems.insert(PatchProblem {
            cause,
            stops_cluster: was_running && is_certain && problem.kind.is_fatal(),
        });
    }
    comparison
}

/// The parts of a rendering problem that stay the same when its class is edited.
#[derive(PartialEq)]
struct ProblemKey<'a> {
    kind: Discriminant<ProblemKind>,
    /// The last segment of the operation's path, or else the name of the patch.
    site: Option<&'a Text>,
    /// The path of a setting that stops a node.
    setting: Option<&'a Path>,
}

impl<'a> ProblemKey<'a> {
    fn of(class: &'a Class, problem: &'a Problem) -> ProblemKey<'a> {
        let site = match problem.operation {
            Some(operation) => class.operations[operation].pointer.last(),
            None => class
                .patches
                .get(problem.patch)
                .map(|patch| &patch.name.text),
        };
        let setting = match &problem.kind {
            ProblemKind::Node(_, error) => Some(&error.path),
            _ => None,
        };
        ProblemKey {
            kind: mem::discriminant(&problem.kind),
            site,
            setting,
        }
    }
}

/// An omission for each template on which a patch fails or cannot be evaluated.
fn failed_patches(rendered: Rendered) -> Vec<String> {
    let Topology { class, cluster, .. } = rendered.topology;

    let mut omissions = Vec::new();
    for problem in &rendered.rendering.problems {
        if problem.kind.is_fatal()
            && let Some(item) = rendered.rendering.items.get(problem.item)
            && let Some(patch) = class.patches.get(problem.patch)
        {
            let verb = if problem.is_uncertain {
                "cannot be evaluated offline"
            } else {
                "fails"
            };
            let target = item.target(class, cluster);
            omissions.push(format!("patch `{}` {verb} on `{target}`", patch.name));
        }
    }
    omissions
}
