//! Checks the fields that expressions read and templates set against the schemas of the resources.

use super::context::{Check, Context};
use super::example::example;
use crate::finding::{Diagnostic, Rule};
use crate::kro::definition::Target;
use crate::kro::template;
use crate::schema::StepResult;
use crate::value::{Path, Step};

pub const CHECK: Check = Check::new(&RULE, check);

const RULE: Rule = Rule {
    id: "kro-field-undefined",
    on_by_default: true,
    summary: "An expression reads, or a template sets, a field that the resource does not have.",
    explanation: "\
        kro rejects the definition, so this is an error. varscope knows a resource's fields \
        when its CRD, or the definition that declares its kind, is among the inputs. It has \
        built-in schemas for Kubernetes and for the common Cluster API providers. The id of a \
        resource with `forEach` or a selector refers to a list, which has no fields.\n\n\
        A field that a built-in schema lacks is a warning, because the cluster may have a newer \
        release. That does not apply to metadata, ConfigMaps, Secrets, or an obvious typo in \
        one of Kubernetes' own kinds. It is also a warning when the kind is declared under a \
        directory named `test`, `tests` or `testdata` and the definition is outside that \
        directory, because such a copy is often older than the installed CRD.",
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

fn check(context: &Context, findings: &mut Vec<Diagnostic>) {
    for &reference in context.reads.iter().chain(&context.mentions) {
        if let Target::Resource(index) | Target::Item(index) = reference.target
            && let Some(missing) = context.missing_field(reference)
        {
            let finding = context.report_missing(&RULE, reference, &missing);
            findings.push(context.resource_types[index].with_source(finding));
        }
    }

    for index in 0..context.definition.resources.len() {
        check_template(context, index, findings);
    }
}

/// Reports the fields that the template of the resource at `index` sets, and its kind lacks.
fn check_template(context: &Context, index: usize, findings: &mut Vec<Diagnostic>) {
    let resource = &context.definition.resources[index];
    let Some(body) = resource.template() else {
        return;
    };
    let resource_type = &context.resource_types[index];
    let mut root_path = Path::from_keys([resource.id]);

    template::walk(
        body,
        &resource_type.schema,
        &mut root_path,
        &mut |node, schema, path| {
            if !schema.kind.may_be_object() {
                return;
            }
            for entry in node.entries() {
                if !matches!(
                    schema.step(&Step::Key(entry.key.clone())),
                    StepResult::Missing
                ) {
                    continue;
                }
                let is_certain = resource_type.surely_lacks(&path[1..], schema, &entry.key);
                let message = format!("`{path}` has no field `{}`", entry.key);
                let finding = RULE
                    .error_if(is_certain, context.definition.locate_key(entry), message)
                    .with_nearest(&entry.key, context.candidates(schema.property_names()));
                findings.push(resource_type.with_source(finding));
            }
        },
    );
}
