//! Percent-encoding, with Go's rules for each component of a URL.

use data_encoding::HEXUPPER;

use crate::lang::gotemplate::text;

/// The parts of a URL that differ in which characters they escape.
#[derive(Clone, Copy, PartialEq)]
pub enum Component {
    Userinfo,
    Host,
    Path,
    Query,
    Fragment,
}

impl Component {
    /// Returns whether Go writes this byte without an escape.
    pub fn allows(self, byte: u8) -> bool {
        let punctuation: &[u8] = match self {
            Component::Userinfo => b"$&+,;=",
            Component::Host => b"!$&'()*+,;=:[]<>\"",
            Component::Path => b"$&+,/:;=@",
            Component::Query => b"",
            Component::Fragment => b"$&+,/:;=?@!()*",
        };
        byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) || punctuation.contains(&byte)
    }
}

pub fn escape(text: &str, component: Component) -> String {
    let mut escaped = String::with_capacity(text.len());

    for &byte in text::to_bytes(text).iter() {
        if component.allows(byte) {
            escaped.push(byte.into());
        } else if byte == b' ' && component == Component::Query {
            escaped.push('+');
        } else {
            escaped.push('%');
            HEXUPPER.encode_append(&[byte], &mut escaped);
        }
    }
    escaped
}

/// Decodes every `%xx`. Returns `None` if an escape is malformed.
pub fn unescape(text: &str) -> Option<String> {
    unescape_only(text, |_| true)
}

/// Like [`unescape`], but also returns `None` for an escaped byte that fails `may_be_escaped`.
pub fn unescape_only(text: &str, may_be_escaped: fn(u8) -> bool) -> Option<String> {
    let mut pieces = text.split('%');
    let mut bytes = text::to_bytes(pieces.next()?).into_owned();

    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        let byte = u8::from_str_radix(digits, 16).ok()?;

        // `from_str_radix` accepts a sign, which an escape cannot have.
        if digits.starts_with('+') || !may_be_escaped(byte) {
            return None;
        }
        bytes.push(byte);
        bytes.extend_from_slice(&text::to_bytes(rest));
    }
    Some(text::from_bytes(&bytes).into_owned())
}
