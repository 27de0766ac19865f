use pretty_assertions::assert_eq;

use super::*;
use crate::analysis::Settings;
use crate::testing::analysis;

const HEAD: &str = "apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: demo
spec:
  controlPlane: {templateRef: {apiVersion: c/v1, kind: CTemplate, name: c}}
  infrastructure: {templateRef: {apiVersion: i/v1, kind: ITemplate, name: i}}
  patches:
  - name: reader
    definitions:
    - selector: {apiVersion: c/v1, kind: CTemplate, matchResources: {controlPlane: true}}
      jsonPatches: [{op: add, path: /spec/x, valueFrom: {template: '{{ .a }}{{ .b }}'}}]
";
const EXTENSION: &str = "  - {name: e, external: {discoverVariablesExtension: d.e}}\n";
const TAG: &str = "x-metadata: {annotations: {varscope/scope: controlPlane}}";

fn planned(text: &str, only: Option<&str>, overwrite: bool) -> (String, Vec<String>) {
    let analysis = analysis(text, Settings::default());
    let plans: Vec<Plan> = analysis
        .classes
        .all
        .iter()
        .map(|analyzed| plan(analyzed, only, overwrite))
        .collect();
    let edits: Vec<Edit> = plans.iter().flat_map(|plan| plan.edits.clone()).collect();
    let refusals = plans
        .iter()
        .flat_map(|plan| &plan.remarks)
        .filter(|remark| remark.is_refusal);
    (
        crate::text::edit::apply(text, &edits).unwrap(),
        refusals.map(|remark| remark.message.clone()).collect(),
    )
}

/// Text between `«` and `»` must be added, and text between `‹` and `›` removed.
fn assert_edits(marked: &str, overwrite: bool) {
    let without = |open: char, close: char| {
        let parts = marked.split(open).enumerate();
        let kept = parts.map(|(at, part)| {
            if at == 0 {
                part
            } else {
                part.split_once(close).unwrap().1
            }
        });
        kept.collect::<String>().replace(['«', '»', '‹', '›'], "")
    };
    for line_break in ["\n", "\r\n"] {
        let (before, after) = (
            without('«', '»').replace('\n', line_break),
            without('‹', '›').replace('\n', line_break),
        );
        assert_eq!(planned(&before, None, overwrite), (after.clone(), vec![]));
        assert_eq!(planned(&after, None, overwrite).0, after);
    }
}

fn variables(text: &str) -> String {
    format!("{HEAD}  variables:\n{text}")
}

#[test]
fn a_block_schema_gets_a_block_annotation_in_its_own_indentation() {
    let marked = "  - name: a
    schema:
        openAPIV3Schema: &lonely
            description: |
              é ${TEXT}«
            x-metadata:
                annotations:
                    varscope/scope: controlPlane»

  # about b
  - name: b
    required: false
    schema:
      openAPIV3Schema:
        x-metadata:
          labels: {team: x} # ours«
          annotations:
            varscope/scope: controlPlane»
        type: string";
    assert_edits(&variables(marked), false);
}

#[test]
fn a_scalar_whose_end_would_change_gets_the_tag_above_it() {
    let tag =
        "«x-metadata:\n          annotations:\n            varscope/scope: controlPlane\n        »";
    for last in [
        "description: |+\n          x\n\n",
        "description: |\n          x",
        "default:\n",
    ] {
        assert_edits(
            &variables(&format!(
                "  - name: a\n    schema:\n      openAPIV3Schema:\n        {tag}{last}"
            )),
            false,
        );
    }
}

#[test]
fn flow_empty_and_null_mappings_are_filled() {
    for schema in [
        format!("{{enum: [${{X}}]«, {TAG}»,}}"),
        format!("{{«{TAG}»}}"),
        "{x-metadata: ‹null›«{annotations: {varscope/scope: controlPlane}}»}".to_owned(),
        "\n        x-metadata:\n          annotations:« {varscope/scope: controlPlane}» # none\n        type: string"
            .to_owned(),
    ] {
        assert_edits(&variables(&format!("  - name: a\n    schema:\n      openAPIV3Schema: {schema}\n")), false);
    }
}

