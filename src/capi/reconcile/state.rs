//! The result of reconciling one Cluster.

use super::options::Options;
use super::root_cause::RootCause;
use crate::capi::model::Cluster;
use crate::capi::rules;
use crate::capi::topology::{Problem, Rendering, Topology, Values};
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Cause, Diagnostic, Extent};

/// What the API server and the topology controller would make of one Cluster.
pub struct DesiredState<'a> {
    pub class: Option<&'a AnalyzedClass>,
    /// Whether the class matches only for some values of a placeholder. No finding that depends on
    /// the class is then an error.
    pub is_guess: bool,
    pub verdict: Verdict,
    /// The findings on the Cluster itself, after ignore comments and rule levels. Findings on
    /// patches come from `RenderFailures`.
    pub findings: Vec<Diagnostic>,
    /// Whether the Cluster was checked fully or partly.
    pub extent: Extent,
    pub values: Values,
    /// The patched templates. Empty if the Cluster is rejected or has no class.
    pub rendering: Rendering,
    /// Whether a part of the Cluster could not be read, which has a finding of its own.
    pub(super) is_incomplete: bool,
    pub(super) options: Options<'a>,
}

/// How far a Cluster gets on a management cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The Cluster's class is not in the inputs.
    NoClass,
    /// The API server or a webhook rejects the Cluster.
    Rejected,
    /// The Cluster is admitted, and the controller then fails on it.
    Fails,
    /// A patch cannot be evaluated offline.
    Unknown,
    Reconciles,
}

impl<'a> DesiredState<'a> {
    /// The state of a Cluster that nothing has been checked for yet.
    pub(super) fn new(options: Options<'a>) -> DesiredState<'a> {
        DesiredState {
            class: None,
            is_guess: false,
            verdict: Verdict::NoClass,
            findings: Vec::new(),
            extent: Extent::Full,
            values: Values::default(),
            rendering: Rendering::default(),
            is_incomplete: false,
            options,
        }
    }

    /// Adds the findings that the user has not suppressed, and returns those.
    pub(super) fn add_findings(&mut self, findings: Vec<Diagnostic>) -> &mut [Diagnostic] {
        // Ignoring a note does not make the Cluster any more checked.
        if Extent::of(&findings) == Extent::Partial {
            self.extent = Extent::Partial;
        }

        let first_new = self.findings.len();
        self.findings
            .extend(self.options.apply_suppressions(findings));
        &mut self.findings[first_new..]
    }

    pub fn topology<'b>(&'b self, cluster: &'b Cluster<'b>) -> Option<Topology<'b>> {
        Some(Topology {
            class: &self.class?.class,
            cluster,
            values: &self.values,
        })
    }

    /// The errors for which the class itself is rejected, so that no Cluster can use it.
    pub fn class_admission_errors(&self) -> Vec<Diagnostic> {
        let Some(analyzed) = self.class else {
            return Vec::new();
        };

        let refusals = rules::class_findings(analyzed)
            .iter()
            .filter(|finding| rules::is_admission_error(finding))
            .cloned()
            .collect();
        let mut refusals = self.options.apply_suppressions(refusals);
        refusals.retain(Diagnostic::is_error);
        refusals
    }

    /// A line for each thing that the controller would have and this rendering lacks.
    pub fn omissions(&self) -> Vec<String> {
        let Some(AnalyzedClass { class, .. }) = self.class else {
            return Vec::new();
        };

        let mut notes = Vec::new();
        for &patch in &self.rendering.skipped {
            let name = &class.patches[patch].name;
            notes.push(format!(
                "skipped the external patch `{name}`, which has no patcher"
            ));
        }
        for template in &class.templates {
            if template.stored.is_none() {
                notes.push(format!(
                    "skipped the template `{}/{}`, which was not found",
                    template.kind, template.name
                ));
            }
        }
        notes
    }

    /// The rendering problems that get a finding.
    ///
    /// An uncertain problem gets one only if it is the reason why the verdict is unknown.
    pub(super) fn reported_problems(&self) -> impl Iterator<Item = &Problem> {
        let problems = &self.rendering.problems;
        let mut reason_for_unknown = None;
        if self.verdict == Verdict::Unknown && !self.is_incomplete {
            reason_for_unknown = problems.iter().find(|problem| problem.kind.is_fatal());
        }
        problems
            .iter()
            .filter(|problem| !problem.is_uncertain)
            .chain(reason_for_unknown)
    }

    /// The reported problems, each with the id that links it to its finding on the class.
    pub fn causes(&self) -> Vec<(&Problem, Cause)> {
        let Some(analyzed) = self.class else {
            return Vec::new();
        };
        let id_of = |problem| RootCause::of(&analyzed.class, problem).id(analyzed.id);
        self.reported_problems()
            .map(|problem| (problem, id_of(problem)))
            .collect()
    }
}
