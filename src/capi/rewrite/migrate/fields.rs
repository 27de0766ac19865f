//! Moves the fields of one object in its text, and checks the result against the conversion of its value.

use super::Obstacle;
use crate::capi::api::conversion::{self, ValueChange};
use crate::capi::api::{Version, kubeadm, tables};
use crate::input::Document;
use crate::schema::ViolationKind;
use crate::value::{Path, Step, Value};
use crate::yaml::{Editor, Node};

pub fn unwritable(document: &Document) -> Obstacle {
    let cause = format!(
        "this {} stays on v1beta1, because its text cannot be edited in place",
        document.kind()
    );
    let advice = "convert it by hand, or give it a document of its own, with no merge keys, in a file that no build changes";
    Obstacle {
        location: document.location(),
        cause,
        advice: advice.to_owned(),
    }
}

pub fn editor_of(document: &Document) -> Result<Editor, Obstacle> {
    // What is edited in is YAML, which a JSON file must not get.
    let source = document
        .editable()
        .filter(|source| !source.text.trim_start().starts_with('{'));
    source
        .and_then(|source| Editor::new(&source.text))
        .ok_or_else(|| unwritable(document))
}

pub fn set_version(editor: &mut Editor, holder: &Path) -> Option<()> {
    let path = holder.child(Step::Key("apiVersion".into()));
    let (group, _) = editor.node(&path)?.as_str()?.split_once('/')?;
    editor.set(
        &path,
        &format!("{group}/{}", Version::V1beta2.name()).into(),
    )
}

/// `None` for an object that is not on v1beta1.
pub fn converted(document: &Document) -> Result<Option<Editor>, Obstacle> {
    if Version::from_api_version(document.api_version()) != Some(Version::V1beta1) {
        return Ok(None);
    }
    let (mut editor, wanted) = (editor_of(document)?, wanted_spec(document));
    for section in conversion::sections(document.kind()) {
        for holder in paths_to(&editor.root, &section.within) {
            for it in &section.moves {
                let under = |keys: &[&str]| {
                    Path(
                        holder
                            .iter()
                            .cloned()
                            .chain(Path::from_keys(keys.iter().copied()).0)
                            .collect(),
                    )
                };
                let (from, to) = (under(&it.old), under(&it.new));
                let Some(value) = editor.node(&from).map(Node::to_value) else {
                    continue;
                };
                if matches!(it.change, ValueChange::Seconds | ValueChange::Flags)
                    && conversion::value_to_v1beta2(value.clone(), it.change)
                        .as_str()
                        .is_some()
                {
                    let location = document.locate(document.root.span_of(
                        &conversion::convert_path(Version::V1beta1, document.kind(), &from).0,
                    ));
                    let form = if it.change == ValueChange::Seconds {
                        "a number of seconds"
                    } else {
                        "a list of `name` and `value`"
                    };
                    let cause = format!(
                        "this {} stays on v1beta1, because the value of `{from}` is not known",
                        document.kind()
                    );
                    return Err(Obstacle {
                        location,
                        cause,
                        advice: format!("it must become `{to}`, with {form}"),
                    });
                }
                apply(&mut editor, (&from, &to), holder.len(), value, it.change)
                    .ok_or_else(|| unwritable(document))?;
            }
        }
    }
    let spec = Path::from_keys(["spec"]);
    let done = conform(&mut editor, &spec, Some(&wanted))
        .and_then(|()| set_version(&mut editor, &Path::default()));
    let is_rest_kept = editor
        .root
        .get("metadata")
        .map(Node::to_value)
        .unwrap_or_default()
        == document.part("metadata");
    let is_right =
        done.is_some() && is_rest_kept && editor.node(&spec).map(Node::to_value) == Some(wanted);
    if is_right {
        Ok(Some(editor))
    } else {
        Err(unwritable(document))
    }
}

fn apply(
    editor: &mut Editor,
    (from, to): (&Path, &Path),
    kept: usize,
    value: Value,
    change: ValueChange,
) -> Option<()> {
    match change {
        ValueChange::Dropped => return editor.remove(from, kept),
        // Through an alias, it may have been converted already.
        ValueChange::Flags if value.as_map().is_some() && value.is_truthy() => {
            editor.list_entries(from)?
        }
        ValueChange::Seconds if value.as_str().is_some() => {
            editor.set(from, &conversion::value_to_v1beta2(value, change))?
        }
        _ => {}
    }
    if from == to {
        Some(())
    } else {
        editor.relocate(from, to)
    }
}

