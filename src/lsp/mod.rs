//! The language server behind `varscope lsp`.
//!
//! [`transport`] reads and writes messages, and [`server`] handles them on one thread. It keeps a
//! [`workspace`]: the open buffers, and an [`inventory`] of the definitions and builds on disk.
//!
//! Work that reads every Cluster or runs a build happens in the [`background`], on a copy of the
//! workspace. Each check there gives a [`report`], and [`published`] decides what the editor must
//! be told.
//!
//! Requests work on the files as they are written, and need no build. [`view`] finds the object
//! and the [`symbols`] at the cursor, after [`recovery`] has made half-typed text parse. [`hover`],
//! [`completion`], [`navigation`] and [`fixes`] give the answers.

mod background;
mod buffer;
mod completion;
mod correction;
mod dot;
mod fixes;
mod hover;
mod inventory;
mod lines;
mod locator;
mod markup;
mod navigation;
mod occurrences;
mod patch;
mod published;
mod recovery;
mod report;
mod server;
mod symbols;
pub mod transport;
mod uri;
mod view;
mod workspace;

pub use server::{Ending, serve};
