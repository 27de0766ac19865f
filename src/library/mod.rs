//! The public API: text or objects go in, and findings and plain data come out.
//!
//! It is a facade over `analysis` and `capi`. Its types are its own, so that the internal ones can
//! change without breaking a program that uses the library. Each file adds one group of methods to
//! [`ClusterClass`].

mod class;
mod class_set;
mod cluster_check;
mod filter;
mod input;
mod options;
mod overrides;
mod scope;
mod usage;

pub use class::ClusterClass;
pub use class_set::ClassSet;
pub use cluster_check::{DesiredState, Target, Verdict};
pub use filter::{DroppedOverride, Filtered, OutOfScope};
pub use options::Options;
pub use scope::{Place, Tag};
pub use usage::{Patch, Read, UsageGraph, Variable};
