//! Tests of the checks on a variable's schema.

use pretty_assertions::assert_eq;

use crate::schema::lint;
use crate::yaml;

/// Prints each problem after the text that it points at. `!` marks a problem for which the class is
/// sure to be rejected, and `?` any other.
fn problems(text: &str) -> String {
    let mut lines = Vec::new();
    for problem in lint(&yaml::parse(text).unwrap().root) {
        let source = &text[problem.span.range()];
        let mark = if problem.causes_rejection { '!' } else { '?' };
        lines.push(format!("{source}{mark} {}", problem.message));
    }
    lines.join("; ")
}

/// Makes the schema of an object with a string `a` and one rule.
fn with_rule(rule: &str) -> String {
    format!(
        "{{type: object, properties: {{a: {{type: string}}}}, \
         x-kubernetes-validations: [{{rule: {rule}}}]}}"
    )
}

/// Each case is a schema and the problems that are expected.
fn assert_problems(cases: &[(&str, &str)]) {
    for &(text, expected) in cases {
        assert_eq!(problems(text), expected, "{text}");
    }
}

#[test]
fn keywords_and_structure_are_checked() {
    assert_problems(&[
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
    ]);
}

#[test]
fn defaults_examples_and_enum_values_are_validated() {
    assert_problems(&[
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
    ]);
}

#[test]
fn the_fields_and_the_position_of_a_rule_are_checked() {
    assert_problems(&[
        (
            "{type: object, x-kubernetes-preserve-unknown-fields: true, \
             x-kubernetes-validations: [{rule: 'true', fieldPath: .b}]}",
            ".b! `.b` is not the path of a field of this schema",
        ),
        (
            &with_rule("'true', message: ' '"),
            "' '! the message of a rule must not be blank",
        ),
        (
            "{type: object, properties: {a: {type: array, items: {type: integer}, \
             x-kubernetes-validations: [{rule: self == oldSelf}]}}}",
            "self == oldSelf! Cluster API has no `oldSelf` for a list; \
             move the rule to the parent object",
        ),
    ]);
}

#[test]
fn rules_are_type_checked() {
    assert_problems(&[
        (&with_rule("self.kind != self.metadata.name"), ""),
        (
            &with_rule("has(self.metadata.labels)"),
            "has(self.metadata.labels)! the rule reads `labels`, which the schema does not declare",
        ),
        (
            &with_rule("has(self.b)"),
            "has(self.b)! the rule reads `b`, which the schema does not declare",
        ),
        (
            &with_rule("a == 1"),
            "a == 1! the rule reads `a`, but only `self` and `oldSelf` are available",
        ),
        (
            &with_rule("self.a =="),
            "self.a ==! the rule does not parse: expected a value, but found the end",
        ),
        (
            &with_rule("self.a > 3"),
            "self.a > 3! the rule applies `>` to unsupported types: `string` and `int`",
        ),
        (
            &with_rule("size(self.a)"),
            "size(self.a)! the rule must return `bool`, but returns `int`",
        ),
        (&with_rule("int(self.a) > 3 && size(self.a) < 2.5"), ""),
        (
            &with_rule("type(self.a) == string && ip.isCanonical(self.a)"),
            "",
        ),
        (
            &with_rule("bool('yes')"),
            "bool('yes')! the rule has a conversion that always fails: \"yes\" is not a boolean",
        ),
    ]);
}

#[test]
fn the_rules_of_a_variable_have_a_budget_together() {
    // On a string without a bound, each costs 9.4 million.
    let rule = format!("{{rule: \"self.matches('{}')\"}}", "a".repeat(120));
    let messages = |rule_count: usize| -> Vec<String> {
        let rules = vec![rule.as_str(); rule_count].join(", ");
        let text = format!("{{type: string, x-kubernetes-validations: [{rules}]}}");
        let problems = lint(&yaml::parse(&text).unwrap().root);
        problems
            .into_iter()
            .map(|problem| problem.message)
            .collect()
    };

    assert_eq!(messages(10), Vec::<String>::new());
    let expected = "all rules together may cost 1.1 times as much as Kubernetes allows; \
                    this rule costs the most, so lower the size limits of the fields that it reads";
    assert_eq!(messages(12), [expected]);
}
