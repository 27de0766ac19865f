use crate::capi::api::Release;
use crate::capi::model::Operation;
use crate::capi::rules::prelude::*;
use crate::capi::topology::objects;

pub static RULE: Rule = Rule {
    id: "write-discarded",
    on_by_default: true,
    summary: "A patch writes something that the controller throws away.",
    explanation: "
Of a patched template the controller takes only `spec.template.spec`, and from v1.14 the labels and annotations under
`spec.template.metadata`. On the control plane it then puts back its own `version`, the reference to the machines and
their metadata, and any replicas, timeouts, readiness gates or taints that were set before the patches. A warning.
",
    example: "
 patches:
 - name: size
   definitions:
   - selector: *machines
     jsonPatches:
     - op: add
-      path: /spec/size
+      path: /spec/template/spec/size
       value: large
",
};

pub const CHECK: Check = Check::of(&RULE).class(check_class).cluster(check_cluster);

fn check_class(AnalyzedClass { class, .. }: &AnalyzedClass, found: &mut Findings) {
    for operation in class
        .operations
        .iter()
        .filter(|it| it.path.starts_with("/spec") && !placeholder::occurs_in(&it.path))
    {
        let leads_to = |keys: [&str; 3]| {
            operation
                .pointer
                .iter()
                .zip(keys)
                .all(|(own, key)| own == key)
        };
        let finding = |cause: &str| {
            RULE.warning(
                class.locate(operation.path.span),
                format!("this write has no effect{cause}"),
            )
        };
        if leads_to(["spec", "template", "spec"]) {
            continue;
        }
        match (leads_to(["spec", "template", "metadata"]), class.release) {
            (true, Some(Release::V1_14)) => {}
            (true, _) => found.push(finding(
                " in Cluster API v1.13, which does not take the metadata of a patched template",
            )),
            _ => found.push(finding(
                ", because the controller takes only `/spec/template/spec`",
            )),
        }
    }
    found.extend(
        overruled(class, &Value::Null)
            .map(|(operation, field)| put_back(class, operation, &field, "")),
    );
}

fn check_cluster(
    ClusterUnderCheck { class, cluster, .. }: &ClusterUnderCheck,
    found: &mut Findings,
) {
    if on_control_plane(class).next().is_none() {
        return;
    }
    let always: Vec<String> = overruled(class, &Value::Null)
        .map(|(_, field)| field)
        .collect();
    for (operation, field) in
        overruled(class, cluster.group_settings()[0].value).filter(|(_, it)| !always.contains(it))
    {
        found.push(put_back(
            class,
            operation,
            &field,
            " for a Cluster that sets it",
        ));
    }
}

/// The operations that come near a field of the controller.
fn on_control_plane(class: &Class) -> impl Iterator<Item = &Operation> {
    let template = class.places[Class::CONTROL_PLANE].templates.clone().next();
    let operations = template.into_iter().flat_map(|it| {
        class
            .patches
            .iter()
            .flat_map(move |patch| &patch.operations_by_template[it])
    });
    let is_near = |key: &str| {
        matches!(
            key,
            "version" | "replicas" | "machineTemplate" | "after" | "rolloutAfter"
        )
    };
    operations
        .map(|&it| &class.operations[it])
        .filter(move |it| {
            [3, 4]
                .iter()
                .any(|&depth| it.pointer.get(depth).is_some_and(|key| is_near(key)))
        })
}

fn overruled<'a>(
    class: &'a Class,
    group: &Value,
) -> impl Iterator<Item = (&'a Operation, String)> + use<'a> {
    let owned = objects::owned_fields(class, group);
    on_control_plane(class).filter_map(move |operation| {
        let inside = &operation.pointer[3..];
        let is_hit = |keys: &[&str]| {
            inside.len() >= keys.len() && inside.iter().zip(keys).all(|(own, key)| own == key)
        };
        Some((
            operation,
            owned.iter().find(|(keys, _)| is_hit(keys))?.0.join("."),
        ))
    })
}

fn put_back(class: &Class, operation: &Operation, field: &str, occasion: &str) -> Diagnostic {
    let message =
        format!("this write has no effect{occasion}, because the controller puts `{field}` back");
    RULE.warning(class.locate(operation.path.span), message)
}
