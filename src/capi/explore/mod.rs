//! Finds the problems of a class before any Cluster exists, by rendering small Clusters that are
//! generated from the schemas of its variables.
//!
//! 1. `scenarios` lists the Clusters to try. Each differs from the minimal Cluster in a few values,
//!    so their number is linear in the size of the class.
//! 2. `explorer` renders each of them with `topology`, on just the operations that it can affect.
//! 3. `search` keeps the problems that `plausible` blames on the class, and shrinks each Cluster to
//!    a witness: the smallest valid Cluster that shows the problem.
//!
//! Nothing is reported unless rendering confirmed it with values that the schemas accept.

mod builtin_settings;
mod candidate;
mod conditions;
mod explorer;
mod generator;
#[cfg(feature = "cli")]
mod needed;
mod overwrites;
mod plausible;
#[cfg(feature = "cli")]
mod samples;
mod scenarios;
mod search;
mod skeleton;
mod slices;
mod values;
mod witness;
mod wrong_type;

#[cfg(feature = "cli")]
pub use needed::needed_values;
#[cfg(feature = "cli")]
pub use samples::samples;
pub use search::{Discovery, explore};
pub use skeleton::cluster_skeleton;
#[cfg(feature = "cli")]
pub use values::minimal_value;
#[cfg(feature = "cli")]
pub use witness::Witness;
