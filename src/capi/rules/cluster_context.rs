//! The input of the rules that check a Cluster.

use crate::capi::model::{Class, Cluster, MachineGroup, PlaceId, VariableId, VariableValue};
use crate::capi::topology::Values;
use crate::capi::topology::values::DefaultedValue;
use crate::capi::usage::Usage;
use crate::value::Value;

/// A Cluster together with its class and its defaulted values.
#[derive(Clone, Copy)]
pub struct ClusterContext<'a> {
    pub class: &'a Class,
    pub usage: &'a Usage,
    pub cluster: &'a Cluster<'a>,
    pub values: &'a Values,
}

/// An override whose variable and worker class both exist in the class.
pub struct Override<'a> {
    pub group: &'a MachineGroup<'a>,
    /// The override as the Cluster's manifest has it.
    pub written: &'a VariableValue<'a>,
    pub variable: VariableId,
    pub place: PlaceId,
    /// The value after defaulting.
    pub value: &'a Value,
}

impl<'a> ClusterContext<'a> {
    /// Every top-level value and override, both as written and after defaulting.
    pub fn all_values(&self) -> impl Iterator<Item = (&'a VariableValue<'a>, &'a DefaultedValue)> {
        let written = self.cluster.value_lists().flatten();
        written.zip(self.values.lists().flatten())
    }

    /// The overrides of all machine groups.
    pub fn overrides(&self) -> impl Iterator<Item = Override<'a>> {
        let groups = self.cluster.groups.iter().zip(&self.values.groups);
        groups.flat_map(|(group, values)| {
            let overrides = group.overrides.iter().zip(&values.overrides);
            overrides.filter_map(move |(written, resolved)| {
                Some(Override {
                    group,
                    written,
                    variable: resolved.variable?,
                    place: values.place?,
                    value: &resolved.value,
                })
            })
        })
    }
}
