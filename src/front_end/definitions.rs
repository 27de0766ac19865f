//! The results that the front ends hand to the analysis.

use std::sync::Arc;

use crate::finding::{Coverage, Diagnostic, Extent};
use crate::graph::Graph;
use crate::input::Document;
use crate::schema::Schema;
use crate::value::Value;

/// Everything that the front ends have learned about their definitions.
#[derive(Default)]
pub struct FrontEndResults {
    /// The usage graph of each ResourceGraphDefinition and Composition.
    pub graphs: Vec<Graph>,
    pub diagnostics: Vec<Diagnostic>,
    pub coverage: Coverage,
    /// The kinds that the definitions declare. Instances are validated against them.
    pub apis: Vec<DeclaredApi>,
    /// The checked objects that have no graph: what they are called, and how many there are.
    pub counts_without_graph: Vec<(&'static str, usize)>,
}

impl FrontEndResults {
    /// Adds all the findings of one object, and counts the object towards the coverage.
    pub fn add_findings_of_object(&mut self, findings: Vec<Diagnostic>) {
        self.coverage.count(Extent::of(&findings));
        self.diagnostics.extend(findings);
    }
}

/// One version of a kind that a definition offers to its users.
pub struct DeclaredApi {
    /// The definition that declares the kind.
    pub document: Document,
    pub api_version: String,
    pub kind: String,
    /// The schema of a whole object of the kind, or `None` if it is not known.
    pub schema: Option<Arc<Schema>>,
}

impl DeclaredApi {
    /// Creates an API from `schema`, the `openAPIV3Schema` of its CRD.
    pub fn new(
        document: &Document,
        api_version: String,
        kind: &str,
        schema: Option<Value>,
    ) -> DeclaredApi {
        DeclaredApi {
            document: document.clone(),
            api_version,
            kind: kind.to_owned(),
            schema: schema.map(with_any_status),
        }
    }
}

/// Compiles a CRD's schema so that it accepts any status. The API server ignores the status that
/// a user writes.
fn with_any_status(mut schema: Value) -> Arc<Schema> {
    let anything = Value::map([("x-kubernetes-preserve-unknown-fields", Value::Bool(true))]);
    schema.set_at(&["properties", "status"], anything);
    Arc::new(Schema::from_value(&schema, None).into_resource())
}
