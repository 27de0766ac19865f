use pretty_assertions::assert_eq;
use serde_json::{Value as Json, json};

use super::filter::{Pipelines, Trimmed};
use super::steps::TEMPLATE_OPTIONS;
use crate::analysis::Settings;
use crate::graph::Certainty;
use crate::lang::gotemplate;
use crate::limits;
use crate::testing::{analysis, check};
use crate::value::Value;

const DEFINITION: &str = include_str!("../../examples/site/definition.yaml");
const COMPOSITION: &str = include_str!("../../examples/site/composition.yaml");
const SPEC: &str = "{{ $s := .observed.composite.resource.spec }}";

fn composition(mut steps: Json) -> String {
    for step in steps
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .filter(|step| step.get("functionRef").is_none())
    {
        step["functionRef"] = json!({"name": "function"});
    }
    let spec = json!({"compositeTypeRef": {"apiVersion": "example.org/v1", "kind": "Site"}, "pipeline": steps});
    let metadata = json!({"name": "site"});
    json!({"apiVersion": "apiextensions.crossplane.io/v1", "kind": "Composition", "metadata": metadata, "spec": spec})
        .to_string()
}

fn template(text: &str) -> Json {
    let inline = json!({"template": text});
    json!({"apiVersion": "gotemplating.fn.crossplane.io/v1beta1", "kind": "GoTemplate", "source": "Inline", "inline": inline})
}

fn patches(mut resource: Json) -> Json {
    resource["base"] = json!({"kind": "Secret"});
    json!({"apiVersion": "pt.fn.crossplane.io/v1beta1", "kind": "Resources", "resources": [resource]})
}

fn request(spec: Json) -> Json {
    json!({"observed": {"composite": {"resource": {"apiVersion": "example.org/v1", "kind": "Site", "spec": spec}}}})
}

/// `None` when the request is left whole.
fn trimmed(input: &Json, request: &Json) -> Option<Json> {
    let analysis = analysis(
        &composition(json!([{"step": "only", "input": input}])),
        Settings::default(),
    );
    match Pipelines::new(&analysis.index)
        .trim("only", &request.to_string())
        .unwrap()
    {
        Trimmed::Json(json) => Some(serde_json::from_str(&json).unwrap()),
        Trimmed::Opaque => None,
    }
}

fn rules(text: &str) -> Vec<String> {
    check(&format!("{DEFINITION}---\n{text}"), None)
        .iter()
        .map(|finding| finding.rule().to_owned())
        .collect()
}

#[test]
fn an_opaque_step_may_read_every_input() {
    let resource = json!({"name": "page", "patches": [{"fromFieldPath": "spec.title"}]});
    let steps = json!([{"step": "a", "input": patches(resource)}, {"step": "custom"}]);
    let analysis = analysis(
        &format!("{DEFINITION}---\n{}", composition(steps)),
        Settings::default(),
    );
    let graph = &analysis.others.graphs[0];
    let places = |index, certainty| graph.names(&graph.read_on(index, certainty)).join(",");
    let inputs = graph.inputs().map(|(index, node, input)| {
        assert_eq!(input.inferred, None);
        format!(
            "{}: {} / {}",
            node.name,
            places(index, Certainty::Named),
            places(index, Certainty::Opaque)
        )
    });
    assert_eq!(
        inputs.collect::<Vec<_>>(),
        [
            "title: page / custom",
            "replicas:  / custom",
            "adminToken:  / custom"
        ]
    );
}

#[test]
fn a_condition_makes_a_step_opaque() {
    let input = patches(
        json!({"name": "page", "condition": "observed.composite.resource.spec.replicas > 1"}),
    );
    assert_eq!(
        rules(&composition(json!([{"step": "a", "input": input}]))),
        [""; 0]
    );
    assert_eq!(trimmed(&input, &request(json!({"replicas": 2}))), None);
}

#[test]
fn a_template_past_a_limit_leaves_its_composition_partly_checked() {
    let calls = |level: usize| format!("{{{{ template \"t{}\" . }}}}", level + 1).repeat(40);
    let defines: String = (0..7)
        .map(|level| format!("{{{{ define \"t{level}\" }}}}{}{{{{ end }}}}", calls(level)))
        .collect();
    let switched_off = "{{ if false }}\napiVersion: example.org/v1\nkind: Site\nstatus:\n  retired: true\n{{ end }}";
    let exponential = format!("{defines}{{{{ template \"t0\" . }}}}{switched_off}");
    let deep = "{{ if . }}".repeat(limits::DEPTH + 1) + &"{{ end }}".repeat(limits::DEPTH + 1);
    for text in [exponential, deep] {
        let steps = json!([{"step": "a", "input": template(&text)}]);
        let found = check(&format!("{DEFINITION}---\n{}", composition(steps)), None);
        let found: Vec<_> = found
            .iter()
            .map(|it| (it.rule(), it.is_error(), it.detail.is_gap))
            .collect();
        assert_eq!(found, [("crossplane-template-invalid", false, true)]);
    }
}

