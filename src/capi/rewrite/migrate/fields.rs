//! Moves the fields of one object in its text, so that their comments move with them. The result
//! must equal what the API server would convert the object to.

use super::obstacle::Obstacle;
use crate::capi::api::conversion::{self, Move, ValueChange};
use crate::capi::api::{Version, kubeadm, tables};
use crate::input::Document;
use crate::schema::{Violation, ViolationKind};
use crate::value::{Path, Step, TextMode, Value};
use crate::yaml::Node;
use crate::yaml::edit::{EditError, Editor, FieldEdit};

/// An editor for the text of an object. Objects often share text through anchors, and every copy
/// needs the same conversion.
pub fn open(document: &Document) -> Result<Editor, Obstacle> {
    let editor = match document.editable() {
        Some(source) => Editor::new(&source.text),
        None => Err(EditError::UnsupportedLayout),
    };
    editor
        .map(Editor::editing_anchors)
        .map_err(|error| Obstacle::not_editable(document, error))
}

/// Sets the `apiVersion` of the mapping at `holder` to v1beta2 of the same group.
pub fn set_version(holder: &Path, api_version: &str) -> FieldEdit {
    let (group, _) = api_version.split_once('/').unwrap_or_default();
    let new = format!("{group}/{}", Version::V1beta2.name());
    FieldEdit::Set(holder.child(Step::Key("apiVersion".into())), new.into())
}

/// Converts an object. Returns `None` if it is not on v1beta1.
pub fn convert(document: &Document) -> Result<Option<Editor>, Obstacle> {
    if Version::from_api_version(document.api_version()) != Some(Version::V1beta1) {
        return Ok(None);
    }
    let not_editable = |error| Obstacle::not_editable(document, error);

    let mut editor = open(document)?;
    for section in conversion::sections(document.kind()) {
        let holders = paths_to(editor.root(), &section.within);
        for field in &section.moves {
            // All worker classes are edited at once, so the cost does not grow with their square.
            let mut edits = Vec::new();
            for holder in &holders {
                edits.extend(move_field(document, &editor, holder, field)?);
            }
            editor.apply(edits).map_err(not_editable)?;
        }
    }

    let spec = Path::from_keys(["spec"]);
    let expected = converted_spec(document);
    let mut edits = vec![set_version(&Path::default(), document.api_version())];
    if !expected.is_null() {
        remaining_edits(editor.node(&spec), &spec, &expected, &mut edits);
    }
    editor.apply(edits).map_err(not_editable)?;

    // An edit of an anchor changes its aliases too, which may be anywhere.
    let part = |key| {
        editor
            .root()
            .get(key)
            .map(Node::to_value)
            .unwrap_or_default()
    };
    if part("spec") != expected || part("metadata") != document.part("metadata") {
        return Err(not_editable(EditError::UnsupportedLayout));
    }
    Ok(Some(editor))
}

/// The edits that give one field of the mapping at `holder` its new form and its new path.
fn move_field(
    document: &Document,
    editor: &Editor,
    holder: &Path,
    field: &Move,
) -> Result<Vec<FieldEdit>, Obstacle> {
    let from = below(holder, &field.old);
    let to = below(holder, &field.new);
    let Some(node) = editor.node(&from) else {
        return Ok(Vec::new());
    };

    // A value that was converted through an alias already needs no edit.
    let mut edits = Vec::new();
    match (field.change, node.as_str()) {
        (ValueChange::Dropped, _) => return Ok(vec![FieldEdit::Remove(from)]),
        (ValueChange::Seconds | ValueChange::Flags, Some(_)) => {
            let converted = conversion::value_to_v1beta2(node.to_value(), field.change);
            if converted.as_str().is_some() {
                return Err(unknown_value(document, &from, &to, field.change));
            }
            edits.push(FieldEdit::Set(from.clone(), converted));
        }
        (ValueChange::Flags, None) if !node.entries().is_empty() => {
            edits.push(FieldEdit::ListEntries(from.clone()));
        }
        _ => {}
    }

    if from != to {
        edits.push(FieldEdit::Move(from, to));
    }
    Ok(edits)
}

/// For a placeholder in a field whose type changes.
fn unknown_value(document: &Document, from: &Path, to: &Path, change: ValueChange) -> Obstacle {
    let kind = document.kind();
    let (written_path, _) = conversion::convert_path(Version::V1beta1, kind, from);
    let form = if change == ValueChange::Seconds {
        "a number of seconds"
    } else {
        "a list of `name` and `value`"
    };
    Obstacle {
        location: document.locate(document.root.span_of(&written_path)),
        message: format!(
            "this {kind} stays on v1beta1, because the value of `{from}` is not known"
        ),
        advice: format!("it must become `{to}`, with {form}"),
    }
}

