//! Builds kustomizations and Helm charts with the real programs, so that objects are checked as
//! they are deployed.
//!
//! A build never reads the repository itself. [`plan`] finds what to build, [`kustomization`] and
//! [`chart`] list the files that go into it, and [`staging`] makes a private copy of those files.
//! [`builder`] then runs the program on the copy, or takes the output from the [`cache`].

mod builder;
mod cache;
mod chart;
mod error;
mod helm_charts;
mod kustomization;
mod part;
mod plan;
mod program;
mod recipe;
mod repository;
mod sandbox;
mod source_map;
mod staging;
mod target;

pub use builder::Builder;
pub use cache::BuildCache;
pub use chart::CHART_FILE;
pub use error::BuildError;
pub use kustomization::KUSTOMIZATION_FILES;
pub use part::{Part, Role};
pub use plan::Plan;
pub use recipe::Recipe;
pub use repository::Repository;
pub use target::{BuildTarget, Builds};
