//! Connects the renderer to the patchers. Each patcher gets only what the scopes allow.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::filter::{self, FilterPolicy};
use super::protocol::{Failure, Hook};
use super::registry::PatcherRegistry;
use super::request::HookRequest;
use super::response;
use crate::capi::Classes;
use crate::capi::model::{Class, Cluster, Patch};
use crate::capi::reconcile::{Options, Reconciler, Verdict};
use crate::capi::rules;
use crate::capi::topology::{Item, PatcherError, Patchers, Topology};
use crate::capi::usage::AnalyzedClass;
use crate::error::Error;
use crate::finding::{Diagnostic, Suppressions};
use crate::value::{Value, placeholder};

/// Calls patchers on behalf of the renderer, and remembers which calls failed.
pub struct PatcherRunner<'a> {
    registry: &'a PatcherRegistry,
    classes: &'a Classes,
    strictness: Strictness,
    failures: Mutex<BTreeMap<CallKey, Failure>>,
}

/// How a runner treats invalid tags and out-of-scope overrides.
#[derive(Clone, Copy, PartialEq)]
enum Strictness {
    /// The call fails.
    Strict,
    /// Rules report them, so the call need not fail too. An out-of-scope override is dropped, and
    /// an invalid tag skips the patch.
    Lenient,
}

/// Identifies the calls of one patch for one Cluster.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CallKey {
    patch: String,
    namespace: String,
    cluster: String,
}

/// One call that the topology controller makes while it reconciles a Cluster.
#[derive(Clone, Copy)]
pub struct HookCall<'a> {
    pub analyzed: &'a AnalyzedClass,
    pub cluster: &'a Cluster<'a>,
    /// The position of the patch in the class.
    pub patch_index: usize,
    pub hook: Hook,
}

impl<'a> PatcherRunner<'a> {
    /// Creates a runner whose call fails if `filter` would refuse the request.
    pub fn strict(registry: &'a PatcherRegistry, classes: &'a Classes) -> PatcherRunner<'a> {
        PatcherRunner {
            registry,
            classes,
            strictness: Strictness::Strict,
            failures: Mutex::default(),
        }
    }

    /// Creates a runner for a command whose rules report what `filter` would refuse.
    pub fn lenient(registry: &'a PatcherRegistry, classes: &'a Classes) -> PatcherRunner<'a> {
        PatcherRunner {
            strictness: Strictness::Lenient,
            ..PatcherRunner::strict(registry, classes)
        }
    }

    /// Returns this runner for the renderer to use, unless there are no patchers.
    pub fn patchers(&self) -> Option<&dyn Patchers> {
        if self.registry.is_empty() {
            return None;
        }
        Some(self)
    }

    /// Reconciles a Cluster up to a call, and returns the request of that call. The error holds
    /// the findings that stop the Cluster earlier. What the request lacks is added to `notes`.
    pub fn hook_request(
        &self,
        call: HookCall,
        suppressions: &dyn Suppressions,
        notes: &mut BTreeSet<String>,
    ) -> Result<HookRequest, Vec<Diagnostic>> {
        let class = &call.analyzed.class;
        // The controller calls every ValidateTopology hook after the last patch.
        let patches_to_apply = match call.hook {
            Hook::ValidateTopology => class.patches.len(),
            Hook::DiscoverVariables | Hook::GeneratePatches => call.patch_index,
        };
        let options = Options {
            patchers: self.patchers(),
            before_patch: Some(patches_to_apply),
            ..Options::new(suppressions)
        };
        let state = Reconciler::new(self.classes, options)
            .reconcile_with_class(call.analyzed, call.cluster);

        let mut errors = state.class_admission_errors();
        if state.verdict != Verdict::Reconciles || !errors.is_empty() {
            for finding in &state.findings {
                if rules::is_admission_error(finding) {
                    errors.push(finding.clone());
                }
            }
            errors.extend(state.patch_findings(call.cluster));
            return Err(errors);
        }

        notes.extend(state.omissions());
        let topology = Topology {
            class,
            cluster: call.cluster,
            values: &state.values,
        };
        let patch = &class.patches[call.patch_index];
        let items = &state.rendering.items;
        Ok(HookRequest::new(topology, patch, call.hook, items))
    }

    /// Checks that `diff` can compare two runs. It would take the same failure on both sides for
    /// "no change", so the only failure allowed is a Cluster that is refused on one side.
    pub fn require_comparable(old: &PatcherRunner, new: &PatcherRunner) -> Result<(), Error> {
        let old = old.failures();
        let new = new.failures();
        for (key, failure) in new.iter().chain(old.iter()) {
            let fails_on_both_sides = old.contains_key(key) && new.contains_key(key);
            if fails_on_both_sides || !matches!(failure, Failure::Refused { .. }) {
                return Err(failure_on_cluster(&key.cluster, &key.patch, failure));
            }
        }
        Ok(())
    }

    fn failures(&self) -> MutexGuard<'_, BTreeMap<CallKey, Failure>> {
        self.failures.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn analysis_of(&self, class: &Class) -> Option<&'a AnalyzedClass> {
        let mut all = self.classes.all.iter();
        all.find(|analyzed| std::ptr::eq(&analyzed.class, class))
    }

    /// Calls one hook. Returns the patched templates, which only GeneratePatches has, or `None` if
    /// the patch is skipped.
    fn call(
        &self,
        topology: Topology,
        patch: &Patch,
        hook: Hook,
        items: &[Item],
    ) -> Result<Option<Vec<Value>>, Failure> {
        let Some(patcher) = self.registry.get(&patch.name) else {
            return Ok(None);
        };
        let Some(analyzed) = self.analysis_of(topology.class) else {
            return Ok(None);
        };
        let is_lenient = self.strictness == Strictness::Lenient;

        let policy = match FilterPolicy::for_patch(analyzed, &patch.name) {
            Ok(policy) => policy,
            Err(error) if is_lenient && error.is_about_tags() => return Ok(None),
            Err(error) => return Err(not_called(error)),
        };
        let request = HookRequest::new(topology, patch, hook, items);
        let filtered = request.filter(&policy).map_err(not_called)?;
        if !is_lenient {
            filter::require_in_scope(&filtered.dropped).map_err(not_called)?;
        }

        let answer = patcher.call(patch, hook, filtered.json)?;
        if hook != Hook::GeneratePatches {
            return Ok(Some(Vec::new()));
        }
        response::apply(request.templates(), &answer).map(Some)
    }

    /// Remembers a failure for [`PatcherRunner::require_comparable`], and converts it for the
    /// renderer.
    fn record_failure(
        &self,
        topology: Topology,
        patch: &Patch,
        items: &[Item],
        failure: Failure,
    ) -> PatcherError {
        // Only these two can be the answer of a working patcher to an incomplete request.
        let doubt = match failure {
            Failure::Refused { .. } | Failure::InvalidPatch { .. } => {
                why_request_is_inexact(topology, items)
            }
            _ => None,
        };
        let message = failure.to_string();

        let cluster = topology.cluster.document;
        let key = CallKey {
            patch: patch.name.to_string(),
            namespace: cluster.namespace().unwrap_or_default().to_owned(),
            cluster: cluster.name().to_owned(),
        };
        self.failures().insert(key, failure);

        PatcherError {
            message,
            possible_cause: doubt,
        }
    }
}

