//! Guards that test the place, and the exploration of patches that are hard to enable.

use crate::support::{Scratch, edited, example};

const NO_FINDINGS: [&str; 0] = [];

const MACHINES: &str = "{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, \
    kind: MetalMachineTemplate, \
    matchResources: {controlPlane: true, machineDeploymentClass: {names: ['*']}}}";

/// The findings on the shop's class with one more variable, `it`, and one more patch on machines.
fn findings(variable: &str, enabled_if: &str, path: &str, template: &str) -> Vec<String> {
    let value = format!("valueFrom: {{template: '{template}'}}");
    let operation = format!("{{op: add, path: /spec/template/spec/{path}, {value}}}");
    let definition = format!("{{selector: {MACHINES}, jsonPatches: [{operation}]}}");
    let patch = format!("{{name: it, enabledIf: '{enabled_if}', definitions: [{definition}]}}");

    let class = edited(
        &example("shop/class.yaml"),
        "  patches:\n",
        &format!("  - {{name: it, {variable}}}\n  patches:\n"),
    );
    let class = edited(&class, "\n---\n", &format!("\n  - {patch}\n---\n"));
    Scratch::new()
        .pipe("check --format json -", &class)
        .verdicts()
}

/// The fields of a required variable with these keywords in its schema.
fn schema(keywords: &str) -> String {
    format!("required: true, schema: {{openAPIV3Schema: {{{keywords}}}}}")
}

#[test]
fn a_read_outside_its_scope_is_an_error_only_when_it_is_sure() {
    let tagged = format!("scope: 'machineDeployment:gpu', {}", schema("type: string"));
    let class = r#"(.builtin.machineDeployment.class | default "")"#;
    for (guard, expected) in [
        (format!(r#"hasPrefix "gp" {class}"#), ""),
        (
            format!(r#"hasPrefix "g" {class}"#),
            "error[use-out-of-scope]",
        ),
        (format!("eq {class} .site"), "warning[use-out-of-scope]"),
        (r#"eq .site "oslo""#.to_owned(), "error[use-out-of-scope]"),
    ] {
        let template = format!("a{{{{ if {guard} }}}}{{{{ .it }}}}{{{{ end }}}}");
        let found = findings(&tagged, "true", "note", &template);
        assert_eq!(found.join(" "), expected, "{guard}");
    }
}

#[test]
fn a_builtin_that_is_only_tested_or_defaulted_is_no_error() {
    for template in [
        "{{ .builtin.controlPlane.replicas | int | default 1 }}",
        r#"{{ has .builtin.machineDeployment.class (list "gpu") | ternary "a" "b" }}"#,
        "{{ $count := int .builtin.controlPlane.replicas }}{{ if $count }}{{ $count }}{{ end }}",
    ] {
        let template = format!("a{{{{ .it }}}}{template}");
        let found = findings(&schema("type: string"), "true", "note", &template);
        assert_eq!(found, NO_FINDINGS, "{template}");
    }
}

#[test]
fn type_tests_and_writes_are_followed_through_other_names() {
    let helper = concat!(
        r#"{{ if or (kindIs "slice" .it) (kindIs "map" .it) }}"#,
        "{{ range .it }}a{{ end }}{{ else }}b{{ end }}"
    );
    assert_eq!(
        findings(&schema("type: string"), "true", "note", helper),
        NO_FINDINGS
    );
    for alias in [
        "{{ $to := dict }}{{ $to = .it }}",
        "{{ $to := dict }}{{ range until 1 }}{{ $to = $.it }}{{ end }}",
        "{{ $to := first (list .it) }}",
    ] {
        let template = format!(r#"{alias}{{{{ $_ := set $to "port" 1 }}}}{{{{ .it.port }}}}"#);
        assert_eq!(
            findings(&schema("type: object"), "true", "note", &template),
            NO_FINDINGS,
            "{alias}"
        );
    }
}

#[test]
fn a_problem_behind_a_computed_condition_is_found() {
    for (keywords, test) in [
        ("type: integer", "gt (int .it) 4"),
        ("type: string", r#"hasPrefix "eu-" .it"#),
        ("type: string", r#"regexMatch "^[a-c]{3}-[0-9]$" .it"#),
        ("type: array, items: {type: string}", r#"has "gpu" .it"#),
        (
            "type: string",
            r#"and .it (semverCompare "<1.29" .builtin.cluster.topology.version)"#,
        ),
        (
            "type: string",
            r#"and .it (hasSuffix "-prod" .builtin.cluster.name)"#,
        ),
        (
            "type: string",
            "and .it (gt (int .builtin.controlPlane.replicas) 3)",
        ),
    ] {
        let found = findings(
            &schema(keywords),
            &format!("{{{{ {test} }}}}"),
            "absent/note",
            "a",
        );
        assert!(
            found.contains(&"warning[path-missing]".to_owned()),
            "{test}: {found:?}"
        );
    }
    let older =
        r#"{{ if semverCompare "<1.30.2" .builtin.cluster.topology.version }}[{{ end }}{{ .it }}"#;
    assert_eq!(
        findings(&schema("type: boolean"), "true", "note", older),
        ["warning[output-not-yaml]"]
    );
}

#[test]
fn a_patch_that_was_never_enabled_is_a_gap() {
    let enabled_if = r#"{{ eq (sha1sum .it) "0" }}"#;
    assert_eq!(
        findings(&schema("type: string"), enabled_if, "absent/note", "a"),
        ["note[not-checked]"]
    );
}
