//! How a rule joins the registry: the hooks that it has, and how its findings relate to others.

use std::collections::BTreeSet;

use super::cluster_context::ClusterContext;
use super::render_failure::RenderFailure;
use crate::capi::model::{Class, ValidatedObject};
use crate::capi::topology::Rendering;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};

type ClassHook = fn(&AnalyzedClass, &mut Vec<Diagnostic>);
type ClusterHook = fn(&ClusterContext, &mut Vec<Diagnostic>);
type WrittenHook = fn(&ValidatedObject, &mut Vec<Diagnostic>);
type RenderedHook = fn(&ClusterContext, &Rendering, &mut Vec<Diagnostic>);
type FleetHook = fn(&Class, &BTreeSet<[u64; 3]>, &mut Vec<Diagnostic>);
type FailureHook = fn(&Class, &RenderFailure) -> Option<Diagnostic>;

/// A rule together with the hooks that implement it.
pub struct Check {
    pub rule: &'static Rule,
    /// Whether an error of this rule means that Cluster API does not admit the object.
    pub blocks_admission: bool,
    pub predicts: Predicts,
    pub same_line: SameLine,
    pub on_class: Option<ClassHook>,
    pub on_cluster: Option<ClusterHook>,
    pub on_written: Option<WrittenHook>,
    pub on_rendered: Option<RenderedHook>,
    pub on_failure: Option<FailureHook>,
    pub on_fleet: Option<FleetHook>,
}

/// The rendering failures that a rule's findings explain.
///
/// Such a failure at the same location is merged into the finding instead of getting its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Predicts {
    Nothing,
    /// The read finds no value, or the template fails there.
    AnyFailure,
    /// The template fails on a value's type. Only an error also explains an absent value.
    TypeFailure,
}

/// What happens when the check of a manifest reports a line that already has a finding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SameLine {
    /// This rule's finding is dropped if the line is already rejected.
    Drop,
    /// This rule's finding is reported even if the line is already rejected.
    Keep,
    /// This rule's finding replaces later ones on its line, and takes their severity if higher.
    Absorb,
}

impl Check {
    /// A check with no hooks.
    pub const fn new(rule: &'static Rule) -> Check {
        Check {
            rule,
            blocks_admission: false,
            predicts: Predicts::Nothing,
            same_line: SameLine::Drop,
            on_class: None,
            on_cluster: None,
            on_written: None,
            on_rendered: None,
            on_failure: None,
            on_fleet: None,
        }
    }

    pub const fn blocks_admission(mut self) -> Check {
        self.blocks_admission = true;
        self
    }

    pub const fn predicts(mut self, predicts: Predicts) -> Check {
        self.predicts = predicts;
        self
    }

    pub const fn same_line(mut self, same_line: SameLine) -> Check {
        self.same_line = same_line;
        self
    }

    /// Runs `hook` once for each class.
    pub const fn on_class(mut self, hook: ClassHook) -> Check {
        self.on_class = Some(hook);
        self
    }

    /// Runs `hook` for each Cluster whose class was found.
    pub const fn on_cluster(mut self, hook: ClusterHook) -> Check {
        self.on_cluster = Some(hook);
        self
    }

    /// Runs `hook` on the manifest of each class, Cluster and template.
    pub const fn on_written(mut self, hook: WrittenHook) -> Check {
        self.on_written = Some(hook);
        self
    }

    /// Runs `hook` on the patched templates of each admitted Cluster. An error from the hook means
    /// that the controller fails on that Cluster.
    pub const fn on_rendered(mut self, hook: RenderedHook) -> Check {
        self.on_rendered = Some(hook);
        self
    }

    /// Runs `hook` last on each class, with the concrete Kubernetes versions of its Clusters and
    /// all its findings so far.
    pub const fn on_fleet(mut self, hook: FleetHook) -> Check {
        self.on_fleet = Some(hook);
        self
    }

    /// Offers each rendering problem to `hook`, which returns `None` for those of other rules.
    pub const fn on_failure(mut self, hook: FailureHook) -> Check {
        self.on_failure = Some(hook);
        self
    }
}
