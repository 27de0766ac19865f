//! Scope tags that come from class files (`--classes`).

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use index_vec::IndexVec;

use super::error::RequestError;
use super::route::{Call, FILTERED_HOOKS};
use crate::analysis::{Analysis, Settings, in_pool};
use crate::capi::Classes;
use crate::capi::model::{Class, ClassId, Patch};
use crate::capi::patcher::filter::{FilterError, FilterPolicy, Request, candidate_classes};
use crate::input::Input;

/// The classes in the files, with their tags.
pub struct ClassTags {
    classes: Classes,
    policies: IndexVec<ClassId, Result<Arc<FilterPolicy>, FilterError>>,
    /// The log lines for what is wrong with the files. Unaffected classes are still served.
    pub errors: BTreeSet<String>,
}

impl Default for ClassTags {
    fn default() -> ClassTags {
        ClassTags::load(&[], &Settings::default())
    }
}

impl ClassTags {
    pub fn load(paths: &[PathBuf], settings: &Settings) -> ClassTags {
        let inputs: Vec<Input> = paths.iter().cloned().map(Input::Path).collect();
        let analysis = in_pool(|| Analysis::load(&inputs, settings.clone()));

        let findings = analysis.load_findings(Vec::new());
        let mut errors = BTreeSet::from_iter(findings.unreadable);
        for finding in &findings.diagnostics {
            errors.insert(format!("{}: {}", finding.location, finding.message()));
        }
        if analysis.classes.all.is_empty() {
            errors.insert("found no ClusterClass".to_owned());
        }

        let mut policies = IndexVec::new();
        for analyzed in &analysis.classes.all {
            let policy = FilterPolicy::for_class(analyzed).map(Arc::new);
            // The tags of a class that calls no extension do not concern the proxy.
            if let Err(error) = &policy
                && analyzed.class.patches.iter().any(has_filtered_hook)
            {
                errors.insert(error.to_string());
            }
            policies.push(policy);
        }

        ClassTags {
            classes: analysis.classes,
            policies,
            errors,
        }
    }

    pub fn class_count(&self) -> usize {
        self.classes.all.len()
    }

    /// Returns the scopes of the class that a request names, or else of the only class that has the
    /// called handler.
    pub fn policy_for(
        &self,
        call: &Call,
        request: &Request,
    ) -> Result<Arc<FilterPolicy>, RequestError> {
        let class_ref = request.class_ref();
        let makes_call = |class: &Class| has_handler(class, call);
        let candidates = candidate_classes(&self.classes, class_ref.as_ref(), makes_call);

        let analyzed = match (&candidates[..], class_ref) {
            (&[only], _) => only,
            (_, None) => return Err(RequestError::NoClassNamed),
            ([], Some(class_ref)) => return Err(RequestError::UnknownClass(class_ref)),
            (_, Some(class_ref)) => return Err(RequestError::AmbiguousClass(class_ref)),
        };
        if !makes_call(&analyzed.class) {
            return Err(RequestError::UnknownHandler {
                class: analyzed.class.name().to_owned(),
            });
        }
        Ok(self.policies[analyzed.id].clone()?)
    }
}

fn has_filtered_hook(patch: &Patch) -> bool {
    let mut hooks = FILTERED_HOOKS.iter();
    hooks.any(|hook| hook.extension(patch).is_some())
}

fn has_handler(class: &Class, call: &Call) -> bool {
    // The Runtime SDK's client writes the handler in lower case in the path.
    class
        .patches
        .iter()
        .filter_map(|patch| call.hook.handler(patch))
        .any(|handler| handler.eq_ignore_ascii_case(call.handler))
}
