//! Tags classes in many layouts. The commands have tests of their own.

use pretty_assertions::assert_eq;

use crate::analysis::change_set::{ChangeSet, Checker};
use crate::analysis::{Settings, in_pool, tagging};
use crate::capi::patcher::PatcherRegistry;
use crate::capi::rewrite::tag::ExistingTags;
use crate::input::Input;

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
const TAG: &str = "x-metadata: {annotations: {varscope/scope: controlPlane}}";

struct Outcome {
    text: String,
    refusals: Vec<String>,
}

fn tag(text: &str, existing: ExistingTags) -> Outcome {
    in_pool(|| {
        let checker = Checker {
            inputs: vec![Input::Text {
                name: "input.yaml".into(),
                text: text.into(),
            }],
            settings: Settings::default(),
            patchers: &PatcherRegistry::default(),
        };
        let classes = checker.analyze().unwrap().classes.all;
        let mut change_set = ChangeSet::new(checker).unwrap();
        let plan = tagging::plan(&mut change_set, &classes, |_| true, existing).unwrap();
        let remarks = tagging::apply(&mut change_set, plan).unwrap().remarks;

        let refusals = remarks.into_iter().filter(|remark| remark.is_refusal);
        let edited = change_set.edited_files();
        Outcome {
            text: edited.first().map_or(text, |file| &file.new).to_owned(),
            refusals: refusals.map(|remark| remark.message).collect(),
        }
    })
}

/// The text without what is between two marks, and without any marks.
fn without(marked: &str, open: char, close: char) -> String {
    let mut parts = marked.split(open);
    let mut text = parts.next().unwrap().to_owned();
    for part in parts {
        text += part.split_once(close).unwrap().1;
    }
    text.replace(['«', '»', '‹', '›'], "")
}

/// Text between `«` and `»` must be added, and text between `‹` and `›` removed.
#[track_caller]
fn assert_edits(marked: &str, existing: ExistingTags) {
    for line_break in ["\n", "\r\n"] {
        let before = without(marked, '«', '»').replace('\n', line_break);
        let after = without(marked, '‹', '›').replace('\n', line_break);

        let outcome = tag(&before, existing);
        assert_eq!(outcome.refusals, [""; 0]);
        assert_eq!(outcome.text, after);
        assert_eq!(tag(&after, existing).text, after);
    }
}

fn class_with(variables: &str) -> String {
    format!("{HEAD}  variables:\n{variables}")
}

/// One line of `variables`.
fn variable(name: &str, schema: &str) -> String {
    format!("  - {{name: {name}, required: false, schema: {{openAPIV3Schema: {schema}}}}}\n")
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
    assert_edits(&class_with(marked), ExistingTags::Keep);
}

#[test]
fn a_scalar_whose_end_would_change_gets_the_tag_above_it() {
    let start = "  - name: a
    schema:
      openAPIV3Schema:
        «x-metadata:
          annotations:
            varscope/scope: controlPlane
        »type: string
        ";
    for last in [
        "description: |+\n          x\n\n",
        "description: |\n          x",
    ] {
        assert_edits(&class_with(&format!("{start}{last}")), ExistingTags::Keep);
    }
}

#[test]
fn flow_empty_and_null_mappings_are_filled() {
    for schema in [
        format!("{{type: string, enum: [${{X}}]«, {TAG}»,}}"),
        "{type: string, x-metadata: {«annotations: {varscope/scope: controlPlane}»}}".to_owned(),
        "{type: string, x-metadata: ‹null›«{annotations: {varscope/scope: controlPlane}}»}"
            .to_owned(),
    ] {
        assert_edits(&class_with(&variable("a", &schema)), ExistingTags::Keep);
    }
}

