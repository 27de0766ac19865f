//! Edits to the files that users wrote: adding scope tags, and moving objects to v1beta2.

pub mod migrate;
pub mod tag;
