//! The whole usage graph as JSON. `schemas/graph.json` describes it.

use serde::Serialize;

use super::drawing::reached_from;
use crate::graph::{Certainty, Edge, Graph, Part};
use crate::lang::Use;

#[derive(Serialize)]
pub struct Graphs<'a> {
    graphs: Vec<Whole<'a>>,
}

#[derive(Serialize)]
struct Whole<'a> {
    name: &'a str,
    kind: &'a str,
    file: &'a str,
    nodes: Vec<Node<'a>>,
    edges: Vec<Arrow>,
}

#[derive(Serialize)]
struct Node<'a> {
    id: usize,
    part: &'static str,
    role: &'a str,
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
}

#[derive(Serialize)]
struct Arrow {
    from: usize,
    to: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    read: Option<ReadJson>,
}

#[derive(Serialize)]
struct ReadJson {
    path: String,
    #[serde(rename = "use")]
    usage: &'static str,
    certainty: &'static str,
    guards: Vec<String>,
    line: u32,
    column: u32,
}

impl<'a> Graphs<'a> {
    pub fn new(graphs: &[&'a Graph], input: Option<&str>) -> Graphs<'a> {
        Graphs {
            graphs: graphs.iter().map(|graph| whole(graph, input)).collect(),
        }
    }
}

fn whole<'a>(graph: &'a Graph, input: Option<&str>) -> Whole<'a> {
    let kept = reached_from(graph, input);
    let nodes = graph
        .nodes()
        .filter(|(index, _)| kept[index.index()])
        .map(|(index, node)| Node {
            id: index.index(),
            part: match node.part {
                Part::Input(_) => "input",
                Part::Other => "other",
                Part::Reader => "reader",
                Part::Step => "step",
                Part::Place => "place",
            },
            role: node.role,
            name: &node.name,
            line: node.spot.as_ref().map(|spot| spot.location().line),
        });
    let edges = graph
        .edges()
        .filter(|(from, to, _)| kept[from.index()] && kept[to.index()]);
    let edges = edges.map(|(from, to, edge)| Arrow {
        from: from.index(),
        to: to.index(),
        read: read(edge),
    });
    Whole {
        name: &graph.name,
        kind: graph.kind,
        file: &graph.spot.source.file,
        nodes: nodes.collect(),
        edges: edges.collect(),
    }
}

fn read(edge: &Edge) -> Option<ReadJson> {
    let Edge::Reads(reading) = edge else {
        return None;
    };
    let location = reading.spot.location();
    Some(ReadJson {
        path: reading.read.path.to_string(),
        usage: match reading.read.usage {
            Use::Output => "output",
            Use::Defaulted => "defaulted",
            Use::Tested => "tested",
            Use::Ranged => "ranged",
            Use::Bound => "bound",
        },
        certainty: match reading.certainty {
            Certainty::Named => "named",
            Certainty::Possible => "possible",
            Certainty::Opaque => "opaque",
        },
        guards: reading
            .read
            .guards
            .iter()
            .map(|guard| guard.condition.to_string())
            .collect(),
        line: location.line,
        column: location.column,
    })
}
