//! The front end for Crossplane. In a Composition, the fields of a composite resource (XR) and the
//! keys of the environment flow through the steps of a pipeline into resources and the XR's status.
//!
//! `steps` reads each Composition into the `model`. The [`Catalog`] finds its XRD, the schemas of
//! its resources and its EnvironmentConfigs among the inputs, `graph` records what reads each
//! field, and `rules` reports the problems. [`filter`] uses the same model to trim a function's
//! request.

mod analyzed;
mod body;
mod catalog;
mod config_selector;
mod configs;
mod declared_kind;
mod environment;
pub mod field_path;
#[cfg(feature = "cli")]
pub mod filter;
mod graph;
mod kinds;
mod model;
mod resource_schema;
mod rules;
mod schema_check;
mod scope;
mod steps;
mod tables;
#[cfg(test)]
mod tests;
mod transforms;
mod xrd;

use rayon::iter::{IntoParallelIterator, IntoParallelRefIterator, ParallelIterator};

use analyzed::AnalyzedComposition;
use catalog::Catalog;
use kinds::{COMPOSITION, XRD, documents_of_kind};

use crate::finding::Rule;
use crate::front_end::{FrontEnd, FrontEndResults, rules_of};
use crate::input::Index;

/// The front end that checks XRDs and Compositions.
pub struct Crossplane;

impl FrontEnd for Crossplane {
    fn title(&self) -> &'static str {
        "Crossplane"
    }

    fn rules(&self) -> Vec<&'static Rule> {
        rules_of(rules::CHECKS)
    }

    fn analyze(&self, index: &Index, results: &mut FrontEndResults) {
        check_xrds(index, results);
        check_compositions(index, results);
    }
}

fn check_xrds(index: &Index, results: &mut FrontEndResults) {
    let documents = documents_of_kind(index, XRD);
    results.counts_without_graph.push(("XRD", documents.len()));

    let checked: Vec<_> = documents
        .into_par_iter()
        .map(|document| {
            let findings = rules::check_xrd(document);
            let apis = xrd::apis(document, findings.has_invalid_schema);
            (findings.diagnostics, apis)
        })
        .collect();
    for (findings, apis) in checked {
        results.add_findings_of_object(findings);
        results.apis.extend(apis);
    }
}

fn check_compositions(index: &Index, results: &mut FrontEndResults) {
    let documents = documents_of_kind(index, COMPOSITION);
    if documents.is_empty() {
        return;
    }

    let models: Vec<_> = documents.into_par_iter().map(steps::read).collect();
    let catalog = Catalog::new(index, &models);
    let compositions: Vec<AnalyzedComposition> = models
        .into_par_iter()
        .map(|composition| AnalyzedComposition::new(composition, &catalog))
        .collect();

    let findings: Vec<_> = compositions
        .par_iter()
        .map(rules::check_composition)
        .collect();
    for of_composition in findings {
        results.add_findings_of_object(of_composition);
    }
    results
        .diagnostics
        .extend(rules::check_all_compositions(&compositions));

    for analyzed in compositions {
        results.graphs.push(analyzed.graph);
    }
}
