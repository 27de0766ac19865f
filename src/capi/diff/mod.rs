//! Compares two states of a repository: the classes themselves, and what the controller would do to each Cluster.

mod class;
mod cluster;
mod definitions;
mod effects;
mod fields;
mod gather;
mod known;
mod pairing;
mod sample_clusters;
mod settings;
mod unread;
mod update;

use std::collections::BTreeSet;

use serde::Serialize;

use super::Classes;
use crate::finding::fingerprint::Tolerance;
use crate::finding::{Diagnostic, Secrets};
use crate::text::Location;
use crate::value::Value;
pub use class::pairs;
pub use cluster::Comparer;
pub use effects::Effect;
pub use fields::{Field, differences};
pub use gather::Gathered;

pub use pairing::Earlier;
pub use sample_clusters::{Trial, samples, trials_on};
pub use unread::{SideInputs, Unread};

use super::reconcile::Options;

/// One of the two states.
#[derive(Clone, Copy)]
pub struct DiffSide<'a> {
    pub classes: &'a Classes,
    pub options: Options<'a>,
    /// What the names of its own files start with, and those of the other side do not.
    pub root: &'a str,
}

impl DiffSide<'_> {
    fn within<'f>(&self, file: &'f str) -> &'f str {
        file.strip_prefix(self.root).unwrap_or(file)
    }
}

/// `schemas/diff.json` describes it.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diff {
    pub breaks: bool,
    pub classes: Vec<Notice>,
    /// What is newly wrong with Clusters.
    pub problems: Vec<Notice>,
    pub changes: Vec<Change>,
    pub rollouts: Vec<Rollout>,
    pub compared: usize,
    pub not_compared: Vec<Omission>,
    pub notes: BTreeSet<String>,
}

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
    /// A made-up Cluster whose machines roll.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<Value>,
    #[serde(skip)]
    pub location: Location,
}

impl Notice {
    fn new(breaking: bool, location: Location, message: impl Into<String>) -> Notice {
        let (file, line, message) = (location.file.to_string(), location.line, message.into());
        Notice {
            breaking,
            message,
            file,
            line,
            class: None,
            clusters: Vec::new(),
            fields: Vec::new(),
            example: None,
            location,
        }
    }

    fn mask(&mut self, secrets: &Secrets) {
        self.message = secrets.mask_text(&self.message);
        self.fields.iter_mut().for_each(|field| field.mask(secrets));
        self.example = self
            .example
            .take()
            .map(|example| secrets.mask_value(&example));
    }

    fn of(finding: &Diagnostic) -> Notice {
        Notice::new(
            finding.is_error(),
            finding.location.clone(),
            finding.message(),
        )
    }
}

/// The same changed fields, wherever they occur on one object of one place.
#[derive(Serialize)]
pub struct Change {
    pub template: String,
    pub effect: Effect,
    pub fields: Vec<Field>,
    pub clusters: Vec<Affected>,
}

#[derive(Serialize)]
pub struct Affected {
    pub name: String,
    pub targets: Vec<String>,
}

/// Clusters in which the same machine groups roll or go.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rollout {
    pub clusters: Vec<String>,
    pub rolls: Vec<String>,
    pub may_roll: Vec<String>,
    pub deletes: Vec<String>,
}

/// A Cluster, or a part of one, that was not compared.
#[derive(Serialize)]
pub struct Omission {
    pub cluster: String,
    pub why: String,
    /// Whether its inputs have changed, so that its machines may roll unseen.
    #[serde(skip)]
    pub may_hide_change: bool,
}

impl Diff {
    /// Whether any machine can be replaced or deleted, in a given Cluster or in a generated one.
    pub fn may_replace_machines(&self) -> bool {
        !self.rollouts.is_empty()
            || self.classes.iter().any(|notice| notice.example.is_some())
            || self
                .not_compared
                .iter()
                .any(|omission| omission.may_hide_change)
    }

    pub fn mask(&mut self, secrets: &Secrets) {
        if secrets.is_empty() {
            return;
        }
        self.classes
            .iter_mut()
            .chain(&mut self.problems)
            .for_each(|notice| notice.mask(secrets));
        self.changes
            .iter_mut()
            .flat_map(|change| &mut change.fields)
            .for_each(|field| field.mask(secrets));
    }
}

/// How far the findings on two versions of the same objects may differ and still be the same.
fn tolerance<'a>(
    old_versions: impl IntoIterator<Item = &'a str>,
    new_versions: impl IntoIterator<Item = &'a str>,
) -> Tolerance {
    Tolerance {
        // A template is immutable, so a change to it comes with a new name.
        renamed_objects: true,
        moved_fields: BTreeSet::from_iter(old_versions) != BTreeSet::from_iter(new_versions),
    }
}
