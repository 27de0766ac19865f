use index_vec::IndexVec;

use crate::capi::model::PlaceId;
use crate::capi::rules::prelude::*;
use crate::text::Location;

pub static RULE: Rule = Rule {
    id: "override-no-effect",
    on_by_default: true,
    summary: "No patch reads an overridden variable on that machine group.",
    explanation: "
Cluster API ignores the override in silence, so the machines are not what the Cluster says. This needs no tags. An
override that only repeats the top-level value is fine. A warning.
",
    example: "
 variables:
 - name: zone
   required: false
   schema: {openAPIV3Schema: {type: string, default: a}}
 patches:
 - name: setup
   definitions:
   - selector: *gpu
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       valueFrom: {template: 'join {{ .zone }}'}
 ---
 topology:
   workers:
     machineDeployments:
     - name: web
-      class: general
+      class: gpu
       variables:
         overrides:
         - {name: zone, value: b}
",
};

pub const CHECK: Check = Check::of(&RULE).cluster(check);

fn check(subject: &ClusterUnderCheck, found: &mut Findings) {
    let ClusterUnderCheck {
        class,
        usage,
        cluster,
        values,
    } = subject;
    for Override {
        given,
        variable,
        place,
        value,
        ..
    } in subject.overrides()
    {
        let (declared, reaches) = (
            &class.variables[variable],
            &usage.variables[variable].reaches,
        );
        let repeats_top_level = || {
            values.top[variable]
                .as_ref()
                .is_some_and(|top| placeholder::same_value(top, value))
        };
        if reaches[place] || !declared.may_override(&class.places[place]) || repeats_top_level() {
            continue;
        }
        let stock = &usage.variables[variable].idle_override[place];
        let location = cluster.document.locate(given.name_span);
        found.push(stock.at(location, |location| {
            finding(class, &declared.name, reaches, place, location)
        }));
    }
}

fn finding(
    class: &Class,
    variable: &str,
    reaches: &IndexVec<PlaceId, bool>,
    place: PlaceId,
    location: Location,
) -> Diagnostic {
    let readers = class
        .places
        .iter()
        .zip(reaches)
        .filter(|(_, reached)| **reached)
        .map(|(place, _)| &place.name);
    let help = match readers.clone().next() {
        Some(_) => format!("it is read only on {}", wording::list(readers)),
        None => "no patch of the class reads it".to_owned(),
    };
    let message = format!(
        "this override has no effect: no patch reads `{variable}` on `{}`",
        class.places[place].name
    );
    RULE.warning(location, message).with_help(help)
}
