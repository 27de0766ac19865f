//! Converts SimpleSchema, kro's short notation for a definition's inputs, to OpenAPI.
//!
//! A field is declared as `TYPE | marker=value ...`, or as a mapping of further fields. `convert`
//! handles the types, `marker_syntax` splits the markers, and `markers` turns them into keywords.

mod convert;
mod error;
mod field;
mod marker_syntax;
mod markers;

pub use convert::{BUILT_IN_TYPES, nested_fields, to_open_api};
pub use error::{ErrorKind, MarkerError, SchemaError, TypeError};
pub use markers::MARKER_KEYS;
