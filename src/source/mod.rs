//! Files and their YAML documents, with a position for every node and character.

mod comments;
mod corpus;
mod document;
pub mod files;
mod kustomize;
mod node;
mod offsets;
pub mod placeholder;
pub mod progress;
pub mod split;
mod substitute;
mod templated;
mod text;
pub mod yaml;

pub use comments::Comment;
pub use corpus::{Corpus, Kinds, Loading, Trouble};
pub use document::Document;
pub use files::Input;
pub use node::{Content, Entry, Node, Style};
pub use offsets::Offsets;
pub use substitute::Substitutions;
pub use text::{Source, Spot};
