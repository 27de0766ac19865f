//! Crossplane compositions, which are read together with their definition.

use pretty_assertions::assert_eq;

use super::assert_contains;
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

    let typo = edited(COMPOSITION, "spec.currency", "spec.cur‸ency");
    let fixes = editor.fixes("till.yaml", &typo);
    assert_eq!(editor.rules("till.yaml")[0], "crossplane-field-undefined");
    assert_eq!(fixes.len(), 1);
    assert_eq!(fixes[0].text, COMPOSITION);

    let marked = edited(COMPOSITION, "spec.currency", "spec.curr‸ency");
    let text = editor.hover("till.yaml", &marked);
    editor.expect("till.yaml", &[]);
    assert_contains(&text, "currency`: string");
    assert_contains(&text, "settings");

    let definitions = editor.definitions("till.yaml", &marked);
    assert_eq!(definitions, ["xrd.yaml:16 currency"]);
}
