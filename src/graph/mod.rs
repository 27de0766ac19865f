//! The usage graph: which reader reads which input, and where its work lands.
//!
//! Edges run with the data: input -> reader -> step -> place. A read can also go straight to a step or a place.
//! Nothing here knows about any one system; each front end names its own roles.

use std::collections::BTreeSet;
use std::sync::Arc;

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::graph::DiGraph;
use petgraph::visit::EdgeRef;

pub use petgraph::graph::NodeIndex;

use crate::lang::Read;
use crate::schema::Schema;
use crate::text::Spot;
use crate::value::Text;

pub struct Graph {
    /// The kind of the definition that the graph describes.
    pub kind: &'static str,
    pub name: Text,
    pub spot: Spot,
    inner: DiGraph<Node, Edge>,
}

pub struct Node {
    pub part: Part,
    /// What the front end calls such a node: "variable", "patch", "resource".
    pub role: &'static str,
    pub name: Text,
    pub spot: Option<Spot>,
}

pub enum Part {
    /// A value that users set, or that comes from outside.
    Input(Box<Input>),
    /// A value that the system supplies, or a name that nothing defines.
    Other,
    Reader,
    /// A part of a reader that lands on places of its own.
    Step,
    Place,
}

#[derive(Default)]
pub struct Input {
    pub schema: Option<Arc<Schema>>,
    pub required: bool,
    /// The scope that the author gave it.
    pub declared: Option<Vec<String>>,
    /// The scope that its reads call for, unless an opaque reader makes that unknown.
    pub inferred: Option<Vec<String>>,
    /// The places on which users may give it a value of their own.
    pub overridable: Vec<NodeIndex>,
    /// Whether other definitions can read the same value under the same name.
    pub shared: bool,
    /// Something that the author may want to know about its scope.
    pub remark: Option<String>,
}

pub enum Edge {
    Reads(Box<Reading>),
    /// From a reader to a step, or from any node to a place.
    Leads,
}

/// A read, and where it stands.
pub struct Reading {
    /// Its path starts with the input's name. For a possible read it is the path below which anything may be read.
    pub read: Arc<Read>,
    pub spot: Spot,
    /// The front end's number for the expression that holds the read.
    pub expression: usize,
    pub certainty: Certainty,
    /// Present when guards keep it from some of the places of its reader.
    pub guarded: Option<Guarded>,
}

pub struct Guarded {
    /// Where the read can happen.
    pub places: Vec<NodeIndex>,
    /// Those of them on which a guard depends on the place, and cannot be decided.
    pub undecided: Vec<NodeIndex>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// The expression names the input.
    Named,
    /// The expression takes in more than can be followed, such as the whole root.
    Possible,
    /// The reader is a program that cannot be looked into.
    Opaque,
}

/// A [`Reading`] with its two ends.
#[derive(Clone, Copy)]
pub struct ReadEdge<'a> {
    pub input: NodeIndex,
    pub reader: NodeIndex,
    pub reading: &'a Reading,
}

impl Graph {
    pub fn new(kind: &'static str, name: impl Into<Text>, spot: Spot) -> Graph {
        Graph {
            kind,
            name: name.into(),
            spot,
            inner: DiGraph::new(),
        }
    }

    pub fn add(
        &mut self,
        part: Part,
        role: &'static str,
        name: impl Into<Text>,
        spot: Option<Spot>,
    ) -> NodeIndex {
        self.inner.add_node(Node {
            part,
            role,
            name: name.into(),
            spot,
        })
    }

    pub fn add_lead(&mut self, from: NodeIndex, to: NodeIndex) {
        self.inner.add_edge(from, to, Edge::Leads);
    }

    pub fn add_read(&mut self, input: NodeIndex, reader: NodeIndex, reading: Reading) {
        self.inner
            .add_edge(input, reader, Edge::Reads(Box::new(reading)));
    }

    pub fn node(&self, index: NodeIndex) -> &Node {
        &self.inner[index]
    }

    pub fn input_mut(&mut self, index: NodeIndex) -> Option<&mut Input> {
        if let Part::Input(input) = &mut self.inner[index].part {
            Some(input)
        } else {
            None
        }
    }

