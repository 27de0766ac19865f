//! The data that a page template receives. `schemas/docs.json` describes it.
//!
//! Users' templates depend on these field names. The data has no line numbers or versions, and a
//! file path only where two definitions have the same name. So a committed page goes out of date
//! only when its meaning changes.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::schema_summary::{NestedFields, SchemaSummary};
use super::svg;
use crate::graph::{Certainty, Graph, Input, NodeIndex, NodeKind};
use crate::report::drawing::{Drawing, mermaid};

/// The root of the data.
#[derive(Serialize)]
pub struct Page<'a> {
    definitions: Vec<Definition<'a>>,
}

/// A ClusterClass, ResourceGraphDefinition or Composition.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Definition<'a> {
    kind: &'a str,
    name: &'a str,
    /// The anchor that links point to.
    id: String,
    /// The file, which is given only if another definition has the same name.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    has_overrides: bool,
    places: Vec<Place<'a>>,
    variables: Vec<Variable<'a>>,
    mermaid: String,
    svg: String,
}

/// The section about one place, such as the control plane or a worker class.
#[derive(Serialize)]
struct Place<'a> {
    name: &'a str,
    id: String,
    role: &'a str,
    /// The variables that are read here and may be overridden here.
    overrides: Vec<VariableLink<'a>>,
    /// The other variables that are read here.
    reads: Vec<VariableLink<'a>>,
}

/// A variable as it is listed under a place.
#[derive(Serialize)]
struct VariableLink<'a> {
    name: &'a str,
    id: String,
    certain: bool,
    #[serde(flatten)]
    schema: SchemaSummary<'a>,
}

/// The section about one variable.
#[derive(Serialize)]
struct Variable<'a> {
    name: &'a str,
    id: String,
    role: &'a str,
    #[serde(flatten)]
    schema: SchemaSummary<'a>,
    #[serde(flatten)]
    fields: NestedFields<'a>,
    declared: Option<&'a [String]>,
    inferred: Option<&'a [String]>,
    readers: Vec<Reader<'a>>,
    /// Whether it is known that no place reads it.
    unused: bool,
    /// One cell for each place of the definition, in the same order.
    cells: Vec<Cell<'a>>,
}

/// A patch or other reader of a variable, with the places where it reads it.
#[derive(Serialize)]
struct Reader<'a> {
    name: &'a str,
    role: &'a str,
    places: Vec<&'a str>,
    certain: bool,
}

/// A cell of the matrix of variables and places.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Cell<'a> {
    place: &'a str,
    /// `None` if the variable is not read in this place.
    access: Option<Access>,
    certain: bool,
    /// Whether no variable at all is read in this place.
    in_empty_column: bool,
}

/// What a place can do with a variable that is read there.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Access {
    Read,
    Override,
}

/// Creates anchors that are unique on the page and need no escaping in any markup.
#[derive(Default)]
struct Anchors {
    used: FxHashSet<String>,
}

impl Anchors {
    fn create(&mut self, title: &str) -> String {
        let slug = title
            .to_ascii_lowercase()
            .replace(|character: char| !character.is_ascii_alphanumeric(), "-");

        let mut anchor = slug.clone();
        let mut number: usize = 1;
        while self.used.contains(&anchor) {
            number += 1;
            anchor = format!("{slug}-{number}");
        }
        self.used.insert(anchor.clone());
        anchor
    }
}

