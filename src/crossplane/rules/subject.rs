//! A Composition together with what the other inputs say of it.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use crate::crossplane::catalogue::{Absent, Catalogue};
use crate::crossplane::composite::{self, Declared};
use crate::crossplane::environment::Environment;
use crate::crossplane::graph;
use crate::crossplane::model::{Composition, Object, StepRead};
use crate::crossplane::xrd::XrScope;
use crate::finding::Diagnostic;
use crate::graph::Graph;
use crate::schema::{Schema, Type};
use crate::value::{Path, Step};

pub struct AnalyzedComposition<'a> {
    pub composition: Composition<'a>,
    pub catalogue: &'a Catalogue<'a>,
    pub xrd: Result<&'a Declared<'a>, Absent<'a>>,
    pub environment: Environment<'a>,
    graph: OnceLock<Graph>,
    /// The numbers of the reads that are in the graph.
    live: OnceLock<BTreeSet<usize>>,
}

impl<'a> AnalyzedComposition<'a> {
    pub fn new(
        composition: Composition<'a>,
        catalogue: &'a Catalogue<'a>,
    ) -> AnalyzedComposition<'a> {
        let xrd =
            composition
                .composite_type()
                .ok_or(Absent::Kind)
                .and_then(|(api_version, kind)| {
                    let declared = catalogue.find(api_version, kind, composition.document)?;
                    if declared.is_composite() {
                        Ok(declared)
                    } else {
                        Err(Absent::Kind)
                    }
                });
        AnalyzedComposition {
            environment: Environment::new(&composition, catalogue),
            composition,
            catalogue,
            xrd,
            graph: OnceLock::new(),
            live: OnceLock::new(),
        }
    }

    pub fn graph(&self) -> &Graph {
        self.graph.get_or_init(|| graph::build(self))
    }

    pub fn into_graph(mut self) -> Graph {
        self.graph.take().unwrap_or_else(|| graph::build(&self))
    }

    /// The reads of one object that are in the graph, in the order in which they run.
    pub fn reads_of(&self, object: Object) -> impl Iterator<Item = &StepRead> {
        let reads = self
            .live()
            .iter()
            .filter_map(|&number| self.composition.reads.get(number));
        reads.filter(move |read| read.object == object)
    }

    /// The other paths into an object. They carry no value, as in a patch set that nothing includes, but should exist.
    pub fn mentions_of(&self, object: Object) -> impl Iterator<Item = &StepRead> {
        let others = self
            .composition
            .reads
            .iter()
            .enumerate()
            .filter(|(number, _)| !self.live().contains(number));
        others
            .map(|(_, read)| read)
            .filter(move |read| read.object == object)
    }

    pub fn live(&self) -> &BTreeSet<usize> {
        self.live.get_or_init(|| self.graph().expressions())
    }

    pub fn scope(&self) -> Option<XrScope> {
        self.xrd.as_ref().ok()?.scope()
    }

    /// Shows the XRD on a finding that rests on it.
    pub fn with_xrd(&self, finding: Diagnostic) -> Diagnostic {
        match self.xrd {
            Ok(xrd) => finding.with_label(xrd.document.location(), "the XRD"),
            Err(_) => finding,
        }
    }

    /// Adds advice for a path whose last step `holder` lacks.
    pub fn with_advice(&self, finding: Diagnostic, path: &Path, holder: &Schema) -> Diagnostic {
        let (finding, outer) = (
            self.with_xrd(finding),
            path.prefix(path.len().saturating_sub(1)),
        );
        let is_own = |name: &&str| {
            outer.to_string() != "spec" || !self.xrd.as_ref().is_ok_and(|it| it.is_machinery(name))
        };
        match (composite::scope_hint(path), path.last(), holder.kind) {
            (Some(hint), ..) => finding.with_help(hint),
            (_, Some(Step::Key(key)), Type::Array) if key == "*" => {
                finding.with_help("`[*]` expands only in the `toFieldPath` of a patch that does not combine")
            }
            (_, Some(Step::Key(_)), Type::Object) if holder.properties.is_empty() => finding.with_help(format!(
                "`{outer}` declares no fields; to keep any, it needs `x-kubernetes-preserve-unknown-fields`"
            )),
            (_, Some(Step::Key(key)), Type::Object) => {
                finding.with_nearest(key, holder.property_names().filter(is_own).take(1_000))
            }
            (.., kind) => finding.with_help(format!("`{outer}` is {}", kind.noun())),
        }
    }
}
