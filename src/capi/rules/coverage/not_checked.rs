use crate::capi::model::Patch;
use crate::capi::rules::prelude::*;
use crate::schema::ViolationKind;
use crate::text::Location;

pub static RULE: Rule = Rule {
    id: "not-checked",
    on_by_default: true,
    summary: "Something could not be worked out offline.",
    explanation: "
A CEL rule uses a function that varscope lacks or costs too much, a template makes a key or a certificate, a
placeholder hides code or a whole list, an external patch has no patcher, no values are found that switch a patch on,
a template is too much work to follow, or a class is too large to explore in full.
Nothing is known to be wrong, but the object counts as partly checked. A note.
",
    example: r#"
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
-      valueFrom: {template: 'install {{ genPrivateKey "rsa" | b64enc }}'}
+      valueFrom: {template: 'install /etc/key.pem'}
 ---
 topology:
   workers: {machineDeployments: [{name: web, class: general}]}
"#,
};

pub const CHECK: Check = Check::of(&RULE)
    .class(check_class)
    .cluster(check_cluster)
    .problem(describe);

const FILL_IN: &str = "fill it in with `--set NAME=VALUE`";

fn check_class(AnalyzedClass { class, .. }: &AnalyzedClass, found: &mut Findings) {
    let mut notes = Repeats::default();
    for expression in class
        .expressions
        .iter()
        .filter(|expression| matches!(expression.form, Form::Unknown))
    {
        let message = "a placeholder stands in this code, so what it reads and gives is not known";
        notes.add(
            true,
            RULE.note(class.locate(expression.node.span), message)
                .with_help(FILL_IN),
        );
    }
    for &span in &class.hidden {
        notes.add(false, hidden_part(class.locate(span)));
    }
    notes.report(found);
    for expression in class
        .expressions
        .iter()
        .filter(|expression| expression.is_cut_short)
    {
        let message = "this template is too much work to follow, so what it reads is not checked";
        found.push(RULE.note(class.locate(expression.node.span), message));
    }
}

fn check_cluster(ClusterUnderCheck { cluster, .. }: &ClusterUnderCheck, found: &mut Findings) {
    found.extend(
        cluster
            .hidden
            .first()
            .map(|&span| hidden_part(cluster.document.locate(span))),
    );
}

fn hidden_part(location: Location) -> Diagnostic {
    RULE.note(
        location,
        "a placeholder hides what is here, so it is not checked",
    )
    .with_help(FILL_IN)
}

/// The patch cannot be applied here, though it may well be on a management cluster.
pub fn in_doubt(class: &Class, failure: &RenderFailure) -> Diagnostic {
    let message = failure.says(
        class,
        "cannot be worked out offline, so the rest of its template is not checked",
    );
    let cause = "it depends on a placeholder, on an external patch that did not run, or on a template in another version";
    RULE.note(failure.location(class), message).with_help(cause)
}

/// Nothing is said of a patch that is parked on purpose, or whose switch has a finding already.
pub fn never_switched_on(class: &Class, patch: &Patch, found: &[Diagnostic]) -> Option<Diagnostic> {
    let switch = &class.expressions[patch.enabled_if?];
    let location = class.locate(switch.node.span);
    if switch.text().trim() == "false"
        || found
            .iter()
            .flat_map(Diagnostic::locations)
            .any(|own| own.overlaps(&location))
    {
        return None;
    }
    let message = format!(
        "no values were found that switch patch `{}` on, so it is checked only with Clusters that do",
        patch.name
    );
    Some(RULE.note(location, message))
}

pub fn without_patcher(class: &Class, patch: &Patch) -> Diagnostic {
    let message = format!(
        "the external patch `{}` is not run, so what it writes or refuses is not checked",
        patch.name
    );
    RULE.note(class.locate(patch.name.span), message)
        .with_help(format!("run it with `--patcher {}=COMMAND`", patch.name))
}

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let message = match &failure.problem.fault {
        Fault::StandIn(function) => {
            format!(
                "calls `{function}`, whose result differs on each run, so a stand-in takes its place"
            )
        }
        Fault::Crd(violation) if violation.kind == ViolationKind::NotChecked => {
            format!("writes `{}`, which {}", violation.path, violation.message)
        }
        _ => return None,
    };
    Some(RULE.note(failure.location(class), failure.says(class, message)))
}

pub fn exploration_cut_short(class: &Class) -> Diagnostic {
    RULE.note(
        class.document.location(),
        "this class is too large to try every variable, so some faults may show only with a Cluster",
    )
}
