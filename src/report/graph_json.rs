//! The usage graph as JSON, for `varscope graph --format json`. `schemas/graph.json` describes it.

use serde::Serialize;

use super::subgraph::Subgraph;
use crate::graph::{Certainty, Edge, Graph, Node, NodeIndex, NodeKind, ReadSite};
use crate::lang::Use;

/// The top-level JSON object, with one graph for each definition.
#[derive(Serialize)]
pub struct JsonGraphs<'a> {
    graphs: Vec<JsonGraph<'a>>,
}

#[derive(Serialize)]
struct JsonGraph<'a> {
    name: &'a str,
    kind: &'a str,
    file: &'a str,
    nodes: Vec<JsonNode<'a>>,
    edges: Vec<JsonEdge>,
}

#[derive(Serialize)]
struct JsonNode<'a> {
    id: usize,
    part: &'static str,
    role: &'a str,
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
}

#[derive(Serialize)]
struct JsonEdge {
    from: usize,
    to: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    read: Option<JsonRead>,
}

#[derive(Serialize)]
struct JsonRead {
    path: String,
    #[serde(rename = "use")]
    usage: &'static str,
    certainty: &'static str,
    guards: Vec<String>,
    line: u32,
    column: u32,
}

impl<'a> JsonGraphs<'a> {
    /// Converts whole graphs, or only the part of each that `input` reaches.
    pub fn new(graphs: &[&'a Graph], input: Option<&str>) -> JsonGraphs<'a> {
        let graphs = graphs.iter().map(|graph| JsonGraph::new(graph, input));
        JsonGraphs {
            graphs: graphs.collect(),
        }
    }
}

impl<'a> JsonGraph<'a> {
    fn new(graph: &'a Graph, input: Option<&str>) -> JsonGraph<'a> {
        let subgraph = Subgraph::new(graph, input);
        let nodes = subgraph
            .nodes()
            .map(|(index, node)| JsonNode::new(index, node));
        let edges = subgraph.edges().map(|(from, to, edge)| JsonEdge {
            from: from.index(),
            to: to.index(),
            read: match edge {
                Edge::Reads(reading) => Some(JsonRead::new(reading)),
                Edge::Affects => None,
            },
        });

        JsonGraph {
            name: &graph.name,
            kind: graph.kind,
            file: &graph.spot.source.file,
            nodes: nodes.collect(),
            edges: edges.collect(),
        }
    }
}

impl JsonNode<'_> {
    fn new(index: NodeIndex, node: &Node) -> JsonNode<'_> {
        let part = match node.kind {
            NodeKind::Input(_) => "input",
            NodeKind::Other => "other",
            NodeKind::Reader => "reader",
            NodeKind::Step => "step",
            NodeKind::Place => "place",
        };
        JsonNode {
            id: index.index(),
            part,
            role: node.role,
            name: &node.name,
            line: node.spot.as_ref().map(|spot| spot.location().line),
        }
    }
}

impl JsonRead {
    fn new(reading: &ReadSite) -> JsonRead {
        let read = &reading.read;
        let usage = match read.usage {
            Use::Output => "output",
            Use::Defaulted => "defaulted",
            Use::Tested => "tested",
            Use::Ranged => "ranged",
            Use::Assigned => "bound",
        };
        let certainty = match reading.certainty {
            Certainty::Named => "named",
            Certainty::Possible => "possible",
            Certainty::Opaque => "opaque",
        };
        let guards = read.guards.iter().map(|guard| guard.condition.to_string());
        let location = reading.spot.location();

        JsonRead {
            path: read.path.to_string(),
            usage,
            certainty,
            guards: guards.collect(),
            line: location.line,
            column: location.column,
        }
    }
}
