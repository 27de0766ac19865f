//! Scope tags that come from class files (`--classes`).

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::error::RequestError;
use super::route::Call;
use crate::analysis::{Analysis, Settings, in_pool};
use crate::capi::patcher::filter::{Allowance, ClassRef, FilterError, Request};
use crate::capi::patcher::protocol::Hook;
use crate::capi::usage::AnalyzedClass;
use crate::input::Input;
use crate::value::placeholder;

/// The tags of all classes in the files.
#[derive(Default)]
pub struct ClassTags {
    classes: Vec<TaggedClass>,
    /// The log lines for what is wrong with the files. Unaffected classes are still served.
    pub errors: BTreeSet<String>,
}

/// What the proxy keeps of one class.
struct TaggedClass {
    name: String,
    namespace: Option<String>,
    /// The filtered hooks that its patches name, each with its handler.
    handlers: Vec<(Hook, String)>,
    policy: Result<Arc<Allowance>, FilterError>,
}

impl ClassTags {
    pub fn load(paths: &[PathBuf], settings: &Settings) -> ClassTags {
        let inputs: Vec<Input> = paths.iter().cloned().map(Input::Path).collect();
        let analysis = in_pool(|| Analysis::load(&inputs, settings.clone()));
        let classes: Vec<TaggedClass> = analysis.classes.all.iter().map(TaggedClass::new).collect();

        let findings = analysis.load_findings(Vec::new());
        let mut errors = BTreeSet::from_iter(findings.unreadable);
        for finding in &findings.diagnostics {
            errors.insert(format!("{}: {}", finding.location, finding.message()));
        }
        for class in &classes {
            if let Err(error) = &class.policy
                && !class.handlers.is_empty()
            {
                errors.insert(error.to_string());
            }
        }
        if classes.is_empty() {
            errors.insert("found no ClusterClass".to_owned());
        }

        ClassTags { classes, errors }
    }

    pub fn class_count(&self) -> usize {
        self.classes.len()
    }

    /// Returns the scopes of the class that a request is for.
    pub fn policy_for(
        &self,
        call: &Call,
        request: &Request,
    ) -> Result<Arc<Allowance>, RequestError> {
        let class = match request.class_ref() {
            Some(class_ref) => self.class_named(class_ref)?,
            None => self.only_class_with_handler(call)?,
        };
        if !class.has_handler(call) {
            return Err(RequestError::UnknownHandler {
                class: class.name.clone(),
            });
        }
        Ok(class.policy.clone()?)
    }

    fn only_class_with_handler(&self, call: &Call) -> Result<&TaggedClass, RequestError> {
        let mut classes = self.classes.iter().filter(|class| class.has_handler(call));
        match (classes.next(), classes.next()) {
            (Some(only), None) => Ok(only),
            _ => Err(RequestError::NoClassNamed),
        }
    }

    fn class_named(&self, class_ref: ClassRef) -> Result<&TaggedClass, RequestError> {
        let mut classes: Vec<&TaggedClass> = self.classes.iter().collect();
        classes.retain(|class| class.may_be(&class_ref));

        // An exact name or namespace wins over a placeholder or an absent namespace.
        let exactness = |class: &&TaggedClass| {
            let has_name = class.name == class_ref.name;
            (has_name, class.namespace == class_ref.namespace)
        };
        let best = classes.iter().map(exactness).max();
        classes.retain(|class| Some(exactness(class)) == best);

        match classes[..] {
            [only] => Ok(only),
            [] => Err(RequestError::UnknownClass(class_ref)),
            _ => Err(RequestError::AmbiguousClass(class_ref)),
        }
    }
}

impl TaggedClass {
    fn new(analyzed: &AnalyzedClass) -> TaggedClass {
        let class = &analyzed.class;
        let mut handlers = Vec::new();
        for patch in &class.patches {
            for hook in [Hook::GeneratePatches, Hook::ValidateTopology] {
                if let Some(handler) = hook.handler(patch) {
                    handlers.push((hook, handler.to_owned()));
                }
            }
        }

        TaggedClass {
            name: class.name().to_owned(),
            namespace: class.document.namespace().map(str::to_owned),
            handlers,
            policy: Allowance::for_class(analyzed).map(Arc::new),
        }
    }

    fn may_be(&self, class_ref: &ClassRef) -> bool {
        let namespace_matches = match (&self.namespace, &class_ref.namespace) {
            (Some(actual), Some(wanted)) => placeholder::may_equal(actual, wanted),
            _ => true,
        };
        namespace_matches && placeholder::may_equal(&self.name, &class_ref.name)
    }

    fn has_handler(&self, call: &Call) -> bool {
        // The Runtime SDK's client writes the handler in lower case in the path.
        self.handlers
            .iter()
            .any(|(hook, name)| *hook == call.hook && name.eq_ignore_ascii_case(call.handler))
    }
}
