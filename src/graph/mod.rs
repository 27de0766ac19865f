//! The usage graph: which reader reads which input, and on which places its work ends up.
//!
//! Edges follow the data: input -> reader -> step -> place. For Cluster API that is variable ->
//! patch -> definition -> place. A read can also go straight to a step or a place.
//!
//! Each front end builds a graph and names the roles of its nodes. Rules and reports then query it,
//! so nothing here knows about any one system.

#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod elements;

use std::collections::BTreeSet;

use petgraph::Direction::{Incoming, Outgoing};
pub use petgraph::graph::NodeIndex;
use petgraph::graph::{DiGraph, EdgeReference};
use petgraph::visit::{Dfs, EdgeFiltered, EdgeRef};
use rustc_hash::FxHashSet;

pub use elements::{Certainty, Edge, GuardedPlaces, Input, Node, NodeKind, ReadEdge, ReadSite};

use crate::text::SourceSpan;
use crate::value::Text;

/// The usage graph of one definition, such as a ClusterClass.
pub struct Graph {
    /// The Kubernetes kind of the definition.
    pub kind: &'static str,
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub name: Text,
    /// Where the definition is written.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub spot: SourceSpan,
    inner: DiGraph<Node, Edge>,
}

impl Graph {
    pub fn new(kind: &'static str, name: impl Into<Text>, spot: SourceSpan) -> Graph {
        Graph {
            kind,
            name: name.into(),
            spot,
            inner: DiGraph::new(),
        }
    }

    /// Adds a node. Indices count up from zero.
    pub fn add_node(
        &mut self,
        part: NodeKind,
        role: &'static str,
        name: impl Into<Text>,
        spot: Option<SourceSpan>,
    ) -> NodeIndex {
        self.inner.add_node(Node {
            kind: part,
            role,
            name: name.into(),
            spot,
        })
    }

    /// Adds an [`Edge::Leads`].
    pub fn add_affects(&mut self, from: NodeIndex, to: NodeIndex) {
        self.inner.add_edge(from, to, Edge::Affects);
    }

    /// Adds an [`Edge::Reads`].
    pub fn add_read(&mut self, input: NodeIndex, reader: NodeIndex, reading: ReadSite) {
        self.inner
            .add_edge(input, reader, Edge::Reads(Box::new(reading)));
    }

    pub fn node(&self, index: NodeIndex) -> &Node {
        &self.inner[index]
    }

    /// Returns the names of some nodes.
    pub fn names(&self, nodes: &[NodeIndex]) -> Vec<&str> {
        nodes
            .iter()
            .map(|&index| self.node(index).name.as_str())
            .collect()
    }

    /// Returns the details of a node, if it is an input.
    pub fn input_mut(&mut self, index: NodeIndex) -> Option<&mut Input> {
        match &mut self.inner[index].kind {
            NodeKind::Input(input) => Some(input),
            _ => None,
        }
    }

