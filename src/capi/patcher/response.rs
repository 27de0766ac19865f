//! Applies a GeneratePatches answer to the templates of its request.

use rustc_hash::FxHashMap;

use super::item_patch::{self, SizeBudget};
use super::protocol::{Failure, list_field};
use crate::capi::api::Release;
use crate::value::Value;

/// Returns the templates after the answer, in the order in which they were given. Each template
/// comes with the `uid` of its item, by which the answer refers to it.
pub fn apply<'a>(
    templates: impl Iterator<Item = (&'a str, &'a Value)>,
    answer: &Value,
) -> Result<Vec<Value>, Failure> {
    let mut positions = FxHashMap::default();
    let mut objects = Vec::new();
    for (uid, object) in templates {
        positions.insert(uid, objects.len());
        objects.push(object.clone());
    }

    let mut budget = SizeBudget::default();
    for item in list_field(answer, "items")? {
        let uid = item.get("uid").and_then(Value::as_str).unwrap_or_default();
        let Some(&position) = positions.get(uid) else {
            return Err(Failure::UnknownItem {
                uid: uid.to_owned(),
            });
        };

        let object = &mut objects[position];
        let mut patched = object.clone();
        item_patch::apply(&mut patched, item, &mut budget).map_err(|cause| {
            Failure::InvalidPatch {
                uid: uid.to_owned(),
                cause,
            }
        })?;
        // This keeps what any release keeps. A caller that knows its release narrows it further.
        copy_kept_fields(&patched, object, Some(Release::V1_14));
    }
    Ok(objects)
}

/// Copies the fields that the topology controller keeps from a patched template: `spec`, and from
/// v1.14 the labels and annotations.
pub fn copy_kept_fields(patched: &Value, template: &mut Value, release: Option<Release>) {
    if let Some(spec) = patched.get("spec")
        && let Some(fields) = template.as_map_mut()
    {
        fields.insert("spec", spec.clone());
    }

    if release >= Some(Release::V1_14) {
        for field in ["labels", "annotations"] {
            if let Some(entries) = patched.at(&["metadata", field]) {
                template.set_at(&["metadata", field], entries.clone());
            }
        }
    }
}
