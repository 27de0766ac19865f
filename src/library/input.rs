//! Turns the caller's text and objects into inputs for an analysis.

use serde_json::Value as Json;

use crate::input::Input;

/// Wraps a text. `file` is the name that findings carry.
pub fn text_input(file: &str, text: &str) -> Input {
    Input::Text {
        name: file.into(),
        text: text.into(),
    }
}

/// Wraps an object from an API server. Findings carry `Kind/name` as their file, and count lines in
/// the indented JSON.
pub fn object_input(object: &Json) -> Input {
    let kind = object["kind"].as_str().unwrap_or_default();
    let name = object["metadata"]["name"].as_str().unwrap_or_default();
    text_input(&format!("{kind}/{name}"), &format!("{object:#}"))
}
