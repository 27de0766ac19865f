//! CEL literals. All text from a class enters an expression through [`string`].

/// Printable ASCII only, so that neither CEL, YAML nor a later `envsubst` reads anything into the text.
pub fn string(text: &str) -> String {
    let mut quoted = String::from("\"");
    let mut previous = ' ';
    for letter in text.chars() {
        match letter {
            '"' | '\\' => quoted.extend(['\\', letter]),
            '{' if previous == '$' => quoted.push_str("\\u007b"),
            ' '..='~' => quoted.push(letter),
            '\0'..='\u{ffff}' => quoted.push_str(&format!("\\u{:04x}", u32::from(letter))),
            _ => quoted.push_str(&format!("\\U{:08x}", u32::from(letter))),
        }
        previous = letter;
    }
    quoted + "\""
}

pub fn list(items: impl IntoIterator<Item = String>) -> String {
    enclosed('[', items.into_iter().collect(), ']')
}

pub fn map<'a>(entries: impl IntoIterator<Item = (&'a str, String)>) -> String {
    enclosed(
        '{',
        entries
            .into_iter()
            .map(|(key, value)| format!("{}: {value}", string(key)))
            .collect(),
        '}',
    )
}

/// A map, because the server charges `in` by the length of a list.
pub fn set<'a>(members: impl IntoIterator<Item = &'a str>) -> String {
    map(members
        .into_iter()
        .map(|member| (member, "true".to_owned())))
}

/// A long literal has an item a line, so that a change to the class is a small change to the policy.
fn enclosed(open: char, items: Vec<String>, close: char) -> String {
    match items.iter().map(|item| item.len() + 2).sum() {
        0..=80_usize => format!("{open}{}{close}", items.join(", ")),
        _ => format!("{open}\n{}\n{close}", items.join(",\n")),
    }
}
