//! Lets the renderer call patchers, each with only what its scopes allow.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::protocol::{Failure, Hook};
use super::{HookRequest, Registry, filter, response};
use crate::capi::Classes;
use crate::capi::model::Cluster;
use crate::capi::reconcile::{Options, Reconciler, Verdict};
use crate::capi::rules::{self, tags::scope_invalid};
use crate::capi::topology::{Item, PatcherFault, Patchers, Topology};
use crate::capi::usage::AnalyzedClass;
use crate::error::Error;
use crate::finding::{Diagnostic, Sieve};
use crate::value::{Value, placeholder};

/// By the name of the patch, and the namespace and name of the Cluster.
type Failures = BTreeMap<(String, String, String), Failure>;

pub struct Runner<'a> {
    registry: &'a Registry,
    classes: &'a Classes,
    /// Whether rules report faulty tags and stray overrides, so that the patcher need not fail for them too.
    is_lenient: bool,
    failures: Mutex<Failures>,
}

impl<'a> Runner<'a> {
    /// A request that `filter` refuses is a failure.
    pub fn strict(registry: &'a Registry, classes: &'a Classes) -> Runner<'a> {
        Runner {
            registry,
            classes,
            is_lenient: false,
            failures: Mutex::default(),
        }
    }

    pub fn lenient(registry: &'a Registry, classes: &'a Classes) -> Runner<'a> {
        Runner {
            is_lenient: true,
            ..Runner::strict(registry, classes)
        }
    }

    /// `None` when no patcher is named.
    pub fn patchers(&self) -> Option<&dyn Patchers> {
        (!self.registry.0.is_empty()).then_some(self)
    }

    /// Takes a Cluster up to the call of a hook, or says why it does not get there. What the request lacks is added to
    /// `notes`.
    pub fn hook_request(
        &self,
        analyzed: &AnalyzedClass,
        cluster: &Cluster,
        patch: usize,
        hook: Hook,
        sieve: &dyn Sieve,
        notes: &mut BTreeSet<String>,
    ) -> Result<HookRequest, Vec<Diagnostic>> {
        let class = &analyzed.class;
        let before_patch = Some(if hook == Hook::ValidateTopology {
            class.patches.len()
        } else {
            patch
        });
        let options = Options {
            patchers: self.patchers(),
            before_patch,
            ..Options::new(sieve)
        };
        let state = Reconciler::new(self.classes, options).with_class(analyzed, cluster);
        let mut obstacles = state.class_refusals();
        match state.verdict {
            Verdict::Reconciles if obstacles.is_empty() => {}
            _ => {
                obstacles.extend(
                    state
                        .findings
                        .iter()
                        .filter(|finding| rules::is_refusal(finding))
                        .cloned(),
                );
                obstacles.extend(state.patch_findings(cluster));
                return Err(obstacles);
            }
        }
        notes.extend(state.omissions());
        let topology = Topology {
            class,
            cluster,
            values: &state.values,
        };
        Ok(HookRequest::new(
            topology,
            &class.patches[patch],
            hook,
            &state.rendering.items,
        ))
    }

    /// Fails if a patcher broke in either run, or refused a Cluster in both. A comparison would take the same failure
    /// on both sides for no change.
    pub fn require_comparable(old: &Runner, new: &Runner) -> Result<(), Error> {
        let (old, new) = (old.failures(), new.failures());
        let mut all = new.iter().chain(old.iter());
        let is_fatal = |key, failure: &Failure| {
            !matches!(failure, Failure::Refused(_))
                || (old.contains_key(key) && new.contains_key(key))
        };
        all.find(|(key, failure)| is_fatal(*key, failure)).map_or(
            Ok(()),
            |((patch, _, cluster), failure)| {
                Err(Error::input(format!(
                    "on Cluster `{cluster}`, the patcher of `{patch}` {failure}"
                )))
            },
        )
    }

    fn failures(&self) -> MutexGuard<'_, Failures> {
        self.failures.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The templates after the answer, or `None` when the patch is skipped.
    fn call(
        &self,
        topology: Topology,
        patch: usize,
        hook: Hook,
        items: &[Item],
    ) -> Result<Option<Vec<Value>>, PatcherFault> {
        let patch = &topology.class.patches[patch];
        let analyzed = self
            .classes
            .all
            .iter()
            .find(|it| std::ptr::eq(&it.class, topology.class));
        let (Some(patcher), Some(analyzed)) = (self.registry.get(&patch.name), analyzed) else {
            return Ok(None);
        };
        let hook_request = HookRequest::new(topology, patch, hook, items);
        let not_called = |error: Error| Failure::Broken(format!("is not called: {error}"));
        let answer = match hook_request.filtered(analyzed, patch, hook) {
            Ok((request, strays)) if strays.is_empty() || self.is_lenient => {
                patcher.call(patch, hook, request)
            }
            Ok((_, strays)) => Err(not_called(filter::refusal(&strays))),
            Err(_) if self.is_lenient && has_untrusted_tag(analyzed) => return Ok(None),
            Err(error) => Err(not_called(error)),
        };
        let objects = answer.and_then(|answer| match hook {
            Hook::GeneratePatches => response::patched(&hook_request, &answer),
            _ => Ok(Vec::new()),
        });
        objects.map(Some).map_err(|failure| {
            let doubt = doubt(topology, items)
                .filter(|_| matches!(failure, Failure::Refused(_) | Failure::Unfit(_)));
            let (document, message) = (topology.cluster.document, failure.to_string());
            let key = (
                patch.name.to_string(),
                document.namespace().unwrap_or_default().into(),
                document.name().into(),
            );
            self.failures().insert(key, failure);
            PatcherFault { message, doubt }
        })
    }
}

