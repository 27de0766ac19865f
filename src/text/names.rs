//! The forms that Kubernetes demands of names and labels.

fn is_word(
    word: &[u8],
    longest: usize,
    is_edge: impl Fn(&u8) -> bool,
    is_sign: impl Fn(&u8) -> bool,
) -> bool {
    let has_edges = word.first().is_some_and(&is_edge) && word.last().is_some_and(&is_edge);
    word.len() <= longest && has_edges && word.iter().all(|byte| is_edge(byte) || is_sign(byte))
}

pub fn is_subdomain(text: &str) -> bool {
    let is_edge = |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    let mut parts = text.as_bytes().split(|byte| *byte == b'.');
    text.len() <= 253 && parts.all(|part| is_word(part, 253, is_edge, |byte| *byte == b'-'))
}

pub fn is_label_value(text: &str) -> bool {
    let is_sign = |byte: &u8| matches!(byte, b'-' | b'_' | b'.');
    text.is_empty() || is_word(text.as_bytes(), 63, u8::is_ascii_alphanumeric, is_sign)
}

/// The key of a label, such as `example.com/tier`.
pub fn is_qualified(text: &str) -> bool {
    let (prefix, name) = text
        .split_once('/')
        .map_or((None, text), |(prefix, name)| (Some(prefix), name));
    prefix.is_none_or(is_subdomain) && !name.is_empty() && is_label_value(name)
}
