use pretty_assertions::assert_eq;
use serde_json::{Value as Json, json};

use super::*;
use crate::capi::model::{PlaceKind, Tag};

const PLACES: [(PlaceKind, &str); 5] = [
    (PlaceKind::InfrastructureCluster, ""),
    (PlaceKind::ControlPlane, ""),
    (PlaceKind::MachineDeployment, "general"),
    (PlaceKind::MachineDeployment, "gpu-large"),
    (PlaceKind::MachinePool, "gpu-large"),
];

/// Each tag with the indices of the places that it covers, written out so that the model shares no logic.
const TAGS: [(&str, &[usize]); 7] = [
    ("cluster", &[]),
    ("controlPlane", &[1]),
    ("machineDeployment", &[2, 3]),
    ("machineDeployment:gpu-*", &[3]),
    ("machineDeployment:*eral", &[2]),
    ("machinePool", &[4]),
    ("workers", &[2, 3, 4]),
];

fn allowance(scopes: &[(&str, Vec<&str>)]) -> Allowance {
    let scope = |tags: &[&str]| Scope {
        tags: tags
            .iter()
            .map(|tag| (Tag::parse(tag).unwrap(), Default::default()))
            .collect(),
    };
    let tagged = scopes.iter().filter(|(_, tags)| !tags.is_empty());
    Allowance {
        scopes: tagged
            .map(|(name, tags)| ((*name).into(), scope(tags)))
            .collect(),
        ..Allowance::default()
    }
}

fn filtered(allowance: &Allowance, text: &str) -> (String, usize) {
    let mut request = Request::parse(text).unwrap();
    let strays = allowance.apply(&mut request).unwrap();
    (request.to_json(), strays.len())
}

fn own<'a>(holder: &'a Json, name: &str) -> Option<&'a Json> {
    holder["variables"]
        .as_array()?
        .iter()
        .find(|variable| variable["name"] == name)
        .map(|variable| &variable["value"])
}

#[test]
fn items_in_scope_see_what_they_saw_others_see_nothing_and_a_second_pass_changes_nothing() {
    let names = ["a", "b", "c", "d"];
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let tags = names.map(|name| {
            (
                name,
                (0..random.usize(..3))
                    .map(|_| TAGS[random.usize(..TAGS.len())].0)
                    .collect::<Vec<_>>(),
            )
        });
        let mut values = || -> Vec<Json> {
            let set: Vec<_> = names.iter().filter(|_| random.bool()).collect();
            set.iter()
                .map(|name| json!({"name": name, "value": random.u32(..)}))
                .collect()
        };
        let items = PLACES.map(|(kind, class)| match kind {
            PlaceKind::InfrastructureCluster => json!({"holderReference": {"fieldPath": "spec.infrastructureRef"}}),
            _ => json!({"variables": ([values(), vec![json!({"name": "builtin", "value": {kind.name(): {"class": class}}})]].concat())}),
        });
        let before =
            json!({"kind": "GeneratePatchesRequest", "variables": values(), "items": items});
        let (text, strays) = filtered(&allowance(&tags), &before.to_string());
        assert_eq!(
            filtered(&allowance(&tags), &text),
            (text.clone(), 0),
            "seed {seed}"
        );

        let (after, mut expected_strays): (Json, usize) = (serde_json::from_str(&text).unwrap(), 0);
        for (name, tags) in &tags {
            for place in 0..PLACES.len() {
                let covered = tags.is_empty()
                    || TAGS
                        .iter()
                        .any(|(tag, places)| tags.contains(tag) && places.contains(&place));
                let expected = match own(&before["items"][place], name) {
                    Some(value) if covered => Some(value),
                    overridden => {
                        expected_strays += usize::from(overridden.is_some());
                        own(&before, name).filter(|_| covered || tags.contains(&"cluster"))
                    }
                };
                assert_eq!(
                    own(&after["items"][place], name).or(own(&after, name)),
                    expected,
                    "seed {seed}"
                );
            }
        }
        assert_eq!(strays, expected_strays, "seed {seed}");
    }
}

#[test]
fn all_else_comes_out_as_it_went_in() {
    let text = r#"{"z":1.50,"kind":"GeneratePatchesRequest","variables":[{"value":12345678901234567890123,"name":"n","x":1}],"items":[{"uid":"1","variables":null,"items":[1e400]}]}"#;
    assert_eq!(filtered(&allowance(&[]), text).0, text);
}

#[test]
fn a_malformed_request_is_refused_without_its_values() {
    let refusal = |text: &str| Request::parse(text).err().unwrap().to_string();
    assert_eq!(
        refusal(r#"{"items":"secret"}"#),
        "cannot read the request: expected a list at line 1 column 10"
    );
    assert!(refusal(r#"{"kind":"Cluster"}"#).contains("neither"));
    assert!(refusal(r#"{"items":[],"items":[]}"#).contains("twice"));
    assert!(refusal(&format!(r#"{{"items":[],"a":{}"#, "[".repeat(300))).contains("256 levels"));
}

#[test]
fn the_first_variable_without_one_name_is_refused_in_a_request_of_any_size() {
    for items in [1, 2 * request::MANY_ITEMS] {
        for nameless in [
            r#"{"value": 1}"#,
            r#"{"name": "a", "name": "b"}"#,
            r#"["a"]"#,
        ] {
            let (fine, faulty) = (
                r#"{"variables": [{"name": "a"}]},"#,
                format!("\n{{\"variables\": [{nameless}]}}"),
            );
            let text = format!(r#"{{"items": [{}{faulty},{faulty}]}}"#, fine.repeat(items));
            let message = Request::parse(&text).err().unwrap().to_string();
            assert!(
                message
                    .starts_with("cannot read the request: a variable needs one `name` at line 2 "),
                "{message}"
            );
        }
    }
}

#[test]
fn a_damaged_request_is_taken_only_if_it_is_json_and_comes_out_the_same() {
    let whole = r#" {"a":1 ,"variables":null,"items":[ {"b":true,"variables":[{"name":"\u0061","value":[-1e3]} ]},{}],"c\n":null}"#;
    let (mut random, mut taken) = (fastrand::Rng::with_seed(3), 0);
    for _ in 0..20_000 {
        let mut text = whole.as_bytes().to_vec();
        for _ in 0..random.usize(..3) {
            let at = random.usize(..text.len());
            text.splice(
                at..at + random.usize(..2),
                random.choice(*b"{}[],:\" 1n\x0c").filter(|_| random.bool()),
            );
        }
        let text = String::from_utf8(text).unwrap();
        if let Ok(request) = Request::parse(&text) {
            assert!(
                serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok(),
                "{text}"
            );
            let [before, after] =
                [&text, &request.to_json()].map(|it| serde_json::from_str::<Json>(it).ok());
            assert_eq!(before, after, "{text}");
            taken += 1;
        }
    }
    assert!(taken > 5_000);
}
