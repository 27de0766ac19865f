//! A setting of a build that is written in an object, such as the `values` of a HelmRelease.

use std::sync::Arc;

use crate::text::{Location, Source};
use crate::yaml::Node;

/// A node together with the text that it was parsed from, so that a finding can point to it.
#[derive(Clone)]
pub struct WrittenNode {
    pub source: Arc<Source>,
    pub node: Node,
}

impl WrittenNode {
    pub fn location(&self) -> Location {
        self.source.locate(self.node.span)
    }

    /// Returns a string as it is, and any other value as JSON.
    pub fn text(&self) -> String {
        text_of(&self.node)
    }
}

pub(super) fn text_of(node: &Node) -> String {
    match node.as_str() {
        Some(text) => text.to_owned(),
        None if node.is_null() => String::new(),
        None => node.to_value().to_string(),
    }
}
