//! Simplifies the usage graph to what a drawing shows, whatever its format.
//!
//! To keep a large class readable, steps are merged into their reader, and readers that write to
//! the same places share one box, with one arrow to each place.

use std::collections::{BTreeMap, BTreeSet};

use crate::graph::{Certainty, Edge, Graph, NodeIndex, NodeKind, ReadSite};
use crate::report::subgraph::{Subgraph, is_undefined};

/// How many fields the label of an arrow names.
const MAX_LABEL_FIELDS: usize = 4;

const PLACE_COLOR: &str = "#d9f2d9";
const UNDEFINED_COLOR: &str = "#f8d0d0";
const INPUT_COLOR: &str = "#dbe9fb";

/// The nodes, boxes and arrows of a drawing.
pub struct Drawing<'a> {
    pub(super) graph: &'a Graph,
    /// The inputs and places.
    pub(super) nodes: Vec<NodeIndex>,
    /// The readers in each box, by the places that they write to.
    pub(super) boxes: BTreeMap<BTreeSet<NodeIndex>, Vec<NodeIndex>>,
    /// The arrows that do not start at a box, by their start and end.
    pub(super) arrows: BTreeMap<(NodeIndex, NodeIndex), Arrow>,
}

/// One arrow, which stands for all edges between two nodes.
#[derive(Default)]
pub struct Arrow {
    /// An arrow for reads that may not happen is dashed.
    pub is_certain: bool,
    /// The paths that are read below the input, such as `.url`.
    fields: BTreeSet<String>,
}

impl<'a> Drawing<'a> {
    /// Draws the whole graph, or only what `input` reaches. For one input, each arrow also names
    /// the fields that are read.
    pub fn new(graph: &'a Graph, input: Option<&str>) -> Drawing<'a> {
        let mut subgraph = Subgraph::new(graph, input);
        if input.is_none() {
            // Nearly every reader uses the builtins, and those arrows would hide all others.
            subgraph.remove_builtins();
        }

        let mut drawing = Drawing {
            graph,
            nodes: Vec::new(),
            boxes: BTreeMap::new(),
            arrows: BTreeMap::new(),
        };
        for (index, node) in subgraph.nodes() {
            match node.kind {
                NodeKind::Reader => drawing.add_reader(index, &subgraph),
                NodeKind::Step => {}
                NodeKind::Input(_) | NodeKind::Other | NodeKind::Place => drawing.nodes.push(index),
            }
        }
        for (from, to, edge) in subgraph.edges() {
            let starts_in_box = matches!(graph.node(from).kind, NodeKind::Reader | NodeKind::Step);
            match edge {
                Edge::Affects if starts_in_box => {}
                Edge::Affects => drawing.arrow(from, to).is_certain = true,
                Edge::Reads(reading) => {
                    let arrow = drawing.arrow(graph.owner(from), graph.owner(to));
                    arrow.add_read(reading, input);
                }
            }
        }
        drawing
    }

    pub(super) fn name(&self, node: NodeIndex) -> &str {
        &self.graph.node(node).name
    }

    pub(super) fn fill_color(&self, node: NodeIndex) -> &'static str {
        let node = self.graph.node(node);
        if matches!(node.kind, NodeKind::Place) {
            PLACE_COLOR
        } else if is_undefined(node) {
            UNDEFINED_COLOR
        } else {
            INPUT_COLOR
        }
    }

    fn add_reader(&mut self, reader: NodeIndex, subgraph: &Subgraph) {
        let mut places = BTreeSet::new();
        for step in self.graph.affected_by(reader) {
            if subgraph.contains(step) {
                places.extend(self.graph.places_of(step));
            }
        }
        self.boxes.entry(places).or_default().push(reader);
    }

    fn arrow(&mut self, from: NodeIndex, to: NodeIndex) -> &mut Arrow {
        self.arrows.entry((from, to)).or_default()
    }
}

impl Arrow {
    pub fn label(&self) -> Option<String> {
        if self.fields.is_empty() {
            return None;
        }

        let fields = self.fields.iter().map(String::as_str);
        let mut shown: Vec<&str> = fields.take(MAX_LABEL_FIELDS).collect();
        if self.fields.len() > MAX_LABEL_FIELDS {
            shown.push("...");
        }
        Some(shown.join(", "))
    }

    fn add_read(&mut self, reading: &ReadSite, input: Option<&str>) {
        if reading.certainty == Certainty::Named {
            self.is_certain = true;
        }
        if let Some(input) = input
            && let Some(field) = reading.read.path.to_string().strip_prefix(input)
            && !field.is_empty()
        {
            self.fields.insert(field.to_owned());
        }
    }
}
