//! What the controller would make of one Cluster.

use super::RenderFailures;
use crate::capi::model::Cluster;
use crate::capi::rules;
use crate::capi::topology::{Rendering, Topology, Values};
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Extent, Sieve};

pub struct DesiredState<'a> {
    pub class: Option<&'a AnalyzedClass>,
    /// Whether only a placeholder makes it the Cluster's class, so that nothing about it is an error.
    pub is_guess: bool,
    pub verdict: Verdict,
    /// On the Cluster itself, after ignore comments and levels. Those on patches come from [`RenderFailures`].
    pub findings: Vec<Diagnostic>,
    pub extent: Extent,
    pub values: Values,
    /// Empty when the Cluster is refused or has no class.
    pub rendering: Rendering,
    /// Whether a part of the Cluster is out of sight, which has a finding of its own.
    pub(super) is_incomplete: bool,
    pub(super) sieve: &'a dyn Sieve,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Its class is not among the inputs.
    NoClass,
    /// The API server or a webhook does not admit it.
    Refused,
    /// It is admitted, and the controller then fails on it.
    Fails,
    /// A patch cannot be worked out offline.
    Unknown,
    Reconciles,
}

/// How badly a Cluster fits a class. Less is better, field by field.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Misfit {
    has_error: bool,
    pub refusals: usize,
    errors: usize,
    others: usize,
}

impl<'a> DesiredState<'a> {
    pub(super) fn without_class(
        findings: Vec<Diagnostic>,
        sieve: &'a dyn Sieve,
    ) -> DesiredState<'a> {
        DesiredState {
            class: None,
            is_guess: false,
            is_incomplete: false,
            verdict: if findings.iter().any(rules::is_refusal) {
                Verdict::Refused
            } else {
                Verdict::NoClass
            },
            findings,
            extent: Extent::Partial,
            values: Values::default(),
            rendering: Rendering::default(),
            sieve,
        }
    }

    pub fn topology<'b>(&'b self, cluster: &'b Cluster<'b>) -> Option<Topology<'b>> {
        Some(Topology {
            class: &self.class?.class,
            cluster,
            values: &self.values,
        })
    }

    /// Why the class itself is not admitted, in which case no Cluster can have it.
    pub fn class_refusals(&self) -> Vec<Diagnostic> {
        let findings = self
            .class
            .into_iter()
            .flat_map(rules::class_findings)
            .filter(|it| rules::is_refusal(it));
        findings
            .filter_map(|finding| self.sieve.sift(finding.clone()))
            .filter(Diagnostic::is_error)
            .collect()
    }

    /// The findings on the patches that this Cluster meets, as a check of it alone words them.
    pub fn patch_findings(&self, cluster: &Cluster) -> Vec<Diagnostic> {
        let Some(analyzed) = self.class else {
            return Vec::new();
        };
        let mut failures = RenderFailures::default();
        failures.record(self, cluster);
        failures
            .met_only(analyzed)
            .into_iter()
            .filter_map(|finding| self.sieve.sift(finding))
            .collect()
    }

    /// What is not in the rendering although the controller would have it.
    pub fn omissions(&self) -> Vec<String> {
        let Some(AnalyzedClass { class, .. }) = self.class else {
            return Vec::new();
        };
        let mut notes = Vec::new();
        for &patch in &self.rendering.skipped {
            notes.push(format!(
                "skipped the external patch `{}`, which has no patcher",
                class.patches[patch].name
            ));
        }
        for template in class
            .templates
            .iter()
            .filter(|template| template.stored.is_none())
        {
            notes.push(format!(
                "left out `{}/{}`, which is not among the inputs",
                template.kind, template.name
            ));
        }
        notes
    }

    pub(super) fn misfit(&self) -> Misfit {
        let failures = self
            .rendering
            .problems
            .iter()
            .filter(|problem| !problem.doubtful)
            .count();
        let errors = self
            .findings
            .iter()
            .filter(|finding| finding.is_error())
            .count();
        Misfit {
            has_error: errors + failures > 0,
            refusals: self
                .findings
                .iter()
                .filter(|finding| rules::is_refusal(finding))
                .count(),
            errors: errors + failures,
            others: self.findings.len(),
        }
    }
}