#[test]
fn a_template_that_includes_its_own_definition_is_no_chart() {
    let lines =
        "{{ define \"n\" }}{{ .spec.titel }}{{ end }}\n              name: {{ include \"n\" $xr }}";
    assert_eq!(
        rules(&COMPOSITION.replace("title: {{ $xr.spec.title | quote }}", lines)),
        ["crossplane-field-undefined"]
    );
}

#[test]
fn a_finding_is_on_its_words_in_any_style_of_scalar() {
    let faulty = COMPOSITION.replace("$xr.spec.title", "\"é\\\\\" | print $xr.spec.titel");
    let as_json = serde_yaml::from_str::<Json>(&faulty).unwrap().to_string();
    for text in [
        faulty.replace('\n', "\r\n"),
        faulty.replace("template: |", "template: >"),
        as_json,
        faulty,
    ] {
        let found = check(&format!("{DEFINITION}---\n{text}"), None);
        assert_eq!(
            found
                .iter()
                .map(|it| it.location.underlined())
                .collect::<Vec<_>>(),
            [".titel"],
            "{text}"
        );
    }
}

#[test]
fn patches_keep_their_paths_and_the_secret_reference() {
    let input = patches(
        json!({"patches": [{"fromFieldPath": "spec.routes[1].host"}, {"fromFieldPath": "spec.tags"}]}),
    );
    let (routes, secret) = (
        json!([{"host": "a"}, {"host": "b", "port": 1}]),
        json!({"name": "s"}),
    );
    let spec = json!({"routes": routes, "tags": {"a": "b"}, "size": 1, "writeConnectionSecretToRef": secret});
    let kept = json!({"routes": [null, {"host": "b"}], "tags": {"a": "b"}, "writeConnectionSecretToRef": secret});
    assert_eq!(trimmed(&input, &request(spec)), Some(request(kept)));
}

#[test]
fn what_the_input_in_the_request_reads_is_kept_too() {
    let with_input = |spec| {
        let mut sent = request(spec);
        sent["input"] = template(&format!("{SPEC}{{{{ $s.old }}}}"));
        sent
    };
    let (input, sent) = (
        template(&format!("{SPEC}{{{{ $s.new }}}}")),
        with_input(json!({"new": 1, "old": 2, "other": 3})),
    );
    assert_eq!(
        trimmed(&input, &sent),
        Some(with_input(json!({"new": 1, "old": 2})))
    );
}

fn random_object(random: &mut fastrand::Rng, depth: usize) -> Json {
    let value = |random: &mut fastrand::Rng| match random.usize(..if depth == 0 { 3 } else { 8 }) {
        0 => json!(""),
        1 => json!(random.u8(..3)),
        2 => json!("text"),
        3 => (0..random.usize(..3))
            .map(|_| random_object(random, depth - 1))
            .collect(),
        _ => random_object(random, depth - 1),
    };
    let keys: Vec<_> = ["a", "b", "c"]
        .into_iter()
        .filter(|_| random.u8(..4) > 0)
        .collect();
    Json::Object(
        keys.into_iter()
            .map(|key| (key.into(), value(random)))
            .collect(),
    )
}

#[test]
fn a_template_writes_the_same_for_the_trimmed_request() {
    let (mut random, mut smaller) = (fastrand::Rng::with_seed(8), 0);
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
        let text = format!("{SPEC}{body}");
        let parsed = gotemplate::parse(&text, &TEMPLATE_OPTIONS).unwrap();
        let analysis = analysis(
            &composition(json!([{"step": "only", "input": template(&text)}])),
            Settings::default(),
        );
        let (pipelines, run) = (Pipelines::new(&analysis.index), |data: &Json| {
            parsed.execute(&Value::from(data)).ok().map(|it| it.text)
        });
        for _ in 0..200 {
            let whole = request(random_object(&mut random, 3));
            let Ok(Trimmed::Json(json)) = pipelines.trim("only", &whole.to_string()) else {
                panic!("{body}")
            };
            let less: Json = serde_json::from_str(&json).unwrap();
            assert_eq!(run(&less), run(&whole), "{body} on {whole}");
            smaller += usize::from(less != whole);
        }
    }
    assert!(smaller > 1000, "{smaller}");
}

#[test]
fn patch_sets_that_multiply_are_cut_short() {
    let mut input = patches(
        json!({"name": "a", "patches": vec![json!({"type": "PatchSet", "patchSetName": "all"}); 400]}),
    );
    input["patchSets"] = json!([{"name": "all", "patches": vec![json!({"fromFieldPath": "kind", "toFieldPath": "a"}); 400]}]);
    assert_eq!(
        rules(&composition(json!([{"step": "a", "input": input}]))),
        ["crossplane-pipeline-invalid"]
    );
}

#[test]
fn damaged_input_gives_findings_that_point_into_it() {
    const PIECES: [&str; 12] = [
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
    let (whole, mut random) = (
        format!("{DEFINITION}---\n{COMPOSITION}"),
        fastrand::Rng::with_seed(8),
    );
    for _ in 0..300 {
        let (mut text, start) = (whole.clone(), random.usize(..whole.len() - 8));
        text.replace_range(
            start..start + random.usize(..8),
            PIECES[random.usize(..PIECES.len())],
        );
        assert!(
            check(&text, None)
                .iter()
                .all(|finding| finding.line() <= text.lines().count() + 1),
            "{text}"
        );
    }
}
