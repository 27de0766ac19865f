//! The usage graph as a picture, in DOT or Mermaid.
//!
//! To stay readable for a large class, steps are folded into their reader, and readers that land on the same places
//! share one box with one arrow to each place.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use crate::graph::{Certainty, Edge, Graph, NodeIndex, Part};
use crate::text::wording::printable;

/// For each node, whether the input of that name reaches it. With no name, all do.
pub fn reached_from(graph: &Graph, input: Option<&str>) -> Vec<bool> {
    let is_start = |node: &crate::graph::Node| {
        matches!(node.part, Part::Input(_) | Part::Other) && Some(&*node.name) == input
    };
    let mut kept: Vec<bool> = graph
        .nodes()
        .map(|(_, node)| input.is_none() || is_start(node))
        .collect();
    for (start, _) in graph.nodes().filter(|(_, node)| is_start(node)) {
        for edge in graph.reads_of(start) {
            let reader = edge.reader;
            let steps = if matches!(graph.node(reader).part, Part::Place) {
                Vec::new()
            } else {
                graph.leads(reader)
            };
            let along = [reader, graph.owner(reader)]
                .into_iter()
                .chain(steps)
                .chain(graph.places_of_read(edge));
            along.for_each(|node| kept[node.index()] = true);
        }
    }
    kept
}

pub struct Drawing<'a> {
    graph: &'a Graph,
    /// Everything but readers.
    nodes: Vec<NodeIndex>,
    /// Readers, by the places that they land on.
    boxes: BTreeMap<Vec<NodeIndex>, Vec<NodeIndex>>,
    arrows: BTreeMap<(NodeIndex, NodeIndex), Arrow>,
}

#[derive(Default)]
struct Arrow {
    is_sure: bool,
    fields: BTreeSet<String>,
}

impl Arrow {
    fn label(&self) -> Option<String> {
        let shown = self
            .fields
            .iter()
            .take(4)
            .map(String::as_str)
            .chain((self.fields.len() > 4).then_some("..."));
        Some(shown.collect::<Vec<_>>().join(", ")).filter(|label| !label.is_empty())
    }
}

impl<'a> Drawing<'a> {
    /// For one input, its arrows also name the fields that are read.
    pub fn new(graph: &'a Graph, input: Option<&str>) -> Drawing<'a> {
        let mut kept = reached_from(graph, input);
        // Nearly every reader uses what the system supplies, and those arrows would hide the rest.
        graph
            .nodes()
            .filter(|(_, node)| node.role == "builtin" && input.is_none())
            .for_each(|(it, _)| kept[it.index()] = false);
        let mut drawing = Drawing {
            graph,
            nodes: Vec::new(),
            boxes: BTreeMap::new(),
            arrows: BTreeMap::new(),
        };
        for (index, node) in graph.nodes().filter(|(index, _)| kept[index.index()]) {
            match node.part {
                Part::Reader => {
                    let steps = graph
                        .leads(index)
                        .into_iter()
                        .filter(|step| kept[step.index()]);
                    let places: BTreeSet<NodeIndex> =
                        steps.flat_map(|step| graph.places_of(step)).collect();
                    drawing
                        .boxes
                        .entry(places.into_iter().collect())
                        .or_default()
                        .push(index);
                }
                Part::Step => {}
                _ => drawing.nodes.push(index),
            }
        }
        for (from, to, edge) in graph
            .edges()
            .filter(|(from, to, _)| kept[from.index()] && kept[to.index()])
        {
            let is_boxed = matches!(graph.node(from).part, Part::Reader | Part::Step);
            match edge {
                Edge::Leads if is_boxed => {}
                Edge::Leads => drawing.arrows.entry((from, to)).or_default().is_sure = true,
                Edge::Reads(reading) => {
                    let arrow = drawing
                        .arrows
                        .entry((graph.owner(from), graph.owner(to)))
                        .or_default();
                    arrow.is_sure |= reading.certainty == Certainty::Named;
                    let path = reading.read.path.to_string();
                    arrow.fields.extend(
                        input
                            .and_then(|name| path.strip_prefix(name))
                            .filter(|it| !it.is_empty())
                            .map(str::to_owned),
                    );
                }
            }
        }
        drawing
    }

    fn name(&self, node: NodeIndex) -> &str {
        &self.graph.node(node).name
    }

    /// The fill for a node.
    fn color(&self, node: NodeIndex) -> &'static str {
        match self.graph.node(node) {
            crate::graph::Node {
                part: Part::Place, ..
            } => "#d9f2d9",
            crate::graph::Node {
                role: "undefined", ..
            } => "#f8d0d0",
            _ => "#dbe9fb",
        }
    }

