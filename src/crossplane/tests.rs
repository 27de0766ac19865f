//! Tests of Crossplane's usage graph, limits and request filter. The rules have their fixtures in
//! `testdata/rules`.

use fastrand::Rng;
use pretty_assertions::assert_eq;
use serde_json::{Map as JsonMap, Value as Json, json};

use super::filter::{Pipelines, Trimmed};
use super::steps::TEMPLATE_OPTIONS;
use crate::analysis::Settings;
use crate::finding::{Diagnostic, Severity};
use crate::graph::Certainty;
use crate::lang::gotemplate;
use crate::limits;
use crate::testing::{analysis, check};
use crate::value::Value;

const XRD: &str = include_str!("../../examples/site/definition.yaml");
const COMPOSITION: &str = include_str!("../../examples/site/composition.yaml");
/// The start of a template that calls the XR's `spec` `$s`.
const BIND_SPEC: &str = "{{ $s := .observed.composite.resource.spec }}";

/// The name of the first step of each Composition that [`composition`] builds.
const STEP: &str = "first";

fn step(name: &str, input: &Json) -> Json {
    json!({"step": name, "functionRef": {"name": "function"}, "input": input})
}

fn pipeline(steps: &[Json]) -> String {
    let composition = json!({
        "apiVersion": "apiextensions.crossplane.io/v1",
        "kind": "Composition",
        "metadata": {"name": "site"},
        "spec": {
            "compositeTypeRef": {"apiVersion": "example.org/v1", "kind": "Site"},
            "pipeline": steps,
        },
    });
    composition.to_string()
}

/// Returns a Composition with one step, which has this input.
fn composition(input: &Json) -> String {
    pipeline(&[step(STEP, input)])
}

fn template_input(text: &str) -> Json {
    json!({
        "apiVersion": "gotemplating.fn.crossplane.io/v1beta1",
        "kind": "GoTemplate",
        "source": "Inline",
        "inline": {"template": text},
    })
}

/// Returns an input for function-patch-and-transform with one resource, to which it adds a `base`.
fn patch_input(mut resource: Json) -> Json {
    resource["base"] = json!({"kind": "Secret"});
    json!({
        "apiVersion": "pt.fn.crossplane.io/v1beta1",
        "kind": "Resources",
        "resources": [resource],
    })
}

/// Returns a request for an XR with this `spec`.
fn request(spec: Json) -> Json {
    let resource = json!({"apiVersion": "example.org/v1", "kind": "Site", "spec": spec});
    json!({"observed": {"composite": {"resource": resource}}})
}

/// Trims a request for [`STEP`]. Returns `None` if the step is opaque.
fn trim(pipelines: &Pipelines, request: &Json) -> Option<Json> {
    match pipelines.trim(STEP, &request.to_string()).unwrap() {
        Trimmed::Json(json) => Some(serde_json::from_str(&json).unwrap()),
        Trimmed::Opaque => None,
    }
}

fn trim_for_input(input: &Json, request: &Json) -> Option<Json> {
    let analysis = analysis(&composition(input), Settings::default());
    trim(&Pipelines::new(&analysis.index), request)
}

fn with_xrd(composition: &str) -> String {
    format!("{XRD}---\n{composition}")
}

/// Returns the errors and the warnings.
fn findings(composition: &str) -> Vec<Diagnostic> {
    let mut findings = check(&with_xrd(composition), None);
    findings.retain(|finding| finding.severity() != Severity::Note);
    findings
}

fn rule_ids(composition: &str) -> Vec<String> {
    findings(composition)
        .iter()
        .map(|finding| finding.rule().to_owned())
        .collect()
}

#[test]
fn an_opaque_step_may_read_every_input() {
    let input = patch_input(json!({"name": "page", "patches": [{"fromFieldPath": "spec.title"}]}));
    let custom = json!({"step": "custom", "functionRef": {"name": "function"}});
    let text = with_xrd(&pipeline(&[step(STEP, &input), custom]));
    let analysis = analysis(&text, Settings::default());
    let graph = &analysis.others.graphs[0];

    let mut inputs = Vec::new();
    for (index, node, input) in graph.inputs() {
        assert_eq!(input.inferred, None);
        let named = graph.names(&graph.places_reading(index, Certainty::Named));
        let opaque = graph.names(&graph.places_reading(index, Certainty::Opaque));
        inputs.push((node.name.as_str(), named, opaque));
    }
    assert_eq!(
        inputs,
        [
            ("title", vec!["page"], vec!["custom"]),
            ("replicas", vec![], vec!["custom"]),
            ("adminToken", vec![], vec!["custom"]),
        ]
    );
}

