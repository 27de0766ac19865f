//! Holds the library to a law: in an object from an API server, `${X}` is text like any other.
//!
//! Each trial writes `${X}` into a few strings and keys of a rule's fixture, and `_{X}` into the
//! same ones of a copy. Both must get the same findings.

use std::fs;

use fastrand::Rng;
use pretty_assertions::assert_eq;
use serde_json::Value as Json;

use super::{completed, in_repository};
use crate::{ClusterClass, Diagnostic, yaml};

const TRIALS_PER_FIXTURE: u64 = 6;

/// One in this many strings and keys is changed.
const RARITY: usize = 40;

/// Leaves a text as it is, replaces it with `marker`, or appends `marker` to it.
fn marked_text(text: &str, marker: &str, random: &mut Rng) -> String {
    if random.usize(..RARITY) > 0 {
        text.to_owned()
    } else if random.bool() {
        marker.to_owned()
    } else {
        format!("{text}{marker}")
    }
}

fn marked(value: &Json, marker: &str, random: &mut Rng) -> Json {
    match value {
        Json::String(text) => marked_text(text, marker, random).into(),
        Json::Array(items) => {
            let items = items.iter().map(|item| marked(item, marker, random));
            items.collect()
        }
        Json::Object(fields) => {
            let mut result = serde_json::Map::new();
            for (key, field) in fields {
                let key = marked_text(key, marker, random);
                result.insert(key, marked(field, marker, random));
            }
            result.into()
        }
        scalar => scalar.clone(),
    }
}

/// Returns the severity and the rule of each finding, or `None` if the class is unrecognizable.
fn findings(objects: &[Json], marker: &str, seed: u64) -> Option<Vec<String>> {
    let mut random = Rng::with_seed(seed);
    let mut marked_objects = Vec::new();
    for object in objects {
        marked_objects.push(marked(object, marker, &mut random));
    }

    let class = ClusterClass::from_objects(&marked_objects).ok()?;
    let mut findings = class.validate();
    for object in &marked_objects {
        if object["kind"] == "Cluster" {
            findings.extend(class.check_overrides(object));
        }
    }

    let describe = |finding: &Diagnostic| format!("{:?} {}", finding.severity(), finding.rule());
    let mut described: Vec<String> = findings.iter().map(describe).collect();
    described.sort();
    Some(described)
}

#[test]
fn a_placeholder_in_a_live_object_is_like_any_other_text() {
    let entries = fs::read_dir(in_repository("testdata/rules")).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();

    let mut seeds = Rng::with_seed(1);
    let mut compared = 0;
    for path in paths {
        let text = completed(&fs::read_to_string(&path).unwrap());
        let documents = text.split("\n---\n");
        let values = documents.filter_map(|document| yaml::parse_output(document).ok());
        let objects: Vec<Json> = values.map(|value| value.to_json()).collect();

        for _ in 0..TRIALS_PER_FIXTURE {
            let seed = seeds.u64(..);
            let expected = findings(&objects, "_{X}", seed);
            let actual = findings(&objects, "${X}", seed);
            assert_eq!(actual, expected, "{}, seed {seed}", path.display());
            compared += usize::from(expected.is_some());
        }
    }
    assert!(compared > 200, "{compared}");
}
