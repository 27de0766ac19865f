//! What Cluster API requires of names, labels, annotations and Kubernetes versions.

use super::field::{Field, FieldError};
use crate::lang::gotemplate::{self, Options, Template};
pub use crate::text::names::{is_dns_subdomain, is_label_value, is_qualified_name};

/// The limit on the keys and values of all annotations of one object.
const MAX_ANNOTATION_BYTES: usize = 256 * 1024;

/// Describes a valid label value, for messages.
pub const LABEL_VALUE_FORMAT: &str =
    "at most 63 letters, digits, `-`, `_` and `.`, with a letter or digit at both ends";

/// Parses a version such as `v1.33.1+build` into major, minor and patch. The `v` is optional.
pub fn parse_kubernetes_version(text: &str) -> Option<[u64; 3]> {
    let version = text.strip_prefix('v').unwrap_or(text);
    let numbers = match version.split_once(['-', '+']) {
        Some((numbers, suffix)) if suffix.split(['.', '+']).all(is_version_identifier) => numbers,
        Some(_) => return None,
        None => version,
    };

    let (major, rest) = numbers.split_once('.')?;
    let (minor, patch) = rest.split_once('.')?;
    Some([
        version_number(major)?,
        version_number(minor)?,
        version_number(patch)?,
    ])
}

/// Whether the suffixes of a version follow semver to the letter, as Cluster API v1.14 requires.
pub fn has_strict_suffixes(version: &str) -> bool {
    let (before_build, build) = version.split_once('+').unwrap_or((version, ""));
    let (_numbers, pre_release) = before_build.split_once('-').unwrap_or_default();

    let is_bad_number = |part: &str| {
        let is_number = !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        is_number && version_number(part).is_none()
    };
    !build.contains('+') && !pre_release.split('.').any(is_bad_number)
}

fn version_number(text: &str) -> Option<u64> {
    // Semantic versions have no leading zeros.
    if text != "0" && text.starts_with('0') {
        return None;
    }
    text.parse().ok()
}

/// Whether `text` can be one part of a version's pre-release or build suffix.
fn is_version_identifier(text: &str) -> bool {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || letter == '-';
    !text.is_empty() && text.chars().all(is_allowed)
}

/// Parses a template that generates the names of objects. Unlike a patch, it cannot use sprig.
pub fn parse_naming_template(text: &str) -> Result<Template, gotemplate::Error> {
    let options = Options {
        without_sprig: true,
        ..Options::default()
    };
    gotemplate::parse(text, &options)
}

/// Checks the labels and annotations in a `metadata` field.
pub fn check_metadata(metadata: &Field, errors: &mut Vec<FieldError>) {
    if metadata.is_set() {
        check_labels(&metadata.at("labels"), errors);
        check_annotations(&metadata.at("annotations"), errors);
    }
}

fn check_labels(labels: &Field, errors: &mut Vec<FieldError>) {
    for (key, label) in labels.entries() {
        if !is_qualified_name(key) && !labels.text_mode.has_placeholder(key) {
            let message = format!("`{key}` is not a valid label key, such as `example.com/tier`");
            errors.push(label.error(message));
        } else if label.known_text().is_some_and(|text| !is_label_value(text)) {
            let message = format!("the value of label `{key}` must be {LABEL_VALUE_FORMAT}");
            errors.push(label.error(message));
        }
    }
}

fn check_annotations(annotations: &Field, errors: &mut Vec<FieldError>) {
    let mut total_bytes = 0;
    for (key, annotation) in annotations.entries() {
        total_bytes += key.len() + annotation.value.as_str().map_or(0, str::len);

        // Unlike the key of a label, the key of an annotation is validated in lower case.
        let is_valid = is_qualified_name(key) || is_qualified_name(&key.to_ascii_lowercase());
        if !is_valid && !annotations.text_mode.has_placeholder(key) {
            errors.push(annotation.error(format!(
                "`{key}` is not a valid annotation key, such as `example.com/owner`"
            )));
        }
    }

    if total_bytes > MAX_ANNOTATION_BYTES {
        errors.push(
            annotations.error("the total size of the annotations exceeds the limit of 256 KiB"),
        );
    }
}

/// Checks the name, labels and annotations of a whole object.
pub fn check_object(object: &Field, errors: &mut Vec<FieldError>) {
    let metadata = object.at("metadata");
    let name = metadata.at("name");
    // A string in place of the whole of `metadata` is a placeholder, which may supply a name.
    let may_be_placeholder = metadata.value.as_str().is_some();

    if name
        .known_text()
        .is_some_and(|text| !is_dns_subdomain(text))
    {
        errors.push(name.error(
            "a name must be lower-case letters, digits, `-` and `.`, with a letter or digit at \
             both ends",
        ));
    } else if !name.is_set() && !metadata.at("generateName").is_set() && !may_be_placeholder {
        errors.push(metadata.error("the object has no `metadata.name`"));
    }
    check_metadata(&metadata, errors);
}
