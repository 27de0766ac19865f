//! Validates the key of the annotation that holds a scope.

const MAX_PREFIX_LENGTH: usize = 253;
/// Kubernetes allows 63 characters, and the class annotation adds an `s`.
const MAX_NAME_LENGTH: usize = 62;

/// A text that Kubernetes would reject as the key of an annotation.
#[derive(Debug, thiserror::Error)]
#[error("`{key}` is not an annotation key, such as `example.com/scope`")]
pub struct InvalidAnnotationKey {
    key: String,
}

impl From<InvalidAnnotationKey> for String {
    fn from(error: InvalidAnnotationKey) -> String {
        error.to_string()
    }
}

/// Returns the key if it is valid.
pub fn annotation_key(key: &str) -> Result<String, InvalidAnnotationKey> {
    let is_name = |name| is_word(name, MAX_NAME_LENGTH, "-_.");
    let is_valid = match key.split_once('/') {
        Some((prefix, name)) => is_word(prefix, MAX_PREFIX_LENGTH, "-.") && is_name(name),
        None => is_name(key),
    };

    let key = key.to_owned();
    if is_valid {
        Ok(key)
    } else {
        Err(InvalidAnnotationKey { key })
    }
}

/// Whether a text has only letters, digits and, except at its ends, `punctuation`.
fn is_word(text: &str, max_length: usize, punctuation: &str) -> bool {
    let is_alphanumeric = |character: char| character.is_ascii_alphanumeric();
    let is_allowed = |character| is_alphanumeric(character) || punctuation.contains(character);
    text.len() <= max_length
        && text.starts_with(is_alphanumeric)
        && text.ends_with(is_alphanumeric)
        && text.chars().all(is_allowed)
}