#[test]
fn a_condition_makes_a_step_opaque() {
    let condition = "observed.composite.resource.spec.replicas > 1";
    let input = patch_input(json!({"name": "page", "condition": condition}));

    assert_eq!(findings(&composition(&input)), []);
    assert_eq!(
        trim_for_input(&input, &request(json!({"replicas": 2}))),
        None
    );
}

#[test]
fn a_template_that_exceeds_a_limit_leaves_its_composition_partly_checked() {
    // Each of seven definitions calls the next one 40 times.
    let mut exponential = String::new();
    for level in 0..7 {
        let calls = format!("{{{{ template \"t{}\" . }}}}", level + 1).repeat(40);
        exponential += &format!("{{{{ define \"t{level}\" }}}}{calls}{{{{ end }}}}");
    }
    exponential += "{{ template \"t0\" . }}";
    // This write never happens, and must not be reported just because the analysis stopped early.
    exponential += "{{ if false }}\napiVersion: example.org/v1\nkind: Site\n";
    exponential += "status:\n  retired: true\n{{ end }}";

    let too_deep = "{{ if . }}".repeat(limits::DEPTH + 1) + &"{{ end }}".repeat(limits::DEPTH + 1);

    for template in [exponential, too_deep] {
        let composition = composition(&template_input(&template));
        let findings = findings(&composition);
        let [finding] = &findings[..] else {
            panic!("expected one finding, but got {findings:?}");
        };
        assert_eq!(finding.rule(), "crossplane-template-invalid");
        assert!(!finding.is_error());

        let analysis = analysis(&with_xrd(&composition), Settings::default());
        assert_eq!(analysis.others.coverage.partial, 1);
    }
}

#[test]
fn a_template_that_includes_its_own_definition_is_not_taken_for_a_helm_chart() {
    let lines =
        "{{ define \"n\" }}{{ .spec.titel }}{{ end }}\n              name: {{ include \"n\" $xr }}";
    let composition = COMPOSITION.replace("title: {{ $xr.spec.title | quote }}", lines);

    assert_eq!(rule_ids(&composition), ["crossplane-field-undefined"]);
}

#[test]
fn a_finding_underlines_the_field_in_any_style_of_scalar() {
    let literal = COMPOSITION.replace("$xr.spec.title", "\"é\\\\\" | print $xr.spec.titel");
    let with_crlf = literal.replace('\n', "\r\n");
    let folded = literal.replace("template: |", "template: >");
    let as_json = serde_yaml::from_str::<Json>(&literal).unwrap().to_string();

    for text in [literal, with_crlf, folded, as_json] {
        let findings = findings(&text);
        let underlined: Vec<_> = findings
            .iter()
            .map(|finding| finding.location.underlined_text())
            .collect();
        assert_eq!(underlined, [".titel"], "{text}");
    }
}

#[test]
fn trimming_keeps_the_paths_of_patches_and_the_secret_reference() {
    let input = patch_input(json!({
        "patches": [{"fromFieldPath": "spec.routes[1].host"}, {"fromFieldPath": "spec.tags"}],
    }));
    let sent = request(json!({
        "routes": [{"host": "a"}, {"host": "b", "port": 1}],
        "tags": {"a": "b"},
        "size": 1,
        "writeConnectionSecretToRef": {"name": "s"},
    }));
    let expected = request(json!({
        "routes": [null, {"host": "b"}],
        "tags": {"a": "b"},
        "writeConnectionSecretToRef": {"name": "s"},
    }));

    assert_eq!(trim_for_input(&input, &sent), Some(expected));
}

#[test]
fn trimming_also_keeps_what_the_input_in_the_request_reads() {
    let input_in_file = template_input(&format!("{BIND_SPEC}{{{{ $s.new }}}}"));
    let input_in_request = template_input(&format!("{BIND_SPEC}{{{{ $s.old }}}}"));

    let mut sent = request(json!({"new": 1, "old": 2, "other": 3}));
    sent["input"] = input_in_request.clone();
    let mut expected = request(json!({"new": 1, "old": 2}));
    expected["input"] = input_in_request;

    assert_eq!(trim_for_input(&input_in_file, &sent), Some(expected));
}

