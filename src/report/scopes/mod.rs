//! Shows where each variable is read and where it may be overridden, for `varscope scopes`.
//!
//! [`Scopes`] is the data, which serializes to the JSON output. [`write_tables`] prints it for
//! people.

mod summary;
mod tables;

pub use summary::Scopes;
pub use tables::write_tables;
