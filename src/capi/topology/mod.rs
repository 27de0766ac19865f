//! Does what the topology controller does: computes the builtins, and applies each patch in order
//! to each template. Unlike the controller it continues after a failure, so that one run finds
//! every problem.
//!
//! [`Values`] defaults a Cluster's variables, and [`Engine`] renders the Cluster into [`Item`]s.
//! `objects` then builds the objects that the controller would create from those, and `trace` says
//! where each field came from. This module records [`Problem`]s; `rules` puts them into words.

mod builtin;
mod context;
mod doubt;
mod engine;
mod evaluate;
mod evaluator;
mod input_cache;
mod inputs;
mod item;
pub mod json_patch;
mod metadata;
pub mod naming;
mod nodes;
pub mod objects;
mod patched_metadata;
mod patchers;
mod problem;
mod recent;
mod server;
#[cfg(feature = "cli")]
pub mod trace;
pub mod values;

pub use builtin::Builtins;
pub use context::{Holder, Topology};
pub use engine::{Engine, Rendering};
pub use evaluate::value_of;
pub use inputs::PlaceInputs;
pub use item::{Item, Write};
pub use patchers::Patchers;
#[cfg(feature = "cli")]
pub use problem::PatcherError;
pub use problem::{AbsenceEffect, Problem, ProblemKind};
pub use values::Values;
