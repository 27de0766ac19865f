//! Reports an operation that discards earlier content. `explore::overwrites` detects these.

use crate::capi::model::{Class, Operation, StoredTemplate};
use crate::capi::rules::check::Check;
use crate::capi::rules::render_failure::RenderFailure;
use crate::capi::topology::{ProblemKind, json_patch};
use crate::finding::{Diagnostic, Rule};
use crate::text::Location;
use crate::value::Value;

pub static RULE: Rule = Rule {
    id: "patch-overwrites",
    on_by_default: true,
    summary: "A patch discards what an earlier patch wrote, or a list or map in the template.",
    explanation: "
If the path already exists, `add` replaces the value there. It never merges or appends. varscope
assumes that two cases are intended: a `replace` of the template's own value, and a special case
that follows a general one. This is a warning.
",
    example: "
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       value: mount
 - name: finish
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
-      path: /spec/template/spec/commands
-      value: [reboot]
+      path: /spec/template/spec/commands/-
+      value: reboot
",
};

pub const CHECK: Check = Check::new(&RULE).on_failure(describe);

/// The content that an operation discards.
struct Loss {
    description: String,
    location: Location,
    help: &'static str,
}

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let ProblemKind::Overwrites { earlier } = failure.problem.kind else {
        return None;
    };
    let operation = &class.operations[failure.problem.operation?];
    let loss = match earlier {
        Some(earlier) => lost_write(class, operation, &class.operations[earlier]),
        None => lost_template_content(
            class.templates[failure.template].stored.as_ref()?,
            operation,
        ),
    };

    let message = failure.message(class, format!("discards {}", loss.description));
    let finding = RULE
        .warning(failure.location(class), message)
        .with_label(loss.location, "this is lost")
        .with_help(loss.help);
    Some(finding)
}

fn lost_write(class: &Class, operation: &Operation, earlier: &Operation) -> Loss {
    let location = class.locate(earlier.path.span);
    if earlier.patch == operation.patch {
        Loss {
            description: "what it wrote earlier".to_owned(),
            location,
            help: "remove one of the two operations, or write only the part that changes",
        }
    } else {
        Loss {
            description: format!("what patch `{}` wrote", class.patches[earlier.patch].name),
            location,
            help: "write only the part that changes, or run this patch first",
        }
    }
}

fn lost_template_content(template: &StoredTemplate, operation: &Operation) -> Loss {
    let location = template.location_of(&operation.pointer);
    let old_value = json_patch::get(&template.object, &operation.pointer);
    if old_value.and_then(Value::as_map).is_some() {
        Loss {
            description: "the template's own keys".to_owned(),
            location,
            help: "add one key at a time, or use `replace` to remove them on purpose",
        }
    } else {
        Loss {
            description: "the template's own items".to_owned(),
            location,
            help: "append with `/-`, or use `replace` to remove them on purpose",
        }
    }
}
