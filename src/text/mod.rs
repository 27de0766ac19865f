//! Source texts, positions in them, and helpers for the wording of messages.
//!
//! This is the lowest layer of the crate. Parsers record a [`Span`] for everything they read. When
//! a finding is reported, its [`Source`] turns the span into a [`Location`] with a line and column.

mod address;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub mod edit;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod lines;
mod location;
pub mod names;
mod rewrite;
mod source;
mod span;
#[cfg(feature = "cli")]
pub mod table;
pub mod wording;

pub use address::{Address, ObjectId};
pub use lines::LineIndex;
pub use location::Location;
pub use rewrite::SubstitutionMap;
pub use source::{AddressResolver, OriginResolver, Source, SourceSpan};
pub use span::Span;
