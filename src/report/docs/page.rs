//! The data that a template gets. `schemas/docs.json` describes it.
//!
//! It holds no line or version, and a path only for namesakes, so a page goes stale only when its meaning does.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::picture;
use super::shape::{Fields, Shape};
use crate::graph::{Certainty, Graph, Input, NodeIndex, Part};
use crate::report::drawing::Drawing;

#[derive(Serialize)]
pub struct Page<'a> {
    definitions: Vec<Definition<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Definition<'a> {
    kind: &'a str,
    name: &'a str,
    id: String,
    /// Only where another definition has the same name.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    has_overrides: bool,
    places: Vec<Place<'a>>,
    variables: Vec<Variable<'a>>,
    mermaid: String,
    svg: String,
}

#[derive(Serialize)]
struct Place<'a> {
    name: &'a str,
    id: String,
    role: &'a str,
    /// The variables that are read here and may be overridden here.
    overrides: Vec<Mention<'a>>,
    /// The other variables that are read here.
    reads: Vec<Mention<'a>>,
}

#[derive(Serialize)]
struct Mention<'a> {
    name: &'a str,
    id: String,
    certain: bool,
    #[serde(flatten)]
    shape: Shape<'a>,
}

#[derive(Serialize)]
struct Variable<'a> {
    name: &'a str,
    id: String,
    role: &'a str,
    #[serde(flatten)]
    shape: Shape<'a>,
    #[serde(flatten)]
    fields: Fields<'a>,
    declared: &'a Option<Vec<String>>,
    inferred: &'a Option<Vec<String>>,
    readers: Vec<Reader<'a>>,
    /// One for each place of the definition.
    cells: Vec<Cell<'a>>,
}

#[derive(Serialize)]
struct Reader<'a> {
    name: &'a str,
    role: &'a str,
    places: Vec<&'a str>,
    certain: bool,
}

#[derive(Serialize)]
struct Cell<'a> {
    place: &'a str,
    access: Option<Access>,
    certain: bool,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Access {
    Read,
    Override,
}

/// Gives out anchors that are safe in any markup, and each only once.
#[derive(Default)]
struct Anchors(FxHashSet<String>);

impl Anchors {
    fn take(&mut self, words: &str) -> String {
        let base = words
            .to_ascii_lowercase()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let numbered = (2_usize..).map(|number| format!("{base}-{number}"));
        std::iter::once(base.clone())
            .chain(numbered)
            .find(|id| self.0.insert(id.clone()))
            .unwrap_or_default()
    }
}

impl<'a> Page<'a> {
    pub fn new(graphs: &[&'a Graph]) -> Page<'a> {
        let mut anchors = Anchors::default();
        let mut namesakes: FxHashMap<&str, usize> = FxHashMap::default();
        graphs
            .iter()
            .for_each(|graph| *namesakes.entry(&graph.name).or_default() += 1);
        let definition = |graph: &&'a Graph| {
            let file = (namesakes[&*graph.name] > 1)
                .then(|| graph.spot.source.file.trim_start_matches("./").to_owned());
            Definition {
                file,
                ..Definition::new(graph, &mut anchors)
            }
        };
        Page {
            definitions: graphs.iter().map(definition).collect(),
        }
    }
}

impl<'a> Definition<'a> {
    fn new(graph: &'a Graph, anchors: &mut Anchors) -> Definition<'a> {
        let id = anchors.take(&graph.name);
        let linked = graph
            .nodes()
            .filter(|(_, node)| matches!(node.part, Part::Input(_) | Part::Place));
        let ids: FxHashMap<NodeIndex, String> = linked
            .map(|(index, node)| (index, anchors.take(&format!("{id}-{}", node.name))))
            .collect();
        let id_of = |index| ids.get(&index).cloned().unwrap_or_default();
        let places = graph.places().map(|(index, node)| Place {
            name: &node.name,
            id: id_of(index),
            role: node.role,
            overrides: Vec::new(),
            reads: Vec::new(),
        });
        let (mut places, mut variables): (Vec<Place>, _) = (places.collect(), Vec::new());
        for (index, node, input) in graph.inputs() {
            let (cells, shape) = (cells(graph, index, input), || {
                Shape::new(input.schema.as_deref(), input.required)
            });
            for (place, cell) in places.iter_mut().zip(&cells) {
                let list = match cell.access {
                    Some(Access::Override) => &mut place.overrides,
                    Some(Access::Read) => &mut place.reads,
                    None => continue,
                };
                list.push(Mention {
                    name: &node.name,
                    id: id_of(index),
                    certain: cell.certain,
                    shape: shape(),
                });
            }
            variables.push(Variable {
                name: &node.name,
                id: id_of(index),
                role: node.role,
                shape: shape(),
                fields: Fields::of(input.schema.as_deref()),
                declared: &input.declared,
                inferred: &input.inferred,
                readers: readers(graph, index),
                cells,
            });
        }
        Definition {
            kind: graph.kind,
            name: &graph.name,
            id,
            file: None,
            has_overrides: graph
                .inputs()
                .any(|(.., input)| !input.overridable.is_empty() || input.declared.is_some()),
            places,
            variables,
            mermaid: Drawing::new(graph, None).to_mermaid(),
            svg: picture::svg(graph, &ids),
        }
    }
}

fn cells<'a>(graph: &'a Graph, index: NodeIndex, input: &Input) -> Vec<Cell<'a>> {
    let [named, possible, opaque] = [Certainty::Named, Certainty::Possible, Certainty::Opaque]
        .map(|certainty| graph.read_on(index, certainty));
    let cells = graph.places().map(|(place, node)| {
        let is_in = |places: &Vec<NodeIndex>| places.binary_search(&place).is_ok();
        let access = if input.overridable.contains(&place) {
            Access::Override
        } else {
            Access::Read
        };
        let access = [&named, &possible, &opaque]
            .into_iter()
            .any(is_in)
            .then_some(access);
        Cell {
            place: &node.name,
            access,
            certain: access.is_none() || is_in(&named),
        }
    });
    cells.collect()
}

fn readers(graph: &Graph, input: NodeIndex) -> Vec<Reader<'_>> {
    let mut found = BTreeMap::<(bool, NodeIndex), Vec<NodeIndex>>::new();
    for edge in graph.reads_of(input) {
        let is_doubtful = edge.reading.certainty != Certainty::Named;
        found
            .entry((is_doubtful, graph.owner(edge.reader)))
            .or_default()
            .extend(graph.places_of_read(edge));
    }
    let readers = found.into_iter().map(|((is_doubtful, owner), mut places)| {
        places.retain(|place| *place != owner);
        places.sort_unstable();
        places.dedup();
        let node = graph.node(owner);
        Reader {
            name: &node.name,
            role: node.role,
            places: graph.names(&places),
            certain: !is_doubtful,
        }
    });
    readers.collect()
}
