//! New files that are made from a class: an admission policy, a Cluster schema and a starter
//! Cluster.

pub mod cluster_schema;
pub mod policy;
pub mod starter;
