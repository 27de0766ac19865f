//! Finds what a template reads from its data, without running it.
//!
//! This is an abstract interpreter. It walks the syntax tree like the evaluator does, but takes
//! every branch, and works on an `AbstractValue` in place of each real value. The result is a
//! [`Flow`].
//!
//! The analysis never misses a read. A value that it cannot track any further counts as read
//! completely at that point, so nothing is lost when it stops tracking the value.
//!
//! `walker` has the state of the analysis. Its methods follow the grammar, and are in `control`,
//! `pipelines`, `calls` and `variables`. [`influence`] says which of the reads matter once a part
//! of the data is known.

mod abstract_value;
mod calls;
mod control;
mod formula;
mod host;
pub mod influence;
mod pipelines;
mod results;
#[cfg(test)]
mod tests;
mod variables;
mod walker;

pub use formula::Formula;
pub use host::{Host, HostFunction};
pub use results::{Argument, Flow, OperandUse, Output, Piece, TypeRequirement};

use super::Template;
use abstract_value::AbstractValue;
use walker::Walker;

/// Analyzes a template that uses only Go's and sprig's functions.
pub fn analyze(template: &Template) -> Flow {
    analyze_with_host(template, |_name| None)
}

/// Analyzes a template that may also call the functions that `host` describes.
pub fn analyze_with_host(template: &Template, host: Host) -> Flow {
    let mut walker = Walker::new(template, host);
    loop {
        let untracked_before = walker.untracked_variables.len();
        walker.walk_template(&template.root, AbstractValue::root());
        if walker.is_exhausted() {
            return Flow::too_complex();
        }
        if walker.untracked_variables.len() == untracked_before {
            return walker.finish();
        }
        // The walk relied on a variable that it turned out to be unable to track.
        walker = walker.restart();
    }
}
