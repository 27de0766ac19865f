//! The labels and annotations that patches can see and change, from Cluster API v1.14 on.
//!
//! The controller copies the metadata of each object into its template before the patches run, and
//! back afterwards (`core/reconcilers/topology/cluster/patches/engine.go`).

use crate::capi::api::Release;
use crate::capi::model::{Class, TemplateRef, TemplateRole};
use crate::value::{Map, Text, Value};

const FIELDS: [&str; 2] = ["labels", "annotations"];

const INNER_METADATA: [&str; 3] = ["spec", "template", "metadata"];

/// Where a template has the metadata of the object that the controller creates from it.
pub fn keys(class: &Class, template: &TemplateRef) -> &'static [&'static str] {
    if class.is_instantiated(template) {
        &INNER_METADATA
    } else {
        &["metadata"]
    }
}

/// Whether a patch can change the metadata of the object for the template with this index.
///
/// If none can, nothing is copied. The templates of different Clusters then stay equal, which the
/// caches depend on.
pub fn is_patchable(class: &Class, template: usize) -> bool {
    if !Release::keeps_patched_metadata(class.release) {
        return false;
    }

    let metadata_keys = keys(class, &class.templates[template]);
    class.patches.iter().any(|patch| {
        let mut operations = patch.operations_by_template[template].iter();
        patch.calls_generate_patches()
            || operations.any(|&operation| {
                let mut segments = class.operations[operation]
                    .pointer
                    .iter()
                    .zip(metadata_keys);
                segments.all(|(segment, key)| segment == key)
            })
    })
}

/// Copies the labels and the annotations of one `metadata` over those of another.
pub fn copy(from: &Value, to: &mut Value) {
    for field in FIELDS {
        if let Some(entries) = from.get(field) {
            to.set_at(&[field], entries.clone());
        }
    }
}

/// Puts the labels and annotations of an object into its template.
pub fn put(class: &Class, template: &TemplateRef, metadata: &Value, object: &mut Value) {
    let metadata_keys = keys(class, template);
    let mut in_template = object.at(metadata_keys).cloned().unwrap_or_default();
    copy(metadata, &mut in_template);
    object.set_at(metadata_keys, in_template);
}

/// The template with this index as the first patch sees it, as far as the class alone decides that.
pub fn unpatched(class: &Class, index: usize) -> Option<Value> {
    let template = &class.templates[index];
    let mut object = template.stored.as_ref()?.object.clone();
    if !is_patchable(class, index) {
        return Some(object);
    }

    let mut metadata = Value::Null;
    for field in FIELDS {
        let mut sources = vec![object.at(keys(class, template))];
        if template.role == TemplateRole::Main {
            sources.push(Some(&class.places[template.place].metadata));
        }

        // The map exists even if it is empty here, since the controller adds entries of its own.
        let mut entries = Map::new();
        for source in sources.into_iter().flatten() {
            let given = source.get(field).and_then(Value::as_map);
            for (key, value) in given.into_iter().flat_map(Map::iter) {
                entries.insert(key.clone(), value.clone());
            }
        }
        metadata.set_at(&[field], entries.into());
    }
    put(class, template, &metadata, &mut object);
    Some(object)
}

/// Whether an operation has discarded a label or an annotation that the object would have had.
///
/// The operation wrote `new` at `pointer`, in place of `old`.
pub fn is_discarded(
    class: &Class,
    template: usize,
    pointer: &[Text],
    old: &Value,
    new: &Value,
) -> bool {
    if !Release::keeps_patched_metadata(class.release) {
        return false;
    }

    FIELDS.into_iter().any(|field| {
        let field_keys = [keys(class, &class.templates[template]), &[field]].concat();
        let Some((outer, inner)) = field_keys.split_at_checked(pointer.len()) else {
            return false;
        };
        // If a patch leaves no map at all, the controller keeps its own.
        let (Some(old), Some(new)) = (old.at(inner).and_then(Value::as_map), new.at(inner)) else {
            return false;
        };

        // The controller puts its own entries back.
        let is_lost = |key: &Text| new.get(key).is_none() && !key.contains("cluster.x-k8s.io/");
        pointer.iter().map(Text::as_str).eq(outer.iter().copied()) && old.keys().any(is_lost)
    })
}
