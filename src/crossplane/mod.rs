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

use rayon::prelude::*;

use catalogue::Catalogue;
use rules::AnalyzedComposition;

use crate::finding::Rule;
use crate::front_end::{Definitions, FrontEnd};
use crate::input::{Document, Index};

const KIND: &str = "Composition";
const GROUP: &str = "apiextensions.crossplane.io";

fn compositions(index: &Index) -> Vec<&Document> {
    index.documents.iter().filter(|it| it.kind() == KIND && it.group() == GROUP).collect()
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
        for xrd in index.documents.iter().filter(|it| it.kind() == "CompositeResourceDefinition" && it.group() == GROUP)
        {
            all.apis.extend(composite::apis(xrd));
            all.diagnostics.extend(rules::xrd_invalid::check(xrd));
        }
        let documents = compositions(index);
        if documents.is_empty() {
            return;
        }
        let catalogue = Catalogue::new(index);
        let subjects: Vec<_> =
            documents.into_par_iter().map(|it| AnalyzedComposition::new(steps::read(it), &catalogue)).collect();
        rules::check(&subjects, all);
        all.graphs.par_extend(subjects.into_par_iter().map(AnalyzedComposition::into_graph));
    }
}
