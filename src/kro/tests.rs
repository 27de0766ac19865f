use pretty_assertions::assert_eq;

use super::KIND;
use crate::analysis::Settings;
use crate::graph::Certainty;
use crate::testing::{analysis, check};

fn definition(schema: &str, resources: &str) -> String {
    format!(
        "apiVersion: kro.run/v1alpha1\nkind: {KIND}\nspec:\n  schema: {schema}\n  resources: [{resources}]\n"
    )
}

fn resource(id: &str, value: &str) -> String {
    format!(
        "{{id: {id}, template: {{apiVersion: example.com/v1, kind: Note, metadata: {{}}, value: '{value}'}}}},"
    )
}

#[test]
fn the_graph_says_where_inputs_and_shared_values_are_read() {
    let facts = "{id: facts, externalRef: {apiVersion: v1, kind: ConfigMap, metadata: {name: town-facts}}},";
    let resources = [
        facts,
        &resource("a", "${schema.spec.gate.code}"),
        &resource("b", "${facts.data.city}${a.value}"),
    ];
    let schema = "{spec: {gate: {code: string}, size: integer, idle: string}, status: {size: '${schema.spec.size}'}}";
    let analysis = analysis(
        &definition(schema, &resources.concat()),
        Settings::default(),
    );
    let graph = &analysis.others.graphs[0];
    let inputs: Vec<_> = graph
        .inputs()
        .map(|(index, node, input)| {
            (
                &*node.name,
                input.shared,
                graph.names(&graph.read_on(index, Certainty::Named)),
            )
        })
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
    let reads: Vec<_> = graph
        .reads()
        .map(|edge| edge.reading.read.path.to_string())
        .collect();
    assert_eq!(
        reads,
        [
            "gate.code",
            "ConfigMap/town-facts.data.city",
            "a.value",
            "size"
        ]
    );
}

#[test]
fn a_read_that_leads_nowhere_is_in_the_graph() {
    let text = definition(
        "{spec: {size: integer}}",
        &resource("a", "${schema.spec.sise}${shema.spec.size}"),
    );
    let analysis = analysis(&text, Settings::default());
    let undefined = analysis.others.graphs[0]
        .nodes()
        .filter(|(_, node)| node.role == "undefined");
    assert_eq!(
        undefined.map(|(_, node)| &*node.name).collect::<Vec<_>>(),
        ["schema.spec.sise", "shema"]
    );
}

#[test]
fn an_input_is_unused_exactly_when_the_graph_has_no_read_of_it() {
    let uses = [
        "${schema.spec.NAME}",
        "${has(schema.spec.NAME) ? \"a\" : \"b\"}",
        "${cel.bind(s, schema.spec, s.NAME)}",
        "none",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..40 {
        let names = ["gate", "shed", "well"];
        let resources = names.map(|name| {
            resource(
                &format!("{name}Note"),
                &random.choice(uses).unwrap().replace("NAME", name),
            )
        });
        let schema =
            "{apiVersion: v1, kind: Farm, spec: {gate: string, shed: string, well: string}}";
        let text = definition(schema, &resources.concat());
        let graph = &analysis(&text, Settings::default()).others.graphs[0];
        let unread = graph
            .inputs()
            .filter(|(.., input)| input.inferred == Some(Vec::new()));
        let unused = check(&text, None)
            .into_iter()
            .filter(|finding| finding.rule() == "kro-input-unused");
        assert_eq!(
            Vec::from_iter(unused.map(|finding| finding.location.underlined().to_owned())),
            Vec::from_iter(unread.map(|(_, node, _)| node.name.to_string())),
            "{text}"
        );
    }
}

#[test]
fn types_that_multiply_are_cut_short_without_a_finding() {
    let types: String = (0..60)
        .map(|level| format!("T{level}: {{a: T{0}, b: T{0}}},", level + 1))
        .collect();
    let schema = format!(
        "{{apiVersion: v1, kind: Tree, types: {{{types} T60: string}}, spec: {{all: T0 | required=true}}}}"
    );
    assert_eq!(
        check(
            &definition(&schema, &resource("a", "${schema.spec.all}")),
            None
        ),
        []
    );
}
