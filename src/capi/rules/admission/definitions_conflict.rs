use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "definitions-conflict",
    on_by_default: true,
    summary: "The class and an extension, or two extensions, define one variable in different ways.",
    explanation: "
Two definitions of one name must be equal, in `required` and in the whole schema. Otherwise the class does not
reconcile, and neither does any of its Clusters. The definitions of extensions come from the class's status.

A warning, since a status may be older than the spec beside it.
",
    example: "
 apiVersion: cluster.x-k8s.io/v1beta2
 kind: ClusterClass
 metadata: {name: demo}
 spec:
   infrastructure: {templateRef: {apiVersion: demo.example.com/v1, kind: DemoClusterTemplate, name: demo}}
   controlPlane: {templateRef: {apiVersion: demo.example.com/v1, kind: DemoControlPlaneTemplate, name: demo}}
   patches:
   - {name: outside, external: {generatePatchesExtension: generate.it, discoverVariablesExtension: discover.it}}
   variables:
-  - {name: zone, required: false, schema: {openAPIV3Schema: {type: integer}}}
+  - {name: zone, required: false, schema: {openAPIV3Schema: {type: string}}}
 status:
   variables:
   - name: zone
     definitions: [{from: outside, required: false, schema: {openAPIV3Schema: {type: string}}}]
",
};

pub const CHECK: Check = Check::of(&RULE).class(check);

fn check(AnalyzedClass { class, .. }: &AnalyzedClass, found: &mut Findings) {
    let meaning = |definition: &Node| {
        let is_required = definition.get("required").and_then(Node::as_bool) == Some(true);
        (
            is_required,
            definition
                .get("schema")
                .map(Node::to_value)
                .unwrap_or_default(),
        )
    };
    // What a patcher has just answered is judged by `patcher-fails`.
    if class
        .document
        .root
        .at(&["status", Class::UNDISCOVERED])
        .is_some()
    {
        return;
    }
    for entry in class.document.root.items_at(&["status", "variables"]) {
        let Some(variable) = entry
            .str_at(&["name"])
            .and_then(|name| class.variable(name))
        else {
            continue;
        };
        let external = entry
            .items_at(&["definitions"])
            .iter()
            .filter(|it| it.str_at(&["from"]) != Some("inline"));
        let mut all = variable.inline.iter().chain(external);
        let Some(first) = all
            .next()
            .map(meaning)
            .filter(|(_, schema)| !placeholder::occurs_within(schema))
        else {
            continue;
        };
        if let Some(other) = all.find(|other| meaning(other) != first) {
            let message = format!(
                "patch `{}` defines `{}` in another way",
                other.str_at(&["from"]).unwrap_or_default(),
                variable.name
            );
            let finding = RULE.warning(class.locate(variable.name.span), message);
            found.push(
                finding.with_help("make the definitions equal, or the class does not reconcile"),
            );
        }
    }
}
