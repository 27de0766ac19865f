//! Draws the usage graph, in DOT or in Mermaid.

pub mod dot;
mod layout;
pub mod mermaid;

pub use layout::{Drawing, Shape};