    /// Returns all nodes, in the order in which they were added.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeIndex, &Node)> {
        self.inner
            .node_indices()
            .map(|index| (index, self.node(index)))
    }

    pub fn inputs(&self) -> impl Iterator<Item = (NodeIndex, &Node, &Input)> {
        self.nodes().filter_map(|(index, node)| match &node.kind {
            NodeKind::Input(input) => Some((index, node, &**input)),
            _ => None,
        })
    }

    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn places(&self) -> impl Iterator<Item = (NodeIndex, &Node)> {
        self.nodes()
            .filter(|(_, node)| matches!(node.kind, NodeKind::Place))
    }

    /// Whether all readers of all inputs are known.
    pub fn is_complete(&self) -> bool {
        self.inputs().all(|(_, _, input)| input.inferred.is_some())
    }

    /// Returns all edges with their source and target, in the order in which they were added.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn edges(&self) -> impl Iterator<Item = (NodeIndex, NodeIndex, &Edge)> {
        self.inner
            .edge_references()
            .map(|edge| (edge.source(), edge.target(), edge.weight()))
    }

    /// Returns all reads, in the order in which they were added.
    pub fn reads(&self) -> impl Iterator<Item = ReadEdge<'_>> {
        self.inner.edge_references().filter_map(as_read)
    }

    /// Returns the front end's numbers of the expressions that read something.
    pub fn expressions(&self) -> BTreeSet<usize> {
        self.reads().map(|edge| edge.site.expression).collect()
    }

    /// Returns the reads of one input, in the order in which they were added.
    pub fn reads_of(&self, input: NodeIndex) -> Vec<ReadEdge<'_>> {
        let edges = self.inner.edges_directed(input, Outgoing);
        let mut reads: Vec<ReadEdge> = edges.filter_map(as_read).collect();
        // petgraph lists the edges of a node newest first.
        reads.reverse();
        reads
    }

    /// Returns the nodes that `from` leads to directly, in the order in which the edges were added.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn affected_by(&self, from: NodeIndex) -> Vec<NodeIndex> {
        let mut targets: Vec<NodeIndex> = self
            .inner
            .edges_directed(from, Outgoing)
            .filter(|edge| is_lead(*edge))
            .map(|edge| edge.target())
            .collect();
        targets.reverse();
        targets
    }

    /// Returns the reader that a step belongs to. Any other node is its own owner.
    pub fn owner(&self, index: NodeIndex) -> NodeIndex {
        if !matches!(self.node(index).kind, NodeKind::Step) {
            return index;
        }
        let mut incoming = self.inner.edges_directed(index, Incoming);
        match incoming.find(|edge| is_lead(*edge)) {
            Some(edge) => edge.source(),
            None => index,
        }
    }

    /// Returns the places that a reader or a step affects. For a place, that is the place itself.
    pub fn places_of(&self, reader: NodeIndex) -> Vec<NodeIndex> {
        self.places_reachable_from(vec![reader])
    }

    /// Returns the places on which one read can happen.
    pub fn places_of_read(&self, edge: ReadEdge) -> Vec<NodeIndex> {
        match &edge.site.guarded {
            Some(guarded) => guarded.places.clone(),
            None => self.places_of(edge.reader),
        }
    }

    /// Returns the places on which an input is read with exactly this certainty.
    pub fn places_reading(&self, input: NodeIndex, certainty: Certainty) -> Vec<NodeIndex> {
        let mut starts = Vec::new();
        for edge in self.reads_of(input) {
            if edge.site.certainty != certainty {
                continue;
            }
            match &edge.site.guarded {
                Some(guarded) => starts.extend(&guarded.places),
                None => starts.push(edge.reader),
            }
        }
        self.places_reachable_from(starts)
    }

    /// Follows the [`Edge::Leads`] from `starts`, and returns the places that it finds, sorted.
    fn places_reachable_from(&self, starts: Vec<NodeIndex>) -> Vec<NodeIndex> {
        let leads = EdgeFiltered::from_fn(&self.inner, is_lead);
        // A search visits few nodes and runs for every read. petgraph's default set of visited
        // nodes is as large as the graph, which would make that quadratic.
        let mut search = Dfs::from_parts(starts, FxHashSet::default());

        let mut places = Vec::new();
        while let Some(index) = search.next(&leads) {
            if matches!(self.node(index).kind, NodeKind::Place) {
                places.push(index);
            }
        }
        places.sort_unstable();
        places
    }
}

fn is_lead(edge: EdgeReference<'_, Edge>) -> bool {
    matches!(edge.weight(), Edge::Affects)
}

fn as_read(edge: EdgeReference<'_, Edge>) -> Option<ReadEdge<'_>> {
    match edge.weight() {
        Edge::Reads(reading) => Some(ReadEdge {
            input: edge.source(),
            reader: edge.target(),
            site: reading,
        }),
        Edge::Affects => None,
    }
}
