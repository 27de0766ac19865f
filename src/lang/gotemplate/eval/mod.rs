//! Executes a template by walking its syntax tree.
//!
//! `evaluator` has the state. The other files each add the methods for one level of the tree:
//! `nodes` runs text and control structures, `pipeline` computes values, and `calls` checks
//! and calls functions.

mod calls;
mod evaluator;
mod nodes;
mod pipeline;

use bumpalo::Bump;

use super::ast::Template;
use super::error::Error;
use super::output::Output;
use super::runtime::{GoValue, Runtime};
use crate::text::Span;
use crate::value::Value;
use evaluator::Evaluator;

impl Template {
    /// Renders the template with `data` as its dot.
    ///
    /// The template sees every number in `data` as a float64, and cannot change `data` itself.
    pub fn execute(&self, data: &Value) -> Result<Output, Error> {
        let arena = Bump::new();
        let runtime = Runtime::new(&arena);

        let mut root = GoValue::from(data);
        if self.mutates_maps {
            root = root
                .deep_copy(&runtime, 0)
                .map_err(|error| error.at(Span::default()))?;
        }
        if root.is_nil() {
            root = GoValue::Missing;
        }

        let mut evaluator = Evaluator::new(self, runtime, root);
        evaluator
            .run_nodes(root, &self.root)
            .map_err(|error| *error)?;
        Ok(evaluator.into_output())
    }
}
