use super::Context;
use crate::finding::{Diagnostic, Rule};
use crate::input::is_test_fixture;
use crate::kro::model::Target;
use crate::kro::template;
use crate::schema::Lookup;
use crate::value::{Path, Step};

pub const RULE: Rule = Rule {
    id: "kro-field-undefined",
    on_by_default: true,
    summary: "An expression reads, or a template sets, a field that the resource does not have.",
    explanation: "\
        kro refuses the definition, so this is an error. A resource's fields are known when its CRD, or the \
        definition that declares its kind, is among the inputs. Those of metadata, ConfigMaps and Secrets are always \
        known. The id of a resource with `forEach` or a selector stands for a list, which has no fields.\n\n\
        It is a warning when the kind is declared under a folder `test`, `tests` or `testdata` that the definition is \
        outside of, since such a copy is often older than the CRD that is installed.",
    example: example!(
        r#"
   resources:
     - id: theme
       externalRef:
         apiVersion: example.com/v1
         kind: Theme
         metadata: {name: main}
     - id: page
       template:
         apiVersion: v1
         kind: ConfigMap
         metadata: {name: page}
         data:
-          font: ${theme.spec.typeface}
+          font: ${theme.spec.font}
 ---
 apiVersion: apiextensions.k8s.io/v1
 kind: CustomResourceDefinition
 metadata: {name: themes.example.com}
 spec:
   group: example.com
   names: {kind: Theme, plural: themes}
   versions:
     - name: v1
       schema:
         openAPIV3Schema:
           type: object
           properties:
             spec: {type: object, properties: {font: {type: string}}}
"#
    ),
};

pub(super) fn check(context: &Context, found: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    let is_certain = |resource: usize| {
        context.kinds[resource]
            .is_none_or(|kind| !is_test_fixture(kind.document, definition.document))
    };
    let with_origin = |finding: Diagnostic, resource: usize| match context.kinds[resource] {
        Some(kind) => finding.with_label(kind.document.location(), "the kind is declared here"),
        None => finding,
    };
    for &reference in context.reads.iter().chain(&context.mentions) {
        if let Target::Resource(index) | Target::Item(index) = reference.target {
            let missing = context.missing_field(&RULE, reference, || is_certain(index));
            found.extend(missing.map(|(_, finding)| with_origin(finding, index)));
        }
    }
    for (index, resource) in definition
        .resources
        .iter()
        .enumerate()
        .filter(|(_, resource)| !resource.is_external)
    {
        let Some(body) = resource.body else { continue };
        template::walk(
            body,
            &context.schemas[index],
            &mut Path::of_keys([resource.id]),
            &mut |node, schema, path| {
                let is_missing = |key| {
                    schema.kind.may_be_object()
                        && matches!(schema.step(&Step::Key(key)), Lookup::Missing)
                };
                for entry in node
                    .entries()
                    .iter()
                    .filter(|entry| is_missing(entry.key.clone()))
                {
                    let finding = RULE.error_if(
                        is_certain(index),
                        definition.document.locate(entry.key_span),
                        format!("`{path}` has no field `{}`", entry.key),
                    );
                    found.push(with_origin(
                        finding
                            .with_nearest(&entry.key, context.candidates(schema.property_names())),
                        index,
                    ));
                }
            },
        );
    }
}
