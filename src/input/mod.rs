//! Files and their YAML documents, with a position for every node and character. All reading of inputs ends here.

mod address;
pub mod build;
mod comments;
mod document;
mod file;
pub mod files;
pub mod git;
mod index;
mod kustomize;
mod lookup;
mod near_miss;
mod operations;
pub mod progress;
mod reading;
mod snapshot;
pub mod split;
mod substitute;
mod templated;
pub mod witnesses;

pub use address::object_id;
pub use build::Repository;
pub use comments::Comment;
pub use document::{Document, UnparsedDocument};
pub use files::Input;
pub use index::{DefinedKind, Index, Kinds, LoadError, Loading, TEST_FILE_END};
pub use lookup::{Lookup, is_test_fixture};
pub use near_miss::KindSignature;
pub use snapshot::Snapshot;
pub use substitute::Substitutions;
pub use templated::Templating;
