//! Draws the usage graph as SVG, so that an HTML page needs no drawing library.
//!
//! Inputs, readers and places each get a column. A route is one way from an input through a reader
//! to a place. Every box and arrow lists the numbers of its routes in `data-routes`, which the
//! page's script uses to highlight what is connected.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::escape::escape_html;
use crate::graph::{NodeIndex, NodeKind};
use crate::report::drawing::{Drawing, Shape};
use crate::report::subgraph::is_undefined;
use crate::text::wording::printable;

// Sizes in pixels.
const ROW_HEIGHT: usize = 26;
const BOX_HEIGHT: usize = 20;
const BOX_PADDING: usize = 8;
const COLUMN_GAP: usize = 170;
/// How far an arrow may bend to the right in order to return to its own column.
const MAX_BEND: usize = 90;

const MAX_LABEL_CHARACTERS: usize = 64;

/// The position of a node's box.
#[derive(Clone, Copy)]
struct NodeBox {
    left: usize,
    middle: usize,
    width: usize,
}

/// The size of the picture, and the box of each node in it.
struct Layout {
    width: usize,
    height: usize,
    boxes: FxHashMap<Shape, NodeBox>,
}

/// The routes that pass through each node and each arrow.
#[derive(Default)]
struct Routes {
    through_node: FxHashMap<Shape, BTreeSet<usize>>,
    /// The arrows, by their start and end.
    arrows: BTreeMap<(Shape, Shape), Arrow>,
}

#[derive(Default)]
struct Arrow {
    is_certain: bool,
    routes: BTreeSet<usize>,
}

/// Returns an `<svg>` element. A node that is in `anchors` links to its section of the page.
pub fn render(drawing: &Drawing, anchors: &FxHashMap<NodeIndex, String>) -> String {
    let columns = columns(drawing);
    let Layout {
        width,
        height,
        boxes,
    } = Layout::new(drawing, &columns);
    let routes = Routes::new(drawing);

    let mut svg = format!(
        "<svg viewBox=\"0 0 {width} {height}\" width=\"{width}\" \
         font-family=\"monospace\" font-size=\"12\">\n"
    );
    for ((from, to), arrow) in &routes.arrows {
        if let Some(from) = boxes.get(from)
            && let Some(to) = boxes.get(to)
        {
            svg += &arrow_element(from, to, arrow);
        }
    }

    let no_routes = BTreeSet::new();
    for shape in columns.iter().flatten() {
        if let Some(node_box) = boxes.get(shape) {
            let node_routes = routes.through_node.get(shape).unwrap_or(&no_routes);
            let anchor = anchors.get(&shape.node).map(String::as_str);
            svg += &node_element(drawing, *shape, node_box, anchor, node_routes);
        }
    }
    svg += "</svg>";
    svg
}

/// Returns the inputs, the readers and the places, in an order that keeps most arrows level.
fn columns(drawing: &Drawing) -> [Vec<Shape>; 3] {
    let is_place = |shape: &Shape| matches!(drawing.graph.node(shape.node).kind, NodeKind::Place);
    let (places, mut inputs): (Vec<Shape>, Vec<Shape>) =
        drawing.nodes.iter().copied().partition(is_place);

    // Each reader goes near its places, and then each input goes near its readers.
    let mut boxes: Vec<_> = drawing.boxes.iter().collect();
    boxes.sort_by_cached_key(|(places, _)| mean_position(places.iter().map(|place| place.index())));
    let readers: Vec<Shape> = boxes
        .into_iter()
        .flat_map(|(_, readers)| readers.iter().copied())
        .collect();

    let mut rows = FxHashMap::default();
    for (row, &shape) in readers.iter().chain(&places).enumerate() {
        rows.insert(shape, row);
    }
    let mut target_rows: FxHashMap<Shape, Vec<usize>> = FxHashMap::default();
    for (from, to) in drawing.arrows.keys() {
        target_rows.entry(*from).or_default().extend(rows.get(to));
    }
    inputs.sort_by_cached_key(|input| {
        mean_position(target_rows.get(input).into_iter().flatten().copied())
    });
    [inputs, readers, places]
}

/// Returns the mean of some positions in hundredths, as a sort key. An empty list sorts last.
fn mean_position(positions: impl Iterator<Item = usize>) -> usize {
    let positions: Vec<usize> = positions.collect();
    let sum: usize = positions.iter().sum();
    (sum * 100)
        .checked_div(positions.len())
        .unwrap_or(usize::MAX)
}

impl Layout {
    fn new(drawing: &Drawing, columns: &[Vec<Shape>]) -> Layout {
        let height = columns.iter().map(Vec::len).max().unwrap_or(0) * ROW_HEIGHT;
        let mut boxes = FxHashMap::default();
        let mut left = 1;

        for column in columns {
            let label_lengths = column
                .iter()
                .map(|&shape| label(drawing, shape).chars().count());
            let Some(longest_label) = label_lengths.max() else {
                continue;
            };
            // A character of the monospace font is about 7.25 pixels wide.
            let width = longest_label * 29 / 4 + 2 * BOX_PADDING;

            // The boxes are spread evenly over the height of the tallest column.
            for (row, &node) in column.iter().enumerate() {
                let middle = (2 * row + 1) * height / (2 * column.len());
                boxes.insert(
                    node,
                    NodeBox {
                        left,
                        middle,
                        width,
                    },
                );
            }
            left += width + COLUMN_GAP;
        }

        Layout {
            width: (left + MAX_BEND).saturating_sub(COLUMN_GAP),
            height,
            boxes,
        }
    }
}