impl Patchers for PatcherRunner<'_> {
    fn serves(&self, patch: &str) -> bool {
        self.registry.get(patch).is_some()
    }

    fn generate(
        &self,
        topology: Topology,
        patch: usize,
        items: &mut [Item],
    ) -> Result<bool, PatcherError> {
        let patch = &topology.class.patches[patch];
        let templates = match self.call(topology, patch, Hook::GeneratePatches, items) {
            Ok(Some(templates)) => templates,
            Ok(None) => return Ok(false),
            Err(failure) => return Err(self.record_failure(topology, patch, items, failure)),
        };

        for (item, patched) in items.iter_mut().zip(&templates) {
            if let Some(template) = &mut item.object {
                response::copy_kept_fields(patched, template, topology.class.release);
            }
        }
        Ok(true)
    }

    fn validate(
        &self,
        topology: Topology,
        patch: usize,
        items: &[Item],
    ) -> Result<(), PatcherError> {
        let patch = &topology.class.patches[patch];
        match self.call(topology, patch, Hook::ValidateTopology, items) {
            Ok(_) => Ok(()),
            Err(failure) => Err(self.record_failure(topology, patch, items, failure)),
        }
    }
}

/// Builds the error with which a command stops when it cannot do without a patcher's answer.
pub(super) fn failure_on_cluster(cluster: &str, patch: &str, failure: &Failure) -> Error {
    Error::input(format!(
        "on Cluster `{cluster}`, the patcher of `{patch}` {failure}"
    ))
}

fn not_called(cause: impl Into<Error>) -> Failure {
    Failure::NotCalled(Arc::new(cause.into()))
}

/// Says how the request differs from the one that the controller would send, if it does. A failure
/// on such a request may not happen in a management cluster.
fn why_request_is_inexact(topology: Topology, items: &[Item]) -> Option<&'static str> {
    let mut class_templates = topology.class.templates.iter();
    if class_templates.any(|template| template.stored.is_none()) {
        return Some("the request lacks templates that are not among the inputs");
    }
    if items.iter().any(|item| item.missed_external_patch) {
        return Some("an earlier external patch did not run");
    }

    let templates = items.iter().filter_map(|item| item.object.as_ref());
    let variables = topology.values.top_level.iter().flatten();
    let cluster = topology.cluster.document.root.to_value();
    if templates.chain(variables).any(placeholder::occurs_within)
        || placeholder::occurs_within(&cluster)
    {
        return Some("the request contains a placeholder");
    }
    None
}
