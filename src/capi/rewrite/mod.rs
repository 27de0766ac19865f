//! Proposes edits to the files that users wrote: scope tags, and the move to v1beta2.
//!
//! Nothing here reads or writes a file. A `ChangeSet` applies the edits and verifies them.

pub mod migrate;
pub mod tag;
