//! Loads the inputs of one run into an [`Index`], in two passes.
//!
//! The first pass ([`scan`]) keeps the few definitions, such as classes and templates. The second
//! pass ([`stream`]) reads the many Clusters and instances on demand, and keeps none of them.
//!
//! [`load`] makes the first pass over the files, and then has [`discovery`] read the Flux and Argo
//! CD objects among them. [`building`] runs the builds, whose outputs replace their files.

mod build_lints;
mod building;
mod cluster_copies;
mod discovery;
mod in_order;
mod load;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod loaded;
mod reader;
mod real_paths;
mod relevance;
mod renamed_bases;
mod scan;
mod stream;

pub use load::Loading;
#[cfg(feature = "cli")]
pub use load::TEST_FILE_END;
pub use loaded::Index;
