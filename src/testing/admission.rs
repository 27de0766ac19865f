//! Replays what a management cluster answered to objects with one field damaged, and to CEL rules.
//! `scripts/plane/` records those answers.

use std::fs;

use rayon::iter::{IntoParallelIterator, ParallelIterator};
use serde::Deserialize;
use serde_json::Value as Json;

use super::edits::damaged;
use super::in_repository;
use crate::analysis::{Analysis, Job, Settings, in_pool};
use crate::capi::api::Release;
use crate::capi::check::CheckMode;
use crate::capi::rules;
use crate::finding::Diagnostic;
use crate::input::Input;

/// The name of the input that holds the object under test.
const SUBJECT: &str = "damaged";

fn read(name: &str) -> String {
    fs::read_to_string(in_repository("testdata/admission").join(name)).unwrap()
}

fn read_objects(name: &str) -> Vec<Json> {
    serde_yaml::Deserializer::from_str(&read(name))
        .map(|document| Json::deserialize(document).unwrap())
        .collect()
}

fn to_input(name: &str, object: &Json) -> Input {
    Input::Text {
        name: name.into(),
        text: format!("{object:#}").into(),
    }
}

/// Returns the findings that bear on admission. `class` is given if the object is a Cluster.
fn findings_on(object: &Json, class: Option<&Json>) -> Vec<Diagnostic> {
    let mut inputs = vec![to_input(SUBJECT, object)];
    inputs.extend(class.map(|class| to_input("class", class)));
    let settings = Settings {
        release: Some(Release::V1_13),
        ..Settings::default()
    };
    let analysis = Analysis::load(&inputs, settings);

    // Exploration has no part in admission and would take most of the time, so it is avoided.
    let mut job = Job::default();
    if let [only] = analysis.classes.all.as_slice() {
        if class.is_none() {
            return rules::class_findings(only).to_vec();
        }
        if !object["spec"]["topology"].is_null() {
            job.mode = CheckMode::Clusters;
        }
    }
    analysis.findings(job).diagnostics
}

/// Whether varscope says that the management cluster rejects an object.
fn is_refused(object: &Json, class: Option<&Json>) -> bool {
    findings_on(object, class).iter().any(|finding| {
        let mut admission_checks = rules::admission::CHECKS.iter();
        let is_about_admission = rules::is_admission_error(finding)
            || admission_checks.any(|check| check.rule.id == finding.rule());
        // This rule stops a Cluster as a refusal does, but it is about objects that are admitted.
        let is_admitted = finding.rule() == "controller-fails";
        is_about_admission && !is_admitted && finding.is_error() && finding.file() == SUBJECT
    })
}

#[test]
fn check_agrees_with_the_recorded_server() {
    let v1beta1 = read_objects("v1beta1.yaml");
    let v1beta2 = read_objects("v1beta2.yaml");

    let disagrees = |row: &&str| {
        let [version, kind, pointer, action, answer] = row.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("malformed row: {row}")
        };
        let objects = match version {
            "v1beta1" => &v1beta1,
            _ => &v1beta2,
        };
        let of_kind = |kind: &str| objects.iter().find(|object| object["kind"] == kind);

        let object = damaged(of_kind(kind).unwrap(), pointer, action);
        let class = match kind {
            "Cluster" => of_kind("ClusterClass"),
            _ => None,
        };
        is_refused(&object, class) != (answer == "refused")
    };

    let answers = read("answers.tsv");
    let rows: Vec<&str> = answers.lines().collect();
    let allowed_misses = rows.len() / 100;
    let wrong: Vec<&str> = in_pool(|| rows.into_par_iter().filter(disagrees).collect());

    // A few refusals may be missed, but there must be no false error.
    let has_false_error = wrong.iter().any(|row| row.ends_with("admitted"));
    assert!(!has_false_error, "{wrong:#?}");
    assert!(wrong.len() <= allowed_misses, "{wrong:#?}");
}

#[test]
fn the_type_checker_agrees_with_the_recorded_server() {
    let class = read("rules.yaml");
    let disagrees = |row: &&str| {
        let (rule, answer) = row.split_once('\t').unwrap();
        let object = serde_yaml::from_str(&class.replace("RULE", rule)).unwrap();
        is_refused(&object, None) != (answer == "refused")
    };

    let answers = read("rules.tsv");
    assert!(answers.lines().count() > 400);
    let wrong: Vec<&str> = in_pool(|| answers.lines().filter(disagrees).collect());
    assert!(wrong.is_empty(), "{wrong:#?}");
}
