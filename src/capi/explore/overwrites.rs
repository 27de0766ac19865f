//! Finds operations that discard what was in the template before them, or that change its shape.

use super::wrong_type::differ_in_shape;
use crate::capi::model::{Action, Class, TemplateRef};
use crate::capi::topology::{Item, Problem, ProblemKind, Write, json_patch};
use crate::schema::{Violation, ViolationKind};
use crate::value::{Path, Pointer, Step, Value};

/// The unintended overwrites in an item's log of writes.
pub fn find(class: &Class, item: &Item) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (position, write) in item.writes.iter().enumerate() {
        let (Some(previous), Some(value)) = (&write.previous, &write.value) else {
            continue;
        };
        let operation = &class.operations[write.operation];
        let earlier = item.writes[..position]
            .iter()
            .rfind(|earlier| earlier.pointer.overlaps(&write.pointer));

        let is_mistake = match earlier {
            Some(earlier) => discards_write(class, earlier, write, value),
            // `replace` says that the old value is meant to go. `add` is often meant to merge.
            None => {
                operation.action == Some(Action::Add)
                    && (drops_items(previous, value) || drops_keys(previous, value))
                    && loses_written_content(&class.templates[item.template], item, write)
            }
        };
        if is_mistake {
            problems.push(Problem {
                kind: ProblemKind::Overwrites {
                    earlier: earlier.map(|earlier| earlier.operation),
                },
                patch: operation.patch,
                operation: Some(write.operation),
                expression_span: None,
                item: 0,
                is_uncertain: item.missed_external_patch,
            });
        }
    }
    problems
}

/// Whether a write to a provider's template loses more than defaults, which nobody wrote or which
/// the server puts back.
fn loses_written_content(template: &TemplateRef, item: &Item, write: &Write) -> bool {
    let (Some(stored), Some(crd)) = (&template.stored, template.crd()) else {
        return true;
    };
    let (Some(patched), Some(value)) = (&item.object, &write.value) else {
        return true;
    };
    if stored.kubeadm_version.is_some() {
        return true;
    }

    let manifest = stored.validated.document.root.to_value();
    let Some(written) = json_patch::get(&manifest, &write.pointer) else {
        return false;
    };
    let Some(written_fields) = written.as_map() else {
        return drops_items(written, value);
    };

    let defaulted = crd.with_all_defaults(patched);
    let restored = json_patch::get(&defaulted, &write.pointer).unwrap_or(value);
    written_fields.iter().any(|(key, field)| {
        !is_blank(field) && value.get(key).is_none() && restored.get(key) != Some(field)
    })
}

/// The writes that put another shape in the place of a template's own value, such as a string in
/// the place of a list. Without a schema, that value is the only evidence of the field's type.
pub fn find_changed_shapes(class: &Class, item: &Item) -> Vec<Problem> {
    let template = &class.templates[item.template];
    let (Some(stored), None) = (&template.stored, template.crd()) else {
        return Vec::new();
    };

    let mut problems = Vec::new();
    for write in item.writes.iter() {
        if let (Some(previous), Some(value)) = (&write.previous, &write.value)
            && differ_in_shape(previous, value)
            && !item.text_mode.is_placeholder(previous)
            && !item.text_mode.is_placeholder(value)
            && let Some(path) = path_in(&stored.object, &write.pointer)
            && path.lookup(&stored.object) == Some(previous)
        {
            let message = format!("from {} to {}", previous.type_name(), value.type_name());
            problems.push(Problem {
                kind: ProblemKind::Crd(Violation::at(path, ViolationKind::Type, message)),
                patch: class.operations[write.operation].patch,
                operation: Some(write.operation),
                expression_span: None,
                item: 0,
                is_uncertain: item.missed_external_patch,
            });
        }
    }
    problems
}

/// Converts a pointer to a path. Only the object can tell a list index from a key.
fn path_in(object: &Value, pointer: &Pointer) -> Option<Path> {
    let mut path = Path::default();
    for segment in pointer.iter() {
        let step = match path.lookup(object)? {
            Value::List(_) => Step::Index(segment.parse().ok()?),
            _ => Step::Key(segment.clone()),
        };
        path.0.push(step);
    }
    Some(path)
}

/// Whether `later`, which writes `new_value`, discards what `earlier` wrote.
fn discards_write(class: &Class, earlier: &Write, later: &Write, new_value: &Value) -> bool {
    let Some(old_value) = earlier.value.as_ref().filter(|value| !is_blank(value)) else {
        return false;
    };
    let Some(path_inside) = earlier.pointer.strip_prefix(&later.pointer[..]) else {
        return false;
    };
    let first = &class.operations[earlier.operation];
    let second = &class.operations[later.operation];

    // The earlier write is inside the later one, so it survives only if the new value has it too.
    if first.pointer.is_insertion() && path_inside.len() == 1 {
        return !new_value
            .as_list()
            .is_some_and(|items| items.contains(old_value));
    }
    if !path_inside.is_empty() {
        return json_patch::get(new_value, path_inside).is_none();
    }

    // Both write the same path. A default followed by a special case is a common style, so the
    // later write must happen whenever and wherever the earlier one does.
    let is_unconditional =
        class.patches[second.patch].enabled_if.is_none() || first.patch == second.patch;
    let later_templates = class.definition_of(second).templates();
    let is_everywhere = class
        .definition_of(first)
        .templates()
        .iter()
        .all(|template| later_templates.contains(template));
    if is_unconditional && is_everywhere && old_value != new_value {
        return true;
    }
    second.action == Some(Action::Add) && drops_items(old_value, new_value)
}

fn drops_items(old: &Value, new: &Value) -> bool {
    let (Some(old), Some(new)) = (old.as_list(), new.as_list()) else {
        return false;
    };
    old.iter()
        .any(|item| !is_blank(item) && !new.iter().any(|kept| is_same_entry(item, kept)))
}

fn drops_keys(old: &Value, new: &Value) -> bool {
    let (Some(old), Some(new)) = (old.as_map(), new.as_map()) else {
        return false;
    };
    old.iter()
        .any(|(key, field)| !is_blank(field) && !new.contains(key))
}

/// Whether two list items are equal, or at least have the same `name` or `path`.
fn is_same_entry(left: &Value, right: &Value) -> bool {
    let have_same = |key| left.get(key).is_some() && left.get(key) == right.get(key);
    left == right || have_same("name") || have_same("path")
}

/// Whether a value holds nothing but empty or false values, at any depth.
fn is_blank(value: &Value) -> bool {
    !value.any(&|inner| inner.is_truthy() && !matches!(inner, Value::Map(_) | Value::List(_)))
}
