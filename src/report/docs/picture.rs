//! The usage graph as SVG, so that a page needs no library to draw it: inputs, readers and places, in columns.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::escape::html;
use crate::graph::{Certainty, Graph, NodeIndex, Part};
use crate::text::wording::printable;

const ROW: usize = 26;
const BOX_HEIGHT: usize = 20;
const GAP: usize = 170;
/// How far an arrow bends out to come back to its own column.
const BEND: usize = 90;
const LONGEST_LABEL: usize = 44;
const CLASSES: [&str; 3] = ["input", "reader", "place"];

/// The left edge, the middle and the width of a node's box.
#[derive(Clone, Copy)]
struct Frame {
    x: usize,
    y: usize,
    width: usize,
}

/// Each way from a value to a place, and whether it is certain.
fn routes(graph: &Graph) -> BTreeMap<Vec<NodeIndex>, bool> {
    let mut routes = BTreeMap::new();
    let mut add = |start: Option<NodeIndex>, reader: NodeIndex, is_certain: bool| {
        let places = graph.places_of(reader);
        for end in places
            .iter()
            .copied()
            .map(Some)
            .chain(places.is_empty().then_some(None))
        {
            let mut route: Vec<NodeIndex> = [start, Some(graph.owner(reader)), end]
                .into_iter()
                .flatten()
                .collect();
            route.dedup();
            *routes.entry(route).or_default() |= is_certain;
        }
    };
    for edge in graph
        .reads()
        .filter(|edge| graph.node(edge.input).role != "builtin")
    {
        add(
            Some(graph.owner(edge.input)),
            edge.reader,
            edge.reading.certainty == Certainty::Named,
        );
    }
    graph
        .nodes()
        .filter(|(_, node)| matches!(node.part, Part::Reader))
        .for_each(|(it, _)| add(None, it, true));
    routes
}

/// In an order that keeps most arrows level: readers by their places, and inputs by their readers.
fn columns(graph: &Graph) -> [Vec<NodeIndex>; 3] {
    let [mut inputs, mut readers, mut places] = [const { Vec::new() }; 3];
    for (index, node) in graph.nodes().filter(|(_, node)| node.role != "builtin") {
        match node.part {
            Part::Input(_) | Part::Other => inputs.push(index),
            Part::Reader => readers.push(index),
            Part::Place => places.push(index),
            Part::Step => {}
        }
    }
    let mean = |rows: Vec<usize>| {
        (rows.iter().sum::<usize>() * 100)
            .checked_div(rows.len())
            .unwrap_or(usize::MAX)
    };
    readers.sort_by_cached_key(|&reader| {
        mean(
            graph
                .places_of(reader)
                .into_iter()
                .map(NodeIndex::index)
                .collect(),
        )
    });
    let rows: FxHashMap<NodeIndex, usize> =
        readers.iter().chain(&places).copied().zip(0..).collect();
    inputs.sort_by_cached_key(|&input| {
        mean(
            graph
                .reads_of(input)
                .iter()
                .filter_map(|edge| rows.get(&graph.owner(edge.reader)).copied())
                .collect(),
        )
    });
    [inputs, readers, places]
}

fn label(name: &str) -> String {
    let name = printable(name);
    match name.chars().count() > LONGEST_LABEL {
        true => name.chars().take(LONGEST_LABEL - 1).chain(['…']).collect(),
        false => name.into_owned(),
    }
}

/// Every box and arrow lists the routes through it in `data-routes`. A node with an anchor links to it.
pub fn svg(graph: &Graph, anchors: &FxHashMap<NodeIndex, String>) -> String {
    let columns = columns(graph);
    let height = columns.iter().map(Vec::len).max().unwrap_or(0) * ROW;
    let (mut frames, mut x) = (FxHashMap::default(), 1);
    for column in columns.iter().filter(|column| !column.is_empty()) {
        let longest = column
            .iter()
            .map(|&node| label(&graph.node(node).name).chars().count())
            .max()
            .unwrap_or(0);
        let width = longest * 29 / 4 + 16;
        let middle = |row: usize| (2 * row + 1) * height / (2 * column.len());
        frames.extend(column.iter().enumerate().map(|(row, &node)| {
            (
                node,
                Frame {
                    x,
                    y: middle(row),
                    width,
                },
            )
        }));
        x += width + GAP;
    }
    let (mut through, mut arrows) = (
        FxHashMap::<NodeIndex, BTreeSet<usize>>::default(),
        BTreeMap::new(),
    );
    for (number, (route, is_certain)) in routes(graph).into_iter().enumerate() {
        route
            .iter()
            .for_each(|&node| _ = through.entry(node).or_default().insert(number));
        for pair in route.windows(2) {
            let arrow: &mut (bool, BTreeSet<usize>) = arrows.entry((pair[0], pair[1])).or_default();
            arrow.0 |= is_certain;
            arrow.1.insert(number);
        }
    }
    let list = |routes: &BTreeSet<usize>| {
        routes
            .iter()
            .map(usize::to_string)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let width = (x + BEND).saturating_sub(GAP);
    let mut text = format!(
        r#"<svg viewBox="0 0 {width} {height}" width="{width}" font-family="monospace" font-size="12">"#
    );
    for ((from, to), (is_certain, routes)) in &arrows {
        let (Some(from), Some(to)) = (frames.get(from), frames.get(to)) else {
            continue;
        };
        let dashes = if *is_certain {
            ""
        } else {
            r#" stroke-dasharray="4 3""#
        };
        let (curve, routes) = (curve(from, to), list(routes));
        let _ = write!(
            text,
            "\n<path d=\"{curve}\" fill=\"none\" stroke=\"gray\"{dashes} data-routes=\"{routes}\"/>"
        );
    }
    for (node, class) in columns
        .iter()
        .zip(CLASSES)
        .flat_map(|(column, class)| column.iter().map(move |it| (it, class)))
    {
        let Some(Frame { x, y, width }) = frames.get(node) else {
            continue;
        };
        let link = anchors
            .get(node)
            .map(|id| format!(" href=\"#{id}\""))
            .unwrap_or_default();
        let (routes, node) = (
            through.get(node).map(list).unwrap_or_default(),
            graph.node(*node),
        );
        let (title, label, top) = (
            html(&format!("{} {}", node.role, node.name)),
            html(&label(&node.name)),
            y - BOX_HEIGHT / 2,
        );
        let class = if node.role == "undefined" {
            node.role
        } else {
            class
        };
        let _ = write!(
            text,
            "\n<a class=\"{class}\"{link} data-routes=\"{routes}\"><title>{title}</title>"
        );
        let _ = write!(
            text,
            r#"<rect x="{x}" y="{top}" width="{width}" height="{BOX_HEIGHT}" rx="4" fill="white" stroke="gray"/>"#
        );
        let _ = write!(
            text,
            r#"<text x="{}" y="{}">{label}</text></a>"#,
            x + 8,
            y + 4
        );
    }
    text + "\n</svg>"
}

/// From the right edge of one box to the next, with a head.
fn curve(from: &Frame, to: &Frame) -> String {
    let (start, y, end_y) = (from.x + from.width, from.y, to.y);
    let (end, turn, head) = match to.x > from.x {
        true => (to.x, (start + to.x) / 2, "m-5 -3l5 3l-5 3"),
        false => (
            to.x + to.width,
            start + (30 + y.abs_diff(end_y) / 4).min(BEND),
            "m5 -3l-5 3l5 3",
        ),
    };
    format!("M{start} {y}C{turn} {y} {turn} {end_y} {end} {end_y}{head}")
}
