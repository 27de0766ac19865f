//! Compares two analyses.

use std::ops::ControlFlow;

use super::{Analysis, Findings, Job, is_on_file};
use crate::capi::check::CheckMode;
use crate::capi::diff::{Comparer, Diff, DiffSide, Earlier, Gathered, SideInputs, Unread};
use crate::capi::reconcile::Options;
use crate::capi::topology::Patchers;
use crate::finding::{Secrets, Suppressions};
use crate::input::LoadError;

/// One side of a change.
#[derive(Clone, Copy)]
pub struct DiffInput<'a> {
    pub analysis: &'a Analysis,
    pub patchers: Option<&'a dyn Patchers>,
    /// What the names of its own files start with.
    pub root: &'a str,
}

impl<'a> DiffInput<'a> {
    fn inputs(self, load_errors: &'a [LoadError]) -> SideInputs<'a> {
        SideInputs {
            index: &self.analysis.index,
            snapshot: &self.analysis.settings.snapshot,
            root: self.root,
            load_errors,
        }
    }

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
}

/// Also gives what `check` finds on the new side. With `borrows`, a side without Clusters takes those of the other, since
/// the question is then what the new class does to those same Clusters.
pub fn plan(old: DiffInput, new: DiffInput, borrows: bool) -> (Diff, Findings) {
    let has_clusters = |it: DiffInput| !borrows || it.analysis.index.streams("Cluster");
    let lent = |own: DiffInput, other| (!has_clusters(own) && has_clusters(other)).then_some(other);
    let (to_old, to_new) = (lent(old, new), lent(new, old));
    let suppressions = [(old, to_old), (new, to_new)].map(|(own, lender)| {
        own.analysis
            .suppressions_with(lender.map(|it: DiffInput| &it.analysis.index))
    });
    let sides = [old.side(&suppressions[0]), new.side(&suppressions[1])];

    let earlier = Earlier::read(&sides[0], &to_old.unwrap_or(old).analysis.index);
    let before = old.analysis.findings(Job {
        patchers: old.patchers,
        mode: CheckMode::Classes,
        ..Job::default()
    });
    let (comparer, mut gathered) = (Comparer::new(sides, &earlier), Gathered::default());
    let second = Job {
        patchers: new.patchers,
        clusters: to_new.map(|it| &it.analysis.index),
        record_trace: true,
        ..Job::default()
    };
    let after = new.analysis.findings_with(second, &comparer, |outcome| {
        gathered.add(outcome);
        ControlFlow::Continue(())
    });
    let levels = &new.analysis.settings.levels;
    let mut old_errors = before.load_errors;
    old_errors.extend(gathered.old_load_errors(&earlier));
    let unread = Unread::new(old.inputs(&old_errors), new.inputs(&after.load_errors));
    let mut diff = gathered.finish(
        &comparer,
        &unread,
        [&before.of_classes, &after.of_classes],
        |rule| levels.is_fixed(rule),
    );
    let [known, found] = [0, 1].map(|side| {
        Vec::from_iter(
            [old, new][side]
                .analysis
                .others
                .diagnostics
                .iter()
                .filter_map(|it| suppressions[side].apply(it.clone())),
        )
    });
    diff.add_definitions(
        (&old.analysis.others, &known),
        (&new.analysis.others, &found),
        &unread,
    );
    let on_files = after
        .diagnostics
        .iter()
        .filter(|finding| finding.is_error() && is_on_file(finding));
    unread.report(on_files, &mut diff);
    for (side, _) in [("old", to_old), ("new", to_new)]
        .into_iter()
        .filter(|(_, lender)| lender.is_some())
    {
        diff.notes.insert(format!(
            "the {side} side has no Cluster, so it is tried with those of the other"
        ));
    }
    let secrets = Secrets::default();
    for edition in [old, new] {
        secrets.extend(edition.analysis.secrets());
    }
    diff.mask(&secrets);
    (diff, after)
}
