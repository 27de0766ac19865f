//! The result of a comparison. `schemas/diff.json` describes its JSON form.

use std::collections::BTreeSet;

use serde::Serialize;

use super::fields::Field;
use crate::finding::{Diagnostic, Secrets};
use crate::text::Location;
use crate::value::Value;

/// Everything that a change does.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diff {
    /// Whether any entry of `classes` or `problems` is breaking.
    pub breaks: bool,
    /// The changes to classes, and to the definitions of kro and Crossplane.
    pub classes: Vec<Notice>,
    /// The new problems of Clusters and files.
    pub problems: Vec<Notice>,
    pub changes: Vec<Change>,
    pub rollouts: Vec<Rollout>,
    pub machines: MachineCounts,
    /// The number of Clusters whose objects were compared.
    pub compared: usize,
    pub not_compared: Vec<Omission>,
    pub notes: BTreeSet<String>,
}

/// One statement about a change, with the line that it is about.
#[derive(Clone, Serialize)]
pub struct Notice {
    pub breaking: bool,
    pub message: String,
    pub file: String,
    pub line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clusters: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<Field>,
    /// A generated Cluster whose machines roll.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<Value>,
    /// Whether the change can replace machines in Clusters that are not among the inputs.
    #[serde(skip)]
    pub may_replace_machines: bool,
    #[serde(skip)]
    pub location: Location,
}

/// What a change to an object does to the machines of its group. The most disruptive comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Effect {
    Deletes,
    Rolls,
    /// The outcome depends on a provider, or on the state of the running Cluster.
    MayRoll,
    ScalesDown,
    /// The size of the group depends on the autoscaler, or on a placeholder.
    MayScaleDown,
    Creates,
    InPlace,
    /// No object of the group is updated while its upgrade is deferred.
    Deferred,
}

impl Effect {
    /// Whether machines that exist can be replaced or removed.
    pub fn may_remove_machines(self) -> bool {
        self <= Effect::MayScaleDown
    }
}

/// A set of changed fields in one object of one place, with all Clusters that have it.
#[derive(Serialize)]
pub struct Change {
    /// The place and the role of the object, such as `machineDeployment:gpu/bootstrap`.
    pub template: String,
    pub effect: Effect,
    pub fields: Vec<Field>,
    pub clusters: Vec<Affected>,
}

/// A Cluster, and those of its objects that have a [`Change`].
#[derive(Serialize)]
pub struct Affected {
    pub name: String,
    pub targets: Vec<String>,
}

/// The Clusters in which the same machine groups roll, shrink or are deleted.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rollout {
    pub clusters: Vec<String>,
    pub rolls: Vec<String>,
    pub may_roll: Vec<String>,
    pub deletes: Vec<String>,
    pub scales_down: Vec<String>,
    pub may_scale_down: Vec<String>,
}

/// How many machines a change affects.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MachineCounts {
    pub replaced: u64,
    pub may_be_replaced: u64,
    pub added: u64,
    pub removed: u64,
    /// Whether the size of a group is not known, so that it counts with its minimum.
    pub is_lower_bound: bool,
}

impl MachineCounts {
    pub(super) fn add(&mut self, other: MachineCounts) {
        self.replaced = self.replaced.saturating_add(other.replaced);
        self.may_be_replaced = self.may_be_replaced.saturating_add(other.may_be_replaced);
        self.added = self.added.saturating_add(other.added);
        self.removed = self.removed.saturating_add(other.removed);
        self.is_lower_bound |= other.is_lower_bound;
    }
}

/// A Cluster or an input that was not compared, or only partly.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Omission {
    pub cluster: String,
    pub why: String,
    /// Whether its inputs have changed, so that machines may roll although none is listed.
    pub may_hide_change: bool,
}

impl Diff {
    /// Whether any machine can be replaced or removed, in a given Cluster or in a generated one.
    pub fn may_replace_machines(&self) -> bool {
        let mut omissions = self.not_compared.iter();
        !self.rollouts.is_empty()
            || self.notices().any(|notice| notice.may_replace_machines)
            || omissions.any(|omission| omission.may_hide_change)
    }

    /// The notices about classes, and then those about Clusters.
    pub fn notices(&self) -> impl Iterator<Item = &Notice> {
        self.classes.iter().chain(&self.problems)
    }

    /// Replaces the secrets in all messages and values.
    pub fn mask(&mut self, secrets: &Secrets) {
        if secrets.is_empty() {
            return;
        }
        for notice in self.classes.iter_mut().chain(&mut self.problems) {
            notice.mask(secrets);
        }
        for change in &mut self.changes {
            for field in &mut change.fields {
                field.mask(secrets);
            }
        }
    }
}

impl Notice {
    /// A notice about a change that breaks nothing.
    pub(super) fn harmless(location: Location, message: impl Into<String>) -> Notice {
        Notice {
            breaking: false,
            message: message.into(),
            file: location.file.to_string(),
            line: location.line,
            class: None,
            clusters: Vec::new(),
            fields: Vec::new(),
            example: None,
            may_replace_machines: false,
            location,
        }
    }

    pub(super) fn breaking(location: Location, message: impl Into<String>) -> Notice {
        Notice::harmless(location, message).breaking_if(true)
    }

    /// A notice for a new finding. It is breaking if the finding is an error.
    pub(super) fn of(finding: &Diagnostic) -> Notice {
        Notice::harmless(finding.location.clone(), finding.message())
            .breaking_if(finding.is_error())
    }

    pub(super) fn breaking_if(self, breaking: bool) -> Notice {
        Notice { breaking, ..self }
    }

    fn mask(&mut self, secrets: &Secrets) {
        self.message = secrets.mask_text(&self.message);
        for field in &mut self.fields {
            field.mask(secrets);
        }
        if let Some(example) = &mut self.example {
            *example = secrets.mask_value(example);
        }
    }
}