pub fn below(holder: &Path, keys: &[&str]) -> Path {
    let mut path = holder.clone();
    path.0
        .extend(keys.iter().map(|key| Step::Key((*key).into())));
    path
}

/// The paths that some keys lead to. The key `*` stands for each item of a list.
pub fn paths_to(root: &Node, keys: &[&str]) -> Vec<Path> {
    let mut found = vec![(Path::default(), root)];
    for key in keys {
        let mut next = Vec::new();
        for (path, node) in found {
            if *key == "*" {
                let items = node.items().iter().enumerate();
                next.extend(items.map(|(index, item)| (path.child(Step::Index(index)), item)));
            } else if let Some(child) = node.get(key) {
                next.push((below(&path, &[key]), child));
            }
        }
        found = next;
    }
    found.into_iter().map(|(path, _)| path).collect()
}

/// Collects the edits for what still differs once the fields are in their new places.
fn remaining_edits(
    found: Option<&Node>,
    path: &Path,
    expected: &Value,
    edits: &mut Vec<FieldEdit>,
) {
    match (found, expected) {
        (Some(found), _) if found.to_value() == *expected => {}
        (Some(found), Value::Map(fields)) if found.is_map() && !fields.is_empty() => {
            for (key, value) in fields.iter() {
                let child = found.entry(key).map(|entry| &entry.value);
                remaining_edits(child, &below(path, &[key]), value, edits);
            }
            for entry in found.entries() {
                if !fields.contains(&entry.key) {
                    edits.push(FieldEdit::Remove(below(path, &[&entry.key])));
                }
            }
        }
        (Some(found), Value::List(items))
            if found.is_list() && found.items().len() == items.len() =>
        {
            for (index, value) in items.iter().enumerate() {
                let item_path = path.child(Step::Index(index));
                remaining_edits(found.items().get(index), &item_path, value, edits);
            }
        }
        _ => edits.push(FieldEdit::Set(path.clone(), expected.clone())),
    }
}

/// The `spec` as the server would store it in v1beta2, without the defaults that it adds.
pub fn converted_spec(document: &Document) -> Value {
    let object = if document.kind().starts_with("Kubeadm") {
        converted_kubeadm_object(document)
    } else {
        converted_core_object(document)
    };
    object.get("spec").cloned().unwrap_or_default()
}

fn converted_kubeadm_object(document: &Document) -> Value {
    const SPEC: [&str; 3] = ["spec", "template", "spec"];
    let kind = document.kind();
    let written = document.root.to_value();
    let mut object = kubeadm::after_storage(kind, &written, Version::V1beta1, Version::V1beta2);

    // A strategy that the author did not write stays the server's default.
    if written
        .at(&["spec", "template", "spec", "rolloutStrategy"])
        .is_none()
    {
        object.take_at(&["spec", "template", "spec", "rollout", "strategy"]);
    } else if let Some(mut spec) = object.take_at(&SPEC) {
        kubeadm::default_control_plane(&mut spec, Version::V1beta2);
        object.set_at(&SPEC, spec);
    }

    // v1beta2 rejects an empty template. The controllers treat this format as no change.
    let config = kubeadm::config_keys(kind);
    if !object.at(config).is_some_and(Value::is_truthy) {
        object.set_at(&[config, &["format"]].concat(), "cloud-config".into());
    }
    object
}

fn converted_core_object(document: &Document) -> Value {
    let kind = document.kind();
    let mut object = conversion::as_v1beta2(kind, &document.root.to_value(), Version::V1beta1);
    let api_version = format!("{}/{}", document.group(), Version::V1beta2.name());
    let Some(table) = tables::builtin_crd(&api_version, kind, None) else {
        return object;
    };

    // Removing an empty field can leave its parent empty in turn.
    loop {
        let before = object.clone();
        for violation in table.validate(&before, TextMode::Placeholders) {
            if violation.path.len() > 1 {
                satisfy(&mut object, &violation);
            }
        }
        if object == before {
            return object;
        }
    }
}

/// v1beta2 rejects empty fields, and requires the type of a strategy that v1beta1 defaulted.
fn satisfy(object: &mut Value, violation: &Violation) {
    let path = &violation.path;
    let is_empty = match path.lookup(object) {
        None | Some(Value::Bool(_) | Value::Int(_) | Value::Float(_)) => false,
        Some(value) => !value.is_truthy(),
    };

    if is_empty && violation.kind != ViolationKind::UnknownField {
        path.remove_from(object);
    } else if violation.kind == ViolationKind::Required
        && path.last().and_then(Step::key) == Some("strategy")
        && let Some(strategy) = path.lookup_mut(object)
    {
        strategy.set_at(&["type"], "RollingUpdate".into());
    }
}
