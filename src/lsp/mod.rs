//! The language server.
//!
//! One thread answers the editor from the open buffers and the definitions of the workspace. All work that reads the
//! Clusters on disk runs in the background, on a copy of the [`workspace::Workspace`].

mod background;
mod buffer;
mod completion;
mod dot;
mod findings;
mod fixes;
mod hover;
mod markup;
mod mend;
mod navigation;
mod server;
mod symbols;
pub mod transport;
mod uri;
mod view;
mod workspace;

pub use server::{Ending, serve};
