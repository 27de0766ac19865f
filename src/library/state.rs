//! Checks Clusters against a class. It fails closed: input that holds no Cluster of the class is an error.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use serde::Serialize;
use serde_json::Value as Json;

use super::{ClusterClass, input, live_input};
use crate::analysis::{Analysis, Job, Settings, in_live_pool, in_pool};
use crate::capi::check::{Observer, Reach};
use crate::capi::model::Cluster;
use crate::capi::reconcile;
use crate::capi::rules::coverage::not_checked;
use crate::capi::rules::tags::scope_invalid;
use crate::error::Error;
use crate::finding::{Diagnostic, Extent, Severity};
use crate::input::Input;
use crate::text::{Source, Span};

/// What a management cluster does with a Cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Verdict {
    /// The API server or a webhook of Cluster API refuses it, or its class.
    Refused,
    /// It is admitted, and the controller then fails on it.
    Fails,
    /// A patch cannot be worked out offline.
    Unknown,
    /// It is admitted and reconciled. It may still break a scope, which its findings say.
    Reconciles,
}

/// The result of [`ClusterClass::reconcile`].
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DesiredState {
    /// How far it gets.
    pub verdict: Verdict,
    /// As [`ClusterClass::check_object`] gives them.
    pub findings: Vec<Diagnostic>,
    /// False when something was out of reach, such as a template or an external patch.
    pub is_fully_checked: bool,
    /// The top-level values, with their defaults filled in.
    pub variables: BTreeMap<String, Json>,
    /// The patched templates, of those that came with the class. Empty unless it reconciles.
    pub templates: Vec<Target>,
}

/// One object of a Cluster.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Target {
    /// Such as `controlPlane` or `machineDeployment/web/bootstrap`.
    pub target: String,
    /// The whole object.
    pub object: Json,
}

/// Takes a copy of the state of each Cluster that is sure to have the class, with its contents if they are wanted.
struct Copier {
    copies_contents: bool,
}

impl Observer for Copier {
    type Output = DesiredState;

    fn observe(&self, cluster: &Cluster, state: &reconcile::DesiredState) -> Option<DesiredState> {
        let class = &state.class?.class;
        let findings = if self.copies_contents {
            state.class_refusals()
        } else {
            Vec::new()
        };
        let verdict = match state.verdict {
            _ if !findings.is_empty() => Verdict::Refused,
            reconcile::Verdict::Refused => Verdict::Refused,
            reconcile::Verdict::Fails => Verdict::Fails,
            reconcile::Verdict::Unknown | reconcile::Verdict::NoClass => Verdict::Unknown,
            reconcile::Verdict::Reconciles => Verdict::Reconciles,
        };
        let is_fully_checked = state.extent == Extent::Full;
        let mut copy = DesiredState {
            verdict,
            findings,
            is_fully_checked,
            variables: BTreeMap::new(),
            templates: Vec::new(),
        };
        if self.copies_contents {
            for (variable, value) in class.variables.iter().zip(&state.values.top) {
                copy.variables.extend(
                    value
                        .as_ref()
                        .map(|value| (variable.name.to_string(), value.to_json())),
                );
            }
            for item in state
                .rendering
                .items
                .iter()
                .filter(|_| verdict == Verdict::Reconciles)
            {
                let object = item.object.clone().unwrap_or_default().to_json();
                copy.templates.push(Target {
                    target: item.target(class, cluster),
                    object,
                });
            }
        }
        Some(copy)
    }
}

impl ClusterClass {
    /// Checks the values and overrides of each Cluster in `text`, and renders it if the class came with its
    /// templates. Faults of the class show only as far as these Clusters meet them. Other kinds are passed over, but
    /// a text without any Cluster of this class gives an error. So does a class with a faulty or lost tag.
    pub fn check_cluster(&self, file: &str, text: &str) -> Vec<Diagnostic> {
        in_pool(|| {
            self.run(input(file, text), &self.analysis.settings, false)
                .0
        })
    }

    /// The same for one Cluster as an API server gives it, such as the `request.object` of an AdmissionReview.
    pub fn check_object(&self, cluster: &Json) -> Vec<Diagnostic> {
        let run = || {
            self.run(live_input(cluster), &self.live_settings(), false)
                .0
        };
        in_live_pool(run).unwrap_or_else(|error| vec![nothing_checked("", &error.to_string())])
    }

    /// What the controller would make of one Cluster. It fails if the object is no Cluster of this class.
    pub fn reconcile(&self, cluster: &Json) -> Result<DesiredState, Error> {
        let (findings, mut states) =
            in_live_pool(|| self.run(live_input(cluster), &self.live_settings(), true))?;
        match (states.pop(), states.len()) {
            (Some(mut state), 0) => {
                state.findings.extend(findings);
                Ok(state)
            }
            _ => Err(Error::input(format!(
                "the object is not one Cluster of class `{}`",
                self.name()
            ))),
        }
    }

    fn live_settings(&self) -> Settings {
        Settings {
            substitutions: None,
            ..self.analysis.settings.clone()
        }
    }

    fn run(
        &self,
        input: Input,
        settings: &Settings,
        copies_contents: bool,
    ) -> (Vec<Diagnostic>, Vec<DesiredState>) {
        let index = Analysis::read(&[input], settings);
        let (job, mut states) = (
            Job {
                reach: Reach::Clusters,
                clusters: Some(&index),
                ..Job::default()
            },
            Vec::new(),
        );
        let mut findings = self
            .analysis
            .findings_with(job, &Copier { copies_contents }, |state| {
                states.push(state);
                ControlFlow::Continue(())
            });
        // No rule level or comment hides these. With a tag in doubt, an override out of scope would pass.
        let mut doubts = Vec::new();
        scope_invalid::check(self.analyzed(), &mut doubts);
        doubts
            .iter_mut()
            .for_each(|doubt| doubt.detail_mut().severity = Severity::Error);
        findings.diagnostics.extend(doubts);
        if states.is_empty() && !findings.diagnostics.iter().any(Diagnostic::is_error) {
            let cause = findings
                .unreadable
                .pop()
                .unwrap_or(format!("this holds no Cluster of class `{}`", self.name()));
            findings.diagnostics.push(nothing_checked(
                index.files().first().map_or("", |file| &file.name),
                &cause,
            ));
        }
        (findings.diagnostics, states)
    }
}

fn nothing_checked(file: &str, cause: &str) -> Diagnostic {
    let start = Source::new(file.into(), 1, String::new()).locate(Span::default());
    not_checked::RULE.error(start, format!("nothing is checked: {cause}"))
}
