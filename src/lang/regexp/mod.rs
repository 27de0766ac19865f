//! Go's regular expressions, which Kubernetes uses in schemas and in CEL, and sprig in templates.
//!
//! A pattern is translated to the syntax of the `regex` crate, which does the matching.

mod compile;
mod diagnose;
mod translate;

pub use compile::compile;
pub use diagnose::rejection_reason;
pub use translate::{to_rust_syntax, translate};