fn paths_to(root: &Node, keys: &[&str]) -> Vec<Path> {
    let mut found = vec![(Path::default(), root)];
    for key in keys {
        let mut next = Vec::new();
        for (path, node) in found {
            let items = node.items().iter().enumerate().filter(|_| *key == "*");
            next.extend(items.map(|(index, item)| (path.child(Step::Index(index)), item)));
            next.extend(
                node.get(key)
                    .map(|inner| (path.child(Step::Key((*key).into())), inner)),
            );
        }
        found = next;
    }
    found.into_iter().map(|(path, _)| path).collect()
}

/// Removes and adds what is still different, once the fields are in their places.
fn conform(editor: &mut Editor, path: &Path, wanted: Option<&Value>) -> Option<()> {
    let found = editor.node(path).map(Node::to_value);
    match (&found, wanted) {
        _ if found.as_ref() == wanted => Some(()),
        (Some(Value::Map(found)), Some(Value::Map(wanted))) if !wanted.is_empty() => {
            // What is new comes first, so that no mapping is empty on the way.
            let keys = wanted
                .keys()
                .chain(found.keys().filter(|key| !wanted.contains(key)));
            keys.into_iter().try_for_each(|key| {
                conform(editor, &path.child(Step::Key(key.clone())), wanted.get(key))
            })
        }
        (Some(Value::List(found)), Some(Value::List(wanted))) if found.len() == wanted.len() => {
            wanted.iter().enumerate().try_for_each(|(index, item)| {
                conform(editor, &path.child(Step::Index(index)), Some(item))
            })
        }
        (_, Some(wanted)) => editor.set(path, wanted),
        (_, None) => editor.remove(path, path.len()),
    }
}

/// As the server would store it, without the defaults that it adds.
pub fn wanted_spec(document: &Document) -> Value {
    let (kind, written) = (document.kind(), document.root.to_value());
    if kind.starts_with("Kubeadm") {
        let mut object = kubeadm::after_storage(kind, &written, Version::V1beta1, Version::V1beta2);
        if written
            .at(&["spec", "template", "spec", "rolloutStrategy"])
            .is_none()
        {
            object.take_at(&["spec", "template", "spec", "rollout", "strategy"]);
        } else if let Some(mut spec) = object.take_at(&["spec", "template", "spec"]) {
            kubeadm::default_control_plane(&mut spec, Version::V1beta2);
            object.set_at(&["spec", "template", "spec"], spec);
        }
        // v1beta2 takes no empty template, and the controllers take this for no change.
        if !object
            .at(kubeadm::config_keys(kind))
            .is_some_and(Value::is_truthy)
        {
            object.set_at(
                &[kubeadm::config_keys(kind), &["format"]].concat(),
                "cloud-config".into(),
            );
        }
        return object.get("spec").cloned().unwrap_or_default();
    }
    let mut object = conversion::as_v1beta2(kind, &written, Version::V1beta1);
    let table = tables::builtin_crd(
        &format!("{}/{}", document.group(), Version::V1beta2.name()),
        kind,
        None,
    );
    // v1beta2 refuses what is empty, and taking that out may empty what is around it.
    loop {
        let before = object.clone();
        for violation in table
            .iter()
            .flat_map(|table| table.validate(&before))
            .filter(|it| it.path.len() > 1)
        {
            let is_empty = violation.path.lookup(&before).is_some_and(|it| {
                !it.is_truthy() && it.as_f64().is_none() && *it != Value::Bool(false)
            });
            if is_empty && violation.kind != ViolationKind::UnknownField {
                violation.path.remove_from(&mut object);
            } else if violation.kind == ViolationKind::Required
                && violation.path.last().and_then(Step::key) == Some("strategy")
            {
                violation
                    .path
                    .lookup_mut(&mut object)
                    .into_iter()
                    .for_each(|it| it.set_at(&["type"], "RollingUpdate".into()));
            }
        }
        if object == before {
            return object.get("spec").cloned().unwrap_or_default();
        }
    }
}
