//! Infers the scope of a variable from the places on which it is read.

use index_vec::IndexVec;

use crate::capi::model::{Class, PlaceId, PlaceKind, Tag};

/// Returns the tags that name exactly the places that are true in `read_on`.
pub fn infer_scope(class: &Class, read_on: &IndexVec<PlaceId, bool>) -> Vec<Tag> {
    let mut tags = Vec::new();
    if read_on[Class::INFRASTRUCTURE] {
        tags.push(Tag::Cluster);
    }
    if read_on[Class::CONTROL_PLANE] {
        tags.push(Tag::ControlPlane);
    }
    for kind in PlaceKind::WORKERS {
        tags.extend(worker_tags(class, read_on, kind));
    }
    tags
}

/// Returns one tag for a whole kind of worker if all of its classes read the variable, and
/// otherwise one tag for each class that does.
fn worker_tags(class: &Class, read_on: &IndexVec<PlaceId, bool>, kind: PlaceKind) -> Vec<Tag> {
    let mut tags = Vec::new();
    let mut is_read_by_all = true;
    for (place, &is_read) in class.places.iter().zip(read_on) {
        if place.kind != kind {
            continue;
        }
        if is_read {
            tags.push(Tag::Worker(kind, Some(place.class.text.clone())));
        } else {
            is_read_by_all = false;
        }
    }

    if is_read_by_all && !tags.is_empty() {
        return vec![Tag::Worker(kind, None)];
    }
    tags
}
