use pretty_assertions::assert_eq;

use super::*;
use crate::diagnostic::Diagnostic;
use crate::graph::Certainty;
use crate::source::{Input, Kinds, Loading};

fn analysed(text: &str) -> Findings {
    let kinds = Kinds {
        kept: |kind| kind == KIND || kind == "CustomResourceDefinition",
        streamed: &["ConfigMap"],
        reported: |_, _| true,
        verbatim: &[KIND],
    };
    let input = Input::Text { name: "test.yaml".into(), text: text.into() };
    let corpus = Corpus::load(&[input], Loading { kinds, substitutions: None, skip: &|_| false });
    assert!(corpus.troubles.is_empty(), "{:?}", corpus.troubles);
    analyse(&corpus)
}

fn described(finding: &Diagnostic) -> String {
    let (line, severity, rule) = (finding.line(), finding.severity(), finding.rule());
    let mut text = format!("{line}: {severity}[{rule}]: {}\n", finding.message());
    text += &format!("  at: {}\n", finding.location.underlined());
    text.extend(finding.detail.labels.iter().map(|label| format!("  {}: {}\n", label.location.line, label.message)));
    text.extend(finding.help().map(|help| format!("  help: {help}\n")));
    text
}

#[test]
fn each_fixture_gives_its_recorded_findings() {
    for rule in RULES {
        let path = |extension| format!("{}/testdata/kro/{}.{extension}", env!("CARGO_MANIFEST_DIR"), rule.id);
        let found = analysed(&std::fs::read_to_string(path("yaml")).unwrap()).diagnostics;
        assert!(!found.is_empty() && found.iter().all(|finding| finding.rule() == rule.id), "{}", rule.id);
        let text: String = found.iter().map(described).collect();
        if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
            std::fs::write(path("txt"), &text).unwrap();
        }
        assert_eq!(text, std::fs::read_to_string(path("txt")).unwrap(), "{}", rule.id);
    }
}

#[test]
fn each_example_shows_its_rule_and_a_repair() {
    for rule in RULES {
        let rules_without = |sign: char| {
            let lines = rule.example.lines().filter(|line| !line.starts_with(sign));
            let text: String = lines.map(|line| format!("{}\n", &line[1..])).collect();
            analysed(&text).diagnostics.iter().map(|finding| finding.rule().to_owned()).collect::<Vec<_>>()
        };
        assert_eq!((rules_without('+'), rules_without('-')), (vec![rule.id.to_owned()], Vec::new()));
    }
}

fn definition(schema: &str, resources: &str) -> String {
    format!("apiVersion: kro.run/v1alpha1\nkind: {KIND}\nspec:\n  schema: {schema}\n  resources: [{resources}]\n")
}

fn resource(id: &str, value: &str) -> String {
    format!("{{id: {id}, template: {{apiVersion: v1, kind: Secret, metadata: {{}}, value: '{value}'}}}},")
}

#[test]
fn the_graph_says_where_inputs_and_shared_values_are_read() {
    let facts = "{id: facts, externalRef: {apiVersion: v1, kind: ConfigMap, metadata: {name: town-facts}}},";
    let resources = [facts, &resource("a", "${schema.spec.gate.code}"), &resource("b", "${facts.data.city}${a.value}")];
    let schema = "{spec: {gate: {code: string}, size: integer, idle: string}, status: {size: '${schema.spec.size}'}}";
    let graph = &analysed(&definition(schema, &resources.concat())).graphs[0];
    let inputs: Vec<_> = graph
        .inputs()
        .map(|(index, node, input)| (&*node.name, input.shared, graph.names(&graph.read_on(index, Certainty::Named))))
        .collect();
    assert_eq!(
        inputs,
        [
            ("gate", false, vec!["a"]),
            ("size", false, vec!["status"]),
            ("idle", false, vec![]),
            ("ConfigMap/town-facts.data.city", true, vec!["b"]),
        ]
    );
    let reads: Vec<_> = graph.reads().map(|edge| edge.reading.read.path.to_string()).collect();
    assert_eq!(reads, ["gate.code", "ConfigMap/town-facts.data.city", "a.value", "size"]);
}

#[test]
fn types_that_multiply_are_cut_short_without_a_finding() {
    let types: String = (0..60).map(|level| format!("T{level}: {{a: T{0}, b: T{0}}},", level + 1)).collect();
    let schema = format!("{{types: {{{types} T60: string}}, spec: {{all: T0 | required=true}}}}");
    assert_eq!(analysed(&definition(&schema, &resource("a", "${schema.spec.all}"))).diagnostics, []);
}
