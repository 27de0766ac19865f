//! Generates new files from a ClusterClass: an admission policy, a JSON Schema for its Clusters,
//! and a starter Cluster. Changes to existing files are made in `capi::rewrite`.

pub mod cluster_schema;
pub mod policy;
pub mod starter;
