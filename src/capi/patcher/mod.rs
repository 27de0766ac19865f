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
mod item_patch;
pub mod probe;
mod program;
pub mod protocol;
mod registry;
mod request;
pub mod response;
mod runner;
mod saved_variables;

pub use discover::attach_saved_variables;
pub use registry::{Extension, Patcher, PatcherRegistry, Transport};
pub use runner::{HookCall, PatcherRunner};
pub use saved_variables::SavedVariables;
