//! Reports patches that read a variable on a place outside its scope.

use crate::capi::model::{PlaceId, Scope, Variable};
use crate::capi::rules::check::Check;
use crate::capi::rules::finding_groups::FindingGroups;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::graph::{Certainty, ReadEdge};
use crate::text::wording;

pub static RULE: Rule = Rule {
    id: "use-out-of-scope",
    on_by_default: true,
    summary: "A patch reads a variable on a place outside its scope.",
    explanation: "
Narrow the selector or widen the scope. A variable is read on a place only if its value can change
the output there. So a test of `builtin` can keep a read to the right places, and a value that is
computed and then discarded is not read. An `enabledIf` is evaluated on every template that its
patch selects, so its reads count on all of those.

This is an error. It is a warning when varscope cannot decide whether the variable has an effect on
the place, for example because the template uses all of its data, as in `toJson .`.
",
    example: "
 variables:
 - name: zone
   required: false
-  scope: controlPlane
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
    let AnalyzedClass { class, usage, .. } = analyzed;
    for (variable, variable_usage) in class.variables.iter().zip(&usage.variables) {
        let Some(scope) = &variable.scope else {
            continue;
        };

        let mut groups = FindingGroups::new();
        for edge in usage.graph.reads_of(variable_usage.node) {
            if edge.site.certainty != Certainty::Opaque
                && let Some(finding) = check_read(analyzed, variable, scope, edge)
            {
                groups.add(class.expressions[edge.site.expression].patch, finding);
            }
        }
        groups.report(findings);
    }
}

fn check_read(
    analyzed: &AnalyzedClass,
    variable: &Variable,
    scope: &Scope,
    edge: ReadEdge,
) -> Option<Diagnostic> {
    let AnalyzedClass { class, usage, .. } = analyzed;
    let read = &edge.site.read;
    let expression = &class.expressions[edge.site.expression];
    let is_named = edge.site.certainty == Certainty::Named;

    let mut outside: Vec<PlaceId> = usage
        .places_of(edge)
        .filter(|&place| {
            let place = &class.places[place];
            !scope.allows_read(place) && !scope.may_cover(place)
        })
        .collect();
    // An error lists only the places where the read is sure to happen.
    let is_certain = is_named
        && outside
            .iter()
            .any(|&place| surely_runs_on(analyzed, edge, place));
    if is_certain {
        outside.retain(|&place| surely_runs_on(analyzed, edge, place));
    }
    let selection = class.selection_of(expression, *outside.first()?)?;

    let message = format!(
        "patch `{}` {} `{}` on {}, outside its scope",
        class.patches[expression.patch].name,
        if is_certain { "reads" } else { "may read" },
        variable.name,
        wording::list(outside.iter().map(|&place| &class.places[place].name)),
    );
    let span = if is_named {
        read.step_span(0)
    } else {
        read.span
    };
    let help = if is_named {
        "narrow the selector, or widen the scope"
    } else {
        "pass only the variables that the template needs"
    };
    let finding = RULE
        .error_if(is_certain, class.locate_in(expression, span), message)
        .with_label(class.locate(scope.span()), "scope declared here")
        .with_label(class.locate(selection.pattern.span), "selected here")
        .with_help(help);
    Some(finding)
}

/// Whether the selector surely matches `place`, and the read surely has an effect there.
fn surely_runs_on(analyzed: &AnalyzedClass, edge: ReadEdge, place: PlaceId) -> bool {
    let AnalyzedClass { class, usage, .. } = analyzed;
    if usage.is_undecided(edge, place) {
        return false;
    }
    let expression = &class.expressions[edge.site.expression];
    class
        .selection_of(expression, place)
        .is_some_and(|selection| !class.is_uncertain_match(selection, place))
}
