//! The Cluster API front end. `ARCHITECTURE.md` has the order in which its parts use one another.

pub mod api;
pub mod check;
pub mod class_tests;
mod classes;
pub mod diff;
pub mod explore;
pub mod generate;
pub mod model;
pub mod patcher;
#[cfg(test)]
mod property_tests;
pub mod reconcile;
pub mod rewrite;
pub mod rules;
pub mod topology;
pub mod usage;

pub use classes::Classes;
