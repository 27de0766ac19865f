use pretty_assertions::assert_eq;

use super::*;
use crate::yaml;

fn value(text: &str) -> Value {
    yaml::parse(text).unwrap().root.to_value()
}

fn schema(text: &str) -> Schema {
    Schema::from_node(&yaml::parse(text).unwrap().root)
}

fn shown(violations: Vec<Violation>) -> String {
    let line = |it: &Violation| {
        format!("{:?} {}: {}", it.kind, it.path, it.message).replacen(" :", ":", 1)
    };
    violations.iter().map(line).collect::<Vec<_>>().join("; ")
}

fn assert_verdicts(cases: &[(&str, &str, &str)]) {
    for (text, given, expected) in cases {
        assert_eq!(
            shown(Validator::new(Arc::new(schema(text))).validate(&value(given))),
            *expected,
            "{text} {given}"
        );
    }
}

/// A validator remembers the first value that fits.
#[test]
fn a_verdict_does_not_depend_on_the_values_before_it() {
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
    let fresh = || Validator::new(Arc::new(schema(text)));
    for first in &values {
        let used = fresh();
        used.validate(first);
        assert_eq!(
            values.each_ref().map(|it| used.validate(it)),
            values.each_ref().map(|it| fresh().validate(it))
        );
    }
}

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
           raw: {x-kubernetes-preserve-unknown-fields: true}, inner: {x-kubernetes-embedded-resource: true}}}}",
    );
    let mut object = value(
        "{kind: A, x: 1, spec: {gone: null, list: [{a: 1}], raw: {b: 1}, inner: {kind: B, c: 1}}}",
    );
    let unknown: Vec<_> = resource
        .prune(&mut object)
        .iter()
        .map(ToString::to_string)
        .collect();
    assert_eq!(unknown, ["spec.inner.c", "spec.list[0].a", "x"]);
    assert_eq!(
        object,
        value("{kind: A, spec: {list: [{}], raw: {b: 1}, inner: {kind: B}}}")
    );
}

#[test]
fn keywords_are_checked() {
    let server = "{type: object, required: [url], properties: {url: {type: string}}}";
    let one_of = "{type: object, additionalProperties: {type: integer}, oneOf: [{required: [a]}, {required: [b]}]}";
    assert_verdicts(&[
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
        (
            "uniqueItems: true",
            "[1, 1]",
            "Constraint: must not hold an item twice",
        ),
        (
            "{x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}",
            "[{k: 1, v: 1}, {k: 1, v: 2}]",
            r#"Constraint [1]: repeats {"k":1}"#,
        ),
        (
            server,
            "{port: 1}",
            "Required: lacks the required field `url`; UnknownField port: has no field `port`",
        ),
        (one_of, "{a: 1}", ""),
        (
            one_of,
            "{a: 1, b: 1}",
            "Constraint: fits more than one of the schemas under `oneOf`",
        ),
        ("allOf: [{properties: {a: {maximum: 1}}}]", "[]", ""),
        (
            "not: {enum: [a]}",
            "a",
            "Constraint: fits the schema under `not`",
        ),
    ]);
}

#[test]
fn placeholders_fit_everything() {
    assert_verdicts(&[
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
    let with = |rule: &str| {
        format!(
            "{{properties: {{low: {{type: number}}, a-b: {{type: string}}}}, x-kubernetes-validations: [{rule}]}}"
        )
    };
    assert_verdicts(&[
        (&with("{rule: self.low * 0.5 == 1.0}"), "{low: 2}", ""),
        (
            &with("{rule: self.low > 2}"),
            "{low: 2}",
            "Rule: breaks the rule `self.low > 2`",
        ),
        (
            &with("{rule: 'false'}"),
            "{low: x}",
            r#"Type low: must be a number, but is the string "x""#,
        ),
        (
            &with("{rule: 'false', message: too low., fieldPath: .low}"),
            "{}",
            "Rule low: breaks a rule: too low",
        ),
        (
            &with("{rule: 'false', messageExpression: self.a__dash__b}"),
            "{a-b: why}",
            "Rule: breaks a rule: why",
        ),
        (
            &with("{rule: self.low > 2}"),
            "{}",
            "Rule: makes the rule `self.low > 2` fail: it reads `low`, which is absent",
        ),
        (
            &with("{rule: f()}"),
            "{}",
            "NotChecked: is not checked against `f()`: `f` is not known",
        ),
        (&with("{rule: self != oldSelf}"), "{}", ""),
    ]);
}

#[test]
fn transition_rules_compare_corresponding_values() {
    let validator = Validator::new(Arc::new(schema(
        "properties: {zone: &fixed {x-kubernetes-validations: [{rule: self == oldSelf, message: immutable}]},
           disks: {x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id], items: {properties: {size: *fixed}}}}",
    )));
    for (old, new, expected) in [
        (
            "{zone: a}",
            "{zone: b}",
            "Rule zone: breaks a rule: immutable",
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
            "Rule disks[0].size: breaks a rule: immutable",
        ),
    ] {
        assert_eq!(
            shown(validator.validate_update(&value(old), &value(new))),
            expected,
            "{old} {new}"
        );
    }
}

