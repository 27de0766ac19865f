//! Tests of defaulting and pruning.

use pretty_assertions::assert_eq;

use super::yaml_helpers::{schema, value};
use crate::value::TextMode;

#[test]
fn defaults_fill_what_exists() {
    let nested = "{properties: {a: {properties: {b: {default: 1}}}}}";
    for (text, given, expected) in [
        (nested, "{}", "{}"),
        (nested, "{a: {}}", "{a: {b: 1}}"),
        (nested, "{a: {b: null}}", "{a: {b: 1}}"),
        (
            "{default: {}, properties: {b: {default: 1}}}",
            "null",
            "{b: 1}",
        ),
        (
            "{properties: {b: {default: 1, nullable: true}}}",
            "{b: null}",
            "{b: null}",
        ),
        ("{items: {default: 1}}", "[null, 2]", "[1, 2]"),
        (
            "{additionalProperties: {properties: {b: {default: 1}}}}",
            "{k: {}}",
            "{k: {b: 1}}",
        ),
    ] {
        let mut defaulted = value(given);
        schema(text).apply_defaults(&mut defaulted);
        assert_eq!(defaulted, value(expected), "{text} {given}");
    }
}

#[test]
fn what_needs_no_default_stays_shared() {
    let original = value("{a: {b: 2}}");
    let mut defaulted = original.clone();
    schema("{properties: {a: {properties: {b: {default: 1}}}, c: {default: 1}}}")
        .apply_defaults(&mut defaulted);
    assert!(std::ptr::eq(
        original.get("a").unwrap().as_map().unwrap(),
        defaulted.get("a").unwrap().as_map().unwrap()
    ));
}

#[test]
fn pruning_drops_unknown_fields_and_nulls() {
    let resource = schema(
        "properties: {spec: {properties: {gone: {type: string}, list: {items: {type: object}},
           raw: {x-kubernetes-preserve-unknown-fields: true}, \
            inner: {x-kubernetes-embedded-resource: true}}}}",
    );
    let mut object = value(
        "{kind: A, x: 1, spec: {gone: null, list: [{a: 1}], raw: {b: 1}, inner: {kind: B, c: 1}}}",
    );
    let unknown: Vec<_> = resource
        .prune(&mut object, TextMode::Placeholders)
        .iter()
        .map(ToString::to_string)
        .collect();
    assert_eq!(unknown, ["spec.inner.c", "spec.list[0].a", "x"]);
    assert_eq!(
        object,
        value("{kind: A, spec: {list: [{}], raw: {b: 1}, inner: {kind: B}}}")
    );
}
