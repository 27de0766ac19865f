//! Tests of the filter against a simple model, and of the parser against serde_json.

use fastrand::Rng;
use pretty_assertions::assert_eq;
use serde::de::IgnoredAny;
use serde_json::{Value as Json, json};

use super::request::MIN_ITEMS_FOR_THREADS;
use super::{FilterPolicy, Request};
use crate::capi::model::{PlaceKind, Scope, Tag};
use crate::text::Span;
use crate::value::TextMode;

const VARIABLES: [&str; 4] = ["a", "b", "c", "d"];

/// The kind and the worker class of each item of a generated request.
const PLACES: [(PlaceKind, &str); 5] = [
    (PlaceKind::InfrastructureCluster, ""),
    (PlaceKind::ControlPlane, ""),
    (PlaceKind::MachineDeployment, "general"),
    (PlaceKind::MachineDeployment, "gpu-large"),
    (PlaceKind::MachinePool, "gpu-large"),
];

/// Each tag with the positions in `PLACES` that it covers. They are written out, so that the model
/// shares no logic with the filter.
const TAGS: [(&str, &[usize]); 7] = [
    ("cluster", &[]),
    ("controlPlane", &[1]),
    ("machineDeployment", &[2, 3]),
    ("machineDeployment:gpu-*", &[3]),
    ("machineDeployment:*eral", &[2]),
    ("machinePool", &[4]),
    ("workers", &[2, 3, 4]),
];

/// A variable in the model.
struct TaggedVariable {
    name: &'static str,
    tags: Vec<&'static str>,
}

impl TaggedVariable {
    fn random(name: &'static str, random: &mut Rng) -> TaggedVariable {
        let mut tags = Vec::new();
        for _ in 0..random.usize(..3) {
            let (tag, _) = TAGS[random.usize(..TAGS.len())];
            tags.push(tag);
        }
        TaggedVariable { name, tags }
    }

    fn allows_override_on(&self, place: usize) -> bool {
        self.tags.is_empty()
            || TAGS
                .iter()
                .any(|(tag, places)| self.tags.contains(tag) && places.contains(&place))
    }
}

fn policy_for(variables: &[TaggedVariable]) -> FilterPolicy {
    let mut policy = FilterPolicy::default();
    for variable in variables {
        let mut tags = Vec::new();
        for tag in &variable.tags {
            tags.push((Tag::parse(tag).unwrap(), Span::default()));
        }
        if !tags.is_empty() {
            policy.scopes.insert(
                variable.name.into(),
                Scope {
                    tags,
                    text_mode: TextMode::Literal,
                },
            );
        }
    }
    policy
}

fn random_values(random: &mut Rng) -> Vec<Json> {
    let mut values = Vec::new();
    for name in VARIABLES {
        if random.bool() {
            values.push(json!({"name": name, "value": random.u32(..)}));
        }
    }
    values
}

fn random_request(random: &mut Rng) -> Json {
    let mut items = Vec::new();
    for (kind, class) in PLACES {
        if kind == PlaceKind::InfrastructureCluster {
            items.push(json!({"holderReference": {"fieldPath": "spec.infrastructureRef"}}));
            continue;
        }
        let mut variables = random_values(random);
        variables.push(json!({"name": "builtin", "value": {kind.name(): {"class": class}}}));
        items.push(json!({"variables": variables}));
    }
    json!({"kind": "GeneratePatchesRequest", "variables": random_values(random), "items": items})
}

/// Returns the filtered request, and the number of overrides that were dropped.
fn filter(policy: &FilterPolicy, text: &str) -> (String, usize) {
    let mut request = Request::parse(text).unwrap();
    let dropped = policy.apply(&mut request).unwrap();
    (request.to_json(), dropped.len())
}

fn value_in<'a>(request_or_item: &'a Json, name: &str) -> Option<&'a Json> {
    let variables = request_or_item["variables"].as_array()?;
    let variable = variables.iter().find(|variable| variable["name"] == name)?;
    Some(&variable["value"])
}

/// Returns the value that an extension uses for an item: its override, or the top-level value.
fn effective_value<'a>(request: &'a Json, place: usize, name: &str) -> Option<&'a Json> {
    value_in(&request["items"][place], name).or(value_in(request, name))
}

fn parse_error(text: &str) -> String {
    Request::parse(text).err().unwrap().to_string()
}

