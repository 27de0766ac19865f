//! Narrows a request to an external patch, so that each template gets only the variables in scope.
//!
//! Cluster API sends every top-level variable along with every template. Filtering moves a variable
//! with a narrow scope from the request to the items in that scope, and drops overrides outside it.
//! `varscope filter`, the proxy, the library and the patcher runner all use this module.

mod class_search;
mod error;
mod out_of_scope;
mod parser;
mod policy;
#[cfg_attr(not(feature = "proxy"), allow(dead_code))]
mod request;
#[cfg(test)]
mod tests;

#[cfg(feature = "proxy")]
pub use class_search::candidate_classes;
pub use class_search::class_for;
#[cfg(feature = "cli")]
pub use class_search::look_up;
#[cfg(feature = "cli")]
pub use error::FilterError;
pub use out_of_scope::{OutOfScopeOverride, require_in_scope};
pub use policy::FilterPolicy;
pub use request::Request;
#[cfg(feature = "proxy")]
pub use request::{ClassRef, ItemPlace, ItemTemplate};
