//! The syntax that Kubernetes requires of object names, label keys and label values.

const MAX_SUBDOMAIN_BYTES: usize = 253;
const MAX_LABEL_VALUE_BYTES: usize = 63;

/// Whether a text is a DNS subdomain name, which the names of most objects must be.
pub fn is_dns_subdomain(text: &str) -> bool {
    // Unlike DNS, Kubernetes limits only the whole name and not each part between dots.
    text.len() <= MAX_SUBDOMAIN_BYTES && text.split('.').all(is_subdomain_part)
}

fn is_subdomain_part(part: &str) -> bool {
    let is_allowed = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
    has_alphanumeric_ends(part) && part.bytes().all(is_allowed)
}

/// Whether a text can be the value of a label. An empty value is valid.
pub fn is_label_value(text: &str) -> bool {
    if text.is_empty() {
        return true;
    }
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.');
    text.len() <= MAX_LABEL_VALUE_BYTES
        && has_alphanumeric_ends(text)
        && text.bytes().all(is_allowed)
}

/// Whether a text is a qualified name such as `example.com/tier`, which a label key must be.
pub fn is_qualified_name(text: &str) -> bool {
    let is_name = |name: &str| !name.is_empty() && is_label_value(name);
    match text.split_once('/') {
        Some((prefix, name)) => is_dns_subdomain(prefix) && is_name(name),
        None => is_name(text),
    }
}

fn has_alphanumeric_ends(text: &str) -> bool {
    let bytes = text.as_bytes();
    bytes.first().is_some_and(u8::is_ascii_alphanumeric)
        && bytes.last().is_some_and(u8::is_ascii_alphanumeric)
}
