//! The small languages that appear inside manifests.
//!
//! [`gotemplate`] and [`cel`] parse, analyze and evaluate expressions, and both describe what an
//! expression reads as a [`Read`]. The other modules are formats that the two share with schemas
//! and with Cluster API: regular expressions, durations, dates and versions.

pub mod cel;
mod clock;
mod condition;
pub mod duration;
pub mod gotemplate;
mod read;
pub mod regexp;
pub mod semver;

pub use condition::Condition;
pub use read::{Guard, Read, Use};
