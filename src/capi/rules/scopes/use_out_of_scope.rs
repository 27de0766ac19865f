use crate::capi::model::PlaceId;
use crate::capi::rules::prelude::*;
use crate::graph::Certainty;

pub static RULE: Rule = Rule {
    id: "use-out-of-scope",
    on_by_default: true,
    summary: "A patch reads a variable on a place outside its scope.",
    explanation: "
Narrow the selector or widen the scope. An `enabledIf` is evaluated on every template that its patch selects, so its
reads count on all of them. A read that a test of `builtin` keeps to the right places is fine, whichever functions
the test uses. Giving a value a name is no read.

An error. It is a warning when the template only may read the variable there: it takes in more than can be followed,
such as the whole root, or a test of the place cannot be decided.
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

pub const CHECK: Check = Check::of(&RULE).class(check);

fn check(AnalyzedClass { class, usage, .. }: &AnalyzedClass, found: &mut Findings) {
    for (variable, used) in class.variables.iter().zip(&usage.variables) {
        let Some(scope) = &variable.scope else {
            continue;
        };
        let mut faults = Repeats::default();
        for edge in usage
            .graph
            .reads_of(used.node)
            .into_iter()
            .filter(|edge| edge.reading.certainty != Certainty::Opaque)
        {
            let (read, expression) = (
                &edge.reading.read,
                &class.expressions[edge.reading.expression],
            );
            let outside = usage
                .places_of(edge)
                .filter(|&place| !scope.allows_read(&class.places[place]));
            let is_sure = |place: PlaceId| {
                let is_undecided = edge
                    .reading
                    .guarded
                    .iter()
                    .flat_map(|it| &it.undecided)
                    .any(|it| it.index() == place.index());
                !is_undecided
                    && class
                        .selection_of(expression, place)
                        .is_some_and(|it| !class.is_doubtful(it, place))
            };
            let mut outside: Vec<PlaceId> = outside.collect();
            let is_certain = edge.reading.certainty == Certainty::Named
                && outside.iter().any(|&place| is_sure(place));
            outside.retain(|&place| !is_certain || is_sure(place));
            let Some(selection) = outside
                .first()
                .and_then(|&place| class.selection_of(expression, place))
            else {
                continue;
            };
            let is_named = edge.reading.certainty == Certainty::Named;
            let message = format!(
                "patch `{}` {} `{}` on {}, outside its scope",
                class.patches[expression.patch].name,
                if is_certain { "reads" } else { "may read" },
                variable.name,
                wording::list(outside.iter().map(|&place| &class.places[place].name)),
            );
            let location = class.locate_in(
                expression,
                if is_named {
                    read.step_span(0)
                } else {
                    read.span
                },
            );
            let finding = RULE
                .error_if(is_certain, location, message)
                .with_label(class.locate(scope.span()), "its scope")
                .with_label(
                    class.locate(selection.pattern.span),
                    "the patch lands there",
                )
                .with_help(if is_named {
                    "narrow the selector, or widen the scope"
                } else {
                    "pass only the variables that the template needs"
                });
            faults.add(expression.patch, finding);
        }
        faults.report(found);
    }
}
