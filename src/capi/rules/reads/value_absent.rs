use crate::capi::rules::prelude::*;
use crate::capi::topology::Effect;
use crate::lang::Read;
use crate::text::Location;
use crate::value::{Path, Step};

pub static RULE: Rule = Rule {
    id: "value-absent",
    on_by_default: true,
    summary: "A patch needs a value that a valid Cluster can leave out.",
    explanation: "
Cluster API admits the Cluster. Then the patch fails at reconcile, or writes `<no value>` into a machine's
configuration. Give the value a default, make it required, or guard the read with `enabledIf`, `if`, `with` or
`default`.

A warning with a witness while no given Cluster meets it, and an error once one does.
",
    example: "
 variables:
 - name: zone
   required: false
   schema: {openAPIV3Schema: {type: string}}
 patches:
 - name: setup
+  enabledIf: '{{ if .zone }}true{{ end }}'
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       valueFrom: {template: 'join {{ .zone }}'}
",
};

pub const CHECK: Check = Check::of(&RULE).problem(describe);

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let Fault::Absent { effect, cause } = &failure.problem.fault else {
        return None;
    };
    let (expression, span) = failure
        .problem
        .within
        .map(|(index, span)| (&class.expressions[index], span))?;
    let read = cause.as_ref().map(|(read, _)| &expression.reads[*read]);
    let name = read.map_or_else(
        || {
            expression
                .text()
                .get(span.range())
                .unwrap_or_default()
                .to_owned()
        },
        |it| it.path.to_string(),
    );
    let what = match effect {
        Effect::Fails(_) => format!("fails for lack of `{name}`"),
        Effect::Prints("%!") => format!("prints a formatting error in place of `{name}`"),
        Effect::Prints(text) => format!("prints `{text}` in place of `{name}`"),
    };
    let location = class.locate_in(expression, read.map_or(span, |read| read.span));
    let finding = RULE.error_if(
        failure.certain && *effect != Effect::Prints("<nil>"),
        location,
        failure.says(class, what),
    );
    let (Some(read), Some((_, absent))) = (read, cause) else {
        return Some(finding);
    };
    if absent.root() == Some(builtins::NAME) {
        let cause = if absent.len() <= 2 {
            "only some of the selected places have"
        } else {
            "not every Cluster has"
        };
        return Some(finding.with_help(format!(
            "{cause} `{absent}`; guard the read with `if` or `with`"
        )));
    }
    let declaration = absent
        .root()
        .and_then(|name| class.variable(name))
        .map(|variable| variable.declaration_of(&absent[1..]));
    let finding = declaration.into_iter().fold(finding, |it, span| {
        it.with_label(class.locate(span), "optional, with no default")
    });
    let finding = with_fix(class, expression, absent, finding);
    Some(match wrong_guard(class, expression, read, absent) {
        Some((guard, tested)) => finding
            .with_label(guard, format!("this tests {tested}, not `{absent}`"))
            .with_help(format!(
                "test `{absent}` too, give it a default, or make it required"
            )),
        None => finding.with_help(match &absent[..] {
            [name] => format!(
                "set `required: true` on `{}`, give it a default, or guard the read",
                name.key().unwrap_or_default()
            ),
            _ => format!("give `{absent}` a default, list it under `required`, or guard the read"),
        }),
    })
}

/// A patch that does only this, and has no switch, gets one. Otherwise a whole variable becomes required.
fn with_fix(
    class: &Class,
    expression: &Expression,
    absent: &Path,
    finding: Diagnostic,
) -> Diagnostic {
    let (patch, source) = (&class.patches[expression.patch], class.document.editable());
    let within = |node: &Node, key: &str| {
        Some(
            class
                .document
                .root
                .path_to(node)?
                .child(Step::Key(key.into())),
        )
    };
    let is_alone = class
        .operations
        .iter()
        .filter(|it| it.patch == expression.patch)
        .count()
        == 1
        && patch.enabled_if.is_none();
    let is_name = |step: &Step| {
        step.key()
            .is_some_and(|key| key.chars().all(|c| c.is_alphanumeric() || c == '_'))
    };
    if let Some(path) =
        within(&patch.node, "enabledIf").filter(|_| is_alone && absent.iter().all(is_name))
    {
        // Unlike `if`, this keeps the patch on for `false` and `0`.
        let guard = format!("{{{{ not (kindIs \"invalid\" .{absent}) }}}}");
        return finding.with_fix(
            format!("Apply the patch only when `{absent}` is set"),
            false,
            source,
            Repair::Set(path, guard.into()),
        );
    }
    let variable = absent
        .root()
        .filter(|_| absent.len() == 1)
        .and_then(|name| class.variable(name)?.inline.as_ref());
    match variable.and_then(|node| within(node, "required")) {
        Some(path) => finding.with_fix(
            format!("Make `{absent}` required"),
            false,
            source,
            Repair::Set(path, Value::Bool(true)),
        ),
        None => finding,
    }
}

/// The innermost guard, when it tests other variables altogether.
fn wrong_guard(
    class: &Class,
    expression: &Expression,
    read: &Read,
    absent: &Path,
) -> Option<(Location, String)> {
    let switch = class.patches[expression.patch]
        .enabled_if
        .map(|it| &class.expressions[it])
        .filter(|_| !expression.is_enabled_if());
    let (holder, span) = match read.guards.last() {
        Some(guard) => (expression, guard.span),
        None => switch.map(|switch| (switch, Span::new(0, switch.text().len())))?,
    };
    let tests = holder.reads.iter().filter(|test| span.contains(test.span));
    let tested: std::collections::BTreeSet<&Path> = tests.map(|test| &test.path).collect();
    let is_elsewhere = !tested.is_empty() && tested.iter().all(|path| !path.overlaps(absent));
    is_elsewhere.then(|| (class.locate_in(holder, span), wording::list(tested)))
}
