//! The small languages inside manifests, and the one model of what an expression reads.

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
