//! Replays what a management cluster answered to objects with one field damaged. `scripts/plane/damage.py` records it.

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value as Json;

use super::edits::damaged;
use super::in_repository;
use crate::analysis::{Analysis, Job, Settings, in_pool};
use crate::capi::api::Release;
use crate::capi::check::CheckMode;
use crate::capi::rules;
use crate::input::Input;

fn is_refused(object: &Json, class: Option<&Json>) -> bool {
    let text = |name: &str, object: &Json| Input::Text {
        name: name.into(),
        text: format!("{object:#}").into(),
    };
    let inputs: Vec<Input> = [text("damaged", object)]
        .into_iter()
        .chain(class.map(|it| text("class", it)))
        .collect();
    let analysis = Analysis::load(
        &inputs,
        Settings {
            release: Some(Release::V1_13),
            ..Settings::default()
        },
    );
    // Exploration has no part in admission, and would take most of the time.
    let mut found = match &analysis.classes.all[..] {
        [only] if class.is_none() => rules::class_findings(only).to_vec(),
        [_] if object
            .pointer("/spec/topology")
            .is_some_and(|it| !it.is_null()) =>
        {
            analysis
                .findings(Job {
                    mode: CheckMode::Clusters,
                    ..Job::default()
                })
                .diagnostics
        }
        _ => analysis.findings(Job::default()).diagnostics,
    };
    found.retain(|it| it.is_error() && it.file() == "damaged");
    found.iter().any(|finding| {
        rules::is_admission_error(finding)
            || rules::admission::CHECKS
                .iter()
                .any(|check| check.rule.id == finding.rule())
    })
}

#[test]
fn check_agrees_with_the_recorded_server() {
    let read = |name: &str| {
        std::fs::read_to_string(in_repository("testdata/admission").join(name)).unwrap()
    };
    let objects = |name| -> Vec<Json> {
        serde_yaml::Deserializer::from_str(&read(name))
            .map(|it| Json::deserialize(it).unwrap())
            .collect()
    };
    let (old, new, answers) = (
        objects("v1beta1.yaml"),
        objects("v1beta2.yaml"),
        read("answers.tsv"),
    );
    let differs = |row: &&str| {
        let [version, kind, pointer, action, answer] = row.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("{row}")
        };
        let of_kind = |kind: &str| {
            if version == "v1beta1" { &old } else { &new }
                .iter()
                .find(|it| it["kind"] == kind)
        };
        let object = damaged(of_kind(kind).unwrap(), pointer, action);
        is_refused(
            &object,
            of_kind("ClusterClass").filter(|_| kind == "Cluster"),
        ) != (answer == "refused")
    };
    let wrong: Vec<&str> = in_pool(|| {
        answers
            .lines()
            .collect::<Vec<_>>()
            .into_par_iter()
            .filter(differs)
            .collect()
    });
    let is_false_error = |row: &&str| row.ends_with("admitted");
    assert!(
        !wrong.iter().any(is_false_error) && wrong.len() * 100 <= answers.lines().count(),
        "{wrong:#?}"
    );
}

#[test]
fn the_type_checker_agrees_with_the_recorded_server() {
    let read = |name: &str| {
        std::fs::read_to_string(in_repository("testdata/admission").join(name)).unwrap()
    };
    let (class, answers) = (read("rules.yaml"), read("rules.tsv"));
    let differs = |(rule, answer): &(&str, &str)| {
        is_refused(
            &serde_yaml::from_str(&class.replace("RULE", rule)).unwrap(),
            None,
        ) != (*answer == "refused")
    };
    let wrong: Vec<_> = in_pool(|| {
        answers
            .lines()
            .filter_map(|row| row.split_once('\t'))
            .filter(differs)
            .collect()
    });
    assert!(
        answers.lines().count() > 400 && wrong.is_empty(),
        "{wrong:#?}"
    );
}
