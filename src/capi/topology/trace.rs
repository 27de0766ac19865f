//! Says which patch wrote each changed field and from which values, for `render --trace`.

use serde::Serialize;

use super::context::Topology;
use super::evaluate::evaluate;
use super::item::Item;
use crate::capi::model::{Action, Expression, VariableValue, builtins};
use crate::text::Location;
use crate::value::{Path, Step, Value};

/// A field that an operation changed.
#[derive(Serialize)]
pub struct Change {
    pub path: String,
    pub op: &'static str,
    pub patch: String,
    pub file: String,
    pub line: u32,
    /// The values that the operation read.
    pub from: Vec<Origin>,
    /// Whether a later operation replaced what this one wrote.
    pub overwritten: bool,
}

/// Where a value that a patch read comes from.
#[derive(Serialize, PartialEq)]
pub struct Origin {
    pub variable: String,
    /// One of `override`, `top-level`, `default`, `builtin` and `unset`.
    pub source: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

/// A patch that selects a template, but that its `enabledIf` disables there.
#[derive(Serialize)]
pub struct DisabledPatch {
    pub patch: String,
    pub file: String,
    pub line: u32,
    /// What the `enabledIf` gave, in words.
    pub gives: String,
    /// The values that the `enabledIf` read.
    pub from: Vec<Origin>,
}

/// The patches that are disabled on an item.
pub fn disabled_patches(topology: Topology, item: &Item) -> Vec<DisabledPatch> {
    let class = topology.class;
    let mut disabled = Vec::new();
    for patch in &class.patches {
        let Some(enabled_if) = patch.enabled_if else {
            continue;
        };
        if patch.operations_by_template[item.template].is_empty() {
            continue;
        }

        let enabled_if = &class.expressions[enabled_if];
        let gives = match evaluate(enabled_if, &item.data, item.text_mode).value {
            Some(Value::Bool(true)) => continue,
            Some(Value::Bool(false)) => "false",
            _ => "no `true`",
        };
        let location = class.locate(enabled_if.node.span);
        disabled.push(DisabledPatch {
            patch: patch.name.to_string(),
            file: location.file.to_string(),
            line: location.line,
            gives: gives.to_owned(),
            from: origins(topology, item, enabled_if),
        });
    }
    disabled
}

/// The changes to an item, which must come from an engine that logs writes.
pub fn changes(topology: Topology, item: &Item) -> Vec<Change> {
    let class = topology.class;
    let mut changes = Vec::new();
    for (position, write) in item.writes.iter().enumerate() {
        let operation = &class.operations[write.operation];
        let from = match operation.expression() {
            Some(expression) => origins(topology, item, &class.expressions[expression]),
            None => Vec::new(),
        };
        let overwritten = item.writes[position + 1..]
            .iter()
            .any(|later| later.previous.is_some() && write.pointer.starts_with(&later.pointer));

        changes.push(Change {
            path: write.pointer.to_string(),
            op: match operation.action {
                Some(Action::Remove) => "remove",
                Some(Action::Replace) => "replace",
                _ => "add",
            },
            patch: class.patches[operation.patch].name.to_string(),
            file: class.document.source.file.to_string(),
            line: class.locate(operation.path.span).line,
            from,
            overwritten,
        });
    }
    changes
}

/// The origin of each value that an expression reads, without duplicates.
fn origins(topology: Topology, item: &Item, expression: &Expression) -> Vec<Origin> {
    let mut origins = Vec::new();
    for read in &expression.reads {
        // A read inside a `range` is traced to the whole list or map.
        let steps = read.path.iter().take_while(|step| **step != Step::Any);
        let path = Path(steps.cloned().collect());

        let (source, location) = source_of(topology, item, &path);
        let origin = Origin {
            variable: if path.is_empty() {
                "*".to_owned()
            } else {
                path.to_string()
            },
            source,
            file: location.as_ref().map(|location| location.file.to_string()),
            line: location.as_ref().map(|location| location.line),
        };
        if !origins.contains(&origin) {
            origins.push(origin);
        }
    }
    origins
}

/// The [`Origin::source`] of the value at `path`, and where that value is written.
fn source_of(topology: Topology, item: &Item, path: &Path) -> (&'static str, Option<Location>) {
    let Topology { class, cluster, .. } = topology;
    let Some(name) = path.first_key() else {
        return ("top-level", None);
    };
    if path.lookup(&item.data).is_none() {
        return ("unset", None);
    }
    if name == builtins::NAME {
        return ("builtin", None);
    }

    let has_name = |entry: &&VariableValue| entry.name == name;
    let group_override = item
        .group
        .and_then(|group| cluster.groups[group].overrides.iter().find(has_name));
    let source = if group_override.is_some() {
        "override"
    } else {
        "top-level"
    };
    let entry = group_override.or_else(|| cluster.variables.iter().find(has_name));

    // A field that an override leaves out comes from a default, never from the top-level value.
    let field = Path(path[1..].to_vec());
    if let Some(node) = entry.and_then(|entry| entry.value)
        && field.lookup(&node.to_value()).is_some()
    {
        return (source, Some(cluster.document.locate(node.span_of(&field))));
    }
    let declaration = class
        .variable(name)
        .map(|variable| class.locate(variable.declaration_of(&field)));
    ("default", declaration)
}
