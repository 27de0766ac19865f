//! What the webhooks require of a ClusterClass and of a Cluster, beyond their CRDs and variables.
//!
//! It follows `internal/webhooks/{cluster,clusterclass}.go`. Every check takes an object in its
//! v1beta2 form.

mod class;
mod cluster;
mod group;

pub use class::{invalid_version_message, validate_class};
pub use cluster::{validate_cluster, validate_group_against_class};
pub use group::{check_taints, defines_health_check, machine_groups};
