//! Which variable reaches which machine? varscope checks Cluster API ClusterClasses and the Clusters that use them,
//! and narrows what external patchers are sent. It works offline.
//!
//! Everything starts from a [`ClusterClass`]. Faults in the input come back as [`Diagnostic`]s, and an [`Error`] means
//! that a job could not run. The library never prints or exits.
//!
//! # Validate a class
//! ```
#![doc = include_str!("../examples/validate_class.rs")]
//! ```
//!
//! # Check a Cluster's overrides
//! ```
#![doc = include_str!("../examples/check_overrides.rs")]
//! ```
//!
//! # Filter a request
//! ```
#![doc = include_str!("../examples/filter_request.rs")]
//! ```

// Serves the binary alone, and may change in any release.
#[doc(hidden)]
pub mod cli;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzzing;

mod capi;
mod cel;
mod crossplane;
mod diagnostic;
mod error;
mod facade;
mod gotemplate;
mod graph;
mod http;
mod kro;
mod limits;
mod lsp;
mod project;
mod proxy;
mod regexp;
mod report;
mod schema;
mod source;
mod span;
#[cfg(test)]
mod testing;
mod value;

pub use diagnostic::{Diagnostic, Severity};
pub use error::{Error, ErrorKind};
pub use facade::{ClusterClass, Filtered, Options, OutOfScope};
