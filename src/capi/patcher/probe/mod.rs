//! Finds where an external patcher uses each variable, for `varscope probe`.
//!
//! An extension is a program that varscope cannot read. So a probe sends it the same request many
//! times, each time with one value changed, and notes which patched templates differ.
//!
//! `variations` generates the values, `experiment` tries them on one request, `class_probe`
//! combines the experiments for all Clusters of a class, and `report` prints the result.

mod class_probe;
mod experiment;
mod report;
mod variations;

pub use class_probe::{Probe, ProbeError};
pub use report::{ClassReport, ProbeReport};
