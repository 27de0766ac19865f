//! Reports an operation that discards earlier content. `explore::overwrites` detects these.

use crate::capi::model::{Class, Operation, StoredTemplate};
use crate::capi::rules::check::Check;
use crate::capi::rules::render_failure::RenderFailure;
use crate::capi::topology::{ProblemKind, json_patch};
use crate::finding::{Diagnostic, Rule, Severity};
use crate::text::Location;
use crate::value::Value;

pub static RULE: Rule = Rule {
    id: "patch-overwrites",
    on_by_default: true,
    summary: "A patch discards what an earlier patch wrote, or a list or map in the template.",
    explanation: "
If the path already exists, `add` replaces the value there. It never merges or appends. varscope
assumes that two cases are intended: a `replace` of the template's own value, and a special case
that follows a general one.

This is a warning. It is a note when the class suggests that the loss is intended: two variables
are alternative ways to set one field, or a computed value restates a part of what it replaces.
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
    /// Whether the class suggests that its author wants to discard it.
    looks_intended: bool,
}

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let ProblemKind::Overwrites { earlier } = failure.problem.kind else {
        return None;
    };
    let operation = &class.operations[failure.problem.operation?];
    let loss = match earlier {
        Some(earlier) => lost_write(class, operation, &class.operations[earlier]),
        None => lost_template_content(
            class,
            class.templates[failure.template].stored.as_ref()?,
            operation,
        ),
    };

    let severity = if loss.looks_intended {
        Severity::Note
    } else {
        Severity::Warning
    };
    let message = failure.message(class, format!("discards {}", loss.description));
    let mut finding = RULE
        .finding(severity, failure.location(class), message)
        .with_label(loss.location, "this is lost")
        .with_help(loss.help);
    // Unlike most notes, this one is not about something that went unchecked.
    finding.detail_mut().is_gap = false;
    Some(finding)
}

/// Whether two operations are alternative ways to set one field, of which the later one wins.
///
/// Each then writes the one variable that enables its patch, and the later one is a special case:
/// it applies to fewer templates, or its variable is named after the other, as `securityGroupIDs`
/// is after `securityGroups`.
fn are_alternatives(class: &Class, earlier: &Operation, later: &Operation) -> bool {
    let Some(earlier_name) = enabling_variable(class, earlier) else {
        return false;
    };
    let Some(later_name) = enabling_variable(class, later) else {
        return false;
    };

    let stem = |name: &str| name.trim_end_matches('s').to_lowercase();
    let template_count = |operation| class.definition_of(operation).templates().len();
    let is_special_case = template_count(later) < template_count(earlier)
        || stem(later_name).contains(&stem(earlier_name));
    earlier.pointer == later.pointer && earlier_name != later_name && is_special_case
}

/// Returns the variable that is the only input of both an operation and its patch's `enabledIf`.
fn enabling_variable<'a>(class: &'a Class, operation: &Operation) -> Option<&'a str> {
    let value = &class.expressions[operation.expression()?];
    match &class.enabled_if_of(value)?.inputs[..] {
        [input] if value.inputs == [input.clone()] => input.first_key(),
        _ => None,
    }
}

/// Whether an operation shows that its author knew what the template has at its path.
fn rewrites_knowingly(class: &Class, operation: &Operation, old_value: &Value) -> bool {
    let Some(expression) = operation.expression() else {
        return false;
    };
    let text = class.expressions[expression].text();
    if let Some(old_fields) = old_value.as_map() {
        // The template can write the same keys, and chooses others only for some values.
        return old_fields.keys().all(|key| text.contains(key.as_str()));
    }

    let old_items = old_value.as_list().unwrap_or_default();
    let mut old_names = old_items
        .iter()
        .filter_map(|item| item.get("name")?.as_str());
    let appends_to_list = |other: &Operation| {
        other.pointer.is_insertion()
            && other.pointer.len() == operation.pointer.len() + 1
            && other.pointer.starts_with(&operation.pointer)
    };
    let siblings = &class.operations[class.definition_of(operation).operations.clone()];
    old_names.any(|name| text.contains(name)) || siblings.iter().any(appends_to_list)
}

fn lost_write(class: &Class, operation: &Operation, earlier: &Operation) -> Loss {
    let location = class.locate(earlier.path.span);
    if earlier.patch == operation.patch {
        Loss {
            description: "what it wrote earlier".to_owned(),
            location,
            help: "remove one of the two operations, or write only the part that changes",
            looks_intended: false,
        }
    } else {
        Loss {
            description: format!("what patch `{}` wrote", class.patches[earlier.patch].name),
            location,
            help: "write only the part that changes, or run this patch first",
            looks_intended: are_alternatives(class, earlier, operation),
        }
    }
}

fn lost_template_content(class: &Class, template: &StoredTemplate, operation: &Operation) -> Loss {
    let location = template.location_of(&operation.pointer);
    let old_value = json_patch::get(&template.object, &operation.pointer);
    let looks_intended = old_value.is_some_and(|old| rewrites_knowingly(class, operation, old));
    if old_value.and_then(Value::as_map).is_some() {
        Loss {
            description: "the template's own keys".to_owned(),
            location,
            help: "add one key at a time, or use `replace` to remove them on purpose",
            looks_intended,
        }
    } else {
        Loss {
            description: "the template's own items".to_owned(),
            location,
            help: "append with `/-`, or use `replace` to remove them on purpose",
            looks_intended,
        }
    }
}
