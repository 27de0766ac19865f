//! The usage graph of a class as plain data: which patch reads which variable, for which places.

use serde::Serialize;
use serde_json::Value as Json;

use super::class::ClusterClass;
use super::scope::{Place, Tag};
use crate::capi::model::VariableId;
use crate::capi::usage::AnalyzedClass;
use crate::graph::{Certainty, NodeIndex, NodeKind, ReadEdge};
use crate::value::Value;

/// The usage graph of a class. Its nodes are variables, patches and places.
///
/// [`Read`]s are the edges from variables to patches, and [`Patch::places`] are the edges from
/// patches to places. To find where a variable ends up, use [`Read::places`]: a patch can read a
/// variable for only some of its places.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct UsageGraph {
    /// The variables, as [`ClusterClass::variables`] gives them.
    pub variables: Vec<Variable>,
    /// The patches, in the order in which they are applied.
    pub patches: Vec<Patch>,
    /// The places, as [`ClusterClass::places`] gives them.
    pub places: Vec<Place>,
    /// The reads, as [`ClusterClass::reads`] gives them. A read may also name `builtin`, or a
    /// variable that the class does not define.
    pub reads: Vec<Read>,
}

/// A patch of a class.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Patch {
    /// The name of the patch.
    pub name: String,
    /// Whether an extension implements the patch.
    pub is_external: bool,
    /// The places whose templates it can change. GeneratePatches can change all of them.
    pub places: Vec<Place>,
}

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
    /// Returns the whole usage graph.
    pub fn graph(&self) -> UsageGraph {
        UsageGraph {
            variables: self.variables(),
            patches: patches(self.analyzed()),
            places: self.places(),
            reads: self.reads(),
        }
    }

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

fn patches(analyzed: &AnalyzedClass) -> Vec<Patch> {
    let AnalyzedClass { class, usage, .. } = analyzed;
    // The graph's first nodes are the places, and its readers are the patches, both in order.
    let place = |node: NodeIndex| Place::from_model(&class.places[node.index()]);
    let nodes = usage.graph.nodes();
    let readers = nodes.filter(|(_, node)| matches!(node.kind, NodeKind::Reader));

    let mut patches = Vec::new();
    for (patch, (node, _)) in class.patches.iter().zip(readers) {
        patches.push(Patch {
            name: patch.name.to_string(),
            is_external: patch.external.is_some(),
            places: usage.graph.places_of(node).into_iter().map(place).collect(),
        });
    }
    patches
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
            path: edge.site.read.path.to_string(),
            patch: usage.graph.node(patch).name.to_string(),
            places: places.map(Place::from_model).collect(),
            is_certain: edge.site.certainty == Certainty::Named,
            line: edge.site.spot.location().line as usize,
        }
    }
}
