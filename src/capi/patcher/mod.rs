//! External patches: the patches of a class that a Runtime SDK extension implements.
//!
//! A *patcher* is the program or server that stands in for such an extension. Only the command
//! line can name one, so an input file never makes varscope run a program or open a connection.
//!
//! For one call, `request` builds what the topology controller would send, `filter` narrows that to
//! the variables' scopes, `registry` makes the call, and `response` applies the answer. `runner`
//! ties these steps to the renderer.

mod discover;
pub mod filter;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod item_patch;
#[cfg(feature = "cli")]
pub mod probe;
#[cfg(feature = "cli")]
mod program;
#[cfg_attr(not(feature = "proxy"), allow(dead_code))]
pub mod protocol;
#[cfg(feature = "cli")]
mod registry;
#[cfg(feature = "cli")]
mod request;
#[cfg(feature = "cli")]
pub mod response;
#[cfg(feature = "cli")]
mod runner;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod saved_variables;

pub use discover::attach_saved_variables;
#[cfg(feature = "proxy")]
pub use registry::Extension;
#[cfg(feature = "cli")]
pub use registry::{Patcher, PatcherRegistry, Transport};
#[cfg(feature = "cli")]
pub use runner::{HookCall, PatcherRunner};
pub use saved_variables::SavedVariables;
