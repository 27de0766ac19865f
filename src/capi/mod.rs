//! The Cluster API front end. `ARCHITECTURE.md` has the order in which its parts use one another.

pub mod api;
pub mod cases;
pub mod check;
mod classes;
pub mod diff;
pub mod explore;
pub mod generate;
pub mod model;
pub mod patcher;
pub mod reconcile;
pub mod rewrite;
pub mod rules;
#[cfg(test)]
mod soundness;
pub mod topology;
pub mod usage;

pub use classes::Classes;
