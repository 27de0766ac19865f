//! Guards that test the place, and the exploration of patches that are hard to switch on.

use crate::support::{Scratch, edited, example};

/// The findings on the shop's class when its last patch has other variables, another switch and another operation.
fn findings(variable: &str, switch: &str, path: &str, template: &str) -> Vec<String> {
    let class = edited(
        &example("shop/class.yaml"),
        "  patches:\n",
        &format!("  - {{name: it, {variable}}}\n  patches:\n"),
    );
    let selector = "{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: MetalMachineTemplate, \
                    matchResources: {controlPlane: true, machineDeploymentClass: {names: ['*']}}}";
    let operation = format!(
        "{{op: add, path: /spec/template/spec/{path}, valueFrom: {{template: '{template}'}}}}"
    );
    let patch = format!(
        "  - {{name: it, enabledIf: '{switch}', definitions: [{{selector: {selector}, jsonPatches: [{operation}]}}]}}\n"
    );
    let class = edited(&class, "\n---\n", &format!("\n{patch}---\n"));
    let report = Scratch::new().pipe("check --format json -", &class).json();
    let show = |it: &serde_json::Value| {
        format!(
            "{}[{}]",
            it["severity"].as_str().unwrap(),
            it["rule"].as_str().unwrap()
        )
    };
    report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(show)
        .collect()
}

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
        assert_eq!(
            findings(
                &tagged,
                "true",
                "note",
                &format!("a{{{{ if {guard} }}}}{{{{ .it }}}}{{{{ end }}}}")
            )
            .join(" "),
            expected,
            "{guard}"
        );
    }
}

#[test]
fn a_builtin_that_is_only_tested_or_defaulted_is_no_error() {
    for template in [
        "{{ .builtin.controlPlane.replicas | int | default 1 }}",
        r#"{{ has .builtin.machineDeployment.class (list "gpu") | ternary "a" "b" }}"#,
        "{{ $count := int .builtin.controlPlane.replicas }}{{ if $count }}{{ $count }}{{ end }}",
    ] {
        assert_eq!(
            findings(
                &schema("type: string"),
                "true",
                "note",
                &format!("a{{{{ .it }}}}{template}")
            ),
            [""; 0],
            "{template}"
        );
    }
}

#[test]
fn type_tests_and_writes_are_followed_through_other_names() {
    let helper = r#"{{ if or (kindIs "slice" .it) (kindIs "map" .it) }}{{ range .it }}a{{ end }}{{ else }}b{{ end }}"#;
    assert_eq!(
        findings(&schema("type: string"), "true", "note", helper),
        [""; 0]
    );
    for alias in [
        "{{ $to := dict }}{{ $to = .it }}",
        "{{ $to := dict }}{{ range until 1 }}{{ $to = $.it }}{{ end }}",
        "{{ $to := first (list .it) }}",
    ] {
        let template = format!(r#"{alias}{{{{ $_ := set $to "port" 1 }}}}{{{{ .it.port }}}}"#);
        assert_eq!(
            findings(&schema("type: object"), "true", "note", &template),
            [""; 0],
            "{alias}"
        );
    }
}

#[test]
fn a_fault_behind_a_computed_switch_is_found() {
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
fn a_patch_that_was_never_on_is_a_gap() {
    let switch = r#"{{ eq (sha1sum .it) "0" }}"#;
    assert_eq!(
        findings(&schema("type: string"), switch, "absent/note", "a"),
        ["note[not-checked]"]
    );
}
