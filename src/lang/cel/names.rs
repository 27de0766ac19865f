//! The names that CEL and Kubernetes reserve, and the escapes for property names that are not
//! CEL identifiers.

use std::borrow::Cow;

/// The words that cannot name a variable.
const RESERVED: [&str; 21] = [
    "as",
    "break",
    "const",
    "continue",
    "else",
    "false",
    "for",
    "function",
    "if",
    "import",
    "in",
    "let",
    "loop",
    "namespace",
    "null",
    "package",
    "return",
    "true",
    "var",
    "void",
    "while",
];

/// The names that evaluate to a type, as in `type(x) == int`.
const TYPES: [&str; 12] = [
    "bool",
    "bytes",
    "double",
    "dyn",
    "int",
    "list",
    "map",
    "null_type",
    "optional_type",
    "string",
    "type",
    "uint",
];

/// The fields of a condition that kro's `runtime` object creates.
pub const CONDITION_FIELDS: [&str; 4] = ["type", "status", "reason", "message"];

/// The prefixes of library functions, such as `sets` in `sets.contains(a, b)`.
pub(super) const LIBRARIES: [&str; 10] = [
    "base64", "cel", "format", "ip", "lists", "math", "optional", "regex", "sets", "strings",
];

/// Kubernetes' escapes in field names, each with the text that it stands for.
const ESCAPES: [(&str, &str); 4] = [
    ("__underscores__", "__"),
    ("__dot__", "."),
    ("__dash__", "-"),
    ("__slash__", "/"),
];

pub fn is_reserved(name: &str) -> bool {
    RESERVED.contains(&name)
}

/// Returns the name with a static lifetime, if it is the name of a built-in type.
pub(super) fn type_named(name: &str) -> Option<&'static str> {
    TYPES.into_iter().find(|known| *known == name)
}

pub(super) fn is_library(name: &str) -> bool {
    LIBRARIES.contains(&name)
}

/// Whether `package.name` starts the name of a library's type, such as `net.IP`.
pub(super) fn is_in_package(package: &str, name: &str) -> bool {
    match package {
        "google" => name == "protobuf",
        "kubernetes" | "net" => name.starts_with(char::is_uppercase),
        _ => false,
    }
}

/// Returns the property that a field name stands for: `a__dash__b` is `a-b`, and `__if__` is `if`.
pub fn unescape(name: &str) -> Cow<'_, str> {
    if !name.contains("__") {
        return Cow::Borrowed(name);
    }
    if let Some(rest) = name.strip_prefix("__")
        && let Some(word) = rest.strip_suffix("__")
        && is_reserved(word)
    {
        return Cow::Borrowed(word);
    }

    let mut property = String::new();
    let mut rest = name;
    while let Some(first) = rest.chars().next() {
        match ESCAPES.iter().find(|(escape, _)| rest.starts_with(escape)) {
            Some((escape, replacement)) => {
                property.push_str(replacement);
                rest = &rest[escape.len()..];
            }
            None => {
                property.push(first);
                rest = &rest[first.len_utf8()..];
            }
        }
    }
    Cow::Owned(property)
}
