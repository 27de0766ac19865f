//! The input of rendering.

use std::iter;

use super::values::Values;
use crate::capi::model::{Class, Cluster, PlaceId};

/// A Cluster together with its class and its defaulted values.
#[derive(Clone, Copy)]
pub struct Topology<'a> {
    pub class: &'a Class,
    pub cluster: &'a Cluster<'a>,
    pub values: &'a Values,
}

/// A part of a Cluster that has templates: the infrastructure cluster, or one machine group.
#[derive(Clone, Copy)]
pub struct Holder {
    pub place: PlaceId,
    /// An index into the Cluster's groups. `None` for the infrastructure cluster.
    pub group: Option<usize>,
}

impl Topology<'_> {
    /// The holders in the order of a GeneratePatches request. A group is skipped if the class lacks
    /// its worker class.
    pub(super) fn holders(&self) -> impl Iterator<Item = Holder> {
        let infrastructure = Holder {
            place: Class::INFRASTRUCTURE,
            group: None,
        };
        let groups = self.values.groups.iter().enumerate();
        let groups = groups.filter_map(|(index, values)| {
            Some(Holder {
                place: values.place?,
                group: Some(index),
            })
        });
        iter::once(infrastructure).chain(groups)
    }
}
