//! Converts one ClusterClass: its own fields, and all that mentions a kubeadm kind which moves.

use std::collections::BTreeSet;

use super::obstacle::{Held, Obstacle};
use super::{fields, operations};
use crate::capi::api::{Version, kubeadm};
use crate::capi::model::{Class, TemplateRef};
use crate::capi::usage::AnalyzedClass;
use crate::value::{Path, Step};
use crate::yaml::Node;
use crate::yaml::edit::{Editor, FieldEdit};

/// These fields hold the user's own data, in which a `kind` is not a reference.
const DATA_KEYS: [&str; 3] = ["jsonPatches", "variables", "status"];

fn is_old(api_version: &str, kind: &str) -> bool {
    kubeadm::version_of(api_version, kind) == Some(Version::V1beta1)
}

/// The references of a class to kubeadm templates on v1beta1.
pub fn old_templates(class: &Class) -> impl Iterator<Item = &TemplateRef> {
    let templates = class.templates.iter();
    templates.filter(|template| is_old(&template.api_version, &template.kind))
}

/// The kubeadm kinds that a class refers to in v1beta1.
pub fn old_kinds(class: &Class) -> BTreeSet<&str> {
    old_templates(class)
        .map(|template| &*template.kind)
        .collect()
}

/// Returns the edited class. Returns `None` if nothing is left to convert, or if this call has
/// added an obstacle to `held`.
pub fn convert(analyzed: &AnalyzedClass, held: &mut Held) -> Option<Editor> {
    let AnalyzedClass { id, class, .. } = analyzed;
    if held.class(*id).is_some() {
        return None;
    }
    let mut kinds = old_kinds(class);
    kinds.retain(|kind| held.kind(*id, kind).is_none());

    let editor = match fields::convert(&class.document).transpose() {
        Some(converted) => converted,
        None if kinds.is_empty() => return None,
        None => fields::open(&class.document),
    };
    let mut editor = match editor {
        Ok(editor) => editor,
        Err(obstacle) => {
            held.hold_class(*id, obstacle);
            return None;
        }
    };

    for kind in kinds {
        if let Err(obstacle) = convert_kind(class, kind, &mut editor) {
            held.hold_kind(*id, kind, obstacle);
            return None;
        }
    }
    Some(editor)
}

/// Converts the operations on a kind, and its references and selectors.
fn convert_kind(class: &Class, kind: &str, editor: &mut Editor) -> Result<(), Obstacle> {
    let mut edits = operations::convert(class, kind)?;
    update_mentions(editor.root(), kind, &mut Path::default(), &mut edits);
    editor
        .apply(edits)
        .map_err(|error| Obstacle::not_editable(&class.document, error))
}

fn update_mentions(node: &Node, kind: &str, path: &mut Path, edits: &mut Vec<FieldEdit>) {
    if node.str_at(&["kind"]) == Some(kind)
        && let Some(api_version) = node.str_at(&["apiVersion"])
        && is_old(api_version, kind)
    {
        edits.push(fields::set_version(path, api_version));
    }

    for entry in node.entries() {
        if !DATA_KEYS.contains(&&*entry.key) {
            path.0.push(Step::Key(entry.key.clone()));
            update_mentions(&entry.value, kind, path, edits);
            path.0.pop();
        }
    }
    for (index, item) in node.items().iter().enumerate() {
        path.0.push(Step::Index(index));
        update_mentions(item, kind, path, edits);
        path.0.pop();
    }
}
