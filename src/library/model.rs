//! A class's variables, places and reads as plain data.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::Value as Json;

use super::ClusterClass;
use crate::capi::model::{self, PlaceKind};
use crate::graph::Certainty;

/// Where a patch lands. It displays and serializes as `controlPlane` or `machineDeployment:gpu`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Place {
    /// The infrastructure cluster.
    InfrastructureCluster,
    /// The control plane and its machines.
    ControlPlane,
    /// The MachineDeployments of this worker class.
    MachineDeployment(String),
    /// The MachinePools of this worker class.
    MachinePool(String),
}

/// One part of a scope. It displays and serializes as it is written in a class.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Tag {
    /// Read anywhere, and overridden nowhere.
    Cluster,
    /// The control plane.
    ControlPlane,
    /// Both kinds of worker.
    Workers,
    /// Every MachineDeployment, or those whose class matches a pattern.
    MachineDeployment(Option<String>),
    /// Every MachinePool, or those whose class matches a pattern.
    MachinePool(Option<String>),
}

/// A variable of a class.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Whether a Cluster needs a top-level value for it.
    pub required: bool,
    /// Its `openAPIV3Schema`.
    pub schema: Json,
    /// The value of a Cluster that sets none.
    pub default: Option<Json>,
    /// `None` when it has no tag, or a faulty one.
    pub declared: Option<Vec<Tag>>,
    /// The scope that its reads call for. `None` when they are not all known.
    pub inferred: Option<Vec<Tag>>,
    /// Where inline patches read it.
    pub read_on: Vec<Place>,
    /// Where a Cluster may override it.
    pub overridable_on: Vec<Place>,
}

/// An edge of the graph: a patch reads a variable, and its work lands on some places.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Read {
    /// The name of the variable, or `builtin`.
    pub variable: String,
    /// What is read of it, such as `proxy.hosts[*]`.
    pub path: String,
    /// The name of the patch.
    pub patch: String,
    /// Where the read can happen.
    pub places: Vec<Place>,
    /// False when the patch only may read it: it is external, or takes in more than can be followed.
    pub is_certain: bool,
    /// The line of the read, from 1.
    pub line: usize,
}

impl ClusterClass {
    /// The infrastructure cluster, the control plane, and then the worker classes.
    pub fn places(&self) -> Vec<Place> {
        self.analyzed().class.places.iter().map(Place::of).collect()
    }

    /// In the order of the class. Those that its status has from extensions come last.
    pub fn variables(&self) -> Vec<Variable> {
        let (class, usage) = (&self.analyzed().class, &self.analyzed().usage);
        let variables = class
            .variables
            .iter()
            .zip(&usage.variables)
            .map(|(variable, usage)| Variable {
                name: variable.name.to_string(),
                required: variable.required,
                schema: variable.schema.keywords.to_json(),
                default: variable.default.as_ref().map(|default| default.to_json()),
                declared: variable
                    .scope
                    .as_ref()
                    .map(|scope| scope.tags.iter().map(|(tag, _)| Tag::of(tag)).collect()),
                inferred: usage
                    .inferred
                    .as_ref()
                    .map(|tags| tags.iter().map(Tag::of).collect()),
                read_on: class
                    .places
                    .iter()
                    .zip(&usage.read_on)
                    .filter(|it| *it.1)
                    .map(|it| Place::of(it.0))
                    .collect(),
                overridable_on: class
                    .places
                    .iter()
                    .filter(|place| variable.may_override(place))
                    .map(Place::of)
                    .collect(),
            });
        variables.collect()
    }

    /// The graph, as its reads in the order of the patches.
    pub fn reads(&self) -> Vec<Read> {
        let (class, usage) = (&self.analyzed().class, &self.analyzed().usage);
        let reads = usage.graph.reads().map(|edge| Read {
            variable: usage.graph.node(edge.input).name.to_string(),
            path: edge.reading.read.path.to_string(),
            patch: usage
                .graph
                .node(usage.graph.owner(edge.reader))
                .name
                .to_string(),
            places: usage
                .places_of(edge)
                .map(|place| Place::of(&class.places[place]))
                .collect(),
            is_certain: edge.reading.certainty == Certainty::Named,
            line: edge.reading.spot.location().line as usize,
        });
        reads.collect()
    }
}

impl Place {
    fn of(place: &model::Place) -> Place {
        match place.kind {
            PlaceKind::InfrastructureCluster => Place::InfrastructureCluster,
            PlaceKind::ControlPlane => Place::ControlPlane,
            PlaceKind::MachineDeployment => Place::MachineDeployment(place.class.to_string()),
            PlaceKind::MachinePool => Place::MachinePool(place.class.to_string()),
        }
    }
}

impl Tag {
    fn of(tag: &model::Tag) -> Tag {
        match tag {
            model::Tag::Cluster => Tag::Cluster,
            model::Tag::ControlPlane => Tag::ControlPlane,
            model::Tag::Workers => Tag::Workers,
            model::Tag::Worker(PlaceKind::MachinePool, pattern) => {
                Tag::MachinePool(pattern.as_deref().map(Into::into))
            }
            model::Tag::Worker(_, pattern) => {
                Tag::MachineDeployment(pattern.as_deref().map(Into::into))
            }
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Place::InfrastructureCluster => formatter.write_str("infrastructureCluster"),
            Place::ControlPlane => formatter.write_str("controlPlane"),
            Place::MachineDeployment(class) => write!(formatter, "machineDeployment:{class}"),
            Place::MachinePool(class) => write!(formatter, "machinePool:{class}"),
        }
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let worker = |kind, pattern: &Option<String>| {
            model::Tag::Worker(kind, pattern.as_deref().map(Into::into))
        };
        let own = match self {
            Tag::Cluster => model::Tag::Cluster,
            Tag::ControlPlane => model::Tag::ControlPlane,
            Tag::Workers => model::Tag::Workers,
            Tag::MachineDeployment(pattern) => worker(PlaceKind::MachineDeployment, pattern),
            Tag::MachinePool(pattern) => worker(PlaceKind::MachinePool, pattern),
        };
        own.fmt(formatter)
    }
}

impl Serialize for Place {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Serialize for Tag {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
