//! Reports scope tags that cover no place where the variable is read.

use index_vec::IndexVec;

use crate::capi::model::{Class, Place, PlaceId, Tag};
use crate::capi::rules::check::Check;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::text::wording;

pub static RULE: Rule = Rule {
    id: "scope-too-wide",
    on_by_default: true,
    summary: "A scope tag covers no place where the variable is read.",
    explanation: "
The tag lets Clusters override the variable where nothing reads it. Remove the tag, or add the
missing patch. This is a warning.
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

pub const CHECK: Check = Check::new(&RULE).on_class(check);

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    for (variable, usage) in class.variables.iter().zip(&analyzed.usage.variables) {
        let Some(scope) = &variable.scope else {
            continue;
        };
        if usage.is_unused() {
            continue;
        }

        // A scope that misses every read is one mistake, which `use-out-of-scope` reports.
        let read_on = flagged_places(class, &usage.read_on);
        if !read_on.is_empty() && !read_on.iter().any(|place| scope.allows_read(place)) {
            continue;
        }

        let reached = flagged_places(class, &usage.may_be_read_on);
        for (tag, span) in &scope.tags {
            let covers_read = reached
                .iter()
                .any(|place| tag.covers(place.kind, &place.class, scope.text_mode));
            if covers_read || *tag == Tag::Cluster {
                continue;
            }

            let message = format!(
                "no patch reads `{}` on a place that `{tag}` covers",
                variable.name
            );
            let places = wording::list(reached.iter().map(|place| &place.name));
            let finding = RULE.warning(class.locate(*span), message);
            findings.push(finding.with_help(format!("the variable is read on {places}")));
        }
    }
}

fn flagged_places<'a>(class: &'a Class, flags: &IndexVec<PlaceId, bool>) -> Vec<&'a Place> {
    class
        .places
        .iter()
        .zip(flags)
        .filter_map(|(place, is_flagged)| is_flagged.then_some(place))
        .collect()
}
