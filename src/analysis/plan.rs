//! Compares two analyses. This runs the checks of both sides and hands them to `capi::diff`.

use std::ops::ControlFlow;

use super::{Analysis, Findings, Job, is_on_file};
use crate::capi::check::CheckMode;
use crate::capi::diff::{
    ClassFindings, Collector, Comparer, DefinitionSide, Diff, DiffSide, OldClusters, SideInputs,
    Sides, Unread, compare_definitions,
};
use crate::capi::reconcile::Options;
use crate::capi::topology::Patchers;
use crate::finding::{Diagnostic, Secrets, Suppressions};
use crate::input::{Index, LoadError};

/// One side of a change.
#[derive(Clone, Copy)]
pub struct DiffInput<'a> {
    pub analysis: &'a Analysis,
    pub patchers: Option<&'a dyn Patchers>,
    /// The prefix of this side's file names that those of the other side do not have.
    pub root: &'a str,
}

impl<'a> DiffInput<'a> {
    pub fn side(self, suppressions: &'a dyn Suppressions) -> DiffSide<'a> {
        let options = Options {
            patchers: self.patchers,
            use_cache: self.analysis.settings.use_cache,
            record_trace: true,
            ..Options::new(suppressions)
        };
        DiffSide {
            classes: &self.analysis.classes,
            options,
            root: self.root,
        }
    }

    fn inputs(self, load_errors: &'a [LoadError]) -> SideInputs<'a> {
        SideInputs {
            index: &self.analysis.index,
            snapshot: &self.analysis.settings.snapshot,
            root: self.root,
            load_errors,
        }
    }

    fn definitions(self, suppressions: &dyn Suppressions) -> DefinitionSide<'a> {
        let results = &self.analysis.others;
        let findings = results.diagnostics.iter().cloned();
        DefinitionSide {
            results,
            findings: findings
                .filter_map(|finding| suppressions.apply(finding))
                .collect(),
        }
    }

    fn check_classes(self) -> Findings {
        self.analysis.findings(Job {
            patchers: self.patchers,
            mode: CheckMode::Classes,
            ..Job::default()
        })
    }

    /// The inputs of the other side, if only that side has Clusters.
    fn clusters_to_borrow(self, other: DiffInput<'a>) -> Option<&'a Index> {
        let other_index = &other.analysis.index;
        if self.analysis.index.streams("Cluster") || !other_index.streams("Cluster") {
            return None;
        }
        Some(other_index)
    }
}

/// Returns what a change does, and what `check` finds on its new side. Of the findings on Clusters,
/// only the errors are kept.
///
/// With `may_borrow`, a side without Clusters uses those of the other side. The question is then
/// what the new class does to those same Clusters.
pub fn plan(old: DiffInput, new: DiffInput, may_borrow: bool) -> (Diff, Findings) {
    let inputs = Sides { old, new };
    let mut borrowed = Sides::default();
    if may_borrow {
        borrowed.old = old.clusters_to_borrow(new);
        borrowed.new = new.clusters_to_borrow(old);
    }

    let (mut diff, findings) = compare(inputs, borrowed);
    for (side, index) in [("old", borrowed.old), ("new", borrowed.new)] {
        if index.is_some() {
            diff.notes.insert(format!(
                "the {side} side has no Clusters, so the Clusters of the other side are used"
            ));
        }
    }
    let breaks = diff.notices().any(|notice| notice.breaking);
    diff.breaks = breaks;

    let secrets = Secrets::default();
    secrets.extend(old.analysis.secrets());
    secrets.extend(new.analysis.secrets());
    diff.mask(&secrets);
    (diff, findings)
}

/// `borrowed` has the inputs that a side takes its Clusters from, if those are not its own.
fn compare(inputs: Sides<DiffInput>, borrowed: Sides<Option<&Index>>) -> (Diff, Findings) {
    let Sides { old, new } = inputs;
    let old_suppressions = old.analysis.suppressions_with(borrowed.old);
    let new_suppressions = new.analysis.suppressions_with(borrowed.new);
    let sides = Sides {
        old: old.side(&old_suppressions),
        new: new.side(&new_suppressions),
    };

    let old_clusters = OldClusters::read(&sides.old, borrowed.old.unwrap_or(&old.analysis.index));
    let old_findings = old.check_classes();

    let comparer = Comparer::new(sides, &old_clusters);
    let mut collector = Collector::default();
    let job = Job {
        patchers: new.patchers,
        clusters: borrowed.new,
        record_trace: true,
        ..Job::default()
    };
    let new_findings = new.analysis.findings_with(job, &comparer, |outcome| {
        collector.add(outcome);
        ControlFlow::Continue(())
    });

    let mut old_errors = old_findings.load_errors;
    old_errors.extend(collector.old_load_errors(&old_clusters));
    let unread = Unread::new(Sides {
        old: old.inputs(&old_errors),
        new: new.inputs(&new_findings.load_errors),
    });

    let class_findings = ClassFindings {
        by_class: Sides {
            old: &old_findings.of_classes,
            new: &new_findings.of_classes,
        },
        has_level: &|rule| new.analysis.settings.levels.is_fixed(rule),
    };
    let mut diff = collector.finish(&comparer, &unread, class_findings);
    let definitions = Sides {
        old: old.definitions(&old_suppressions),
        new: new.definitions(&new_suppressions),
    };
    compare_definitions(definitions, &unread, &mut diff);

    // A check of only the classes leaves out the findings on ignore comments.
    let mut known = old_findings.diagnostics;
    known.extend(old_suppressions.findings_on_comments());
    let errors = Sides {
        old: &known[..],
        new: &new_findings.diagnostics[..],
    };
    unread.report(errors.map(file_errors), &mut diff);
    (diff, new_findings)
}

/// The errors that are about a file, and not about an object in it.
fn file_errors(findings: &[Diagnostic]) -> Vec<Diagnostic> {
    let findings = findings.iter();
    let errors = findings.filter(|finding| finding.is_error() && is_on_file(finding));
    errors.cloned().collect()
}
