//! Findings, and the rules that they belong to. Nothing here is specific to one kind of input.

mod cached_message;
mod coverage;
mod diagnostic;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub mod fingerprint;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub mod fix;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod rule;
mod secrets;
mod serialize;
mod severity;
mod suppressions;

pub use cached_message::CachedMessage;
pub use coverage::{Coverage, Extent};
pub(crate) use diagnostic::Cause;
pub use diagnostic::{Diagnostic, Label};
pub use rule::Rule;
pub use secrets::Secrets;
pub use severity::Severity;
pub(crate) use suppressions::Suppressions;
