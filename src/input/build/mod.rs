//! Builds kustomizations and Helm charts with the real programs, so that objects are checked as
//! they are deployed.
//!
//! A build never reads the repository itself. [`plan`] finds what to build, [`kustomization`] and
//! [`chart`] list the files that go into it, and [`staging`] makes a private copy of those files.
//! [`builder`] then runs the program on the copy, or takes the output from the [`cache`]. The
//! [`source_map`] leads from that output back to the files.

mod builder;
mod cache;
mod chart;
mod deployment;
mod error;
mod failure;
mod helm_actions;
mod helm_charts;
mod kustomization;
mod package;
mod package_graph;
mod part;
mod patch_targets;
mod plan;
mod program;
mod recipe;
mod repository;
mod sandbox;
mod source_map;
mod staging;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod target;
mod unescaped;
mod written;

pub use builder::Builder;
pub use cache::BuildCache;
pub use chart::{HelmOptions, Parameter, Values};
pub use deployment::{Deployment, KustomizeEdits, ToolSettings, UnknownSettings, Variables};
pub use error::{BuildError, PathProblem};
pub use kustomization::KUSTOMIZATION_FILES;
pub use part::{Part, Role};
pub use patch_targets::{BuildObjects, Mismatch, targets_of};
pub use plan::Plan;
pub use recipe::Recipe;
pub use repository::{CHART_FILE, Directory, Repository};
#[cfg(feature = "cli")]
pub use target::BuildTarget;
pub use target::Builds;
pub use unescaped::unescaped_reads;
pub use written::WrittenNode;
