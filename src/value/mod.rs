//! JSON data without source positions, and paths into it.
//!
//! Variables, templates and patch results are all [`Value`]s. `yaml::Node` is the counterpart that
//! knows where each part was written.

mod json;
mod map;
mod path;
pub mod placeholder;
mod pointer;
mod text;
mod text_mode;
mod tree;

pub use json::check_json_depth;
pub use map::Map;
pub use path::{Path, Step};
pub use pointer::Pointer;
pub use text::{Text, has_duplicates, same_text};
pub use text_mode::TextMode;
pub use tree::Value;
