//! Checks where a Cluster has overrides, for a validating webhook.
//!
//! These checks give an error exactly where the policy from `varscope policy` denies a request.
//! They neither validate values nor render, which Cluster API does itself.

use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use super::class::ClusterClass;
use super::cluster_check::nothing_checked;
use super::input::{object_name, text_input, trimmed_cluster};
use crate::analysis::{Analysis, in_pool};
use crate::capi::model::{Class, Cluster, MachineGroup, PlaceKind};
use crate::capi::rules::coverage::not_checked;
use crate::capi::rules::{ClusterContext, scopes};
use crate::capi::topology::Values;
use crate::finding::{Diagnostic, Secrets, Suppressions};
use crate::input::Document;
use crate::value::TextMode;
use crate::yaml::emit;

/// Identifies an override across an update. Its value is not part of this, because Cluster API's
/// webhook changes old values whenever the class gains a default.
#[derive(PartialEq, Eq, Hash)]
struct OverrideKey<'a> {
    kind: PlaceKind,
    /// A group that changes its worker class starts afresh, as that can take it out of a scope.
    worker_class: &'a str,
    group: &'a str,
    variable: &'a str,
}

impl<'a> OverrideKey<'a> {
    fn new(group: &MachineGroup<'a>, variable: &'a str) -> OverrideKey<'a> {
        OverrideKey {
            kind: group.kind,
            worker_class: group.class,
            group: group.name,
            variable,
        }
    }
}

impl ClusterClass {
    /// Checks only the overrides of one Cluster, such as the `object` of a CREATE request.
    ///
    /// An override outside its scope is an error, and one that is likely a mistake is a warning.
    /// Values are not validated and nothing is rendered, so this is several times faster than
    /// [`check_object`](Self::check_object). Like that method, it gives an error for an object that
    /// is not a Cluster of this class, and for a class with an invalid tag.
    ///
    /// Use [`Diagnostic::field_path`] to locate a finding. Its line has no meaning to the caller.
    pub fn check_overrides(&self, cluster: &Json) -> Vec<Diagnostic> {
        self.check_new_overrides(None, cluster)
    }

    /// Checks the overrides in an update of a Cluster, as the policy from `varscope policy` does.
    ///
    /// It is like [`check_overrides`](Self::check_overrides) on `new`, but allows an out-of-scope
    /// override that the same machine group has in `old`. An update that leaves `spec.topology`
    /// alone, or whose Cluster is being deleted, has no findings at all. So nothing can block the
    /// removal of a finalizer.
    pub fn check_update(&self, old: &Json, new: &Json) -> Vec<Diagnostic> {
        if is_exempt_update(old, new) {
            return Vec::new();
        }
        self.check_new_overrides(Some(old), new)
    }

    fn check_new_overrides(&self, old: Option<&Json>, new: &Json) -> Vec<Diagnostic> {
        let file = object_name(new);
        let findings = in_pool(|| {
            let old = old.and_then(|old| {
                Document::generated("old", &trimmed_cluster(old), TextMode::Literal)
            });
            let old = old.as_ref().and_then(|old| self.read_own_cluster(old));

            let new = self.read_document(&file, new)?;
            let new = self.read_own_cluster(&new)?;
            Some(self.override_findings(old.as_ref(), new))
        });

        if let Some(findings) = findings {
            return findings;
        }
        let reason = format!("the object is not a Cluster of class `{}`", self.name());
        vec![nothing_checked(&file, &reason)]
    }

    /// Reads a Cluster into a document whose findings have field paths.
    fn read_document(&self, file: &str, cluster: &Json) -> Option<Document> {
        // Block YAML takes the parser's fast path, which is several times faster than JSON.
        let text = emit::to_string(&trimmed_cluster(cluster));
        let index = Analysis::read(&[text_input(file, &text)], &self.live_settings());
        let (mut documents, _) = index.collect("Cluster", |_| true);
        documents.pop()
    }

    /// Returns the Cluster in a document, if it uses this class.
    fn read_own_cluster<'a>(&self, document: &'a Document) -> Option<Cluster<'a>> {
        let cluster = Cluster::read(document)?;
        let candidates = self.analysis.classes.candidates(&cluster);
        if candidates.classes.is_empty() {
            return None;
        }
        Some(cluster)
    }

    fn override_findings(&self, old: Option<&Cluster>, mut new: Cluster) -> Vec<Diagnostic> {
        let analyzed = self.analyzed();
        let class = &analyzed.class;
        if let Some(old) = old {
            remove_inherited_violations(class, old, &mut new);
        }

        let values = Values::of(class, &new);
        let context = ClusterContext {
            class,
            usage: &analyzed.usage,
            cluster: &new,
            values: &values,
        };
        let mut unfiltered = unknown_worker_class_errors(class, &new);
        for hook in scopes::CHECKS.iter().filter_map(|check| check.on_cluster) {
            hook(&context, &mut unfiltered);
        }

        let rule_levels = self.analysis.suppressions();
        // This Cluster's passwords are kept apart, since the class outlives it.
        let secrets = Secrets::default();
        values.add_passwords(class, new.text_mode(), &secrets);
        let mut findings = Vec::new();
        for finding in unfiltered {
            if let Some(mut finding) = rule_levels.apply(finding) {
                secrets.mask_finding(&mut finding);
                findings.push(finding);
            }
        }
        findings.sort_by(Diagnostic::order);
        findings.extend(self.tag_errors());
        findings
    }
}

/// Whether an update is admitted without looking at its overrides.
pub(super) fn is_exempt_update(old: &Json, new: &Json) -> bool {
    let is_being_deleted = !old["metadata"]["deletionTimestamp"].is_null();
    let keeps_topology = old["spec"]["topology"] == new["spec"]["topology"];
    old.is_object() && (is_being_deleted || keeps_topology)
}

/// Removes the out-of-scope overrides that `old` already has, so that no rule reports them.
fn remove_inherited_violations(class: &Class, old: &Cluster, new: &mut Cluster) {
    let mut inherited = FxHashSet::default();
    for group in &old.groups {
        for value in &group.overrides {
            if is_out_of_scope(class, group, value.name) {
                inherited.insert(OverrideKey::new(group, value.name));
            }
        }
    }

    for group in &mut new.groups {
        let mut overrides = std::mem::take(&mut group.overrides);
        overrides.retain(|value| !inherited.contains(&OverrideKey::new(group, value.name)));
        group.overrides = overrides;
    }
}

/// Reports the overrides outside their scope on groups whose worker class the class lacks.
///
/// The rules skip such a group, since Cluster API rejects it. But a webhook's copy of the class may
/// be older than the one in the management cluster.
fn unknown_worker_class_errors(class: &Class, cluster: &Cluster) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for group in &cluster.groups {
        if class.place_id(group.kind, group.class).is_some() {
            continue;
        }
        for value in &group.overrides {
            if is_out_of_scope(class, group, value.name) {
                let message = format!(
                    "{} has the unknown worker class `{}`, which is outside the scope of `{}`",
                    group.title(),
                    group.class,
                    value.name
                );
                let location = cluster.document.locate(value.name_span);
                errors.push(not_checked::RULE.error(location, message));
            }
        }
    }
    errors
}

fn is_out_of_scope(class: &Class, group: &MachineGroup, variable: &str) -> bool {
    class
        .variable(variable)
        .and_then(|variable| variable.scope.as_ref())
        .is_some_and(|scope| !scope.allows_override(group.kind, group.class))
}
