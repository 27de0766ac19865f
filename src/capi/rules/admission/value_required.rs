use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "value-required",
    on_by_default: true,
    summary: "A Cluster lacks a required variable.",
    explanation: "
A required variable without a default needs a value under `topology.variables`. An override does not count. Always
an error.
",
    example: "
 variables:
 - name: zone
   required: true
   schema: {openAPIV3Schema: {type: string}}
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       valueFrom: {template: 'join {{ .zone }}'}
 ---
 topology:
   version: v1.34.0
+  variables:
+  - {name: zone, value: b}
",
};

pub const CHECK: Check = Check::of(&RULE).refusing().cluster(check);

fn check(
    ClusterUnderCheck {
        class,
        cluster,
        values,
        ..
    }: &ClusterUnderCheck,
    found: &mut Findings,
) {
    if cluster.incomplete {
        return;
    }
    // A misspelt name is one fault, which `value-undefined` reports.
    let undefined = cluster
        .variables
        .iter()
        .zip(&values.settings)
        .filter(|(_, resolved)| resolved.variable.is_none() && !class.open);
    let meant: Vec<&str> = undefined
        .filter_map(|(given, _)| wording::nearest(given.name, class.variable_names()))
        .collect();
    for (index, variable) in class.variables.iter_enumerated() {
        let name = &variable.name;
        if variable.required
            && values.top[index].is_none()
            && class.variable_id(name) == Some(index)
            && !meant.contains(&&**name)
            && !placeholder::occurs_in(name)
        {
            let key = cluster
                .topology
                .entry("variables")
                .or_else(|| cluster.document.root.get("spec")?.entry("topology"));
            let location = cluster
                .document
                .locate(key.map_or(cluster.class_span, |entry| entry.key_span));
            let finding = RULE.error(
                location,
                format!("the required variable `{name}` has no top-level value"),
            );
            found.push(finding.with_label(class.locate(name.span), "declared here"));
        }
    }
}
