//! Reports reads of a builtin on templates that do not have it.

use crate::capi::model::{Class, Expression, PlaceId, PlaceKind, builtins};
use crate::capi::rules::check::{Check, Predicts};
use crate::capi::rules::finding_groups::FindingGroups;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::graph::ReadEdge;
use crate::text::wording;

pub static RULE: Rule = Rule {
    id: "builtin-out-of-scope",
    on_by_default: true,
    summary: "A patch reads a builtin on a place that does not have it.",
    explanation: "
`builtin.controlPlane`, `builtin.machineDeployment` and `builtin.machinePool` exist only on the
templates of that kind of place. Testing whether one of them exists is fine: that is how one patch
serves two kinds of place.

This is an error if the patch needs the value. It is a warning if the patch only tests for the
builtin and none of the selected places has it.
",
    example: "
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
-      valueFrom: {template: 'label {{ .builtin.controlPlane.name }}'}
+      valueFrom: {template: 'label {{ .builtin.machineDeployment.name }}'}
",
};

pub const CHECK: Check = Check::new(&RULE)
    .predicts(Predicts::AnyFailure)
    .on_class(check);

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let mut groups = FindingGroups::new();
    for (expression, edge) in analyzed.usage.named_reads(&analyzed.class) {
        let read = &edge.site.read;
        if read.is_unmodified
            && let Some(owner) = builtins::required_place_kind(&read.path)
            && let Some(finding) = check_read(analyzed, expression, edge, owner)
        {
            groups.add((expression.patch, owner), finding);
        }
    }
    groups.report(findings);
}

/// Checks one read of a builtin that exists only on places of the kind `owner`.
fn check_read(
    analyzed: &AnalyzedClass,
    expression: &Expression,
    edge: ReadEdge,
    owner: PlaceKind,
) -> Option<Diagnostic> {
    let AnalyzedClass { class, usage, .. } = analyzed;
    let read = &edge.site.read;
    let has_builtin = |place: PlaceId| class.places[place].kind == owner;

    let wrong_places: Vec<PlaceId> = usage
        .places_of(edge)
        .filter(|&place| !has_builtin(place))
        .collect();
    let first_wrong_place = *wrong_places.first()?;
    let selection = class.selection_of(expression, first_wrong_place)?;

    // Testing for the builtin is how one patch serves several kinds of place.
    let is_needed = expression.always_needs(read)
        && !usage.is_undecided(edge, first_wrong_place)
        && !enabled_if_may_test_place(class, expression);
    let selects_owner = usage
        .graph
        .places_of(edge.reader)
        .iter()
        .any(|node| has_builtin(PlaceId::new(node.index())));
    if !is_needed && selects_owner {
        return None;
    }

    let places = wording::list(wrong_places.iter().map(|&place| &class.places[place].name));
    let message = format!("`{}` does not exist on {places}", read.path.prefix(2));
    let is_certain = is_needed && !class.is_uncertain_match(selection, first_wrong_place);
    let finding = RULE
        .error_if(
            is_certain,
            class.locate_in(expression, read.step_span(1)),
            message,
        )
        .with_label(class.locate(selection.pattern.span), "selected here")
        .with_help(format!(
            "only the templates of a {} have this builtin",
            owner.title()
        ));
    Some(finding)
}

/// Whether the patch's `enabledIf` reads something that tells the kinds of place apart.
fn enabled_if_may_test_place(class: &Class, expression: &Expression) -> bool {
    let Some(enabled_if) = class.patches[expression.patch].enabled_if else {
        return false;
    };
    class.expressions[enabled_if].inputs.iter().any(|path| {
        let covers_all_builtins =
            path.len() < 2 && path.first_key().is_none_or(|root| root == builtins::NAME);
        covers_all_builtins || builtins::required_place_kind(path).is_some()
    })
}
