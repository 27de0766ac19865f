//! Checks on which places single templates read the variable `x`.

use pretty_assertions::assert_eq;

use crate::analysis::Settings;
use crate::testing::{analysis, check, completed};

const VARIABLES: &str = "variables:
- {name: x, required: false, schema: {openAPIV3Schema: {type: string, default: a}}}
- {name: gpuX, required: false, schema: {openAPIV3Schema: {type: string, default: a}}}
- {name: flag, required: false, schema: {openAPIV3Schema: {type: boolean}}}
- name: names
  required: false
  schema: {openAPIV3Schema: {type: array, items: {type: string}}}
- name: proxy
  required: true
  schema: {openAPIV3Schema: {type: object, required: [host], properties: {host: {type: string}}}}
";

/// Writes a class with one patch for the control plane and the classes `general` and `gpu`. In the
/// code, `CP` is a test for the control plane and `CLASS` is the worker class.
fn class(enabled_if: &str, template: &str) -> String {
    let patch = format!(
        "patches:
- name: p
  enabledIf: '{enabled_if}'
  definitions:
  - selector: *machines
    jsonPatches: [{{op: add, path: /spec/template/spec/size, valueFrom: {{template: '{template}'}}}}]
"
    );
    let patch = patch.replace("CP", "$.builtin.controlPlane").replace(
        "CLASS",
        r#"($.builtin.machineDeployment.class | default "")"#,
    );
    completed(&format!("{VARIABLES}{patch}"))
}

/// Lists the places that read a variable, with a `?` where that is not certain.
fn places_reading(class: &str, variable: &str) -> String {
    let analysis = analysis(class, Settings::default());
    let analyzed = &analysis.classes.all[0];
    let usage = &analyzed.usage;
    let variable = &usage.variables[analyzed.class.variable_id(variable).unwrap()];

    let mut places = Vec::new();
    for (id, place) in analyzed.class.places.iter_enumerated() {
        let mut reads = usage.graph.reads_of(variable.node);
        reads.retain(|edge| usage.places_of(*edge).any(|other| other == id));
        let name = place.name.trim_start_matches("machineDeployment:");
        if reads.iter().any(|edge| !usage.is_undecided(*edge, id)) {
            places.push(name.to_owned());
        } else if !reads.is_empty() {
            places.push(format!("{name}?"));
        }
    }
    places.join(" ")
}

#[track_caller]
fn assert_reads(template: &str, expected: &str) {
    let places = places_reading(&class("true", template), "x");
    assert_eq!(places, expected, "{template}");
}

