//! Says which patch wrote each changed field, and from which values.

use serde::Serialize;

use super::evaluate::evaluate;
use super::{Item, Topology};
use crate::capi::model::{Action, Expression, VariableValue, builtins};
use crate::value::{Path, Step, Value};

#[derive(Serialize)]
pub struct Change {
    pub path: String,
    pub op: &'static str,
    pub patch: String,
    pub file: String,
    pub line: u32,
    pub from: Vec<Origin>,
    /// Whether a later operation replaced what this one wrote.
    pub overwritten: bool,
}

#[derive(Serialize, PartialEq)]
pub struct Origin {
    pub variable: String,
    /// `override`, `top-level`, `default`, `builtin` or `unset`.
    pub source: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

/// A patch that selects a template, and whose `enabledIf` keeps it from it.
#[derive(Serialize)]
pub struct Off {
    pub patch: String,
    pub file: String,
    pub line: u32,
    pub gives: String,
    pub from: Vec<Origin>,
}

pub fn switched_off(topology: Topology, item: &Item) -> Vec<Off> {
    let class = topology.class;
    let landing = class
        .patches
        .iter()
        .filter(|patch| !patch.operations_by_template[item.template].is_empty());
    let off = landing.filter_map(|patch| {
        let switch = &class.expressions[patch.enabled_if?];
        let (value, location) = (
            evaluate(switch, &item.data).value,
            class.locate(switch.node.span),
        );
        (value != Some(Value::Bool(true))).then(|| Off {
            patch: patch.name.to_string(),
            file: location.file.to_string(),
            line: location.line,
            gives: if value == Some(Value::Bool(false)) {
                "false"
            } else {
                "no `true`"
            }
            .to_owned(),
            from: origins(topology, item, switch),
        })
    });
    off.collect()
}

fn origins(topology: Topology, item: &Item, expression: &Expression) -> Vec<Origin> {
    let mut from = Vec::new();
    for origin in expression
        .reads
        .iter()
        .map(|read| origin(topology, item, &read.path))
    {
        from.extend((!from.contains(&origin)).then_some(origin));
    }
    from
}

/// The item must come from an engine that logs.
pub fn changes(topology: Topology, item: &Item) -> Vec<Change> {
    let class = topology.class;
    let changes = item.writes.iter().enumerate().map(|(position, write)| {
        let operation = &class.operations[write.operation];
        let from = operation
            .expression()
            .map(|it| origins(topology, item, &class.expressions[it]))
            .unwrap_or_default();
        let mut later = item.writes[position + 1..].iter();
        Change {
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
            overwritten: later
                .any(|later| later.previous.is_some() && write.pointer.starts_with(&later.pointer)),
        }
    });
    changes.collect()
}

fn origin(topology: Topology, item: &Item, path: &Path) -> Origin {
    let path = Path(
        path.iter()
            .take_while(|step| **step != Step::Any)
            .cloned()
            .collect(),
    );
    let Topology { class, cluster, .. } = topology;
    let origin = |source, location: Option<crate::text::Location>| {
        let (file, line) = location.map(|it| (it.file.to_string(), it.line)).unzip();
        Origin {
            variable: if path.is_empty() {
                "*".to_owned()
            } else {
                path.to_string()
            },
            source,
            file,
            line,
        }
    };
    let Some(name) = path.root() else {
        return origin("top-level", None);
    };
    let default = || {
        origin(
            "default",
            class
                .variable(name)
                .map(|it| class.locate(it.declaration_of(&path[1..]))),
        )
    };
    // A field that the chosen setting leaves out comes from a default, never from the setting beneath it.
    let given_in = |settings: &[VariableValue], source| {
        let given = settings.iter().find(|given| given.name == name)?;
        let written = given
            .value
            .filter(|node| Path(path[1..].to_vec()).lookup(&node.to_value()).is_some());
        Some(written.map_or_else(default, |node| {
            origin(
                source,
                Some(cluster.document.locate(node.span_of(&path[1..]))),
            )
        }))
    };
    let overrides = item
        .group
        .map_or(&[][..], |group| &cluster.groups[group].overrides);
    match path.lookup(&item.data) {
        None => origin("unset", None),
        Some(_) if name == builtins::NAME => origin("builtin", None),
        Some(_) => given_in(overrides, "override")
            .or_else(|| given_in(&cluster.variables, "top-level"))
            .unwrap_or_else(default),
    }
}