    /// In the order in which they were added.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeIndex, &Node)> {
        self.inner
            .node_indices()
            .map(|index| (index, &self.inner[index]))
    }

    pub fn inputs(&self) -> impl Iterator<Item = (NodeIndex, &Node, &Input)> {
        self.nodes().filter_map(|(index, node)| match &node.part {
            Part::Input(input) => Some((index, node, &**input)),
            _ => None,
        })
    }

    /// Whether all readers of all inputs are known.
    pub fn is_complete(&self) -> bool {
        self.inputs().all(|(.., input)| input.inferred.is_some())
    }

    pub fn places(&self) -> impl Iterator<Item = (NodeIndex, &Node)> {
        self.nodes()
            .filter(|(_, node)| matches!(node.part, Part::Place))
    }

    /// In the order in which they were added.
    pub fn edges(&self) -> impl Iterator<Item = (NodeIndex, NodeIndex, &Edge)> {
        self.inner
            .edge_references()
            .map(|edge| (edge.source(), edge.target(), edge.weight()))
    }

    /// Every read, in the order in which they were added.
    pub fn reads(&self) -> impl Iterator<Item = ReadEdge<'_>> {
        self.edges()
            .filter_map(|(input, reader, edge)| read_edge(input, reader, edge))
    }

    /// The front end's numbers for the expressions that read something.
    pub fn expressions(&self) -> BTreeSet<usize> {
        self.reads().map(|edge| edge.reading.expression).collect()
    }

    /// The reads of one input, in the order in which they were added.
    pub fn reads_of(&self, input: NodeIndex) -> Vec<ReadEdge<'_>> {
        let edges = self.inner.edges_directed(input, Outgoing);
        let mut reads: Vec<_> = edges
            .filter_map(|edge| read_edge(input, edge.target(), edge.weight()))
            .collect();
        reads.reverse();
        reads
    }

    /// The nodes that one lead takes `from` to, in the order in which the leads were added.
    pub fn leads(&self, from: NodeIndex) -> Vec<NodeIndex> {
        let edges = self
            .inner
            .edges_directed(from, Outgoing)
            .filter(|edge| matches!(edge.weight(), Edge::Leads));
        let mut targets: Vec<_> = edges.map(|edge| edge.target()).collect();
        targets.reverse();
        targets
    }

    /// The reader that a step is part of. Any other node is its own owner.
    pub fn owner(&self, index: NodeIndex) -> NodeIndex {
        let is_step = matches!(self.inner[index].part, Part::Step);
        let mut edges = self.inner.edges_directed(index, Incoming);
        let lead = is_step
            .then(|| edges.find(|edge| matches!(edge.weight(), Edge::Leads)))
            .flatten();
        lead.map_or(index, |edge| edge.source())
    }

    /// The places on which the work of a reader or a step lands. A place lands on itself.
    pub fn places_of(&self, reader: NodeIndex) -> Vec<NodeIndex> {
        self.places_from(vec![reader])
    }

    /// The places on which an input is read with this certainty.
    pub fn read_on(&self, input: NodeIndex, certainty: Certainty) -> Vec<NodeIndex> {
        let reads = self
            .reads_of(input)
            .into_iter()
            .filter(|edge| edge.reading.certainty == certainty);
        let starts = reads.flat_map(|edge| {
            edge.reading
                .guarded
                .as_ref()
                .map_or(vec![edge.reader], |it| it.places.clone())
        });
        self.places_from(starts.collect())
    }

    /// The places on which one read can happen.
    pub fn places_of_read(&self, edge: ReadEdge) -> Vec<NodeIndex> {
        edge.reading.guarded.as_ref().map_or_else(
            || self.places_of(edge.reader),
            |guarded| guarded.places.clone(),
        )
    }

    fn places_from(&self, mut pending: Vec<NodeIndex>) -> Vec<NodeIndex> {
        let (mut seen, mut places) = (rustc_hash::FxHashSet::default(), Vec::new());
        while let Some(index) = pending.pop() {
            if seen.insert(index) {
                match self.inner[index].part {
                    Part::Place => places.push(index),
                    _ => pending.extend(self.leads(index)),
                }
            }
        }
        places.sort_unstable();
        places
    }

    pub fn names(&self, nodes: &[NodeIndex]) -> Vec<&str> {
        nodes
            .iter()
            .map(|&index| self.inner[index].name.as_str())
            .collect()
    }
}

fn read_edge(input: NodeIndex, reader: NodeIndex, edge: &Edge) -> Option<ReadEdge<'_>> {
    match edge {
        Edge::Reads(reading) => Some(ReadEdge {
            input,
            reader,
            reading,
        }),
        Edge::Leads => None,
    }
}