#[test]
fn a_table_gives_each_place_only_its_own_entry() {
    assert_reads(r#"{{ get (dict "gpu" .x "general" .gpuX) CLASS }}"#, "gpu");
    assert_reads(
        r#"{{ dig CLASS "a" .x (dict "gpu" (dict "a" 1)) }}"#,
        "controlPlane general",
    );
    assert_reads(
        r#"{{ pluck CLASS (dict "general" .x) | first }}"#,
        "general",
    );
    assert_reads(
        r#"{{ get (dict "a" .x) .gpuX }}"#,
        "controlPlane general gpu",
    );
}

#[test]
fn an_object_is_not_read_where_the_place_selects_a_field_that_it_cannot_have() {
    let key = r#"(ternary "host" CLASS (empty CLASS))"#;
    let class = class("true", &format!("a{{{{ get .proxy {key} }}}}"));
    assert_eq!(places_reading(&class, "proxy"), "controlPlane");
}

#[test]
fn a_computed_name_is_followed() {
    let class = class("true", r#"{{ index . (printf "%sX" CLASS) }}"#);
    assert_eq!(places_reading(&class, "gpuX"), "gpu");
    assert_eq!(places_reading(&class, "x"), "");
}

#[test]
fn a_discarded_value_is_not_read() {
    assert_reads(
        r#"{{ $v := .x | default "m" }}{{ if CP }}{{ $v = "l" }}{{ end }}{{ $v }}"#,
        "general gpu",
    );
    assert_reads(r#"{{ and CP .x | default "m" }}"#, "controlPlane");
    assert_reads(r#"{{ coalesce CP.name .x }}"#, "general gpu");
    assert_reads(r#"{{ $_ := set (dict) "a" .x }}"#, "");
}

#[test]
fn a_test_counts_only_where_its_branches_differ() {
    assert_reads(
        "{{ with .x }}{{ if CP }}{{ . }}{{ end }}{{ end }}",
        "controlPlane",
    );
    assert_reads(
        "{{ if .x }}{{ if CP }}a{{ else }}b{{ end }}{{ else }}b{{ end }}",
        "controlPlane",
    );
    assert_reads(
        r#"{{ if not .x }}{{ if CP }}{{ $_ := fail "no x" }}{{ end }}{{ end }}"#,
        "controlPlane",
    );
}

#[test]
fn loops_are_followed_across_iterations() {
    assert_reads(
        "{{ range .names }}{{ if CP }}{{ continue }}{{ end }}{{ $.x }}{{ end }}",
        "general gpu",
    );
    assert_reads(
        "{{ range .names }}{{ . }}{{ if and CP (eq . $.x) }}{{ break }}{{ end }}{{ end }}",
        "controlPlane",
    );
    assert_reads(
        r#"{{ $a := "" }}{{ $b := "" }}{{ range .names }}{{ $a }}{{ $a = $b }}
           {{- if CP }}{{ $b = $.x }}{{ end }}{{ end }}"#,
        "controlPlane",
    );
}

#[test]
fn a_write_is_seen_through_every_name_of_the_map() {
    assert_reads(
        r#"{{ $a := dict }}{{ $b := $a }}{{ if CP }}{{ $_ := set $b "k" .x }}{{ end }}{{ $a }}"#,
        "controlPlane",
    );
    assert_reads(
        r#"{{ $_ := set .proxy "k" .x }}{{ if CP }}{{ toJson .proxy }}{{ end }}"#,
        "controlPlane",
    );
    assert_reads(
        r#"{{ $a := dict }}{{ $_ := set (list $a | uniq | first) "k" .x }}{{ $a }}"#,
        "controlPlane? general? gpu?",
    );
}

#[test]
fn copies_of_the_root_keep_its_variables_apart() {
    assert_reads(r#"{{ pick . "gpuX" | toJson }}"#, "");
    assert_reads(r#"{{ omit . "x" | toJson }}"#, "");
    assert_reads(
        "{{ $all := merge (dict) . }}{{ if CP }}{{ $all.x }}{{ end }}",
        "controlPlane",
    );
}

#[test]
fn what_cannot_be_decided_is_only_possible() {
    assert_reads(
        "{{ if has CLASS .names }}{{ .x }}{{ end }}",
        "controlPlane? general? gpu?",
    );
    assert_reads(
        r#"{{ $new := semverCompare ">1" .x }}{{ if CP }}{{ $new }}{{ end }}"#,
        "controlPlane general? gpu?",
    );
    assert_reads(
        "a{{ if .x }} {{ if CP }}b{{ end }}{{ end }}",
        "controlPlane general? gpu?",
    );
}

#[test]
fn an_enabled_if_reads_a_variable_only_where_that_can_switch_the_patch() {
    let on_gpu = class(r#"{{ and .flag (eq CLASS "gpu") }}"#, "{{ .x }}");
    assert_eq!(places_reading(&on_gpu, "flag"), "gpu");
    assert_eq!(places_reading(&on_gpu, "x"), "gpu");

    let always_on_gpu = class(r#"{{ or .flag (eq CLASS "gpu") }}"#, "{{ .x }}");
    assert_eq!(
        places_reading(&always_on_gpu, "flag"),
        "controlPlane general"
    );
    assert_eq!(
        places_reading(&always_on_gpu, "x"),
        "controlPlane general gpu"
    );
}

fn errors(template: &str) -> Vec<String> {
    let findings = check(&class("true", template), None);
    let errors = findings.iter().filter(|finding| finding.is_error());
    errors.map(|finding| finding.rule().to_owned()).collect()
}

#[test]
fn an_absent_builtin_is_an_error_only_if_it_is_printed() {
    let versions = "list CP.version .builtin.machineDeployment.version";
    for pipeline in ["compact | first", r#"join """#] {
        let template = format!("{{{{ {versions} | {pipeline} }}}}");
        assert_eq!(errors(&template), [""; 0], "{template}");
    }

    let printed = format!("{{{{ {versions} | first }}}}");
    assert_eq!(errors(&printed), ["builtin-out-of-scope"]);
}

#[test]
fn a_field_of_a_replaced_entry_need_not_be_in_the_schema() {
    let template = r#"{{ $all := dict "proxy" .proxy }}
        {{- $_ := set $all "proxy" (merge (dict "port" "1") .proxy) }}{{ $all.proxy.port }}"#;
    assert_eq!(errors(template), [""; 0]);
}
