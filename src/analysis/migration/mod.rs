//! Moves the inputs to v1beta2, as far as a comparison of old and new proves that nothing changes.

mod fallback;
mod leftovers;
mod proof;
mod samples;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use fallback::Failures;
pub use proof::ComparedClusters;

use super::Analysis;
use super::change_set::{Change, ChangeSet, Checked, DropReason, Requirements};
use crate::capi::model::{API_GROUP, ClassId};
use crate::capi::rewrite::migrate::{self, ClassGroup, ConvertedObject, Held, Obstacle};
use crate::capi::rules::versions::version_old;
use crate::error::Result;
use crate::finding::Diagnostic;
use crate::finding::fingerprint::Tolerance;
use crate::input::Document;

/// What `migrate` has done.
pub struct Migrated {
    pub objects: usize,
    /// One for each thing that stays on v1beta1.
    pub findings: Vec<Diagnostic>,
    pub compared: ComparedClusters,
}

/// Commits the conversions that pass the proof to the change set. `written` has the inputs as
/// their files have them.
pub fn migrate(change_set: &mut ChangeSet, written: &Analysis) -> Result<Migrated> {
    let mut obstacles = leftovers::find(&written.index, &change_set.checked().analysis.index);
    let mut standalone = convert_standalone(written, &mut obstacles);
    let mut failures: BTreeMap<ClassId, Failures> = BTreeMap::new();

    // A class that fails is proposed again with more of it held back. That ends at the latest
    // when all of it is.
    loop {
        let mut held = Held::default();
        for analyzed in &written.classes.all {
            if let Some(failures) = failures.get(&analyzed.id) {
                failures.hold_back(analyzed.id, &analyzed.class, &mut held);
            }
        }
        let groups = migrate::convert_classes(&written.classes, &mut held);
        let (mut dropped, compared) = verify(change_set, &groups, &standalone)?;

        // The standalone objects come after the groups.
        let dropped_objects = dropped.split_off(&groups.len());
        if dropped.is_empty() {
            change_set.commit();
            for (position, reason) in dropped_objects.iter().rev() {
                let object = standalone.swap_remove(position - groups.len());
                obstacles.push(dropped_object_obstacle(object, reason));
            }
            obstacles.extend(held.into_obstacles());

            let in_groups: usize = groups.iter().map(|group| group.objects.len()).sum();
            return Ok(Migrated {
                objects: in_groups + standalone.len(),
                findings: findings(obstacles, written),
                compared,
            });
        }

        for (position, group) in groups.iter().enumerate() {
            if let Some(reason) = dropped.get(&position) {
                record_failure(&mut failures, group, reason);
            }
        }
    }
}

/// Converts the Clusters, and the kubeadm templates that no class refers to.
fn convert_standalone(written: &Analysis, obstacles: &mut Vec<Obstacle>) -> Vec<ConvertedObject> {
    let mut results = Vec::new();
    for template in &written.classes.unreferenced_templates {
        // A provider's template has no version that varscope knows.
        if template.version.is_some() {
            results.push(migrate::convert_object(&template.document));
        }
    }

    let convert = |(): &mut (), document: Document| {
        (document.group() == API_GROUP).then(|| migrate::convert_object(&document))
    };
    let keep = |result| {
        results.push(result);
        ControlFlow::Continue(())
    };
    written.index.stream("Cluster", || (), convert, keep);

    let mut objects = Vec::new();
    for result in results {
        match result {
            Ok(object) => objects.extend(object),
            Err(obstacle) => obstacles.push(obstacle),
        }
    }
    objects
}

/// Returns the dropped conversions by their positions, and what the proof of the others compared.
fn verify(
    change_set: &mut ChangeSet,
    groups: &[ClassGroup],
    standalone: &[ConvertedObject],
) -> Result<(BTreeMap<usize, DropReason>, ComparedClusters)> {
    let objects = groups.iter().map(|group| &group.objects[..]);
    let changes: Vec<Change> = objects.chain(standalone.chunks(1)).map(change).collect();

    let compared = Cell::new(ComparedClusters::default());
    let proof = |before: &Checked, after: &Checked| {
        let result = proof::prove(&before.analysis, &after.analysis);
        result
            .map(|counts| compared.set(counts))
            .err()
            .unwrap_or_default()
    };
    let requirements = Requirements {
        tolerance: Tolerance {
            moved_fields: true,
            ..Tolerance::default()
        },
        proof: Some(&proof),
        ..Requirements::default()
    };
    let dropped = change_set.verify(&changes, requirements)?;
    Ok((dropped, compared.get()))
}

fn change(objects: &[ConvertedObject]) -> Change {
    Change {
        edits: objects.iter().map(|object| object.edit.clone()).collect(),
        subjects: objects
            .iter()
            .map(|object| object.location.clone())
            .collect(),
        resolves: None,
    }
}

fn record_failure(
    failures: &mut BTreeMap<ClassId, Failures>,
    group: &ClassGroup,
    reason: &DropReason,
) {
    for class in &group.classes {
        let count = failures.get(class).map_or(0, |earlier| earlier.count) + 1;
        let reason = reason.clone();
        failures.insert(*class, Failures { count, reason });
    }
}

fn dropped_object_obstacle(object: ConvertedObject, reason: &DropReason) -> Obstacle {
    let address = object.location.address.as_ref();
    let subject = format!("this {}", address.map_or("object", |own| &own.object.kind));
    fallback::obstacle(object.location, &subject, reason)
}

fn findings(obstacles: Vec<Obstacle>, analysis: &Analysis) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for obstacle in obstacles {
        let finding = version_old::RULE.error(obstacle.location, obstacle.message);
        findings.push(finding.with_help(obstacle.advice));
    }
    findings.sort_by(Diagnostic::order);
    findings.dedup_by(|later, earlier| later.order(earlier).is_eq());
    let secrets = analysis.secrets();
    for finding in &mut findings {
        secrets.mask_finding(finding);
    }
    findings
}
