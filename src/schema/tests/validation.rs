//! Tests of validating values against keywords and CEL rules.

use pretty_assertions::assert_eq;

use super::yaml_helpers::{validator, value};
use crate::schema::Violation;
use crate::value::TextMode;

/// Prints the kind, the path and the message of each violation.
fn describe(violations: &[Violation]) -> String {
    let mut lines = Vec::new();
    for violation in violations {
        let heading = format!("{:?} {}", violation.kind, violation.path);
        lines.push(format!("{}: {}", heading.trim_end(), violation.message));
    }
    lines.join("; ")
}

/// Each case is a schema, a value, and the violations that are expected.
fn assert_violations(cases: &[(&str, &str, &str)]) {
    for (schema, given, expected) in cases {
        let violations = validator(schema).validate(&value(given), TextMode::Placeholders);
        assert_eq!(describe(&violations), *expected, "{schema} {given}");
    }
}

/// A validator remembers the first valid value.
#[test]
fn a_result_does_not_depend_on_the_values_before_it() {
    let text = "{type: object, properties: {a: {type: string, pattern: '^a'}, n: {type: number}},
        x-kubernetes-validations: [{rule: 'self.n > 1.0'}]}";
    let values = [
        "{a: ab, n: 2}",
        "{a: ba, n: 2}",
        "{a: ab, n: 1}",
        "{a: '${A}', n: '${N}'}",
        "{a: a, n: 2.0}",
    ]
    .map(value);
    let fresh = || validator(text);
    for first in &values {
        let used = fresh();
        used.validate(first, TextMode::Placeholders);
        for next in &values {
            assert_eq!(
                used.validate(next, TextMode::Placeholders),
                fresh().validate(next, TextMode::Placeholders)
            );
        }
    }
}

#[test]
fn types_and_enums_are_checked() {
    assert_violations(&[
        (
            "type: integer",
            "abc",
            r#"Type: must be an integer, but is the string "abc""#,
        ),
        ("type: integer", "2.0", ""),
        (
            "type: string",
            "null",
            "Type: must be a string, but is null",
        ),
        ("{type: string, nullable: true}", "null", ""),
        (
            "x-kubernetes-int-or-string: true",
            "true",
            "Type: must be an integer or a string, but is the boolean true",
        ),
        (
            "enum: [north, south]",
            "east",
            r#"Enum: must be one of "north" and "south", but is "east""#,
        ),
    ]);
}

#[test]
fn numbers_and_strings_are_checked() {
    assert_violations(&[
        (
            "{minimum: 1, exclusiveMinimum: true}",
            "1",
            "Constraint: must be more than 1, but is 1",
        ),
        (
            "maxLength: 2",
            "äöü",
            "TooLong: must have at most 2 characters, but has 3",
        ),
        (
            r"pattern: '^\d+$'",
            "x",
            r#"Constraint: must match `^\d+$`, but is "x""#,
        ),
        (
            "{pattern: '(', minLength: 2}",
            "x",
            "Constraint: must have at least 2 characters, but has 1",
        ),
        (
            r"pattern: '(?i)^a\b'",
            "b",
            r#"Constraint: must match `(?i)^a\b`, but is "b""#,
        ),
        (r"pattern: '(?i)^a\b'", "A", ""),
        (
            "format: cidr",
            "10.0.0.0",
            r#"Constraint: must be a CIDR, but is "10.0.0.0""#,
        ),
        ("format: date-time", "'2024-01-02T03:04:05.5Z'", ""),
        ("format: regex", "(", ""),
    ]);
}