    pub fn to_dot(&self) -> String {
        const PENS: [&str; 8] = [
            "#1f77b4", "#d95f02", "#1b9e77", "#7570b3", "#e7298a", "#8c6d31", "#17a2b8", "#666666",
        ];
        let mut text = format!("digraph {} {{\n", dot_string(&self.graph.name));
        text += "  graph [rankdir=LR, compound=true, nodesep=0.1, ranksep=1.6, fontname=Helvetica, fontsize=10];\n";
        text += "  node [shape=box, style=filled, fillcolor=white, height=0.28, fontname=Helvetica, fontsize=11];\n";
        text += "  edge [arrowsize=0.6, fontname=Helvetica, fontsize=9];\n";
        for &node in &self.nodes {
            let (label, color) = (dot_string(self.name(node)), self.color(node));
            let _ = writeln!(
                text,
                "  n{} [label={label}, style=\"filled,rounded\", fillcolor=\"{color}\"];",
                node.index()
            );
        }
        for (number, (places, readers)) in self.boxes.iter().enumerate() {
            let _ = writeln!(
                text,
                "  subgraph cluster_{number} {{\n    graph [style=filled, color=\"#eeeeee\"];"
            );
            readers.iter().for_each(|&it| {
                _ = writeln!(
                    text,
                    "    n{} [label={}];",
                    it.index(),
                    dot_string(self.name(it))
                )
            });
            text += "  }\n";
            let middle = readers[readers.len() / 2].index();
            places.iter().for_each(|it| {
                _ = writeln!(
                    text,
                    "  n{middle} -> n{} [ltail=cluster_{number}, penwidth=2];",
                    it.index()
                )
            });
        }
        for ((from, to), arrow) in &self.arrows {
            let label = arrow
                .label()
                .map(|label| format!(", label={}", dot_string(&label)))
                .unwrap_or_default();
            let (pen, style) = (
                PENS[from.index() % PENS.len()],
                if arrow.is_sure { "" } else { ", style=dashed" },
            );
            let _ = writeln!(
                text,
                "  n{}:e -> n{}:w [color=\"{pen}\"{style}{label}];",
                from.index(),
                to.index()
            );
        }
        text + "}\n"
    }

    pub fn to_mermaid(&self) -> String {
        let mut text = "flowchart LR\n".to_owned();
        for &node in &self.nodes {
            let (id, label, color) = (
                node.index(),
                mermaid_string(self.name(node)),
                self.color(node),
            );
            let _ = writeln!(
                text,
                "  n{id}({label})\n  style n{id} fill:{color},color:#000"
            );
        }
        for (number, (places, readers)) in self.boxes.iter().enumerate() {
            let _ = writeln!(text, "  subgraph g{number} [\" \"]");
            readers.iter().for_each(|&it| {
                _ = writeln!(
                    text,
                    "    n{}[{}]",
                    it.index(),
                    mermaid_string(self.name(it))
                )
            });
            text += "  end\n";
            places
                .iter()
                .for_each(|place| _ = writeln!(text, "  g{number} ==> n{}", place.index()));
        }
        for ((from, to), arrow) in &self.arrows {
            let label = arrow
                .label()
                .map(|label| format!("|{}|", mermaid_string(&label)))
                .unwrap_or_default();
            let _ = writeln!(
                text,
                "  n{} {}{label} n{}",
                from.index(),
                if arrow.is_sure { "-->" } else { "-.->" },
                to.index()
            );
        }
        text
    }
}

fn dot_string(text: &str) -> String {
    format!(
        "\"{}\"",
        printable(text)
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
    )
}

/// Mermaid reads Markdown and HTML in a label, so all but plain characters go in as entity codes.
fn mermaid_string(text: &str) -> String {
    let mut quoted = "\"".to_owned();
    for c in printable(if text.is_empty() { " " } else { text }).chars() {
        if c.is_alphanumeric() || " -.,:/".contains(c) {
            quoted.push(c)
        } else {
            _ = write!(quoted, "#{};", c as u32)
        }
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        assert_eq!(dot_string("a\"];\nb\\N&lt;"), r#""a\"];\\nb\\N&amp;lt;""#);
        assert_eq!(
            mermaid_string("a\"]<b>`#"),
            r##""a#34;#93;#60;b#62;#96;#35;""##
        );
    }
}
