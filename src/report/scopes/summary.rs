//! Summarizes usage graphs as lists of places for each variable.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::graph::{Certainty, Graph, Input, NodeIndex};

/// Where the variables of some definitions are read and may be overridden.
#[derive(Serialize)]
pub struct Scopes<'a> {
    #[serde(rename = "classes")]
    pub(super) definitions: Vec<Definition<'a>>,
    pub(super) shared: Vec<SharedValue<'a>>,
    /// Whether the summary is limited to one place.
    #[serde(skip)]
    pub(super) is_for_one_place: bool,
}

/// A ClusterClass, ResourceGraphDefinition or Composition.
#[derive(Serialize)]
pub struct Definition<'a> {
    pub name: &'a str,
    pub kind: &'a str,
    pub file: &'a str,
    pub places: Vec<&'a str>,
    pub variables: Vec<Variable<'a>>,
}

/// One input of a definition, with the names of the places that it concerns.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Variable<'a> {
    pub name: &'a str,
    pub declared: Option<&'a [String]>,
    pub inferred: Option<&'a [String]>,
    pub read_on: Vec<&'a str>,
    /// The other places, where a read can be neither confirmed nor ruled out.
    pub may_read_on: Vec<&'a str>,
    pub overridable_on: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remark: Option<&'a str>,
    #[serde(skip)]
    pub input: &'a Input,
}

/// A value from outside the definitions, with its readers in all of them.
#[derive(Serialize)]
pub struct SharedValue<'a> {
    pub name: &'a str,
    pub readers: Vec<Reader<'a>>,
}

/// A place that reads a shared value.
#[derive(Serialize)]
pub struct Reader<'a> {
    pub definition: &'a str,
    pub place: &'a str,
}

impl<'a> Scopes<'a> {
    /// Summarizes the graphs. With a `place`, it keeps only the definitions that have that place
    /// and the variables that reach it.
    pub fn new(graphs: &[&'a Graph], place: Option<&str>) -> Scopes<'a> {
        let mut definitions = Vec::new();
        for graph in graphs {
            let mut definition = Definition::new(graph);
            if let Some(place) = place {
                definition.places.retain(|name| *name == place);
                definition
                    .variables
                    .retain(|variable| variable.reaches(place));
                if definition.places.is_empty() {
                    continue;
                }
            }
            definitions.push(definition);
        }

        Scopes {
            shared: shared_values(&definitions),
            definitions,
            is_for_one_place: place.is_some(),
        }
    }
}

fn shared_values<'a>(definitions: &[Definition<'a>]) -> Vec<SharedValue<'a>> {
    let mut readers_by_value: BTreeMap<&str, Vec<Reader>> = BTreeMap::new();
    for definition in definitions {
        for variable in &definition.variables {
            if !variable.input.shared {
                continue;
            }
            let readers = readers_by_value.entry(variable.name).or_default();
            for &place in &variable.read_on {
                readers.push(Reader {
                    definition: definition.name,
                    place,
                });
            }
        }
    }

    readers_by_value
        .into_iter()
        .map(|(name, readers)| SharedValue { name, readers })
        .collect()
}

impl<'a> Definition<'a> {
    fn new(graph: &'a Graph) -> Definition<'a> {
        let places = graph.places().map(|(_, node)| node.name.as_str());
        let variables = graph
            .inputs()
            .map(|(index, _, input)| Variable::new(graph, index, input));
        Definition {
            name: &graph.name,
            kind: graph.kind,
            file: &graph.spot.source.file,
            places: places.collect(),
            variables: variables.collect(),
        }
    }

    /// Whether scopes and overrides apply to this definition. Only a ClusterClass has them.
    pub fn has_overrides(&self) -> bool {
        self.variables
            .iter()
            .any(|variable| !variable.overridable_on.is_empty() || variable.declared.is_some())
    }
}

impl<'a> Variable<'a> {
    fn new(graph: &'a Graph, index: NodeIndex, input: &'a Input) -> Variable<'a> {
        let read_on = graph.places_reading(index, Certainty::Named);

        let mut uncertain = BTreeSet::new();
        uncertain.extend(graph.places_reading(index, Certainty::Possible));
        uncertain.extend(graph.places_reading(index, Certainty::Opaque));
        uncertain.retain(|place| !read_on.contains(place));
        let may_read_on: Vec<NodeIndex> = uncertain.into_iter().collect();

        Variable {
            name: &graph.node(index).name,
            declared: input.declared.as_deref(),
            inferred: input.inferred.as_deref(),
            read_on: graph.names(&read_on),
            may_read_on: graph.names(&may_read_on),
            overridable_on: graph.names(&input.overridable),
            remark: input.remark.as_deref(),
            input,
        }
    }

    /// Whether the variable is, or may be, read in a place.
    pub fn reaches(&self, place: &str) -> bool {
        self.read_on.contains(&place) || self.may_read_on.contains(&place)
    }
}
