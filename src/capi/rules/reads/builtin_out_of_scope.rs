use crate::capi::model::PlaceId;
use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "builtin-out-of-scope",
    on_by_default: true,
    summary: "A patch reads the builtin of one kind of place on another.",
    explanation: "
`builtin.controlPlane`, `builtin.machineDeployment` and `builtin.machinePool` exist only on the templates of their
own kind. Testing for one is how a patch serves two kinds, and is fine.

An error where the value is needed. A warning where it is only tested, and no selected place has it.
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

pub const CHECK: Check = Check::of(&RULE).predicting().class(check);

fn check(AnalyzedClass { class, usage, .. }: &AnalyzedClass, found: &mut Findings) {
    let mut faults = Repeats::default();
    for (expression, edge) in usage.named_reads(class) {
        let read = &edge.reading.read;
        let Some(home) = builtins::home(&read.path).filter(|_| read.pristine) else {
            continue;
        };
        let is_home = |place: PlaceId| class.places[place].kind == home;
        let has_home = usage
            .graph
            .places_of(edge.reader)
            .iter()
            .any(|node| is_home(PlaceId::new(node.index())));
        let outside: Vec<PlaceId> = usage
            .places_of(edge)
            .filter(|&place| !is_home(place))
            .collect();
        let Some(selection) = outside
            .first()
            .and_then(|&place| class.selection_of(expression, place))
        else {
            continue;
        };
        let switch = class.patches[expression.patch]
            .enabled_if
            .map(|switch| &class.expressions[switch]);
        let may_steer = switch.is_some_and(|switch| {
            switch.inputs.iter().any(|it| {
                it.len() < 2 && it.root().is_none_or(|it| it == builtins::NAME)
                    || builtins::home(it).is_some()
            })
        });
        let is_needed = expression.always_needs(read) && !may_steer;
        if is_needed || !has_home {
            let places = wording::list(outside.iter().map(|&place| &class.places[place].name));
            let message = format!("`{}` does not exist on {places}", read.path.prefix(2));
            let finding = RULE
                .error_if(
                    is_needed && !class.is_doubtful(selection, outside[0]),
                    class.locate_in(expression, read.step_span(1)),
                    message,
                )
                .with_label(
                    class.locate(selection.pattern.span),
                    "the patch lands there",
                )
                .with_help(format!("only a {}'s templates have it", home.title()));
            faults.add((expression.patch, home), finding);
        }
    }
    faults.report(found);
}
