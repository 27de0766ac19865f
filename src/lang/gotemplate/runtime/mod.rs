//! The values that a running template works with, and the memory and budget of one execution.
//!
//! Everything that a template builds lives in one arena, which is freed at once. So values are
//! `Copy`, and neither a cycle nor deep nesting can leak memory or overflow the stack when dropped.

mod error;
mod list;
mod map;
mod state;
mod value;

pub use error::{FunctionError, RuntimeError, RuntimeResult};
pub use list::{ElementType, List};
pub use map::Map;
pub use state::Runtime;
pub use value::{Certificate, GoValue};