fn has_untrusted_tag(analyzed: &AnalyzedClass) -> bool {
    let mut faults = Vec::new();
    scope_invalid::check(analyzed, &mut faults);
    !faults.is_empty()
        || analyzed
            .class
            .variables
            .iter()
            .any(|it| it.scope.is_none() && !it.spellings.is_empty())
}

/// How the request differs from the one that the controller would send.
fn doubt(
    Topology {
        class,
        cluster,
        values,
    }: Topology,
    items: &[Item],
) -> Option<&'static str> {
    let own = cluster.document.root.to_value();
    let mut sent = items
        .iter()
        .filter_map(|item| item.object.as_ref())
        .chain(values.top.iter().flatten())
        .chain([&own]);
    if class
        .templates
        .iter()
        .any(|template| template.stored.is_none())
    {
        Some("the request lacks templates that are not among the inputs")
    } else if items.iter().any(|item| item.unfinished) {
        Some("an earlier external patch did not run")
    } else {
        sent.any(placeholder::occurs_within)
            .then_some("the request holds a placeholder")
    }
}

impl Patchers for Runner<'_> {
    fn serves(&self, patch: &str) -> bool {
        self.registry.get(patch).is_some()
    }

    fn generate(
        &self,
        topology: Topology,
        patch: usize,
        items: &mut [Item],
    ) -> Result<bool, PatcherFault> {
        let Some(objects) = self.call(topology, patch, Hook::GeneratePatches, items)? else {
            return Ok(false);
        };
        for (item, patched) in items.iter_mut().zip(objects) {
            if let Some((object, spec)) = item
                .object
                .as_mut()
                .and_then(Value::as_map_mut)
                .zip(patched.get("spec"))
            {
                object.insert("spec", spec.clone());
            }
        }
        Ok(true)
    }

    fn validate(
        &self,
        topology: Topology,
        patch: usize,
        items: &[Item],
    ) -> Result<(), PatcherFault> {
        self.call(topology, patch, Hook::ValidateTopology, items)
            .map(drop)
    }
}
