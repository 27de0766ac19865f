//! What a system beside Cluster API gives to the one analysis.

mod fields;

use std::sync::Arc;

pub use fields::{Misfit, misfits};

use crate::finding::{Coverage, Diagnostic, Rule};
use crate::graph::Graph;
use crate::input::{Document, Index};
use crate::schema::Schema;
use crate::value::Value;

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
    /// How many objects were checked that have no graph, by what they are called.
    pub checked: Vec<(&'static str, usize)>,
}

/// One version of a kind that a definition offers to its users.
pub struct Api {
    pub document: Document,
    pub api_version: String,
    pub kind: String,
    /// Of a whole object. `None` when it is not known.
    pub schema: Option<Arc<Schema>>,
}

impl Api {
    /// `schema` is the `openAPIV3Schema` of its CRD.
    pub fn new(document: &Document, api_version: String, kind: &str, schema: Option<Value>) -> Api {
        let schema = schema.map(|mut schema| {
            // The server ignores the status that a user writes.
            let anything =
                Value::map([("x-kubernetes-preserve-unknown-fields", Value::Bool(true))]);
            schema.set_at(&["properties", "status"], anything);
            Arc::new(Schema::from_value(&schema, None).into_resource())
        });
        Api {
            document: document.clone(),
            api_version,
            kind: kind.to_owned(),
            schema,
        }
    }
}
