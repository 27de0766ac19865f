use crate::capi::rules::prelude::*;
use crate::schema::{self, FaultKind};

pub static RULE: Rule = Rule {
    id: "patcher-fails",
    on_by_default: true,
    summary: "An external patcher gives no usable answer for a Cluster.",
    explanation: "
The program or server that `--patcher` names crashes, passes the timeout, writes more than 20 MiB, answers `Failure`,
or gives a patch that does not apply. Cluster API admits such a Cluster and then never reconciles it. An error. A
`Failure` or a patch that does not apply is only a warning when the request holds a placeholder, lacks a template, or
follows an external patch that did not run.

It also reports a variable from DiscoverVariables that stops the class: an error for an invalid schema, and a warning
for a definition that differs from another of the same name.

Without `--patcher` no external patch runs. The example's patcher answers `Failure` to a request that holds `refuse`.
",
    example: "
 patches:
 - name: extension
   external:
     generatePatchesExtension: generate.demo
-    settings: {mode: refuse}
+    settings: {mode: accept}
 ---
 topology:
   controlPlane: {replicas: 1}
",
};

pub const CHECK: Check = Check::of(&RULE).class(check_definitions).problem(describe);

fn check_definitions(AnalyzedClass { class, .. }: &AnalyzedClass, found: &mut Findings) {
    // A status that a management cluster wrote has been through these checks.
    let Some(status) = class
        .document
        .root
        .get("status")
        .filter(|it| it.get(Class::UNDISCOVERED).is_some())
    else {
        return;
    };
    let mut firsts = rustc_hash::FxHashMap::default();
    for entry in status.items_at(&["variables"]) {
        let name = entry.str_at(&["name"]).unwrap_or_default();
        for definition in entry.items_at(&["definitions"]) {
            let Some(patch) = definition
                .str_at(&["from"])
                .filter(|from| *from != "inline")
            else {
                continue;
            };
            let says = |what: &str| format!("the patcher of `{patch}` defines `{name}` {what}");
            let faults = definition
                .at(&["schema", "openAPIV3Schema"])
                .map(schema::lint)
                .unwrap_or_default();
            found.extend(
                faults
                    .iter()
                    .filter(|fault| fault.certain && fault.kind != FaultKind::NotChecked)
                    .map(|fault| {
                        RULE.error(
                            class.locate(fault.span),
                            says(&format!("with an invalid schema: {}", fault.message)),
                        )
                    }),
            );
            let inline = class
                .variable(name)
                .and_then(|variable| variable.inline.as_ref());
            let first: &Node = firsts.entry(name).or_insert(inline.unwrap_or(definition));
            let compared = |node: &Node| {
                without_blanks(&Value::map(["required", "schema"].map(|key| {
                    (key, node.get(key).map(Node::to_value).unwrap_or_default())
                })))
            };
            if compared(first) != compared(definition)
                && !placeholder::occurs_within(&compared(first))
            {
                let finding = RULE.warning(
                    class.locate(definition.span),
                    says("unlike its other definition"),
                );
                let help = "Cluster API reconciles the class only if the two are equal, `x-metadata` included";
                found.push(
                    finding
                        .with_label(class.locate(first.span), "the other definition")
                        .with_help(help),
                );
            }
        }
    }
}

/// Go leaves out most fields that are empty or false.
fn without_blanks(value: &Value) -> Value {
    match value {
        Value::List(items) => Value::list(items.iter().map(without_blanks)),
        Value::Map(map) => Value::map(
            map.iter()
                .map(|(key, it)| (key.clone(), without_blanks(it)))
                .filter(|(_, it)| it.is_truthy()),
        ),
        _ => value.clone(),
    }
}

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let Fault::External(fault) = &failure.problem.fault else {
        return None;
    };
    let patch = &class.patches[failure.problem.patch].name;
    let (location, message) = (
        failure.location(class),
        format!(
            "{}the patcher of `{patch}` {}",
            failure.occasion, fault.message
        ),
    );
    Some(match fault.doubt {
        Some(doubt) => RULE
            .warning(location, message)
            .with_help(format!("this may be because {doubt}")),
        None => RULE.error(location, message),
    })
}
