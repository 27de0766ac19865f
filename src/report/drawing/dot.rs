//! Writes a [`Drawing`] in Graphviz's DOT language.

use super::layout::{Drawing, Shape};
use crate::text::wording::printable;

const DEFAULT_ATTRIBUTES: [&str; 3] = [
    "graph [rankdir=LR, compound=true, nodesep=0.1, ranksep=1.6, fontname=Helvetica, fontsize=10]",
    "node [shape=box, style=filled, fillcolor=white, height=0.28, fontname=Helvetica, fontsize=11]",
    "edge [arrowsize=0.6, fontname=Helvetica, fontsize=9]",
];

/// All arrows from one node have the same color, so that they can be followed where they cross.
const ARROW_COLORS: [&str; 8] = [
    "#1f77b4", "#d95f02", "#1b9e77", "#7570b3", "#e7298a", "#8c6d31", "#17a2b8", "#666666",
];

pub fn render(drawing: &Drawing) -> String {
    let mut text = format!("digraph {} {{\n", quote(&drawing.graph.name));
    for attributes in DEFAULT_ATTRIBUTES {
        text += &format!("  {attributes};\n");
    }
    write_nodes(&mut text, drawing);
    write_boxes(&mut text, drawing);
    write_arrows(&mut text, drawing);
    text += "}\n";
    text
}

fn write_nodes(text: &mut String, drawing: &Drawing) {
    for &shape in &drawing.nodes {
        let mut label = escape(drawing.name(shape));
        if let Some(scope) = drawing.scope(shape) {
            label += &format!("\\n{}", escape(&scope));
        }
        text.push_str(&format!(
            "  {shape} [label=\"{label}\", style=\"filled,rounded\", fillcolor=\"{}\"];\n",
            drawing.fill_color(shape)
        ));
    }
}

fn write_boxes(text: &mut String, drawing: &Drawing) {
    for (number, (places, readers)) in drawing.boxes.iter().enumerate() {
        text.push_str(&format!("  subgraph cluster_{number} {{\n"));
        text.push_str("    graph [style=filled, color=\"#eeeeee\"];\n");
        for &reader in readers {
            let label = quote(drawing.name(reader));
            text.push_str(&format!("    {reader} [label={label}];\n"));
        }
        text.push_str("  }\n");

        // An edge cannot start at a subgraph. It starts at a node inside, and `ltail` clips it at
        // the border.
        let middle_reader = readers[readers.len() / 2];
        for &place in places {
            text.push_str(&format!(
                "  {middle_reader} -> {} [ltail=cluster_{number}, penwidth=2];\n",
                Shape::from(place)
            ));
        }
    }
}

fn write_arrows(text: &mut String, drawing: &Drawing) {
    for ((from, to), arrow) in &drawing.arrows {
        let color = ARROW_COLORS[from.node.index() % ARROW_COLORS.len()];
        let mut attributes = format!("color=\"{color}\"");
        if !arrow.is_certain {
            attributes += ", style=dashed";
        }
        if let Some(label) = arrow.label() {
            attributes += &format!(", label={}", quote(&label));
        }
        text.push_str(&format!("  {from}:e -> {to}:w [{attributes}];\n"));
    }
}

fn quote(text: &str) -> String {
    format!("\"{}\"", escape(text))
}

fn escape(text: &str) -> String {
    // Graphviz expands backslash escapes and HTML entities in a label.
    printable(text)
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
}

#[cfg(test)]
mod tests {
    use super::quote;

    #[test]
    fn names_are_escaped() {
        assert_eq!(quote("a\"];\nb\\N&lt;"), r#""a\"];\\nb\\N&amp;lt;""#);
    }
}
