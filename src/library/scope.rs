//! Places and scope tags, as the library's users see them.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::capi::model::{self, PlaceKind, Scope};

/// Where a patch applies. It displays and serializes as `controlPlane` or `machineDeployment:gpu`.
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
    /// The variable may be read anywhere, and overridden nowhere.
    Cluster,
    /// The control plane.
    ControlPlane,
    /// Both MachineDeployments and MachinePools.
    Workers,
    /// Every MachineDeployment, or those whose class matches a pattern.
    MachineDeployment(Option<String>),
    /// Every MachinePool, or those whose class matches a pattern.
    MachinePool(Option<String>),
}

impl Place {
    pub(super) fn new(kind: PlaceKind, worker_class: &str) -> Place {
        match kind {
            PlaceKind::InfrastructureCluster => Place::InfrastructureCluster,
            PlaceKind::ControlPlane => Place::ControlPlane,
            PlaceKind::MachineDeployment => Place::MachineDeployment(worker_class.to_owned()),
            PlaceKind::MachinePool => Place::MachinePool(worker_class.to_owned()),
        }
    }

    pub(super) fn from_model(place: &model::Place) -> Place {
        Place::new(place.kind, &place.class)
    }
}

impl Tag {
    pub(super) fn all_in(scope: &Scope) -> Vec<Tag> {
        let tags = scope.tags.iter();
        tags.map(|(tag, _)| Tag::from_model(tag)).collect()
    }

    pub(super) fn from_model(tag: &model::Tag) -> Tag {
        match tag {
            model::Tag::Cluster => Tag::Cluster,
            model::Tag::ControlPlane => Tag::ControlPlane,
            model::Tag::Workers => Tag::Workers,
            model::Tag::Worker(kind, pattern) => {
                let pattern = pattern.as_deref().map(str::to_owned);
                match kind {
                    PlaceKind::MachinePool => Tag::MachinePool(pattern),
                    _ => Tag::MachineDeployment(pattern),
                }
            }
        }
    }

    fn to_model(&self) -> model::Tag {
        let worker = |kind, pattern: &Option<String>| {
            model::Tag::Worker(kind, pattern.as_deref().map(Into::into))
        };
        match self {
            Tag::Cluster => model::Tag::Cluster,
            Tag::ControlPlane => model::Tag::ControlPlane,
            Tag::Workers => model::Tag::Workers,
            Tag::MachineDeployment(pattern) => worker(PlaceKind::MachineDeployment, pattern),
            Tag::MachinePool(pattern) => worker(PlaceKind::MachinePool, pattern),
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
        self.to_model().fmt(formatter)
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
