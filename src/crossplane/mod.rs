//! Crossplane's Compositions: the fields of a composite resource (XR) and the keys of the environment flow through
//! the steps of a pipeline into resources and the XR's status.

mod catalogue;
mod composite;
mod environment;
pub mod field_path;
pub mod filter;
mod graph;
mod kinds;
mod model;
mod rules;
mod steps;
mod tables;
#[cfg(test)]
mod tests;
mod xrd;

use rayon::prelude::*;

use catalogue::Catalogue;
use rules::AnalyzedComposition;

use crate::finding::{Extent, Rule};
use crate::front_end::{Definitions, FrontEnd};
use crate::input::{Document, Index};

const KIND: &str = "Composition";
const GROUP: &str = "apiextensions.crossplane.io";

fn of_kind<'a>(index: &'a Index, kind: &str) -> Vec<&'a Document> {
    index
        .documents
        .iter()
        .filter(|it| it.kind() == kind && it.group() == GROUP)
        .collect()
}

pub struct Crossplane;

impl FrontEnd for Crossplane {
    fn title(&self) -> &'static str {
        "Crossplane"
    }

    fn rules(&self) -> &'static [&'static Rule] {
        rules::RULES
    }

    fn analyse(&self, index: &Index, all: &mut Definitions) {
        let xrds = of_kind(index, "CompositeResourceDefinition");
        all.checked.push(("XRD", xrds.len()));
        let analyse = |xrd| {
            let (found, is_sound) = rules::xrd_invalid::check(xrd);
            (found, xrd::apis(xrd, is_sound))
        };
        for (found, apis) in xrds.into_par_iter().map(analyse).collect::<Vec<_>>() {
            all.coverage.count(Extent::of(&found));
            all.apis.extend(apis);
            all.diagnostics.extend(found);
        }
        let documents = of_kind(index, KIND);
        if documents.is_empty() {
            return;
        }
        let catalogue = Catalogue::new(index);
        let subjects: Vec<_> = documents
            .into_par_iter()
            .map(|it| AnalyzedComposition::new(steps::read(it), &catalogue))
            .collect();
        rules::check(&subjects, all);
        all.graphs.par_extend(
            subjects
                .into_par_iter()
                .map(AnalyzedComposition::into_graph),
        );
    }
}
