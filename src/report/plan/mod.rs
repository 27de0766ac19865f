//! Prints the result of `diff` as text, as Markdown and as annotations.
//!
//! `outline` puts the result into words, and each format only lays those out.

mod annotations;
mod markdown;
mod outline;
mod text;

pub use annotations::annotations;
pub use markdown::markdown;
pub use outline::headline;
pub use text::text;
