use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "override-out-of-scope",
    on_by_default: true,
    summary: "A machine group overrides a variable outside its scope.",
    explanation: "
Cluster API admits any override anywhere. The scope says where one is meant to be; a `cluster` variable has one
value for the whole Cluster. Always an error.
",
    example: "
 variables:
 - name: zone
   required: false
   scope: cluster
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
+  variables:
+  - {name: zone, value: b}
   workers:
     machineDeployments:
     - name: web
       class: general
-      variables:
-        overrides:
-        - {name: zone, value: b}
",
};

pub const CHECK: Check = Check::of(&RULE).cluster(check);

fn check(subject: &ClusterUnderCheck, found: &mut Findings) {
    let class = subject.class;
    for Override {
        group,
        given,
        variable,
        place,
        ..
    } in subject.overrides()
    {
        let (declared, at) = (&class.variables[variable], &class.places[place]);
        let Some(scope) = declared
            .scope
            .as_ref()
            .filter(|_| !declared.may_override(at))
        else {
            continue;
        };
        let allowed = class
            .places
            .iter()
            .filter(|place| declared.may_override(place))
            .map(|place| &place.name);
        let help = match allowed.clone().next() {
            Some(_) => format!(
                "its scope `{scope}` allows overrides on {}",
                wording::list(allowed)
            ),
            None => format!("its scope is `{scope}`, so set it under `topology.variables`"),
        };
        let message = format!(
            "{} overrides `{}` outside its scope",
            group.title(),
            declared.name
        );
        let finding = RULE.error(subject.cluster.document.locate(given.name_span), message);
        found.push(
            finding
                .with_label(class.locate(scope.span()), "its scope")
                .with_help(help),
        );
    }
}
