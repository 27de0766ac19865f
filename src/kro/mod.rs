//! The front end for kro. In a ResourceGraphDefinition, inputs flow through CEL expressions into
//! resources and the status.
//!
//! Each definition is parsed into a [`Definition`]. The [`Catalog`] then finds the CRDs and
//! ConfigMaps that the definitions refer to, `graph` records what reads each input, and `rules`
//! reports the problems.

mod catalog;
mod compatibility;
mod definition;
mod dependencies;
mod expression;
mod fields;
mod graph;
mod resource;
mod resource_type;
mod rules;
mod scan;
mod schemas;
mod simple_schema;
mod tables;
mod template;
#[cfg(test)]
mod tests;

use rayon::iter::{
    IndexedParallelIterator, IntoParallelIterator, IntoParallelRefIterator, ParallelIterator,
};

use catalog::Catalog;
use definition::{Definition, GROUP, KIND};

use crate::finding::Rule;
use crate::front_end::{DeclaredApi, FrontEnd, FrontEndResults, rules_of};
use crate::input::{Document, Index};

/// The front end that checks ResourceGraphDefinitions.
pub struct Kro;

impl FrontEnd for Kro {
    fn title(&self) -> &'static str {
        "kro"
    }

    fn rules(&self) -> Vec<&'static Rule> {
        rules_of(rules::CHECKS)
    }

    fn analyze(&self, index: &Index, results: &mut FrontEndResults) {
        let documents: Vec<&Document> = index
            .documents
            .iter()
            .filter(|document| document.kind() == KIND && document.group() == GROUP)
            .collect();
        if documents.is_empty() {
            return;
        }

        let definitions: Vec<_> = documents.into_par_iter().map(Definition::new).collect();
        let catalog = Catalog::new(index, &definitions);
        results.apis.extend(definitions.iter().filter_map(api_of));

        let checked: Vec<_> = definitions
            .par_iter()
            .enumerate()
            .map(|(position, definition)| {
                let graph = graph::build(definition, catalog.instance_reads(position));
                let findings = rules::check(definition, &catalog, &graph);
                (graph, findings)
            })
            .collect();
        for (graph, findings) in checked {
            results.graphs.push(graph);
            results.add_findings_of_object(findings);
        }
    }
}

/// Returns the kind that a definition declares.
fn api_of(definition: &Definition) -> Option<DeclaredApi> {
    let api_version = definition.instance_api_version()?;
    let kind = definition.instance_kind()?;

    // Validating instances against a broken schema would only repeat the schema's errors.
    let is_valid = definition.input_errors.is_empty();
    let schema = is_valid.then(|| schemas::for_validation(definition));
    Some(DeclaredApi::new(
        definition.document,
        api_version,
        kind,
        schema,
    ))
}
