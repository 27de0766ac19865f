//! Replays what kro, Crossplane and function-patch-and-transform answered to objects with one field
//! edited. `scripts/differential/kro.py`, `xrd.py` and `crossplane.py` record those answers.

use rayon::iter::{IntoParallelIterator, ParallelIterator};
use serde::Deserialize;
use serde_json::Value as Json;

use super::{check, in_repository};
use crate::analysis::in_pool;
use crate::finding::Diagnostic;

/// A copy of an object with one field edited.
///
/// The action is `remove`, `repeat` for a list item, `misspell` for a key, or a JSON value to set.
pub fn damaged(object: &Json, pointer: &str, action: &str) -> Json {
    let mut object = object.clone();
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    match object.pointer_mut(parent).unwrap() {
        Json::Array(items) => damage_item(items, key.parse().unwrap(), action),
        Json::Object(fields) => damage_field(fields, key, action),
        scalar => panic!("{pointer} leads into {scalar}"),
    }
    object
}

fn damage_item(items: &mut Vec<Json>, index: usize, action: &str) {
    match action {
        "remove" => {
            items.remove(index);
        }
        "repeat" => items.push(items[index].clone()),
        value => items[index] = serde_json::from_str(value).unwrap(),
    }
}

fn damage_field(fields: &mut serde_json::Map<String, Json>, key: &str, action: &str) {
    match action {
        "remove" => {
            fields.remove(key).unwrap();
        }
        "misspell" => {
            let value = fields.remove(key).unwrap();
            fields.insert(format!("{key}x"), value);
        }
        value => {
            fields.insert(key.to_owned(), serde_json::from_str(value).unwrap());
        }
    }
}

/// `NAME.yaml` has the object to edit, followed by the objects that it needs. Each row of
/// `NAME.tsv` has a pointer, an action and the recorded answer.
fn assert_agreement(name: &str, min_answers: usize) {
    let read = |extension: &str| {
        std::fs::read_to_string(in_repository(&format!("testdata/{name}.{extension}"))).unwrap()
    };
    let objects: Vec<Json> = serde_yaml::Deserializer::from_str(&read("yaml"))
        .map(|document| Json::deserialize(document).unwrap())
        .collect();
    let (subject, others) = objects.split_first().unwrap();
    let others: String = others
        .iter()
        .map(|other| format!("\n---\n{other}"))
        .collect();

    let disagrees = |row: &&str| {
        let [pointer, action, answer] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("malformed row: {row}")
        };
        let findings = check(
            &format!("{}{others}", damaged(subject, pointer, action)),
            None,
        );
        // The recorded answers are those of validation, which runs no transform.
        let is_rejection = |finding: &Diagnostic| {
            finding.is_error() && finding.rule() != "crossplane-type-mismatch"
        };
        findings.iter().any(is_rejection) != (answer == "refused")
    };

    let answers = read("tsv");
    let rows: Vec<&str> = answers.lines().collect();
    assert!(rows.len() > min_answers);
    let wrong: Vec<&str> = in_pool(|| rows.into_par_iter().filter(disagrees).collect());
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn check_agrees_with_the_recorded_kro() {
    assert_agreement("kro/definition", 400);
}

#[test]
fn check_agrees_with_the_recorded_patch_and_transform() {
    assert_agreement("crossplane/composition", 400);
}

#[test]
fn check_agrees_with_the_recorded_crossplane() {
    assert_agreement("crossplane/xrd", 400);
    assert_agreement("crossplane/xr", 400);
    assert_agreement("crossplane/claim", 200);
}
