//! Runs the tests that the author of a class writes, for `varscope test`.
//!
//! [`file`](mod@file) reads a test file into [`Case`]s. For each case, [`cluster`] makes a Cluster,
//! the reconciler renders it, and [`actual`] compares the result with each expectation.

mod actual;
mod case;
mod cluster;
mod failure;
mod file;

use std::collections::BTreeSet;

pub use case::Case;
pub use file::read;

use super::Classes;
use super::model::{ClassId, Cluster};
use super::reconcile::{Options, Reconciler};
use crate::text::Location;
use crate::value::Value;
use actual::Actual;
use case::Expectation;
use failure::Failure;

/// What a test does about its snapshot.
#[derive(Clone, Copy)]
pub enum SnapshotMode<'a> {
    /// Compare with the stored snapshot, and fail if there is none.
    Compare(Option<&'a Value>),
    /// Accept whatever is rendered.
    Update,
}

/// The result of one test.
#[derive(Default)]
pub struct Outcome {
    pub failures: Vec<FailedExpectation>,
    /// What its snapshot should be, if it expects one and was rendered in full.
    pub snapshot: Option<Value>,
    pub class: Option<ClassId>,
    /// The positions of the patches that were enabled for some template.
    pub enabled_patches: BTreeSet<usize>,
}

/// One reason why a test fails.
pub struct FailedExpectation {
    /// The expectation, or the test's name if the test could not run.
    pub location: Location,
    /// One or more lines, with secrets masked.
    pub message: String,
}

/// Runs one test.
pub fn run(case: &Case, classes: &Classes, options: Options, snapshots: SnapshotMode) -> Outcome {
    match try_run(case, classes, options, snapshots) {
        Ok(outcome) => outcome,
        Err(failure) => Outcome {
            failures: vec![FailedExpectation::new(&case.location, &failure, options)],
            ..Outcome::default()
        },
    }
}

/// Fails if the test has no Cluster or no class, so that no expectation can be checked.
fn try_run(
    case: &Case,
    classes: &Classes,
    options: Options,
    snapshots: SnapshotMode,
) -> Result<Outcome, Failure> {
    let document = cluster::of_case(case, classes)?;
    let cluster = Cluster::read(&document).ok_or(Failure::NoTopology)?;
    let class = cluster::only_class(&cluster, classes)?;
    let state = Reconciler::new(classes, options).reconcile(&cluster);
    let Some(topology) = state.topology(&cluster) else {
        return Err(Failure::ClassNotFound(cluster.class_name.to_owned()));
    };
    let actual = Actual::new(&state, topology, case.targets);

    let mut outcome = Outcome {
        class: Some(class.id),
        enabled_patches: actual.enabled_patches(),
        ..Outcome::default()
    };
    for expected in &case.expectations {
        let mut result = actual.check(&expected.expectation);
        if matches!(expected.expectation, Expectation::Snapshot) && result.is_ok() {
            outcome.snapshot = Some(actual.targets.clone());
            if let SnapshotMode::Compare(stored) = snapshots {
                result = actual.compare_with_snapshot(stored);
            }
        }

        if let Err(failure) = result {
            let failed = FailedExpectation::new(&expected.location, &failure, options);
            outcome.failures.push(failed);
        }
    }
    Ok(outcome)
}

impl FailedExpectation {
    fn new(location: &Location, failure: &Failure, options: Options) -> FailedExpectation {
        let secrets = options.suppressions.secrets();
        FailedExpectation {
            location: location.clone(),
            message: secrets.mask_text(&failure.to_string()),
        }
    }
}
