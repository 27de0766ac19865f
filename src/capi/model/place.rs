//! The places of a class, and the templates that each place has.
//!
//! A *place* is something that a patch's selector can select: the infrastructure cluster, the
//! control plane, or one worker class.

use std::ops::Range;

use super::fields::SpannedText;
use super::ids::PlaceId;
use super::stored::StoredTemplate;
use crate::capi::api::Crd;
use crate::lang::gotemplate::{self, Template};
use crate::text::Span;
use crate::value::{TextMode, Value, placeholder};
use crate::yaml::Node;

/// The four kinds of place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum PlaceKind {
    InfrastructureCluster,
    ControlPlane,
    MachineDeployment,
    MachinePool,
}

impl PlaceKind {
    pub const WORKERS: [PlaceKind; 2] = [PlaceKind::MachineDeployment, PlaceKind::MachinePool];

    /// Returns its name in the names of places, in scope tags and in `builtin`.
    pub fn name(self) -> &'static str {
        match self {
            PlaceKind::InfrastructureCluster => "infrastructureCluster",
            PlaceKind::ControlPlane => "controlPlane",
            PlaceKind::MachineDeployment => "machineDeployment",
            PlaceKind::MachinePool => "machinePool",
        }
    }

    /// Returns its name in messages.
    pub fn title(self) -> &'static str {
        match self {
            PlaceKind::InfrastructureCluster => "infrastructure cluster",
            PlaceKind::ControlPlane => "control plane",
            PlaceKind::MachineDeployment => "MachineDeployment",
            PlaceKind::MachinePool => "MachinePool",
        }
    }

    /// Returns the field of `workers` that lists this kind of worker.
    pub fn list_field(self) -> &'static str {
        match self {
            PlaceKind::MachinePool => "machinePools",
            _ => "machineDeployments",
        }
    }

    pub fn is_worker(self) -> bool {
        PlaceKind::WORKERS.contains(&self)
    }
}

/// The infrastructure cluster, the control plane or one worker class of a ClusterClass.
pub struct Place {
    pub kind: PlaceKind,
    /// The name of the worker class. Empty for the other kinds.
    pub class: SpannedText,
    /// For example `controlPlane` or `machineDeployment:gpu`.
    pub name: String,
    /// Indices into the class's templates.
    pub templates: Range<usize>,
    /// The labels and annotations that the class gives to the objects of this place.
    pub metadata: Value,
    /// The template for the names of those objects, and the result of parsing it.
    pub naming: Option<(Node, Result<Template, gotemplate::Error>)>,
}

/// The role that a template has in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TemplateRole {
    /// The infrastructure cluster or the control plane itself.
    Main,
    /// The bootstrap configuration of a worker's machines.
    Bootstrap,
    /// The infrastructure of the machines of a worker or of the control plane.
    Infrastructure,
}

/// A reference from a class to a template.
pub struct TemplateRef {
    pub place: PlaceId,
    pub role: TemplateRole,
    pub api_version: SpannedText,
    pub kind: SpannedText,
    pub name: SpannedText,
    pub span: Span,
    /// The template, if it is among the inputs.
    pub stored: Option<StoredTemplate>,
}

impl TemplateRef {
    /// Returns the CRD of the template.
    pub fn crd(&self) -> Option<&Crd> {
        self.stored.as_ref()?.crd.as_ref()
    }

    /// Returns the CRD of the object that is created from the template.
    pub fn instance_crd(&self) -> Option<&Crd> {
        self.stored.as_ref()?.instance_crd.as_ref()
    }
}

/// Whether the name of a worker class matches a pattern, which may start or end with a `*`.
pub fn matches_pattern(pattern: &str, class: &str, text_mode: TextMode) -> bool {
    // One placeholder can be spelled in several ways.
    if text_mode.has_placeholder(pattern) {
        return matches_as_written(
            &placeholder::without_defaults(pattern),
            &placeholder::without_defaults(class),
        );
    }
    matches_as_written(pattern, class)
}

fn matches_as_written(pattern: &str, class: &str) -> bool {
    let suffix = pattern.strip_prefix('*');
    let prefix = pattern.strip_suffix('*');
    pattern == class
        || suffix.is_some_and(|suffix| class.ends_with(suffix))
        || prefix.is_some_and(|prefix| class.starts_with(prefix))
}
