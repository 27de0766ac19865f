//! Builds the objects that the controller creates for a Cluster, as the API server stores them.
//!
//! This follows `exp/topology/desiredstate/desired_state.go` in Cluster API, and the defaulting
//! webhooks of the kinds.

#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod builder;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod control_plane;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod from_template;
mod group_settings;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod health_check;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod workers;

pub use control_plane::owned_fields;

use self::builder::Builder;
use super::context::Holder;
use crate::capi::topology::builtin::Builtins;
use crate::capi::topology::context::Topology;
use crate::capi::topology::item::Item;
use crate::value::Value;

/// An object that the controller creates.
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub struct Object {
    /// The object's name within its Cluster, such as `machineDeployment/web/bootstrap`.
    pub target: String,
    /// An index into the Cluster's groups. `None` for the infrastructure cluster.
    pub group: Option<usize>,
    /// The index of the item that the object is created from. `None` for a MachineDeployment, a
    /// MachinePool or a MachineHealthCheck.
    pub item: Option<usize>,
    pub value: Value,
}

/// All objects of a Cluster, except those whose templates are not in the inputs.
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub fn build(topology: Topology, items: &[Item]) -> Vec<Object> {
    build_some(topology, items, None)
}

/// Like [`build`]. With `only`, a sorted list of indexes into `items`, it builds just the objects
/// that are created from those items.
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub fn build_some(topology: Topology, items: &[Item], only: Option<&[usize]>) -> Vec<Object> {
    let Topology { class, cluster, .. } = topology;
    let builtins = Builtins::new(class, cluster);
    let cluster_settings = cluster.group_settings();
    let in_cluster = |holder: Holder| {
        let settings = holder.group.and_then(|group| cluster_settings.get(group));
        settings.map_or(&Value::Null, |field| field.value)
    };
    let builds_all = only.is_none();
    let is_wanted = |index: &usize| only.is_none_or(|only| only.binary_search(index).is_ok());

    let mut objects = Vec::new();
    let mut next_item = 0;
    for holder in topology.holders() {
        // The items are in the order of their holders.
        let own_items = items[next_item..]
            .iter()
            .take_while(|item| item.group == holder.group);
        let own_indexes = next_item..next_item + own_items.count();
        next_item = own_indexes.end;
        if !builds_all && !own_indexes.clone().any(|index| is_wanted(&index)) {
            continue;
        }

        // A worker group's metadata goes only into its MachineDeployment or MachinePool.
        let is_needed = |field: &str| {
            matches!(field, "name" | "infrastructureRef") || (field == "metadata" && builds_all)
        };
        let builder = Builder::new(topology, &builtins, holder, in_cluster(holder), is_needed);
        let group_target = || {
            holder
                .group
                .map(|group| cluster.groups[group].target())
                .unwrap_or_default()
        };
        let mut add = |target, item, value| {
            objects.push(Object {
                target,
                group: holder.group,
                item,
                value,
            })
        };

        if builds_all && builder.place.kind.is_worker() {
            add(group_target(), None, workers::build(&builder));
        }
        for index in own_indexes.filter(is_wanted) {
            let item = &items[index];
            let object = from_template::build(&builder, item);
            add(item.target(class, cluster), Some(index), object);
        }
        if builds_all && let Some(object) = health_check::build(&builder) {
            add(group_target() + "/healthCheck", None, object);
        }
    }
    objects
}
