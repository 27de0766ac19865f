//! Checks and renders Clusters against a class.
//!
//! The checks fail closed: input that holds no Cluster of the class gives an error, so that a
//! webhook never admits what it has not checked.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use serde::Serialize;
use serde_json::Value as Json;

use super::class::ClusterClass;
use super::input::{object_input, text_input};
use crate::analysis::{Analysis, Job, Settings, in_pool};
use crate::capi::check::{CheckMode, Observer};
use crate::capi::model::Cluster;
use crate::capi::reconcile;
use crate::capi::rules::coverage::not_checked;
use crate::capi::rules::tags::scope_invalid;
use crate::error::Error;
use crate::finding::{Diagnostic, Extent, Severity};
use crate::input::Input;
use crate::text::{Source, Span};
use crate::value::TextMode;

/// What a management cluster does with a Cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Verdict {
    /// The API server or a webhook of Cluster API rejects the Cluster or its class.
    Refused,
    /// The Cluster is admitted, and the topology controller then fails on it.
    Fails,
    /// The result of a patch cannot be computed offline.
    Unknown,
    /// The Cluster is admitted and reconciled. It may still violate a scope, as its findings say.
    Reconciles,
}

/// The result of [`ClusterClass::reconcile`].
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DesiredState {
    /// How far the Cluster gets.
    pub verdict: Verdict,
    /// The findings, as [`ClusterClass::check_object`] gives them.
    pub findings: Vec<Diagnostic>,
    /// False if something was not available, such as a template or an external patch.
    pub is_fully_checked: bool,
    /// The top-level values, with their defaults filled in.
    pub variables: BTreeMap<String, Json>,
    /// The templates that came with the class, patched. Empty unless the Cluster reconciles.
    pub templates: Vec<Target>,
}

/// One patched template of a Cluster.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Target {
    /// What the template is for, such as `controlPlane` or `machineDeployment/web/bootstrap`.
    pub target: String,
    /// The whole object.
    pub object: Json,
}

/// The outcome of checking one input.
struct Checked<T> {
    findings: Vec<Diagnostic>,
    /// What the observer made of each Cluster of the class.
    clusters: Vec<T>,
}

impl ClusterClass {
    /// Checks the values and overrides of each Cluster in `text`, and renders the Cluster if the
    /// class came with its templates. Problems in the class are reported only if they affect one of
    /// these Clusters.
    ///
    /// Other kinds are skipped, but a text without any Cluster of this class gives an error. So
    /// does a class with an invalid or misplaced tag.
    pub fn check_cluster(&self, file: &str, text: &str) -> Vec<Diagnostic> {
        let input = text_input(file, text);
        // The text is a file, even if the class came from an API server.
        let settings = Settings {
            text_mode: TextMode::Placeholders,
            ..self.analysis.settings.clone()
        };
        in_pool(|| self.check(input, &settings, &CountClusters)).findings
    }

    /// Like [`check_cluster`](Self::check_cluster), for one Cluster as an API server returns it.
    pub fn check_object(&self, cluster: &Json) -> Vec<Diagnostic> {
        self.check_live(cluster, &CountClusters).findings
    }

    /// Computes what the topology controller would make of one Cluster. Fails if the object is not
    /// a Cluster of this class.
    pub fn reconcile(&self, cluster: &Json) -> Result<DesiredState, Error> {
        let checked = self.check_live(cluster, &CopyDesiredState);
        let Ok([mut state]) = <[DesiredState; 1]>::try_from(checked.clusters) else {
            return Err(Error::input(format!(
                "the object is not a Cluster of class `{}`",
                self.name()
            )));
        };
        state.findings.extend(checked.findings);
        Ok(state)
    }

    fn check_live<O: Observer>(&self, cluster: &Json, observer: &O) -> Checked<O::Output> {
        in_pool(|| self.check(object_input(cluster), &self.live_settings(), observer))
    }

    fn check<O: Observer>(
        &self,
        input: Input,
        settings: &Settings,
        observer: &O,
    ) -> Checked<O::Output> {
        let index = Analysis::read(&[input], settings);
        let job = Job {
            mode: CheckMode::Clusters,
            clusters: Some(&index),
            ..Job::default()
        };
        let mut clusters = Vec::new();
        let mut result = self.analysis.findings_with(job, observer, |cluster| {
            clusters.push(cluster);
            ControlFlow::Continue(())
        });

        let mut findings = result.diagnostics;
        findings.extend(self.tag_errors());

        if clusters.is_empty() && !findings.iter().any(Diagnostic::is_error) {
            let file = index.files().first().map_or("", |file| &file.name);
            let no_cluster = || format!("the input contains no Cluster of class `{}`", self.name());
            let reason = result.unreadable.pop().unwrap_or_else(no_cluster);
            findings.push(nothing_checked(file, &reason));
        }
        Checked { findings, clusters }
    }

    /// Returns an error for each invalid or misplaced tag. No rule level or ignore comment hides
    /// these, because an out-of-scope override of such a variable would pass.
    pub(super) fn tag_errors(&self) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        scope_invalid::check(self.analyzed(), &mut findings);
        for finding in &mut findings {
            finding.detail_mut().severity = Severity::Error;
        }
        findings
    }
}

/// Builds the error for an input that could not be checked.
pub(super) fn nothing_checked(file: &str, reason: &str) -> Diagnostic {
    let start_of_file = Source::new(file.into(), 1, String::new()).locate(Span::default());
    not_checked::RULE.error(start_of_file, format!("nothing was checked: {reason}"))
}

/// An observer that only notes each Cluster whose class was found.
struct CountClusters;

impl Observer for CountClusters {
    type Output = ();

    fn observe(&self, _: &Cluster, state: &reconcile::DesiredState) -> Option<()> {
        state.class.and(Some(()))
    }
}

/// An observer that copies the desired state of each Cluster whose class was found.
struct CopyDesiredState;

impl Observer for CopyDesiredState {
    type Output = DesiredState;

    fn observe(&self, cluster: &Cluster, state: &reconcile::DesiredState) -> Option<DesiredState> {
        let class = &state.class?.class;

        let class_errors = state.class_admission_errors();
        let verdict = match state.verdict {
            // No Cluster can use a class that the API server rejects.
            _ if !class_errors.is_empty() => Verdict::Refused,
            reconcile::Verdict::Rejected => Verdict::Refused,
            reconcile::Verdict::Fails => Verdict::Fails,
            reconcile::Verdict::Unknown | reconcile::Verdict::NoClass => Verdict::Unknown,
            reconcile::Verdict::Reconciles => Verdict::Reconciles,
        };

        let mut variables = BTreeMap::new();
        for (variable, value) in class.variables.iter().zip(&state.values.top_level) {
            if let Some(value) = value {
                variables.insert(variable.name.to_string(), value.to_json());
            }
        }

        let mut templates = Vec::new();
        if verdict == Verdict::Reconciles {
            for item in &state.rendering.items {
                templates.push(Target {
                    target: item.target(class, cluster),
                    object: item.object.clone().unwrap_or_default().to_json(),
                });
            }
        }

        Some(DesiredState {
            verdict,
            findings: class_errors,
            is_fully_checked: state.extent == Extent::Full,
            variables,
            templates,
        })
    }
}
