//! The part of Go's `time` package that a template can reach: a time, and the layouts that format
//! and parse one. The local zone is UTC, as in a controller's container.

mod format;
mod layout;
mod parse;
mod value;

pub use parse::parse;
pub use value::Time;
