//! Replays what kro, Crossplane and function-patch-and-transform answered to objects with one field edited.
//! `scripts/differential/kro.py`, `xrd.py` and `crossplane.py` record it.

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value as Json;

use super::{check, in_repository};
use crate::analysis::in_pool;

/// The action is `remove`, `repeat` for an item, `misspell` for a key, or a JSON value to put there.
pub fn damaged(object: &Json, pointer: &str, action: &str) -> Json {
    let mut object = object.clone();
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    match (object.pointer_mut(parent).unwrap(), action) {
        (Json::Array(items), "remove") => drop(items.remove(key.parse().unwrap())),
        (Json::Array(items), "repeat") => items.push(items[key.parse::<usize>().unwrap()].clone()),
        (Json::Object(map), "remove" | "misspell") => {
            let value = map.remove(key).unwrap();
            map.extend((action == "misspell").then(|| (format!("{key}x"), value)));
        }
        (Json::Object(map), _) => {
            drop(map.insert(key.to_owned(), serde_json::from_str(action).unwrap()))
        }
        _ => *object.pointer_mut(pointer).unwrap() = serde_json::from_str(action).unwrap(),
    }
    object
}

fn assert_agreement(name: &str, fewest_answers: usize) {
    let read = |end: &str| {
        std::fs::read_to_string(in_repository(&format!("testdata/{name}.{end}"))).unwrap()
    };
    let (text, answers) = (read("yaml"), read("tsv"));
    let objects: Vec<Json> = serde_yaml::Deserializer::from_str(&text)
        .map(|it| Json::deserialize(it).unwrap())
        .collect();
    let others: String = objects[1..]
        .iter()
        .map(|other| format!("\n---\n{other}"))
        .collect();
    let differs = |row: &&str| {
        let [pointer, action, answer] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let found = check(
            &format!("{}{others}", damaged(&objects[0], pointer, action)),
            None,
        );
        found.iter().any(|finding| finding.is_error()) != (answer == "refused")
    };
    let wrong: Vec<&str> = in_pool(|| {
        answers
            .lines()
            .collect::<Vec<_>>()
            .into_par_iter()
            .filter(differs)
            .collect()
    });
    assert!(
        answers.lines().count() > fewest_answers && wrong.is_empty(),
        "{wrong:#?}"
    );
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
