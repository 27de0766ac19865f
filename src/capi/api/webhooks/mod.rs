//! What the webhooks require of a ClusterClass and of a Cluster, beyond their CRDs and variables.
//!
//! It follows `internal/webhooks/{cluster,clusterclass}.go`. Every check takes an object in its
//! v1beta2 form. `workers` adds the webhooks of the objects that the controller generates.

mod class;
mod cluster;
mod group;
mod workers;

pub use class::{invalid_version_message, validate_class};
pub use cluster::{validate_cluster, validate_group_against_class};
pub use group::{
    AUTOSCALER_MAX_SIZE, AUTOSCALER_MIN_SIZE, GroupKind, check_taints, defines_health_check,
    machine_groups,
};
pub use workers::{Origin, Worker};
