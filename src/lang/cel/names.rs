//! The names that CEL and Kubernetes keep for themselves.

use std::borrow::Cow;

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

/// Those of the conditions that kro's `runtime` makes.
pub const CONDITION_FIELDS: [&str; 4] = ["type", "status", "reason", "message"];

/// What stands before the dot in the names of library functions.
pub(super) const LIBRARIES: [&str; 10] = [
    "base64", "cel", "format", "ip", "lists", "math", "optional", "regex", "sets", "strings",
];

pub fn is_reserved(name: &str) -> bool {
    RESERVED.contains(&name)
}

pub(super) fn type_named(name: &str) -> Option<&'static str> {
    TYPES.into_iter().find(|known| *known == name)
}

pub(super) fn is_library(name: &str) -> bool {
    LIBRARIES.contains(&name)
}

/// Whether two words start the name of a library's type.
pub(super) fn is_in_package(package: &str, name: &str) -> bool {
    match package {
        "google" => name == "protobuf",
        "kubernetes" | "net" => name.starts_with(char::is_uppercase),
        _ => false,
    }
}

/// The property that a field name stands for: `a__dash__b` is `a-b`, and `__if__` is `if`.
pub fn unescape(name: &str) -> Cow<'_, str> {
    const ESCAPES: [(&str, &str); 4] = [
        ("__underscores__", "__"),
        ("__dot__", "."),
        ("__dash__", "-"),
        ("__slash__", "/"),
    ];
    if !name.contains("__") {
        return Cow::Borrowed(name);
    }
    if let Some(word) = name
        .strip_prefix("__")
        .and_then(|it| it.strip_suffix("__"))
        .filter(|it| is_reserved(it))
    {
        return Cow::Borrowed(word);
    }
    let (mut plain, mut rest) = (String::new(), name);
    while let Some(first) = rest.chars().next() {
        let same = &rest[..first.len_utf8()];
        let (written, meant) = ESCAPES
            .into_iter()
            .find(|(escape, _)| rest.starts_with(escape))
            .unwrap_or((same, same));
        plain.push_str(meant);
        rest = &rest[written.len()..];
    }
    Cow::Owned(plain)
}
