//! Reports patches that write the generated name of a template into that same template.

use crate::capi::model::{Class, PlaceKind, TemplateRef, TemplateRole, builtins};
use crate::capi::rules::check::Check;
use crate::capi::rules::finding_groups::FindingGroups;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::text::Location;
use crate::value::{Path, Pointer};

pub static RULE: Rule = Rule {
    id: "rollout-endless",
    on_by_default: true,
    summary: "A patch makes machines roll without end.",
    explanation: "
The controller never edits a machine template or a bootstrap template. It creates a new one with a
new name, and the machines roll. If a patch writes that name into the template, the new template
differs again, so the first change starts a rollout that never ends. The same happens if a worker's
two templates each hold the name of the other.

Use a name that stays the same, such as `builtin.machineDeployment.name`. It is a warning, because
the Cluster works until the template first changes.
",
    example: "
 patches:
 - name: tag
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/tag
-      valueFrom: {variable: builtin.machineDeployment.bootstrap.configRef.name}
+      valueFrom: {variable: builtin.cluster.name}
",
};

pub const CHECK: Check = Check::new(&RULE).on_class(check);

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    let mut groups = FindingGroups::new();

    for (index, template) in class.templates.iter().enumerate() {
        let Some(own_name) = name_builtin(class, template) else {
            continue;
        };

        // The template itself is among those of its place.
        for other_index in class.places[template.place].templates.clone() {
            let Some(other_name) = name_builtin(class, &class.templates[other_index]) else {
                continue;
            };
            if other_index < index {
                continue;
            }
            let Some(location) = find_write(class, index, &other_name) else {
                continue;
            };
            let Some(other_location) = find_write(class, other_index, &own_name) else {
                continue;
            };

            let message = format!(
                "`{other_name}` changes whenever this `{}` is replaced, so writing it there makes \
                 the machines roll without end",
                template.kind
            );
            let finding = RULE
                .warning(location.clone(), message)
                .with_help("use the name of the Cluster or of the machine group instead")
                .also_at(other_location);
            groups.add(location, finding);
        }
    }
    groups.report(findings);
}

/// The builtin that holds the name of a template, if the controller replaces that template on each
/// change. The objects of a MachinePool are updated in place.
fn name_builtin(class: &Class, template: &TemplateRef) -> Option<Path> {
    let kind = class.places[template.place].kind;
    let keys: &[&str] = match (kind, template.role) {
        (PlaceKind::ControlPlane, TemplateRole::Infrastructure) => {
            &["machineTemplate", "infrastructureRef", "name"]
        }
        (PlaceKind::MachineDeployment, TemplateRole::Infrastructure) => {
            &["infrastructureRef", "name"]
        }
        (PlaceKind::MachineDeployment, TemplateRole::Bootstrap) => {
            &["bootstrap", "configRef", "name"]
        }
        _ => return None,
    };
    let section = [builtins::NAME, kind.name()];
    Some(Path::from_keys([&section, keys].concat()))
}

/// The first read through which the value at `name` gets into the `spec` of a template.
fn find_write(class: &Class, template: usize, name: &Path) -> Option<Location> {
    let spec = Pointer::parse("/spec/template/spec");
    for operation in class.operations_on(template) {
        let operation = &class.operations[operation];
        let Some(expression) = operation.expression() else {
            continue;
        };

        let expression = &class.expressions[expression];
        for read in &expression.reads {
            // A shorter path usually stands for a read that the analysis could not follow.
            let includes_name = read.path.len() >= 2 && name.starts_with(&read.path);
            let is_printed = read.usage.is_whole() && !read.only_sets_variable();
            if includes_name && is_printed && operation.pointer.overlaps(&spec) {
                return Some(class.locate_in(expression, read.span));
            }
        }
    }
    None
}
