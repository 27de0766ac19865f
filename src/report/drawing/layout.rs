//! Simplifies the usage graph to what a drawing shows, whatever its format.
//!
//! Every path in a drawing is true: the input at its start is read on the place at its end. So a
//! reader is drawn once for each set of places on which it reads some input. To keep a large class
//! readable, readers with the same places share one box, with one arrow to each place.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::graph::{Certainty, Edge, Graph, NodeIndex, NodeKind, ReadEdge};
use crate::report::subgraph::{Subgraph, is_undefined};

/// How many fields the label of an arrow names.
const MAX_LABEL_FIELDS: usize = 4;

const PLACE_COLOR: &str = "#d9f2d9";
const UNDEFINED_COLOR: &str = "#f8d0d0";
const INPUT_COLOR: &str = "#dbe9fb";

type Places = BTreeSet<NodeIndex>;

/// The shapes, boxes and arrows of a drawing.
pub struct Drawing<'a> {
    pub graph: &'a Graph,
    /// The inputs and places.
    pub nodes: Vec<Shape>,
    /// The readers in each box, by the places that they lead to.
    pub boxes: BTreeMap<Places, Vec<Shape>>,
    /// The arrows that do not start at a box, by their start and end.
    pub arrows: BTreeMap<(Shape, Shape), Arrow>,
    /// The sets of places for which each reader is drawn, with the number of each copy.
    copies: BTreeMap<NodeIndex, BTreeMap<Places, usize>>,
}

/// One occurrence of a node in a drawing. Only a reader can have several.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    pub node: NodeIndex,
    copy: usize,
}

impl From<NodeIndex> for Shape {
    fn from(node: NodeIndex) -> Shape {
        Shape { node, copy: 0 }
    }
}

/// Writes an identifier that is valid in DOT and in Mermaid.
impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.copy {
            0 => write!(formatter, "n{}", self.node.index()),
            copy => write!(formatter, "n{}_{copy}", self.node.index()),
        }
    }
}

/// One arrow, which stands for all edges between two shapes.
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
            copies: BTreeMap::new(),
        };

        let mut reads_by_ends: BTreeMap<_, Vec<ReadEdge>> = BTreeMap::new();
        for read in graph.reads() {
            if subgraph.contains(read.input) && subgraph.contains(read.reader) {
                let ends = (graph.owner(read.reader), graph.owner(read.input));
                reads_by_ends.entry(ends).or_default().push(read);
            }
        }
        for ((reader, source), reads) in reads_by_ends {
            drawing.add_reads(source, reader, &reads, input);
        }

        for (index, node) in subgraph.nodes() {
            match node.kind {
                // A reader writes to its places even if it reads no input.
                NodeKind::Reader if !drawing.copies.contains_key(&index) => {
                    drawing.shape_of_reader(index, graph.places_of(index).into_iter().collect());
                }
                NodeKind::Reader | NodeKind::Step => {}
                _ => drawing.nodes.push(index.into()),
            }
        }
        for (from, to, edge) in subgraph.edges() {
            let starts_in_box = matches!(graph.node(from).kind, NodeKind::Reader | NodeKind::Step);
            if matches!(edge, Edge::Affects) && !starts_in_box {
                drawing.arrow(from.into(), to.into()).is_certain = true;
            }
        }
        drawing
    }

    pub fn name(&self, shape: Shape) -> &str {
        &self.graph.node(shape.node).name
    }

    /// Returns the scope of a variable that can have one. An inferred scope is in brackets.
    pub fn scope(&self, shape: Shape) -> Option<String> {
        let NodeKind::Input(input) = &self.graph.node(shape.node).kind else {
            return None;
        };
        match (&input.declared, &input.inferred) {
            (Some(declared), _) => Some(declared.join(", ")),
            _ if input.overridable.is_empty() => None,
            (None, Some(inferred)) if inferred.is_empty() => Some("(unused)".to_owned()),
            (None, Some(inferred)) => Some(format!("({})", inferred.join(", "))),
            (None, None) => Some("(unknown)".to_owned()),
        }
    }

    pub(super) fn fill_color(&self, shape: Shape) -> &'static str {
        let node = self.graph.node(shape.node);
        if matches!(node.kind, NodeKind::Place) {
            PLACE_COLOR
        } else if is_undefined(node) {
            UNDEFINED_COLOR
        } else {
            INPUT_COLOR
        }
    }

    /// Adds the arrows for all reads of one value by one reader or place.
    fn add_reads(
        &mut self,
        source: NodeIndex,
        reader: NodeIndex,
        reads: &[ReadEdge],
        labeled_input: Option<&str>,
    ) {
        let graph = self.graph;
        let (named, possible): (Vec<ReadEdge>, Vec<ReadEdge>) = reads
            .iter()
            .partition(|read| read.site.certainty == Certainty::Named);
        let places_of = |reads: &[ReadEdge]| -> Places {
            let places = reads.iter().flat_map(|read| graph.places_of_read(*read));
            places.collect()
        };

        let certain_places = places_of(&named);
        let further_places = &places_of(&possible) - &certain_places;
        if !named.is_empty() {
            let end = self.shape_of_reader(reader, certain_places);
            let arrow = self.arrow(source.into(), end);
            arrow.is_certain = true;
            arrow.add_fields(&named, labeled_input);
        }
        if named.is_empty() || !further_places.is_empty() {
            let end = self.shape_of_reader(reader, further_places);
            self.arrow(source.into(), end)
                .add_fields(&possible, labeled_input);
        }
    }

    /// Returns the copy of a reader that leads to exactly these places, and adds it if it is new.
    fn shape_of_reader(&mut self, reader: NodeIndex, places: Places) -> Shape {
        // A place can read an input directly.
        if !matches!(self.graph.node(reader).kind, NodeKind::Reader) {
            return reader.into();
        }

        let copies = self.copies.entry(reader).or_default();
        if let Some(&copy) = copies.get(&places) {
            return Shape { node: reader, copy };
        }
        let shape = Shape {
            node: reader,
            copy: copies.len(),
        };
        copies.insert(places.clone(), shape.copy);
        self.boxes.entry(places).or_default().push(shape);
        shape
    }

    fn arrow(&mut self, from: Shape, to: Shape) -> &mut Arrow {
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

    fn add_fields(&mut self, reads: &[ReadEdge], input: Option<&str>) {
        let Some(input) = input else {
            return;
        };
        for read in reads {
            if let Some(field) = read.site.read.path.to_string().strip_prefix(input)
                && !field.is_empty()
            {
                self.fields.insert(field.to_owned());
            }
        }
    }
}
