//! Tests of generated values.

use pretty_assertions::assert_eq;

use super::yaml_helpers::{schema, value};
use crate::schema::{Validator, formats, sample};

/// Each case is a schema with its minimal and its full sample. Null stands for no sample.
fn assert_samples(cases: &[(&str, &str, &str)]) {
    for &(text, minimal, full) in cases {
        let schema = schema(text);
        assert_eq!(
            sample::minimal(&schema).unwrap_or_default(),
            value(minimal),
            "{text}"
        );
        assert_eq!(
            sample::full(&schema).unwrap_or_default(),
            value(full),
            "{text}"
        );
    }
}

#[test]
fn scalar_samples_are_valid() {
    assert_samples(&[
        ("type: string", "example", "example"),
        ("{type: boolean, default: false}", "false", "true"),
        ("{type: string, enum: ['', b]}", "''", "b"),
        (
            "{type: integer, minimum: 5, exclusiveMinimum: true}",
            "6",
            "6",
        ),
        ("{type: string, maxLength: 3}", "exa", "exa"),
        ("{type: string, format: ipv4}", "192.0.2.1", "192.0.2.1"),
        (
            r"{type: string, pattern: '^v\d+\.\d+$', minLength: 5}",
            "v11.1",
            "v11.1",
        ),
    ]);
}

#[test]
fn lists_and_objects_have_what_they_need() {
    assert_samples(&[
        ("{type: array, items: {type: integer}}", "[]", "[1]"),
        (
            "{type: array, minItems: 2, uniqueItems: true, items: {type: integer}}",
            "[1, 2]",
            "[1, 2]",
        ),
        (
            "{type: object, additionalProperties: {type: boolean}}",
            "{}",
            "{example: true}",
        ),
        (
            "{type: object, required: [a], properties: {a: {type: number}, b: {type: number}}}",
            "{a: 1}",
            "{a: 1, b: 1}",
        ),
        (
            "{type: object, properties: {a: {type: number}, b: {type: number}}, \
             oneOf: [{required: [a]}, {required: [b]}]}",
            "{a: 1}",
            "{a: 1}",
        ),
    ]);
}

#[test]
fn an_impossible_or_huge_schema_has_no_sample() {
    assert_samples(&[
        ("{type: integer, minimum: 2, maximum: 1}", "null", "null"),
        ("{type: string, minLength: 1000000000}", "null", "null"),
        (
            "{type: array, minItems: 1000000000, items: {type: boolean}}",
            "null",
            "null",
        ),
    ]);
}

#[test]
fn every_format_accepts_its_sample_and_rejects_nonsense() {
    for format in formats::FORMATS {
        assert!((format.is_valid)(format.sample), "{}", format.name);
        assert!(!(format.is_valid)("? ?"), "{}", format.name);
    }
}

#[test]
fn a_sample_is_repaired_until_its_rules_hold() {
    let pair = "type: object, properties: {a: {type: string}, b: {type: integer}}";
    let costly = "L.all(a, L.all(b, L.all(c, a + b + c > 0))) && self == 'late'"
        .replace('L', &format!("{:?}", [1; 40]));
    for (keywords, rule, expected) in [
        ("type: string", "self.startsWith('gpu-')", "gpu-"),
        ("type: string", r"self.matches('^v[0-9]+$')", "v1"),
        ("type: string", "isCIDR(self)", "10.0.0.0/24"),
        ("type: integer", "self > 40", "41"),
        (
            "type: array, items: {type: integer}",
            "size(self) > 0",
            "[1]",
        ),
        (pair, "has(self.b)", "{b: 1}"),
        (
            &format!("{pair}, required: [a]"),
            "self.a.endsWith('.org')",
            "{a: .org}",
        ),
        ("type: string", "self != self", "null"),
        ("type: string", &costly, "null"),
    ] {
        let schema = schema(&format!(
            "{{{keywords}, x-kubernetes-validations: [{{rule: \"{rule}\"}}]}}"
        ));
        let sample = sample::minimal(&schema).unwrap();
        let repaired = sample::satisfy_rules(&Validator::new(schema.into()), sample);
        assert_eq!(repaired.unwrap_or_default(), value(expected), "{rule}");
    }
}