#[test]
fn only_items_in_scope_keep_their_values_and_a_second_pass_changes_nothing() {
    for seed in 0..500 {
        let mut random = Rng::with_seed(seed);
        let variables = VARIABLES.map(|name| TaggedVariable::random(name, &mut random));
        let policy = policy_for(&variables);
        let before = random_request(&mut random);

        let (text, dropped) = filter(&policy, &before.to_string());
        assert_eq!(filter(&policy, &text), (text.clone(), 0), "seed {seed}");

        let after: Json = serde_json::from_str(&text).unwrap();
        let mut expected_dropped = 0;
        for variable in &variables {
            let name = variable.name;
            for place in 0..PLACES.len() {
                let is_in_scope = variable.allows_override_on(place);
                if !is_in_scope && value_in(&before["items"][place], name).is_some() {
                    expected_dropped += 1;
                }

                let expected = if is_in_scope {
                    effective_value(&before, place, name)
                } else if variable.tags.contains(&"cluster") {
                    value_in(&before, name)
                } else {
                    None
                };
                let actual = effective_value(&after, place, name);
                assert_eq!(actual, expected, "seed {seed}");
            }
        }
        assert_eq!(dropped, expected_dropped, "seed {seed}");
    }
}

#[test]
fn everything_else_comes_out_as_it_went_in() {
    let text = concat!(
        r#"{"z":1.50,"kind":"GeneratePatchesRequest","#,
        r#""variables":[{"value":12345678901234567890123,"name":"n","x":1}],"#,
        r#""items":[{"uid":"1","variables":null,"items":[1e400]}]}"#,
    );
    let (filtered, _) = filter(&FilterPolicy::default(), text);
    assert_eq!(filtered, text);
}

#[test]
fn a_malformed_request_is_rejected_without_quoting_its_values() {
    assert_eq!(
        parse_error(r#"{"items":"secret"}"#),
        "expected a list at line 1 column 10"
    );
    assert!(parse_error(r#"{"kind":"Cluster"}"#).contains("neither"));
    assert!(parse_error(r#"{"items":[],"items":[]}"#).contains("duplicate key"));

    let too_deep = format!(r#"{{"items":[],"a":{}"#, "[".repeat(300));
    assert!(parse_error(&too_deep).contains("256 levels"));
}

#[test]
fn the_first_variable_without_exactly_one_name_is_reported_in_a_request_of_any_size() {
    for item_count in [1, 2 * MIN_ITEMS_FOR_THREADS] {
        for variable in [
            r#"{"value": 1}"#,
            r#"{"name": "a", "name": "b"}"#,
            r#"["a"]"#,
        ] {
            let valid = r#"{"variables": [{"name": "a"}]},"#.repeat(item_count);
            let invalid = format!("\n{{\"variables\": [{variable}]}}");
            let message = parse_error(&format!(r#"{{"items": [{valid}{invalid},{invalid}]}}"#));
            assert!(message.contains("`name` at line 2 "), "{message}");
        }
    }
}

/// Inserts, deletes or replaces up to two bytes.
fn damage(text: &str, random: &mut Rng) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..random.usize(..3) {
        let position = random.usize(..bytes.len());
        if random.bool() {
            bytes.remove(position);
        }
        if random.bool() {
            bytes.insert(position, random.choice(*b"{}[],:\" 1n\x0c").unwrap());
        }
    }
    String::from_utf8(bytes).unwrap()
}

#[test]
fn a_damaged_request_is_accepted_only_if_it_is_json_and_comes_out_the_same() {
    let intact = concat!(
        r#" {"a":1 ,"variables":null,"items":[ {"b":true,"#,
        r#""variables":[{"name":"\u0061","value":[-1e3]} ]},{}],"c\n":null}"#,
    );
    let mut random = Rng::with_seed(3);
    let mut accepted = 0;

    for _ in 0..20_000 {
        let text = damage(intact, &mut random);
        let Ok(request) = Request::parse(&text) else {
            continue;
        };
        accepted += 1;

        assert!(serde_json::from_str::<IgnoredAny>(&text).is_ok(), "{text}");
        let before = serde_json::from_str::<Json>(&text).ok();
        let after = serde_json::from_str::<Json>(&request.to_json()).ok();
        assert_eq!(before, after, "{text}");
    }
    assert!(accepted > 5_000);
}
