//! Writes CEL literals. All text from a class enters an expression through [`string`].

/// A list or map that is wider than this is written with one item on each line.
const MAX_LINE_WIDTH: usize = 80;

/// Writes a string literal in printable ASCII, in which CEL, YAML and `envsubst` find no syntax.
pub fn string(text: &str) -> String {
    let mut literal = String::from("\"");
    for character in text.chars() {
        let code = u32::from(character);
        match character {
            '"' | '\\' => {
                literal.push('\\');
                literal.push(character);
            }
            // `${` would start a placeholder.
            '{' if literal.ends_with('$') => literal.push_str("\\u007b"),
            ' '..='~' => literal.push(character),
            _ if code <= 0xffff => literal.push_str(&format!("\\u{code:04x}")),
            _ => literal.push_str(&format!("\\U{code:08x}")),
        }
    }
    literal.push('"');
    literal
}

/// Writes a list of items that are already CEL.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<String> = items.into_iter().collect();
    format!("[{}]", join_items(&items))
}

/// Writes a map from strings to values that are already CEL.
pub fn map<'a>(entries: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let entries: Vec<String> = entries
        .into_iter()
        .map(|(key, value)| format!("{}: {value}", string(key)))
        .collect();
    format!("{{{}}}", join_items(&entries))
}

/// Writes a set of strings as a map, because the cost of `in` on a list grows with its length.
pub fn set<'a>(members: impl IntoIterator<Item = &'a str>) -> String {
    let entries = members
        .into_iter()
        .map(|member| (member, "true".to_owned()));
    map(entries)
}

fn join_items(items: &[String]) -> String {
    let width: usize = items.iter().map(|item| item.len() + ", ".len()).sum();
    if width <= MAX_LINE_WIDTH {
        return items.join(", ");
    }

    // With one item on each line, a small change to the class is a small diff of the policy.
    format!("\n{}\n", items.join(",\n"))
}
