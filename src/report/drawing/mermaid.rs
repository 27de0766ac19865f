//! Writes a [`Drawing`] as a Mermaid flowchart.

use super::Drawing;
use crate::text::wording::printable;

pub fn render(drawing: &Drawing) -> String {
    let mut text = "flowchart LR\n".to_owned();

    for &node in &drawing.nodes {
        let id = node.index();
        text += &format!("  n{id}({})\n", quote(drawing.name(node)));
        text += &format!(
            "  style n{id} fill:{},color:#000\n",
            drawing.fill_color(node)
        );
    }

    for (number, (places, readers)) in drawing.boxes.iter().enumerate() {
        text += &format!("  subgraph g{number} [\" \"]\n");
        for &reader in readers {
            text += &format!("    n{}[{}]\n", reader.index(), quote(drawing.name(reader)));
        }
        text += "  end\n";
        for place in places {
            text += &format!("  g{number} ==> n{}\n", place.index());
        }
    }

    for ((from, to), arrow) in &drawing.arrows {
        let line = if arrow.is_certain { "-->" } else { "-.->" };
        let label = match arrow.label() {
            Some(label) => format!("|{}|", quote(&label)),
            None => String::new(),
        };
        text += &format!("  n{} {line}{label} n{}\n", from.index(), to.index());
    }
    text
}

/// Quotes a label. Mermaid reads Markdown and HTML there, so punctuation becomes entity codes.
fn quote(text: &str) -> String {
    if text.is_empty() {
        return "\" \"".to_owned();
    }

    let mut escaped = String::new();
    for character in printable(text).chars() {
        if character.is_alphanumeric() || " -.,:/".contains(character) {
            escaped.push(character);
        } else {
            escaped.push_str(&format!("#{};", u32::from(character)));
        }
    }
    format!("\"{escaped}\"")
}

#[cfg(test)]
mod tests {
    use super::quote;

    #[test]
    fn names_are_escaped() {
        assert_eq!(quote("a\"]<b>`#"), r##""a#34;#93;#60;b#62;#96;#35;""##);
    }
}
