//! What Cluster API demands of names, labels and versions.

use super::{Field, Objection};
pub use crate::text::names::{is_label_value, is_qualified, is_subdomain};
use crate::value::placeholder;

const MAX_ANNOTATION_BYTES: usize = 256 << 10;

/// The three numbers of a version such as `v1.33.1+build`. The `v` may be absent.
pub fn kubernetes_version(text: &str) -> Option<[u64; 3]> {
    let bare = text.strip_prefix('v').unwrap_or(text);
    let (numbers, rest) = bare.split_at(bare.find(['-', '+']).unwrap_or(bare.len()));
    let number = |part: &str| {
        part.parse()
            .ok()
            .filter(|_| part == "0" || !part.starts_with('0'))
    };
    let (major, minor_and_patch) = numbers.split_once('.')?;
    let (minor, patch) = minor_and_patch.split_once('.')?;
    let numbers = [number(major)?, number(minor)?, number(patch)?];
    let is_sound = |part: &str| {
        !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    Some(numbers).filter(|_| rest.is_empty() || rest[1..].split(['.', '+']).all(is_sound))
}

pub const LABEL_VALUE: &str =
    "at most 63 letters, digits, `-`, `_` and `.`, with a letter or digit at both ends";

/// Labels and annotations.
pub fn check_metadata(metadata: &Field, found: &mut Vec<Objection>) {
    if !metadata.is_set() {
        return;
    }
    for (key, label) in metadata.at("labels").entries() {
        if !is_qualified(key) && !placeholder::occurs_in(key) {
            found.push(label.objection(format!(
                "`{key}` is not the key of a label, such as `example.com/tier`"
            )));
        } else if label.text().is_some_and(|text| !is_label_value(text)) {
            found
                .push(label.objection(format!("the value of label `{key}` must be {LABEL_VALUE}")));
        }
    }
    let (annotations, mut bytes) = (metadata.at("annotations"), 0);
    for (key, annotation) in annotations.entries() {
        bytes += key.len() + annotation.value.as_str().map_or(0, str::len);
        if !is_qualified(key)
            && !is_qualified(&key.to_ascii_lowercase())
            && !placeholder::occurs_in(key)
        {
            found.push(annotation.objection(format!(
                "`{key}` is not the key of an annotation, such as `example.com/owner`"
            )));
        }
    }
    if bytes > MAX_ANNOTATION_BYTES {
        found.push(annotations.objection("annotations may take 256 KiB in all"));
    }
}

/// The `metadata` of a whole object.
pub fn check_object(object: &Field, found: &mut Vec<Objection>) {
    let (metadata, name) = (object.at("metadata"), object.at("metadata.name"));
    if name.text().is_some_and(|text| !is_subdomain(text)) {
        found.push(
            name.objection(
                "a name must be lower-case letters, digits, `-` and `.`, with a letter or digit at both ends",
            ),
        );
    } else if !name.is_set()
        && !metadata.at("generateName").is_set()
        && metadata.value.as_str().is_none()
    {
        found.push(metadata.objection("the object has no `metadata.name`"));
    }
    check_metadata(&metadata, found);
}
