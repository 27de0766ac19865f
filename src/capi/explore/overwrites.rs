//! Finds operations that throw away what was there before them.

use crate::capi::model::{Action, Class};
use crate::capi::topology::{Fault, Item, Problem, Write, json_patch};
use crate::value::Value;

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
        let fault = match earlier {
            Some(earlier) if is_lost(class, earlier, write, value) => Fault::Overwrites {
                earlier: Some(earlier.operation),
            },
            // `replace` says that the old value is meant to go. `add` on a list that has items is often meant to append.
            None if operation.action == Some(Action::Add)
                && (drops_items(previous, value) || drops_keys(previous, value)) =>
            {
                Fault::Overwrites { earlier: None }
            }
            _ => continue,
        };
        let (patch, operation) = (operation.patch, Some(write.operation));
        problems.push(Problem {
            fault,
            patch,
            operation,
            within: None,
            item: 0,
            doubtful: item.unfinished,
        });
    }
    problems
}

fn is_lost(class: &Class, earlier: &Write, later: &Write, value: &Value) -> bool {
    let Some(written) = earlier.value.as_ref().filter(|written| !is_blank(written)) else {
        return false;
    };
    let Some(below) = earlier.pointer.strip_prefix(&later.pointer[..]) else {
        return false;
    };
    let (first, second) = (
        &class.operations[earlier.operation],
        &class.operations[later.operation],
    );
    if first.pointer.is_insertion() && below.len() == 1 {
        return !value.as_list().is_some_and(|items| items.contains(written));
    }
    if !below.is_empty() {
        return json_patch::get(value, below).is_none();
    }
    // Setting a default and then a special case is a common style, so this takes a later write that always happens.
    let always = class.patches[second.patch].enabled_if.is_none() || first.patch == second.patch;
    let later_templates = class.definition_of(second).templates();
    let everywhere = class
        .definition_of(first)
        .templates()
        .iter()
        .all(|template| later_templates.contains(template));
    (always && everywhere && written != value)
        || (second.action == Some(Action::Add) && drops_items(written, value))
}

fn drops_items(previous: &Value, value: &Value) -> bool {
    let (Some(old), Some(new)) = (previous.as_list(), value.as_list()) else {
        return false;
    };
    old.iter()
        .any(|item| !is_blank(item) && !new.iter().any(|kept| is_same_entry(item, kept)))
}

fn drops_keys(previous: &Value, value: &Value) -> bool {
    let (Some(old), Some(new)) = (previous.as_map(), value.as_map()) else {
        return false;
    };
    old.iter()
        .any(|(key, field)| !is_blank(field) && !new.contains(key))
}

/// Entries with a name or a path are the same one even when the rest differs.
fn is_same_entry(a: &Value, b: &Value) -> bool {
    a == b
        || ["name", "path"]
            .iter()
            .any(|key| a.get(key).is_some_and(|own| Some(own) == b.get(key)))
}

fn is_blank(value: &Value) -> bool {
    !value.any(&|inner| inner.is_truthy() && inner.as_map().is_none() && inner.as_list().is_none())
}
