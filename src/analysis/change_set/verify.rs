//! Compares the state before a batch of changes with the state after it.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::iter;
use std::path::Path;

use rustc_hash::FxHashSet;

use super::change::{Change, DropReason, Problem};
use super::checker::Checked;
use super::side_effects::IntendedChanges;
use super::suspects::Suspects;
use super::texts::{FileTexts, NewTexts};
use crate::finding::fingerprint::{Tolerance, new_findings};
use crate::finding::{Diagnostic, Severity};
use crate::input::build::{BuildError, Part};
use crate::input::files::{File, Origin};
use crate::input::{Index, LoadError};
use crate::text::Location;

/// What a command demands of its changes. Every build always has to keep working.
#[derive(Clone, Copy)]
pub struct Requirements<'a> {
    /// The lowest severity at which a new finding is a reason to drop a change.
    pub severity: Severity,
    pub tolerance: Tolerance,
    /// A further check, which gets the states before and after the changes.
    pub proof: Option<&'a Proof<'a>>,
}

pub type Proof<'a> = dyn Fn(&Checked, &Checked) -> Vec<Rejection> + 'a;

/// A failure of a command's own check.
pub struct Rejection {
    pub message: String,
    /// The object that is to blame, if that is known.
    pub object: Option<Location>,
}

impl Default for Requirements<'_> {
    /// No new error or warning.
    fn default() -> Self {
        Requirements {
            severity: Severity::Warning,
            tolerance: Tolerance::default(),
            proof: None,
        }
    }
}

/// Judges one batch of changes.
pub struct Verifier<'a> {
    pub requirements: Requirements<'a>,
    pub suspects: Suspects<'a>,
    pub old_texts: &'a FileTexts,
    pub new_texts: &'a NewTexts,
}

impl Verifier<'_> {
    /// The problems that the first failing check finds. Later checks would report their
    /// consequences.
    pub fn problems(&self, before: &Checked, after: &Checked) -> Vec<Problem> {
        let mut problems = self.broken_builds(&before.analysis.index, &after.analysis.index);
        if problems.is_empty() {
            problems = self.side_effects(&before.analysis.index, &after.analysis.index);
        }
        if problems.is_empty() {
            problems = self.added_findings(before, after);
        }
        if problems.is_empty() {
            problems = self.rejections(before, after);
        }
        problems
    }

    fn broken_builds(&self, before: &Index, after: &Index) -> Vec<Problem> {
        let known: FxHashSet<&str> = failed_builds(before).map(|failed| failed.name).collect();
        let broken = failed_builds(after).filter(|failed| !known.contains(failed.name));
        broken
            .map(|failed| Problem {
                reason: DropReason::BreaksBuild {
                    build: failed.name.to_owned(),
                    error: failed.error.clone(),
                },
                suspects: self.suspects.in_files(parts_of(after, failed.output_name)),
            })
            .collect()
    }

    fn side_effects(&self, before: &Index, after: &Index) -> Vec<Problem> {
        let intended = LazyCell::new(|| {
            let mut intended = IntendedChanges::default();
            for file in self.old_texts.values() {
                if let Some(new) = self.new_texts.get(&file.path) {
                    intended.add_file(&file.text, new);
                }
            }
            intended
        });

        let old_outputs: BTreeMap<&str, &[u8]> = before.files().iter().filter_map(output).collect();
        let mut problems = Vec::new();
        for (name, new) in after.files().iter().filter_map(output) {
            let Some(old) = old_outputs.get(name) else {
                continue;
            };
            if let Some(effect) = intended.side_effect(old, new) {
                problems.push(Problem {
                    reason: DropReason::ChangesBuild {
                        build: name.to_owned(),
                        object: effect.object.to_string(),
                        field: effect.field.to_string(),
                    },
                    suspects: self.suspects.in_files(parts_of(after, name)),
                });
            }
        }
        problems
    }

    fn added_findings(&self, before: &Checked, after: &Checked) -> Vec<Problem> {
        let old = &before.findings.diagnostics;
        let added = new_findings(
            old,
            &after.findings.diagnostics,
            self.requirements.tolerance,
        );

        let mut problems = Vec::new();
        for finding in added {
            if finding.severity() >= self.requirements.severity {
                let in_builds = iter::once(finding).chain(&finding.detail.in_builds);
                problems.push(Problem {
                    reason: DropReason::NewFinding(finding.clone()),
                    suspects: self.suspects.near(in_builds.flat_map(involved_locations)),
                });
            }
        }
        problems
    }

    fn rejections(&self, before: &Checked, after: &Checked) -> Vec<Problem> {
        let Some(proof) = self.requirements.proof else {
            return Vec::new();
        };
        let rejections = proof(before, after).into_iter();
        rejections
            .map(|rejection| Problem {
                suspects: self.suspects.near(&rejection.object),
                reason: DropReason::Rejected(rejection.message),
            })
            .collect()
    }
}

/// The changes of a batch whose findings are still there.
pub fn unresolved<'a>(
    batch: impl Iterator<Item = (usize, &'a Change)>,
    before: &Checked,
    after: &Checked,
) -> Vec<Problem> {
    let gone = LazyCell::new(|| {
        let old = &before.findings.diagnostics;
        let gone = new_findings(&after.findings.diagnostics, old, Tolerance::default());
        let keys = gone
            .into_iter()
            .map(|finding| (finding.file(), finding.fingerprint()));
        keys.collect::<FxHashSet<_>>()
    });

    let mut problems = Vec::new();
    for (position, change) in batch {
        if let Some(finding) = &change.resolves
            && !gone.contains(&(finding.file(), finding.fingerprint()))
        {
            problems.push(Problem {
                reason: DropReason::FindingRemains,
                suspects: vec![position],
            });
        }
    }
    problems
}

fn involved_locations(finding: &Diagnostic) -> impl Iterator<Item = &Location> {
    let labels = finding.labels().iter().map(|label| &label.location);
    iter::once(&finding.location).chain(labels)
}

/// A build that gave no output.
pub struct FailedBuild<'a> {
    pub name: &'a str,
    /// The name of the file that would hold its output.
    pub output_name: &'a str,
    error: &'a BuildError,
}

pub fn failed_builds(index: &Index) -> impl Iterator<Item = FailedBuild<'_>> {
    index.load_errors.iter().filter_map(|error| match error {
        LoadError::Unbuilt {
            name,
            output_name,
            error,
            ..
        } => Some(FailedBuild {
            name,
            output_name,
            error,
        }),
        _ => None,
    })
}

/// The real paths of the files that go into the build with this output.
pub fn parts_of<'a>(index: &'a Index, output_name: &str) -> impl Iterator<Item = &'a Path> {
    let build = index
        .builds
        .iter()
        .find(|build| *build.output_name == *output_name);
    build
        .into_iter()
        .flat_map(|build| &build.parts)
        .map(Part::real_path)
}

/// The name and the output of a build, if this file is one.
fn output(file: &File) -> Option<(&str, &[u8])> {
    match &file.origin {
        Origin::Built(built) => Some((&file.name, &built.bytes)),
        _ => None,
    }
}
