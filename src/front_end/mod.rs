//! What a system beside Cluster API gives to the one analysis.

mod fields;

use std::sync::Arc;

pub use fields::{Misfit, misfits};

use crate::finding::{Coverage, Diagnostic, Rule};
use crate::graph::Graph;
use crate::input::{Document, Index};
use crate::schema::Schema;

pub trait FrontEnd: Sync {
    /// The title of its page in the rule reference.
    fn title(&self) -> &'static str;

    fn rules(&self) -> &'static [&'static Rule];

    /// Adds what it makes of its own kinds among the inputs.
    fn analyse(&self, index: &Index, definitions: &mut Definitions);
}

#[derive(Default)]
pub struct Definitions {
    /// One for each definition.
    pub graphs: Vec<Graph>,
    pub diagnostics: Vec<Diagnostic>,
    pub coverage: Coverage,
    pub apis: Vec<Api>,
    /// How many objects of those kinds were checked.
    pub instances: usize,
}

/// One version of a kind that a definition offers to its users.
pub struct Api {
    pub document: Document,
    pub api_version: String,
    pub kind: String,
    /// `None` when it is not known.
    pub spec: Option<Arc<Schema>>,
    /// The fields that the system itself adds to `spec`.
    pub machinery: &'static [&'static str],
}
