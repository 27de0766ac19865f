use index_vec::IndexVec;

use crate::capi::model::{PlaceId, Tag};
use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "scope-too-wide",
    on_by_default: true,
    summary: "A tag covers no place that reads the variable.",
    explanation: "
The tag lets Clusters override the variable where nothing reads it. Remove the tag, or add the patch that is
missing. A warning.
",
    example: "
 variables:
 - name: zone
   required: false
-  scope: [machineDeployment, machinePool]
+  scope: machineDeployment
   schema: {openAPIV3Schema: {type: string, default: a}}
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       valueFrom: {template: 'join {{ .zone }}'}
",
};

pub const CHECK: Check = Check::of(&RULE).class(check);

fn check(AnalyzedClass { class, usage, .. }: &AnalyzedClass, found: &mut Findings) {
    for (variable, usage) in class.variables.iter().zip(&usage.variables) {
        let Some(scope) = variable.scope.as_ref().filter(|_| !usage.is_unused()) else {
            continue;
        };
        let places_with = |flags: &IndexVec<PlaceId, bool>| {
            class
                .places
                .iter()
                .zip(flags)
                .filter(|(_, set)| **set)
                .map(|(place, _)| place)
                .collect::<Vec<_>>()
        };
        let (read_on, reached) = (places_with(&usage.read_on), places_with(&usage.reaches));
        // A scope that lies beside all of its reads is one fault, which `use-out-of-scope` reports.
        if !read_on.is_empty() && !read_on.iter().any(|place| scope.allows_read(place)) {
            continue;
        }
        for (tag, span) in &scope.tags {
            if *tag != Tag::Cluster
                && !reached
                    .iter()
                    .any(|place| tag.covers(place.kind, &place.class))
            {
                let finding = RULE.warning(
                    class.locate(*span),
                    format!(
                        "no patch reads `{}` on a place that `{tag}` covers",
                        variable.name
                    ),
                );
                found.push(finding.with_help(format!(
                    "it is read on {}",
                    wording::list(reached.iter().map(|place| &place.name))
                )));
            }
        }
    }
}
