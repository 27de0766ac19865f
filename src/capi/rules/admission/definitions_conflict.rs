//! Compares the definitions of each variable that a class's status lists.

use crate::capi::model::{Class, Variable};
use crate::capi::rules::check::Check;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::value::Value;
use crate::yaml::Node;

pub static RULE: Rule = Rule {
    id: "definitions-conflict",
    on_by_default: true,
    summary: "The class and an extension, or two extensions, define a variable differently.",
    explanation: "
All definitions of a variable must be equal, both in `required` and in the whole schema. Otherwise
Cluster API does not reconcile the class or any of its Clusters. varscope reads the definitions of
extensions from the class's status.

This is a warning, because the status may be older than the spec.
",
    example: "
 apiVersion: cluster.x-k8s.io/v1beta2
 kind: ClusterClass
 metadata: {name: demo}
 spec:
   infrastructure:
     templateRef:
       apiVersion: demo.example.com/v1
       kind: DemoClusterTemplate
       name: demo
   controlPlane:
     templateRef:
       apiVersion: demo.example.com/v1
       kind: DemoControlPlaneTemplate
       name: demo
   patches:
   - name: outside
     external: {generatePatchesExtension: generate.it, discoverVariablesExtension: discover.it}
   variables:
-  - {name: zone, required: false, schema: {openAPIV3Schema: {type: integer}}}
+  - {name: zone, required: false, schema: {openAPIV3Schema: {type: string}}}
 status:
   variables:
   - name: zone
     definitions: [{from: outside, required: false, schema: {openAPIV3Schema: {type: string}}}]
",
};

pub const CHECK: Check = Check::new(&RULE).on_class(check);

/// The parts of a variable's definition that Cluster API compares.
#[derive(PartialEq)]
struct ComparedFields {
    is_required: bool,
    schema: Value,
}

impl ComparedFields {
    fn of(definition: &Node) -> ComparedFields {
        ComparedFields {
            is_required: definition.get("required").and_then(Node::as_bool) == Some(true),
            schema: definition
                .get("schema")
                .map(Node::to_value)
                .unwrap_or_default(),
        }
    }
}

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    let root = &class.document.root;
    // A status that varscope built from a patcher's answer is checked by `patcher-fails`.
    if root.at(&["status", Class::UNDISCOVERED]).is_some() {
        return;
    }

    for entry in root.items_at(&["status", "variables"]) {
        let Some(variable) = entry
            .str_at(&["name"])
            .and_then(|name| class.variable(name))
        else {
            continue;
        };
        let Some(conflicting) = conflicting_definition(variable, entry) else {
            continue;
        };

        let patch = conflicting.str_at(&["from"]).unwrap_or_default();
        let message = format!(
            "patch `{patch}` has a conflicting definition of `{}`",
            variable.name
        );
        let finding = RULE
            .warning(class.locate(variable.name.span), message)
            .with_help("the class reconciles only if all definitions are equal");
        findings.push(finding);
    }
}

/// The first definition of a variable that differs from those before it.
fn conflicting_definition<'a>(variable: &'a Variable, status_entry: &'a Node) -> Option<&'a Node> {
    // The status's copy of the inline definition may be stale, so the spec's is used instead.
    let external = status_entry
        .items_at(&["definitions"])
        .iter()
        .filter(|definition| definition.str_at(&["from"]) != Some("inline"));
    let mut definitions = variable.inline.iter().chain(external);

    let first = ComparedFields::of(definitions.next()?);
    if status_entry.text_mode.contains_placeholder(&first.schema) {
        return None;
    }
    definitions.find(|other| ComparedFields::of(other) != first)
}
