//! Recognizes the documents that look like manifests, but that are never applied as they are.
//!
//! They are usually partial on purpose. Checking them would give false errors, and one of them must
//! never stand in for a real definition.

pub mod fragments;
pub mod markers;
pub mod test_suites;