#[test]
fn lists_objects_and_junctors_are_checked() {
    let server = "{type: object, required: [url], properties: {url: {type: string}}}";
    let one_of = "{type: object, additionalProperties: {type: integer}, \
     oneOf: [{required: [a]}, {required: [b]}]}";
    assert_violations(&[
        (
            "uniqueItems: true",
            "[1, 1]",
            "Constraint: must not contain duplicate items",
        ),
        (
            "{x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}",
            "[{k: 1, v: 1}, {k: 1, v: 2}]",
            r#"Constraint [1]: is a duplicate of {"k":1}"#,
        ),
        (
            server,
            "{port: 1}",
            "Required: is missing the required field `url`; UnknownField port: has no field `port`",
        ),
        (one_of, "{a: 1}", ""),
        (
            one_of,
            "{a: 1, b: 1}",
            "Constraint: matches more than one of the schemas under `oneOf`",
        ),
        ("allOf: [{properties: {a: {maximum: 1}}}]", "[]", ""),
        (
            "not: {enum: [a]}",
            "a",
            "Constraint: must not match the schema under `not`",
        ),
    ]);
}

#[test]
fn placeholders_fit_everything() {
    assert_violations(&[
        ("{type: integer, minimum: 1}", "${N}", ""),
        ("{type: integer, minimum: '${N}'}", "0", ""),
        ("enum: [a, '${B}']", "c", ""),
        (
            "{type: object, required: [a], properties: {a: {}}}",
            "{'${KEY}': 1}",
            "",
        ),
        (
            "{items: {type: string}, anyOf: [{items: {enum: [a]}}]}",
            "['${A}']",
            "",
        ),
        (
            "{items: {type: string}, x-kubernetes-validations: [{rule: '\"a\" in self'}]}",
            "['${A}']",
            "",
        ),
    ]);
}

#[test]
fn rules_run_on_values_typed_by_the_schema() {
    let with_rule = |rule: &str| {
        format!(
            "{{properties: {{low: {{type: number}}, a-b: {{type: string}}}}, \
             x-kubernetes-validations: [{rule}]}}"
        )
    };
    assert_violations(&[
        (&with_rule("{rule: self.low * 0.5 == 1.0}"), "{low: 2}", ""),
        (
            &with_rule("{rule: self.low > 2}"),
            "{low: 2}",
            "Rule: fails the validation rule `self.low > 2`",
        ),
        (
            &with_rule("{rule: 'false'}"),
            "{low: x}",
            r#"Type low: must be a number, but is the string "x""#,
        ),
        (
            &with_rule("{rule: 'false', message: too low., fieldPath: .low}"),
            "{}",
            "Rule low: fails a validation rule: too low",
        ),
        (
            &with_rule("{rule: 'false', messageExpression: self.a__dash__b}"),
            "{a-b: why}",
            "Rule: fails a validation rule: why",
        ),
        (
            &with_rule("{rule: self.low > 2}"),
            "{}",
            "Rule: causes an error in the rule `self.low > 2`: it reads `low`, which is not set",
        ),
        (
            &with_rule("{rule: f()}"),
            "{}",
            "NotChecked: is not checked against `f()`: `f` is not known",
        ),
        (&with_rule("{rule: self != oldSelf}"), "{}", ""),
    ]);
}

#[test]
fn transition_rules_compare_corresponding_values() {
    let validator = validator(
        "properties: {zone: &fixed {x-kubernetes-validations: [{rule: self == oldSelf, \
         message: immutable}]},
           disks: {x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id], \
            items: {properties: {size: *fixed}}}}",
    );
    for (old, new, expected) in [
        (
            "{zone: a}",
            "{zone: b}",
            "Rule zone: fails a validation rule: immutable",
        ),
        ("{}", "{zone: b}", ""),
        ("{zone: '${Z}'}", "{zone: b}", ""),
        (
            "{disks: [{id: 1, size: 1}]}",
            "{disks: [{id: 2, size: 2}, {id: 1, size: 1}]}",
            "",
        ),
        (
            "{disks: [{id: 1, size: 1}]}",
            "{disks: [{id: 1, size: 2}]}",
            "Rule disks[0].size: fails a validation rule: immutable",
        ),
    ] {
        assert_eq!(
            describe(&validator.validate_update(&value(old), &value(new), TextMode::Placeholders)),
            expected,
            "{old} {new}"
        );
    }
}
