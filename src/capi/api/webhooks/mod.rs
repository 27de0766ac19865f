//! What the webhooks require of a ClusterClass and of a Cluster, beyond their CRDs and variables.
//!
//! It follows `internal/webhooks/{cluster,clusterclass}.go`. Every check takes an object in its
//! v1beta2 form.

mod class;
mod cluster;
mod group;

pub use class::{not_a_version, of_class};
pub use cluster::{of_cluster, of_group};
pub use group::{check_taints, defines_health_check, groups};
