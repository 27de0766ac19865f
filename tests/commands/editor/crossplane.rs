use pretty_assertions::assert_eq;

use super::client::Editor;
use crate::support::edited;

const DEFINITION: &str = "apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: tills.example.org}
spec:
  scope: Namespaced
  group: example.org
  names: {kind: Till}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            required: [currency]
            properties:
              currency: {type: string}
";

const COMPOSITION: &str = "apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: till}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Till}
  pipeline:
  - step: patch
    functionRef: {name: function-patch-and-transform}
    input:
      apiVersion: pt.fn.crossplane.io/v1beta1
      kind: Resources
      resources:
      - name: settings
        base: {apiVersion: v1, kind: ConfigMap}
        patches:
        - {fromFieldPath: spec.currency, toFieldPath: data.currency}
";

#[test]
fn a_composition_is_read_against_a_definition_on_disk() {
    let mut editor = Editor::new();
    editor.write("xrd.yaml", DEFINITION);
    let fixes = editor.fixes(
        "till.yaml",
        &edited(COMPOSITION, "spec.currency", "spec.cur‸ency"),
    );
    assert_eq!(
        editor.findings("till.yaml")[0]["code"],
        "crossplane-field-undefined"
    );
    assert_eq!(
        fixes.iter().map(|(_, fixed)| fixed).collect::<Vec<_>>(),
        [COMPOSITION]
    );

    let marked = edited(COMPOSITION, "spec.currency", "spec.curr‸ency");
    let text = editor.hover("till.yaml", &marked);
    editor.expect("till.yaml", &[]);
    assert!(
        text.contains("currency`: string") && text.contains("settings"),
        "{text}"
    );
    assert_eq!(
        editor.locate("definition", "till.yaml", &marked),
        ["xrd.yaml:16 currency"]
    );
}
