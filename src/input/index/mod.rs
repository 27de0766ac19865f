//! Loads the inputs of one run into an [`Index`], in two passes.
//!
//! The first pass ([`scan`]) keeps the few definitions, such as classes and templates. The second
//! pass ([`stream`]) reads the many Clusters and instances on demand, and keeps none of them.
//! [`load`] runs the builds and the first pass.

mod building;
mod in_order;
mod load;
mod loaded;
mod reader;
mod real_paths;
mod relevance;
mod scan;
mod stream;

pub use load::{Loading, TEST_FILE_END};
pub use loaded::Index;
