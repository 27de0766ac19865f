//! Which variable reaches which machine? varscope checks Cluster API ClusterClasses and the
//! Clusters that use them, and filters the variables that external patchers get. It works offline.
//!
//! Start from a [`ClusterClass`]. Problems in the input are returned as [`Diagnostic`]s, and an
//! [`Error`] means that a job could not run. The library never prints or exits.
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
//! # Answer an AdmissionReview
//! ```
#![doc = include_str!("../examples/admission_webhook.rs")]
//! ```
//!
//! # Filter a request
//! ```
#![doc = include_str!("../examples/filter_request.rs")]
//! ```

// Serves the binary alone, and may change in any release.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzzing;

mod analysis;
mod capi;
mod crossplane;
mod error;
mod finding;
mod front_end;
mod graph;
#[cfg(feature = "proxy")]
mod http;
mod input;
mod interrupt;
mod kro;
mod lang;
mod library;
mod limits;
#[cfg(feature = "lsp")]
mod lsp;
mod process;
#[cfg(feature = "proxy")]
mod proxy;
#[cfg(feature = "cli")]
mod report;
mod schema;
#[cfg(test)]
mod testing;
mod text;
mod value;
mod yaml;

pub use capi::api::Release;
pub use error::{Error, ErrorKind};
pub use finding::{Diagnostic, Label, Severity};
pub use library::{
    ClassSet, ClusterClass, DesiredState, DroppedOverride, Filtered, Options, OutOfScope, Patch,
    Place, Read, Tag, Target, UsageGraph, Variable, Verdict,
};
