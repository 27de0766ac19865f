//! Texts and positions in them, and the wording of messages.

mod address;
pub mod edit;
mod lines;
mod location;
pub mod names;
mod rewrite;
mod source;
mod span;
pub mod table;
pub mod wording;

pub use address::{Address, ObjectId};
pub use lines::LineIndex;
pub use location::Location;
pub use rewrite::Rewrite;
pub use source::{Source, Spot, Tracer};
pub use span::Span;
