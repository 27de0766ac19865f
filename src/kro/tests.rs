//! Tests of kro's usage graph and limits. The rules have their fixtures in `testdata/rules`.

use pretty_assertions::assert_eq;

use super::definition::KIND;
use crate::analysis::Settings;
use crate::graph::{Certainty, Graph};
use crate::testing::{analysis, check};

/// Returns a definition. Both arguments are in YAML's flow style.
fn definition(schema: &str, resources: &str) -> String {
    format!(
        "apiVersion: kro.run/v1alpha1\nkind: {KIND}\n\
         spec:\n  schema: {schema}\n  resources: [{resources}]\n"
    )
}

/// Returns an item for the list of resources, whose template has one field with `value`.
fn resource(id: &str, value: &str) -> String {
    let head = "apiVersion: example.com/v1, kind: Note, metadata: {}";
    format!("{{id: {id}, template: {{{head}, value: '{value}'}}}},")
}

fn graph_of(text: &str) -> Graph {
    analysis(text, Settings::default()).others.graphs.remove(0)
}

#[test]
fn the_graph_says_where_inputs_and_shared_values_are_read() {
    let schema = "{spec: {gate: {code: string}, size: integer, idle: string}, \
                  status: {size: '${schema.spec.size}'}}";
    let resources = [
        "{id: facts, externalRef: {apiVersion: v1, kind: ConfigMap, \
         metadata: {name: town-facts}}},",
        &resource("a", "${schema.spec.gate.code}"),
        &resource("b", "${facts.data.city}${a.value}"),
    ];
    let graph = graph_of(&definition(schema, &resources.concat()));

    let mut inputs = Vec::new();
    for (index, node, input) in graph.inputs() {
        let places = graph.names(&graph.places_reading(index, Certainty::Named));
        inputs.push((node.name.as_str(), input.shared, places));
    }
    assert_eq!(
        inputs,
        [
            ("gate", false, vec!["a"]),
            ("size", false, vec!["status"]),
            ("idle", false, vec![]),
            ("ConfigMap/town-facts.data.city", true, vec!["b"]),
        ]
    );

    let paths: Vec<String> = graph
        .reads()
        .map(|edge| edge.site.read.path.to_string())
        .collect();
    assert_eq!(
        paths,
        [
            "gate.code",
            "ConfigMap/town-facts.data.city",
            "a.value",
            "size"
        ]
    );
}

#[test]
fn a_read_of_an_undefined_name_is_in_the_graph() {
    let misspelt = resource("a", "${schema.spec.sise}${shema.spec.size}");
    let graph = graph_of(&definition("{spec: {size: integer}}", &misspelt));

    let undefined: Vec<&str> = graph
        .nodes()
        .filter(|(_, node)| node.role == "undefined")
        .map(|(_, node)| node.name.as_str())
        .collect();
    assert_eq!(undefined, ["schema.spec.sise", "shema"]);
}

#[test]
fn an_input_is_unused_exactly_when_the_graph_has_no_read_of_it() {
    let schema = "{apiVersion: v1, kind: Farm, spec: {gate: string, shed: string, well: string}}";
    let values = [
        "${schema.spec.NAME}",
        "${has(schema.spec.NAME) ? \"a\" : \"b\"}",
        "${cel.bind(s, schema.spec, s.NAME)}",
        "none",
    ];
    let mut random = fastrand::Rng::with_seed(1);

    for _ in 0..40 {
        let mut resources = String::new();
        for name in ["gate", "shed", "well"] {
            let value = random.choice(values).unwrap().replace("NAME", name);
            resources += &resource(&format!("{name}Note"), &value);
        }
        let text = definition(schema, &resources);

        let unread: Vec<String> = graph_of(&text)
            .inputs()
            .filter(|(.., input)| input.inferred == Some(Vec::new()))
            .map(|(_, node, _)| node.name.to_string())
            .collect();
        let reported: Vec<String> = check(&text, None)
            .into_iter()
            .filter(|finding| finding.rule() == "kro-input-unused")
            .map(|finding| finding.location.underlined_text().to_owned())
            .collect();
        assert_eq!(reported, unread, "{text}");
    }
}

#[test]
fn types_that_expand_exponentially_are_cut_short_without_an_error() {
    let mut types = String::new();
    for level in 0..60 {
        let next = level + 1;
        types += &format!("T{level}: {{a: T{next}, b: T{next}}},");
    }
    let schema = format!(
        "{{apiVersion: v1, kind: Tree, types: {{{types} T60: string}}, \
         spec: {{all: T0 | required=true}}}}"
    );

    let findings = check(
        &definition(&schema, &resource("a", "${schema.spec.all}")),
        None,
    );

    // The only finding is the note that the resource's kind has no schema.
    let rules: Vec<&str> = findings.iter().map(|finding| finding.rule()).collect();
    assert_eq!(rules, ["kro-not-checked"]);
}
