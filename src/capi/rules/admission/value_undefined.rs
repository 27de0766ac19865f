//! Reports values and overrides for variables that the class does not define.

use crate::capi::model::Class;
use crate::capi::rules::check::Check;
use crate::capi::rules::cluster_context::ClusterContext;
use crate::finding::{Diagnostic, Rule};

pub static RULE: Rule = Rule {
    id: "value-undefined",
    on_by_default: true,
    summary: "A Cluster sets a variable that its class does not define.",
    explanation: "
Cluster API rejects the Cluster, so this is an error. It is a note if an extension defines variables
and the class's status does not list them.
",
    example: "
 variables:
 - name: zone
   required: false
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
   variables:
-  - {name: zones, value: b}
+  - {name: zone, value: b}
",
};

pub const CHECK: Check = Check::new(&RULE).blocks_admission().on_cluster(check);

fn check(context: &ClusterContext, findings: &mut Vec<Diagnostic>) {
    let class = context.class;
    for (written, resolved) in context.all_values() {
        if resolved.variable.is_some() {
            continue;
        }
        if class.may_have_more_variables {
            findings.extend(unknown_variables_note(class));
            return;
        }

        let name = written.name;
        if !class.is_incomplete && !context.cluster.text_mode().has_placeholder(name) {
            let message = format!("class `{}` has no variable `{name}`", class.name());
            let finding = RULE.error(context.cluster.document.locate(written.name_span), message);
            findings.push(finding.with_nearest(name, class.variable_names()));
        }
    }
}

/// The note is on the class, so that all its Clusters and all their values share it.
fn unknown_variables_note(class: &Class) -> Option<Diagnostic> {
    let name = class.undiscovered_patches.first()?;
    let patch = class
        .patches
        .iter()
        .find(|patch| patch.name.text == *name)?;
    let handler = patch.external.as_ref()?.discover.as_ref()?;

    let message = format!("values for the variables that `{handler}` defines are not checked");
    let help = format!("pass its variables with `--variables {handler}=FILE`");
    Some(
        RULE.note(class.locate(handler.span), message)
            .with_help(help),
    )
}
