//! Chooses which nodes of a usage graph a report shows.

use crate::graph::{Edge, Graph, Node, NodeIndex, NodeKind};

/// A part of a usage graph: some of its nodes, and the edges between those nodes.
pub struct Subgraph<'a> {
    graph: &'a Graph,
    /// Whether each node is included, by node index.
    included: Vec<bool>,
}

impl<'a> Subgraph<'a> {
    /// Selects the input named `input` and everything it reaches, or the whole graph for `None`.
    pub fn new(graph: &'a Graph, input: Option<&str>) -> Subgraph<'a> {
        let mut subgraph = Subgraph {
            graph,
            included: vec![input.is_none(); graph.nodes().count()],
        };
        for (index, node) in graph.nodes() {
            let is_value = matches!(node.kind, NodeKind::Input(_) | NodeKind::Other);
            if is_value && input == Some(node.name.as_str()) {
                subgraph.include_reads_of(index);
            }
        }
        subgraph
    }

    pub fn remove_builtins(&mut self) {
        for (index, node) in self.graph.nodes() {
            if is_builtin(node) {
                self.included[index.index()] = false;
            }
        }
    }

    pub fn contains(&self, node: NodeIndex) -> bool {
        self.included[node.index()]
    }

    pub fn nodes(&self) -> impl Iterator<Item = (NodeIndex, &'a Node)> {
        self.graph
            .nodes()
            .filter(|(index, _)| self.contains(*index))
    }

    pub fn edges(&self) -> impl Iterator<Item = (NodeIndex, NodeIndex, &'a Edge)> {
        self.graph
            .edges()
            .filter(|(from, to, _)| self.contains(*from) && self.contains(*to))
    }

    /// Includes an input, its readers, their steps, and the places where the input is read.
    ///
    /// This is not plain reachability: a guard can keep a read from some of its reader's places.
    fn include_reads_of(&mut self, input: NodeIndex) {
        let graph = self.graph;
        self.include([input]);
        for read in graph.reads_of(input) {
            self.include([read.reader, graph.owner(read.reader)]);
            self.include(graph.places_of_read(read));
            if !matches!(graph.node(read.reader).kind, NodeKind::Place) {
                self.include(graph.affected_by(read.reader));
            }
        }
    }

    fn include(&mut self, nodes: impl IntoIterator<Item = NodeIndex>) {
        for node in nodes {
            self.included[node.index()] = true;
        }
    }
}

/// Whether a node is a value that the system supplies, such as Cluster API's `builtin`.
pub fn is_builtin(node: &Node) -> bool {
    node.role == "builtin"
}

/// Whether a node is a name that is read but that nothing defines.
pub fn is_undefined(node: &Node) -> bool {
    node.role == "undefined"
}
