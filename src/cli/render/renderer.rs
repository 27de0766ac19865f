//! Turns each reconciled Cluster into the text that `render` prints. This runs on worker threads.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use crate::capi::check::Observer;
use crate::capi::model::Cluster;
use crate::capi::reconcile::{DesiredState, Verdict};
use crate::capi::topology::{Item, Topology, objects, trace};
use crate::finding::Diagnostic;
use crate::report::rendered::{RenderedCluster, Target, Targets};
use crate::value::Value;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Yaml,
    Json,
}

/// The observer that formats the Clusters and targets that the user selected.
pub struct Renderer<'a> {
    pub format: Format,
    /// The name of the only Cluster to render.
    pub cluster: Option<&'a str>,
    /// The only target to render, with all targets below it.
    pub target: Option<&'a str>,
    /// Whether to print the objects that the controller creates, instead of the templates.
    pub build_objects: bool,
    pub trace: bool,
    /// The names that did not match `cluster`. They are suggested if nothing matches.
    pub skipped_clusters: Mutex<BTreeSet<String>>,
}

/// The result for one Cluster.
pub enum Outcome {
    Rendered {
        text: String,
        /// Notes about what is missing from the text, and why.
        omissions: Vec<String>,
    },
    /// None of the Cluster's targets was selected.
    NoMatchingTarget { targets: Vec<String> },
    /// The Cluster or its class is rejected, or the controller would fail on it.
    Failed {
        cluster: String,
        class_errors: Vec<Diagnostic>,
    },
}

/// A template or object that can be printed.
struct Candidate<'a> {
    target: String,
    object: Value,
    /// The patched template behind it. Cluster API's own kinds have none.
    item: Option<&'a Item>,
}

impl Renderer<'_> {
    pub fn into_skipped_clusters(self) -> BTreeSet<String> {
        self.skipped_clusters
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn candidates<'a>(&self, topology: Topology, items: &'a [Item]) -> Vec<Candidate<'a>> {
        let mut candidates = Vec::new();
        if self.build_objects {
            for object in objects::build(topology, items) {
                candidates.push(Candidate {
                    target: object.target,
                    object: object.value,
                    item: object.item.map(|index| &items[index]),
                });
            }
        } else {
            for item in items {
                candidates.push(Candidate {
                    target: item.target(topology.class, topology.cluster),
                    object: item.object.clone().unwrap_or_default(),
                    item: Some(item),
                });
            }
        }
        candidates
    }

    fn is_selected(&self, target: &str) -> bool {
        let Some(selected) = self.target else {
            return true;
        };
        // `machineDeployment/web` must not select `machineDeployment/web-2`.
        target
            .strip_prefix(selected)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    fn to_target(&self, topology: Topology, candidate: Candidate) -> Target {
        let mut target = Target {
            name: candidate.target,
            object: candidate.object,
            trace: None,
            disabled_patches: None,
        };
        if self.trace
            && let Some(item) = candidate.item
        {
            target.trace = Some(trace::changes(topology, item));
            target.disabled_patches = Some(trace::disabled_patches(topology, item));
        }
        target
    }

    fn format_cluster(&self, cluster: &Cluster, targets: Vec<Target>) -> String {
        let targets = if self.build_objects {
            Targets::Objects(targets)
        } else {
            Targets::Templates(targets)
        };
        let rendered = RenderedCluster {
            name: cluster.name(),
            namespace: cluster.document.namespace(),
            targets,
        };
        match self.format {
            Format::Yaml => rendered.to_yaml(),
            Format::Json => rendered.to_json(),
        }
    }
}

impl Observer for Renderer<'_> {
    type Output = Outcome;

    fn wants(&self, cluster: &Cluster) -> bool {
        if self.cluster.is_none_or(|name| name == cluster.name()) {
            return true;
        }
        self.skipped_clusters
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(cluster.name().to_owned());
        false
    }

    fn observe(&self, cluster: &Cluster, state: &DesiredState) -> Option<Outcome> {
        // A missing class is reported as a finding.
        if state.verdict == Verdict::NoClass {
            return None;
        }
        let class_errors = state.class_admission_errors();
        if state.verdict != Verdict::Reconciles || !class_errors.is_empty() {
            return Some(Outcome::Failed {
                cluster: cluster.name().to_owned(),
                class_errors,
            });
        }

        let topology = state.topology(cluster)?;
        let mut selected = Vec::new();
        let mut skipped = Vec::new();
        for candidate in self.candidates(topology, &state.rendering.items) {
            if self.is_selected(&candidate.target) {
                selected.push(self.to_target(topology, candidate));
            } else {
                skipped.push(candidate.target);
            }
        }
        if selected.is_empty() {
            return Some(Outcome::NoMatchingTarget { targets: skipped });
        }

        Some(Outcome::Rendered {
            text: self.format_cluster(cluster, selected),
            omissions: state.omissions(),
        })
    }
}
