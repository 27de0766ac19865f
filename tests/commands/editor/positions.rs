//! Converts between byte offsets and the protocol's positions, without the server's own code.

use serde_json::{Value as Json, json};

pub fn position(text: &str, offset: usize) -> Json {
    let before = &text[..offset];
    let line = before.rsplit('\n').next().unwrap();
    json!({"line": before.matches('\n').count(), "character": line.encode_utf16().count()})
}

fn offset(text: &str, position: &Json) -> usize {
    let line = position["line"].as_u64().unwrap() as usize;
    let character = position["character"].as_u64().unwrap() as usize;

    let line_start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let units: Vec<u16> = text[line_start..].encode_utf16().take(character).collect();
    line_start + String::from_utf16(&units).unwrap().len()
}

/// Returns the bytes of a text that a range covers.
pub fn byte_range(text: &str, range: &Json) -> std::ops::Range<usize> {
    offset(text, &range["start"])..offset(text, &range["end"])
}

/// Returns a text with some edits applied. They must be in the order of the text.
pub fn applied(text: &str, edits: &[Json]) -> String {
    let mut result = text.to_owned();
    for edit in edits.iter().rev() {
        let new_text = edit["newText"].as_str().unwrap();
        result.replace_range(byte_range(text, &edit["range"]), new_text);
    }
    result
}