impl Routes {
    fn new(drawing: &Drawing) -> Routes {
        let mut routes = Routes::default();
        for (number, (nodes, is_certain)) in find_routes(drawing).into_iter().enumerate() {
            for &node in &nodes {
                routes.through_node.entry(node).or_default().insert(number);
            }
            for (&from, &to) in nodes.iter().zip(nodes.iter().skip(1)) {
                let arrow = routes.arrows.entry((from, to)).or_default();
                arrow.is_certain |= is_certain;
                arrow.routes.insert(number);
            }
        }
        routes
    }
}

/// Returns the shapes of each route, and whether the route is certainly taken.
fn find_routes(drawing: &Drawing) -> BTreeMap<Vec<Shape>, bool> {
    let mut routes = BTreeMap::new();
    let mut places_of_reader = FxHashMap::default();
    for (places, readers) in &drawing.boxes {
        for &reader in readers {
            places_of_reader.insert(reader, places);
            // A reader writes to its places even if it reads no input.
            for &place in places {
                routes.insert(vec![reader, place.into()], true);
            }
        }
    }

    for (&(from, to), arrow) in &drawing.arrows {
        match places_of_reader.get(&to) {
            Some(places) if !places.is_empty() => {
                for &place in *places {
                    routes.insert(vec![from, to, place.into()], arrow.is_certain);
                }
            }
            _ if from == to => {}
            _ => {
                routes.insert(vec![from, to], arrow.is_certain);
            }
        }
    }
    routes
}

fn arrow_element(from: &NodeBox, to: &NodeBox, arrow: &Arrow) -> String {
    let path = arrow_path(from, to);
    let routes = route_list(&arrow.routes);
    let dashes = if arrow.is_certain {
        ""
    } else {
        " stroke-dasharray=\"4 3\""
    };
    format!("<path d=\"{path}\" fill=\"none\" stroke=\"gray\"{dashes} data-routes=\"{routes}\"/>\n")
}

/// Returns the path data for a curve from the right edge of one box to another box, with a head.
fn arrow_path(from: &NodeBox, to: &NodeBox) -> String {
    const HEAD_POINTING_RIGHT: &str = "m-5 -3l5 3l-5 3";
    const HEAD_POINTING_LEFT: &str = "m5 -3l-5 3l5 3";

    let start_x = from.left + from.width;
    let start_y = from.middle;
    let end_y = to.middle;
    let curve = |control_x: usize, end_x: usize| {
        format!("M{start_x} {start_y}C{control_x} {start_y} {control_x} {end_y} {end_x} {end_y}")
    };

    if to.left > from.left {
        curve((start_x + to.left) / 2, to.left) + HEAD_POINTING_RIGHT
    } else {
        // The arrow loops back to the right edge, and a longer arrow makes a wider loop.
        let bend = (30 + start_y.abs_diff(end_y) / 4).min(MAX_BEND);
        curve(start_x + bend, to.left + to.width) + HEAD_POINTING_LEFT
    }
}

fn node_element(
    drawing: &Drawing,
    shape: Shape,
    node_box: &NodeBox,
    anchor: Option<&str>,
    routes: &BTreeSet<usize>,
) -> String {
    let node = drawing.graph.node(shape.node);
    let class = match node.kind {
        _ if is_undefined(node) => "undefined",
        NodeKind::Input(_) | NodeKind::Other => "input",
        NodeKind::Reader | NodeKind::Step => "reader",
        NodeKind::Place => "place",
    };
    let href = match anchor {
        Some(anchor) => format!(" href=\"#{anchor}\""),
        None => String::new(),
    };
    let routes = route_list(routes);
    let title = escape_html(&format!("{} {}", node.role, full_label(drawing, shape)));
    let label = escape_html(&label(drawing, shape));

    let NodeBox {
        left,
        middle,
        width,
    } = *node_box;
    let top = middle - BOX_HEIGHT / 2;
    let text_left = left + BOX_PADDING;
    let baseline = middle + 4;
    format!(
        "<a class=\"{class}\"{href} data-routes=\"{routes}\"><title>{title}</title>\
         <rect x=\"{left}\" y=\"{top}\" width=\"{width}\" height=\"{BOX_HEIGHT}\" rx=\"4\" \
         fill=\"white\" stroke=\"gray\"/>\
         <text x=\"{text_left}\" y=\"{baseline}\">{label}</text></a>\n"
    )
}

/// Returns the name of a node, followed by its scope if it has one.
fn full_label(drawing: &Drawing, shape: Shape) -> String {
    match drawing.scope(shape) {
        Some(scope) => format!("{} · {scope}", drawing.name(shape)),
        None => drawing.name(shape).to_owned(),
    }
}

/// Returns the label of a node, shortened to fit in a box.
fn label(drawing: &Drawing, shape: Shape) -> String {
    let text = full_label(drawing, shape);
    let name = printable(&text);
    if name.chars().count() <= MAX_LABEL_CHARACTERS {
        return name.into_owned();
    }
    let mut shortened: String = name.chars().take(MAX_LABEL_CHARACTERS - 1).collect();
    shortened.push('…');
    shortened
}

fn route_list(routes: &BTreeSet<usize>) -> String {
    let numbers: Vec<String> = routes.iter().map(usize::to_string).collect();
    numbers.join(" ")
}