/// Returns an object with some of the keys `a`, `b` and `c`, and up to `depth` levels below it.
fn random_object(random: &mut Rng, depth: usize) -> Json {
    let mut object = JsonMap::new();
    for key in ["a", "b", "c"] {
        if random.u8(..4) > 0 {
            object.insert(key.to_owned(), random_value(random, depth));
        }
    }
    Json::Object(object)
}

fn random_value(random: &mut Rng, depth: usize) -> Json {
    // The first three choices are scalars.
    let choices = if depth == 0 { 3 } else { 8 };
    match random.usize(..choices) {
        0 => json!(""),
        1 => json!(random.u8(..3)),
        2 => json!("text"),
        3 => {
            let length = random.usize(..3);
            (0..length)
                .map(|_| random_object(random, depth - 1))
                .collect()
        }
        _ => random_object(random, depth - 1),
    }
}

#[test]
fn a_template_has_the_same_output_for_the_trimmed_request() {
    let mut random = Rng::with_seed(8);
    let mut shortened_requests = 0;

    for body in [
        "{{ $s.a.b }}",
        "{{ if $s.a }}yes{{ $s.a.c }}{{ end }}",
        "{{ with $s.a }}{{ .b | default 7 }}{{ else }}{{ toJson $s.b }}{{ end }}",
        "{{ range $k, $v := $s.a }}{{ $k }}{{ $v.b }}{{ end }}",
        "{{ len $s.a }}{{ keys $s.b | sortAlpha }}",
        "{{ dig \"a\" \"b\" 1 $s }}{{ hasKey $s \"c\" }}",
        "{{ (index $s.a 1).c }}{{ (last $s.a).a }}",
        "{{ (index $s (print \"a\")).b }}",
        "{{ $x := $s.a }}{{ if $s.b }}{{ $x = $s.c }}{{ end }}{{ $x.a }}",
        "{{ (or $s.a $s.b).c }}{{ eq $s.c \"text\" }}{{ empty $s.a }}",
        "{{ range .observed }}{{ .resource.spec.a.a }}{{ end }}",
    ] {
        let text = format!("{BIND_SPEC}{body}");
        let template = gotemplate::parse(&text, &TEMPLATE_OPTIONS).unwrap();
        let render = |request: &Json| Some(template.execute(&Value::from(request)).ok()?.text);
        let analysis = analysis(&composition(&template_input(&text)), Settings::default());
        let pipelines = Pipelines::new(&analysis.index);

        for _ in 0..200 {
            let whole = request(random_object(&mut random, 3));
            let trimmed = trim(&pipelines, &whole).expect(body);
            assert_eq!(render(&trimmed), render(&whole), "{body} on {whole}");
            if trimmed != whole {
                shortened_requests += 1;
            }
        }
    }
    assert!(shortened_requests > 1000, "{shortened_requests}");
}

#[test]
fn patch_sets_that_multiply_are_cut_short() {
    let inclusions = vec![json!({"type": "PatchSet", "patchSetName": "all"}); 400];
    let patches = vec![json!({"fromFieldPath": "kind", "toFieldPath": "a"}); 400];
    let mut input = patch_input(json!({"name": "a", "patches": inclusions}));
    input["patchSets"] = json!([{"name": "all", "patches": patches}]);

    assert_eq!(
        rule_ids(&composition(&input)),
        ["crossplane-pipeline-invalid"]
    );
}

#[test]
fn damaged_input_gives_findings_that_point_into_it() {
    let replacements = [
        "[",
        "]",
        ".",
        "é",
        "- ",
        ": ",
        "\"",
        "{{ end }}",
        "{{ . }}",
        "\n",
        "null",
        "${X}",
    ];
    let intact = with_xrd(COMPOSITION);
    let mut random = Rng::with_seed(8);

    for _ in 0..300 {
        let start = random.usize(..intact.len() - 8);
        let end = start + random.usize(..8);
        let mut damaged = intact.clone();
        damaged.replace_range(start..end, random.choice(replacements).unwrap());

        let last_line = damaged.lines().count() + 1;
        for finding in check(&damaged, None) {
            assert!(finding.line() <= last_line, "{damaged}");
        }
    }
}
