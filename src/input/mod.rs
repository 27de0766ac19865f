//! Reads the inputs: files, their YAML documents, and the output of builds. Every node keeps its
//! position, so that a finding can point to it.
//!
//! The modules form layers, from the lowest to the highest:
//!
//! 1. `snapshot`, `file` and `files` find the files and read their bytes.
//! 2. `split` cuts a file into documents, and `substitute` fills in their placeholders.
//! 3. `build` runs kustomize and helm.
//! 4. `document` holds one parsed object, and `lookup` finds an object by its name.
//! 5. `deployers` reads Flux and Argo CD objects, and `unapplied` finds the files to skip.
//! 6. `index` uses all of them to load the inputs of one run.

mod address;
pub mod build;
mod comments;
mod deployers;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod document;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod env_file;
mod file;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub mod files;
pub mod git;
mod index;
mod kinds;
mod listed_patches;
mod load_error;
mod lookup;
mod near_miss;
mod operations;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub mod progress;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod reading;
mod snapshot;
pub mod split;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod substitute;
mod templated;
mod unapplied;
pub mod witnesses;

pub use address::object_id;
#[cfg(feature = "cli")]
pub use build::Repository;
pub use comments::Comment;
pub use document::Document;
#[cfg(feature = "cli")]
pub use document::UnparsedDocument;
pub use files::Input;
#[cfg(feature = "cli")]
pub use index::TEST_FILE_END;
pub use index::{Index, Loading};
pub use kinds::{ClassKinds, DefinedKind, Kinds};
pub use load_error::LoadError;
pub use lookup::{Lookup, is_test_fixture};
pub use near_miss::{KindSignature, NearMiss};
pub use snapshot::Snapshot;
pub use substitute::Substitutions;
pub use templated::Templating;
