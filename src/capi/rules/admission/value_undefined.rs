use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "value-undefined",
    on_by_default: true,
    summary: "A Cluster sets a variable that its class does not define.",
    explanation: "
Cluster API refuses the Cluster. An error, or a note when an extension defines variables that the class's status
does not list.
",
    example: "
 variables:
 - name: zone
   required: false
   schema: {openAPIV3Schema: {type: string, default: a}}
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
   variables:
-  - {name: zones, value: b}
+  - {name: zone, value: b}
",
};

pub const CHECK: Check = Check::of(&RULE).refusing().cluster(check);

fn check(subject: &ClusterUnderCheck, found: &mut Findings) {
    let ClusterUnderCheck { class, cluster, .. } = subject;
    for (given, _) in subject
        .settings()
        .filter(|(_, resolved)| resolved.variable.is_none())
    {
        let (location, name) = (cluster.document.locate(given.name_span), given.name);
        if class.open {
            found.push(RULE.note(
                location,
                format!("`{name}` is not checked, since only an extension can define it"),
            ));
        } else if !class.incomplete && !placeholder::occurs_in(name) {
            let finding = RULE.error(
                location,
                format!("class `{}` has no variable `{name}`", class.name()),
            );
            found.push(finding.with_nearest(name, class.variable_names()));
        }
    }
}