#[test]
fn json_stays_json_and_each_class_of_a_list_is_tagged() {
    let class =
        variables("  - {name: a, required: false, schema: {openAPIV3Schema: {type: string}}}\n");
    let class: serde_json::Value = serde_yaml::from_str(&class).unwrap();
    let list =
        |class: &serde_json::Value| serde_json::json!({"kind": "List", "items": [class, class]});
    let mut tagged = class.clone();
    tagged["spec"]["variables"][0]["schema"]["openAPIV3Schema"]["x-metadata"] =
        serde_json::json!({"annotations": {"varscope/scope": "controlPlane"}});
    assert_eq!(
        planned(&format!("{:#}", list(&class)), None, false).0,
        format!("{:#}", list(&tagged))
    );
    let compact = planned(&list(&class).to_string(), None, false).0;
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&compact).unwrap(),
        list(&tagged)
    );
}

#[test]
fn the_field_becomes_an_annotation_and_its_comments_stay() {
    let schema =
        "schema: {openAPIV3Schema: {«x-metadata: {annotations: {varscope/scope: cluster}}»}}";
    for item in [
        format!("  - name: a\n‹    scope:\n    - cluster\n›    {schema}\n"),
        format!("  - ‹scope: cluster\n    ›name: a\n    {schema}\n"),
        format!("  - name: a\n    ‹scope: [cluster] ›# why\n    {schema}\n"),
        format!("  - name: a\n    {schema}‹\n    scope: cluster›"),
        format!("  - {{name: a, ‹scope: cluster, ›{schema}}}\n"),
        format!("  - {{name: a, {schema}‹, scope: cluster›}}\n"),
    ] {
        assert_edits(&variables(&item), false);
    }
}

#[test]
fn an_authors_tag_changes_only_on_request() {
    let item = |tag| {
        format!(
            "  - {{name: a, required: false, schema: {{openAPIV3Schema: {{x-metadata: {{annotations: {{varscope/scope: {tag}}}}}}}}}}}\n"
        )
    };
    assert_edits(&variables(&item("cluster")), false);
    assert_edits(&variables(&item("nonsense")), false);
    assert_edits(&variables(&item("‹cluster›«controlPlane»")), true);
}

#[test]
fn a_class_with_an_extension_gets_the_class_annotation() {
    let rest = format!(
        "{EXTENSION}  variables:\n  - {{name: a, required: false, schema: {{openAPIV3Schema: {{}}}}}}\n"
    );
    for (annotations, overwrite) in [
        (
            "«  annotations:\n    varscope/scopes: |\n      a: controlPlane\n»",
            false,
        ),
        (
            "  annotations:\n    varscope/scopes: |- # ours\n       z: workers # why\n«       a: controlPlane\n»",
            false,
        ),
        (
            "  annotations:\n    varscope/scopes: ‹'a: cluster'›«|\n      a: controlPlane»\n",
            true,
        ),
        (
            "  annotations: {x: z«, varscope/scopes: \"a: controlPlane\\n\"»}\n",
            false,
        ),
    ] {
        assert_edits(
            &(HEAD.replace("spec:\n", &format!("{annotations}spec:\n")) + &rest),
            overwrite,
        );
    }
}

#[test]
fn a_shared_schema_is_left_alone() {
    let refusal = |name| {
        format!(
            "`{name}` is left alone: its text is shared through a YAML alias, so the edit would change other places too"
        )
    };
    let a = "  - {name: a, required: false, schema: {openAPIV3Schema: &s {type: string}}}\n";
    let aliased = variables(&format!(
        "{a}  - {{name: b, required: false, schema: {{openAPIV3Schema: *s}}}}\n"
    ));
    assert_eq!(
        planned(&aliased, None, false),
        (aliased.clone(), vec![refusal("a"), refusal("b")])
    );
    let merged = |tag: &str| {
        variables(&format!(
            "{a}  - {{name: b, required: false, schema: {{openAPIV3Schema: {{{tag}<<: *s}}}}}}\n"
        ))
    };
    assert_eq!(
        planned(&merged(""), None, false),
        (merged(&format!("{TAG}, ")), vec![refusal("a")])
    );
}

#[test]
fn one_variable_can_be_tagged_alone_and_one_that_cannot_be_edited_stops_no_other() {
    let both = |a: &str, b: &str| {
        variables(&format!(
            "  - {{name: a, required: false, schema: {{openAPIV3Schema: {{{a}}}}}}}\n  - {{name: b, schema: {{openAPIV3Schema: {{{b}}}}}}}\n"
        ))
    };
    assert_eq!(planned(&both("", ""), Some("b"), false).0, both("", TAG));
    let (text, refusals) = planned(&both("x-metadata: '${M}'", ""), None, false);
    assert_eq!((text, refusals.len()), (both("x-metadata: '${M}'", TAG), 1));
}
