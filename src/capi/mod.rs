//! The Cluster API front end. `ARCHITECTURE.md` has the order in which its parts use one another.

pub mod api;
pub mod check;
#[cfg(feature = "cli")]
pub mod class_tests;
mod classes;
#[cfg(feature = "cli")]
pub mod diff;
pub mod explore;
#[cfg(feature = "cli")]
pub mod generate;
pub mod model;
pub mod patcher;
#[cfg(test)]
mod property_tests;
pub mod reconcile;
#[cfg(feature = "cli")]
pub mod rewrite;
pub mod rules;
pub mod topology;
pub mod usage;

pub use classes::Classes;