#[test]
fn json_stays_json_and_each_class_of_a_list_is_tagged() {
    let class = class_with(&variable("a", "{type: string}"));
    let class: serde_json::Value = serde_yaml::from_str(&class).unwrap();
    let mut tagged = class.clone();
    tagged["spec"]["variables"][0]["schema"]["openAPIV3Schema"]["x-metadata"] =
        serde_json::json!({"annotations": {"varscope/scope": "controlPlane"}});
    let list = |class| serde_json::json!({"kind": "List", "items": [class, class]});

    let pretty = tag(&format!("{:#}", list(&class)), ExistingTags::Keep).text;
    assert_eq!(pretty, format!("{:#}", list(&tagged)));

    let compact = tag(&list(&class).to_string(), ExistingTags::Keep).text;
    let compact: serde_json::Value = serde_json::from_str(&compact).unwrap();
    assert_eq!(compact, list(&tagged));
}

#[test]
fn the_field_becomes_an_annotation_and_its_comments_stay() {
    let tag = TAG.replace("controlPlane", "cluster");
    let schema = format!("schema: {{openAPIV3Schema: {{type: string«, {tag}»}}}}");
    for item in [
        format!("  - name: a\n    required: false\n‹    scope:\n    - cluster\n›    {schema}\n"),
        format!(
            "  - ‹scope: cluster\n    ›name: a\n    required: false\n    required: false\n    {schema}\n"
        ),
        format!("  - name: a\n    required: false\n    ‹scope: [cluster] ›# why\n    {schema}\n"),
        format!("  - name: a\n    required: false\n    {schema}‹\n    scope: cluster›"),
        format!("  - {{name: a, required: false, ‹scope: cluster, ›{schema}}}\n"),
        format!("  - {{name: a, required: false, {schema}‹, scope: cluster›}}\n"),
    ] {
        assert_edits(&class_with(&item), ExistingTags::Keep);
    }
}

#[test]
fn an_authors_tag_changes_only_on_request() {
    let class = |tag| {
        class_with(&variable(
            "a",
            &format!("{{{}}}", TAG.replace("controlPlane", tag)),
        ))
    };
    assert_edits(&class("cluster"), ExistingTags::Keep);
    assert_edits(&class("nonsense"), ExistingTags::Keep);
    assert_edits(&class("‹cluster›«controlPlane»"), ExistingTags::Overwrite);
}

#[test]
fn a_class_with_an_extension_gets_the_class_annotation() {
    let extension = "  - {name: e, external: {discoverVariablesExtension: d.e}}\n";
    let rest = format!("{extension}  variables:\n{}", variable("a", "{}"));
    for annotations in [
        "«  annotations:\n    varscope/scopes: |\n      a: controlPlane\n»",
        "  annotations:\n    varscope/scopes: |- # ours\n       z: workers # why\n\
         «       a: controlPlane\n»",
        "  annotations:\n    varscope/scopes: ‹'a: cluster'›«\"a: controlPlane\"»\n",
        "  annotations: {x: z«, varscope/scopes: \"a: controlPlane\\n\"»}\n",
    ] {
        let head = HEAD.replace("spec:\n", &format!("{annotations}spec:\n"));
        assert_edits(&(head + &rest), ExistingTags::Overwrite);
    }
}

#[test]
fn a_shared_schema_is_left_alone() {
    let anchored = variable("a", "&s {type: string}");
    let aliased = class_with(&format!("{anchored}{}", variable("b", "*s")));
    let outcome = tag(&aliased, ExistingTags::Keep);
    assert_eq!(outcome.text, aliased);
    assert_eq!(outcome.refusals.len(), 2);
    assert!(outcome.refusals[0].contains("shared through a YAML alias"));

    let merged = |tag: &str| {
        let own = variable("b", &format!("{{{tag}<<: *s}}"));
        class_with(&format!("{anchored}{own}"))
    };
    let outcome = tag(&merged(""), ExistingTags::Keep);
    assert_eq!(outcome.text, merged(&format!("{TAG}, ")));
    assert_eq!(outcome.refusals.len(), 1);
}

#[test]
fn a_variable_that_cannot_be_edited_stops_no_other() {
    let class = |tag: &str| {
        let opaque = variable("a", "{x-metadata: '${M}'}");
        class_with(&(opaque + &variable("b", &format!("{{type: string{tag}}}"))))
    };
    let outcome = tag(&class(""), ExistingTags::Keep);
    assert_eq!(outcome.text, class(&format!(", {TAG}")));
    assert_eq!(outcome.refusals.len(), 1);
}