impl<'a> Page<'a> {
    pub fn new(graphs: &[&'a Graph]) -> Page<'a> {
        let mut name_counts: FxHashMap<&str, usize> = FxHashMap::default();
        for graph in graphs {
            *name_counts.entry(&graph.name).or_default() += 1;
        }

        let mut anchors = Anchors::default();
        let mut definitions = Vec::new();
        for &graph in graphs {
            let mut definition = Definition::new(graph, &mut anchors);
            if name_counts[definition.name] > 1 {
                definition.file = Some(graph.spot.source.file.trim_start_matches("./"));
            }
            definitions.push(definition);
        }
        Page { definitions }
    }
}

impl<'a> Definition<'a> {
    fn new(graph: &'a Graph, anchors: &mut Anchors) -> Definition<'a> {
        let id = anchors.create(&graph.name);
        let mut node_anchors = FxHashMap::default();
        for (index, node) in graph.nodes() {
            if matches!(node.kind, NodeKind::Input(_) | NodeKind::Place) {
                node_anchors.insert(index, anchors.create(&format!("{id}-{}", node.name)));
            }
        }
        let anchor_of = |index: NodeIndex| node_anchors.get(&index).cloned().unwrap_or_default();

        let mut places = Vec::new();
        for (index, node) in graph.places() {
            places.push(Place {
                name: &node.name,
                id: anchor_of(index),
                role: node.role,
                overrides: Vec::new(),
                reads: Vec::new(),
            });
        }

        let mut variables = Vec::new();
        let mut has_overrides = false;
        for (index, _, input) in graph.inputs() {
            let variable = Variable::new(graph, index, input, anchor_of(index));
            for (place, cell) in places.iter_mut().zip(&variable.cells) {
                place.add_variable(&variable, cell);
            }
            variables.push(variable);
            has_overrides |= !input.overridable.is_empty() || input.declared.is_some();
        }

        for variable in &mut variables {
            for (place, cell) in places.iter().zip(&mut variable.cells) {
                cell.in_empty_column = place.overrides.is_empty() && place.reads.is_empty();
            }
        }

        let drawing = Drawing::new(graph, None);
        Definition {
            kind: graph.kind,
            name: &graph.name,
            id,
            file: None,
            has_overrides,
            places,
            variables,
            mermaid: mermaid::render(&drawing),
            svg: svg::render(&drawing, &node_anchors),
        }
    }
}

impl<'a> Place<'a> {
    /// Lists a variable under this place, if `cell` says that it is read here.
    fn add_variable(&mut self, variable: &Variable<'a>, cell: &Cell) {
        let list = match cell.access {
            Some(Access::Override) => &mut self.overrides,
            Some(Access::Read) => &mut self.reads,
            None => return,
        };
        list.push(VariableLink {
            name: variable.name,
            id: variable.id.clone(),
            certain: cell.certain,
            schema: variable.schema.clone(),
        });
    }
}

impl<'a> Variable<'a> {
    fn new(graph: &'a Graph, index: NodeIndex, input: &'a Input, id: String) -> Variable<'a> {
        let node = graph.node(index);
        let schema = input.schema.as_deref();
        Variable {
            name: &node.name,
            id,
            role: node.role,
            schema: SchemaSummary {
                required: input.required,
                ..schema.map(SchemaSummary::new).unwrap_or_default()
            },
            fields: schema.map(NestedFields::new).unwrap_or_default(),
            declared: input.declared.as_deref(),
            inferred: input.inferred.as_deref(),
            readers: readers(graph, index),
            unused: input.inferred.as_ref().is_some_and(Vec::is_empty),
            cells: cells(graph, index, input),
        }
    }
}

fn cells<'a>(graph: &'a Graph, index: NodeIndex, input: &Input) -> Vec<Cell<'a>> {
    let read_on = BTreeSet::from_iter(graph.places_reading(index, Certainty::Named));
    let mut may_read_on = BTreeSet::from_iter(graph.places_reading(index, Certainty::Possible));
    may_read_on.extend(graph.places_reading(index, Certainty::Opaque));

    let mut cells = Vec::new();
    for (place, node) in graph.places() {
        let is_read = read_on.contains(&place);
        let may_be_read = may_read_on.contains(&place);
        let access = if !is_read && !may_be_read {
            None
        } else if input.overridable.contains(&place) {
            Some(Access::Override)
        } else {
            Some(Access::Read)
        };
        cells.push(Cell {
            place: &node.name,
            access,
            certain: is_read || !may_be_read,
            in_empty_column: false,
        });
    }
    cells
}

/// Lists the readers of an input: first those that certainly read it, then those that may.
fn readers(graph: &Graph, input: NodeIndex) -> Vec<Reader<'_>> {
    let mut places_by_reader: BTreeMap<_, BTreeSet<NodeIndex>> = BTreeMap::new();
    for read in graph.reads_of(input) {
        let is_uncertain = read.site.certainty != Certainty::Named;
        let reader = graph.owner(read.reader);
        let places = places_by_reader.entry((is_uncertain, reader)).or_default();
        places.extend(graph.places_of_read(read));
    }

    let mut readers = Vec::new();
    for ((is_uncertain, reader), places) in places_by_reader {
        // A place can read an input directly, and is then not listed as its own place.
        let places: Vec<NodeIndex> = places
            .into_iter()
            .filter(|&place| place != reader)
            .collect();
        let node = graph.node(reader);
        readers.push(Reader {
            name: &node.name,
            role: node.role,
            places: graph.names(&places),
            certain: !is_uncertain,
        });
    }
    readers
}
