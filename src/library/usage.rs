//! The variables of a class and where they are read, as plain data.

use serde::Serialize;
use serde_json::Value as Json;

use super::class::ClusterClass;
use super::scope::{Place, Tag};
use crate::capi::model::VariableId;
use crate::capi::usage::AnalyzedClass;
use crate::graph::{Certainty, ReadEdge};
use crate::value::Value;

/// A variable of a class.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Variable {
    /// The name of the variable.
    pub name: String,
    /// Whether a Cluster needs a top-level value for it.
    pub required: bool,
    /// Its `openAPIV3Schema`.
    pub schema: Json,
    /// The value that a Cluster gets if it sets none.
    pub default: Option<Json>,
    /// Its scope tags. `None` if it has no tag, or an invalid one.
    pub declared: Option<Vec<Tag>>,
    /// The scope that is inferred from its reads. `None` if they are not all known.
    pub inferred: Option<Vec<Tag>>,
    /// The places where inline patches read it.
    pub read_on: Vec<Place>,
    /// The places where a Cluster may override it.
    pub overridable_on: Vec<Place>,
}

/// An edge of the usage graph: a patch reads a variable for some places.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Read {
    /// The name of the variable, or `builtin`.
    pub variable: String,
    /// The part of the variable that is read, such as `proxy.hosts[*]`.
    pub path: String,
    /// The name of the patch.
    pub patch: String,
    /// The places where the read can happen.
    pub places: Vec<Place>,
    /// False if the patch only may read the variable. That is so for an external patch, and for a
    /// template that the analysis cannot follow.
    pub is_certain: bool,
    /// The line of the read, starting at 1.
    pub line: usize,
}

impl ClusterClass {
    /// Returns the places: the infrastructure cluster, the control plane, and the worker classes.
    pub fn places(&self) -> Vec<Place> {
        let places = &self.analyzed().class.places;
        places.iter().map(Place::from_model).collect()
    }

    /// Returns the variables in the order of the class. Those that extensions define come last.
    pub fn variables(&self) -> Vec<Variable> {
        let analyzed = self.analyzed();
        let ids = analyzed.class.variables.indices();
        ids.map(|id| Variable::new(analyzed, id)).collect()
    }

    /// Returns every read of a variable, in the order of the patches.
    pub fn reads(&self) -> Vec<Read> {
        let analyzed = self.analyzed();
        let edges = analyzed.usage.graph.reads();
        edges.map(|edge| Read::new(analyzed, edge)).collect()
    }
}

impl Variable {
    fn new(analyzed: &AnalyzedClass, id: VariableId) -> Variable {
        let variable = &analyzed.class.variables[id];
        let usage = &analyzed.usage.variables[id];

        let mut read_on = Vec::new();
        let mut overridable_on = Vec::new();
        for (place_id, place) in analyzed.class.places.iter_enumerated() {
            if usage.read_on[place_id] {
                read_on.push(Place::from_model(place));
            }
            if variable.may_override(place) {
                overridable_on.push(Place::from_model(place));
            }
        }

        let inferred = usage.inferred.as_ref();
        Variable {
            name: variable.name.to_string(),
            required: variable.required,
            schema: variable.schema.keywords.to_json(),
            default: variable.default.as_ref().map(Value::to_json),
            declared: variable.scope.as_ref().map(Tag::all_in),
            inferred: inferred.map(|tags| tags.iter().map(Tag::from_model).collect()),
            read_on,
            overridable_on,
        }
    }
}

impl Read {
    fn new(analyzed: &AnalyzedClass, edge: ReadEdge) -> Read {
        let AnalyzedClass { class, usage, .. } = analyzed;
        // The edge may end at one of the patch's definitions.
        let patch = usage.graph.owner(edge.reader);
        let places = usage.places_of(edge).map(|id| &class.places[id]);

        Read {
            variable: usage.graph.node(edge.input).name.to_string(),
            path: edge.reading.read.path.to_string(),
            patch: usage.graph.node(patch).name.to_string(),
            places: places.map(Place::from_model).collect(),
            is_certain: edge.reading.certainty == Certainty::Named,
            line: edge.reading.spot.location().line as usize,
        }
    }
}
