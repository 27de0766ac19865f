//! Writes a [`Drawing`] as a Mermaid flowchart.

use super::layout::{Drawing, Shape};
use crate::text::wording::printable;

pub fn render(drawing: &Drawing) -> String {
    let mut text = "flowchart LR\n".to_owned();

    for &shape in &drawing.nodes {
        let mut label = escape(drawing.name(shape));
        if let Some(scope) = drawing.scope(shape) {
            label += &format!("<br>{}", escape(&scope));
        }
        let color = drawing.fill_color(shape);
        text += &format!("  {shape}(\"{label}\")\n");
        text += &format!("  style {shape} fill:{color},color:#000\n");
    }

    for (number, (places, readers)) in drawing.boxes.iter().enumerate() {
        text += &format!("  subgraph g{number} [\" \"]\n");
        for &reader in readers {
            text += &format!("    {reader}[{}]\n", quote(drawing.name(reader)));
        }
        text += "  end\n";
        for &place in places {
            text += &format!("  g{number} ==> {}\n", Shape::from(place));
        }
    }

    for ((from, to), arrow) in &drawing.arrows {
        let line = if arrow.is_certain { "-->" } else { "-.->" };
        let label = match arrow.label() {
            Some(label) => format!("|{}|", quote(&label)),
            None => String::new(),
        };
        text += &format!("  {from} {line}{label} {to}\n");
    }
    text
}

fn quote(text: &str) -> String {
    format!("\"{}\"", escape(text))
}

/// Mermaid reads Markdown and HTML in a label, so punctuation becomes entity codes.
fn escape(text: &str) -> String {
    if text.is_empty() {
        return " ".to_owned();
    }

    let mut escaped = String::new();
    for character in printable(text).chars() {
        if character.is_alphanumeric() || " -.,:/".contains(character) {
            escaped.push(character);
        } else {
            escaped.push_str(&format!("#{};", u32::from(character)));
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::quote;

    #[test]
    fn names_are_escaped() {
        assert_eq!(quote("a\"]<b>`#"), r##""a#34;#93;#60;b#62;#96;#35;""##);
    }
}