#[test]
fn faults_of_a_schema_are_found_on_their_text() {
    let rule = |rule: &str| {
        format!(
            "{{type: object, properties: {{a: {{type: string}}}}, x-kubernetes-validations: [{{rule: {rule}}}]}}"
        )
    };
    for (text, expected) in [
        ("description: a", "description! the schema has no `type`"),
        ("{type: array, default: 1}", "array! an array needs `items`"),
        (
            "{type: string, required: true}",
            "true! `required` must be a list of names, but is a boolean",
        ),
        (
            "{type: number, minimum: 0.5}",
            "0.5! `minimum` must be an integer, but is a number",
        ),
        (
            "{type: string, nullable: true}",
            "nullable? `nullable` has no effect in a variable's schema",
        ),
        (
            "{type: integer, multipleOf: 2, default: 3}",
            "multipleOf? `multipleOf` has no effect in a variable's schema",
        ),
        (
            "{type: string, pattern: (a}",
            "(a! the pattern is not a valid regular expression: a `(` is not closed",
        ),
        (
            "{type: string, oneOf: [{default: a}]}",
            "default! `default` is not allowed under `oneOf`",
        ),
        (
            "{x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}",
            "",
        ),
        (
            "{type: integer, minimum: 1, default: 0}",
            "0! the default must be at least 1, but is 0",
        ),
        (
            "{type: string, enum: [a, no]}",
            "no! the enum value must be a string, but is the boolean false",
        ),
        (
            "{type: object, default: {b: 1}}",
            "b! the default has no field `b`",
        ),
        (
            "{type: object, example: {b: 1}}",
            "b? the example has no field `b`",
        ),
        (
            "{type: '${T}', minimum: '${M}', enum: '${E}', default: '${D}'}",
            "",
        ),
        (
            "{x-kubernetes-int-or-string: true, default: 1.5}",
            "1.5? the default must be an integer or a string, but is the number 1.5",
        ),
        (
            "{type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-validations: [{rule: 'true', fieldPath: .b}]}",
            ".b! `.b` is not the path of a field of this schema",
        ),
        (
            &rule("'true', message: ' '"),
            "' '! the message of a rule must not be blank",
        ),
        (
            "{type: object, properties: {a: {type: array, items: {type: integer}, x-kubernetes-validations: [{rule: self == oldSelf}]}}}",
            "self == oldSelf! Cluster API gives a list no `oldSelf`; put the rule on the object around it",
        ),
        (&rule("self.kind != self.metadata.name"), ""),
        (
            &rule("has(self.metadata.labels)"),
            "has(self.metadata.labels)! the rule reads `labels`, which the schema does not declare",
        ),
        (
            &rule("has(self.b)"),
            "has(self.b)! the rule reads `b`, which the schema does not declare",
        ),
        (
            &rule("a == 1"),
            "a == 1! the rule reads `a`, but has only `self` and `oldSelf`",
        ),
        (
            &rule("self.a =="),
            "self.a ==! the rule does not parse: expected a value, but found the end",
        ),
        (
            &rule("self.a > 3"),
            "self.a > 3! the rule applies `>` to `string` and `int`, which it does not take",
        ),
        (
            &rule("size(self.a)"),
            "size(self.a)! the rule gives `int`, not `bool`",
        ),
        (&rule("int(self.a) > 3 && size(self.a) < 2.5"), ""),
        (
            &rule("type(self.a) == string && ip.isCanonical(self.a)"),
            "",
        ),
        (
            &rule("bool('yes')"),
            "bool('yes')! the rule has a conversion that always fails: \"yes\" is not a boolean",
        ),
    ] {
        let line = |it: &lint::SchemaFault| {
            format!(
                "{}{} {}",
                &text[it.span.range()],
                if it.certain { "!" } else { "?" },
                it.message
            )
        };
        let faults: Vec<_> = lint(&yaml::parse(text).unwrap().root)
            .iter()
            .map(line)
            .collect();
        assert_eq!(faults.join("; "), expected, "{text}");
    }
}

#[test]
fn the_rules_of_a_variable_have_a_budget_together() {
    // On a string without a bound, each costs 9.4 million.
    let rules = |count| {
        vec![format!("{{rule: \"self.matches('{}')\"}}", "a".repeat(120)); count].join(", ")
    };
    let messages = |count| {
        let schema = yaml::parse(&format!(
            "{{type: string, x-kubernetes-validations: [{}]}}",
            rules(count)
        ))
        .unwrap();
        lint(&schema.root)
            .into_iter()
            .map(|fault| fault.message)
            .collect::<Vec<_>>()
    };
    assert_eq!(messages(10), [""; 0]);
    let expected = "all rules together may cost 1.1 times as much as Kubernetes allows; \
                    this one costs most, so lower the bounds of what it reads";
    assert_eq!(messages(12), [expected]);
}

#[test]
fn samples_fit_their_schemas() {
    for (text, minimal, full) in [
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
            "{type: object, properties: {a: {type: number}, b: {type: number}}, oneOf: [{required: [a]}, {required: [b]}]}",
            "{a: 1}",
            "{a: 1}",
        ),
        ("{type: integer, minimum: 2, maximum: 1}", "null", "null"),
        ("{type: string, minLength: 1000000000}", "null", "null"),
        (
            "{type: array, minItems: 1000000000, items: {type: boolean}}",
            "null",
            "null",
        ),
    ] {
        let samples =
            [sample::minimal, sample::full].map(|sample| sample(&schema(text)).unwrap_or_default());
        assert_eq!(samples, [value(minimal), value(full)], "{text}");
    }
}

#[test]
fn every_format_accepts_its_sample_and_refuses_nonsense() {
    for format in formats::FORMATS {
        assert!(
            (format.test)(format.sample) && !(format.test)("? ?"),
            "{}",
            format.name
        );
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
        let repaired = sample::repaired(&Validator::new(schema.into()), sample);
        assert_eq!(repaired.unwrap_or_default(), value(expected), "{rule}");
    }
}
