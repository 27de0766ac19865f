//! Tags from class files.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::route::Call;
use crate::analysis::in_pool;
use crate::analysis::{Analysis, Settings};
use crate::capi::patcher::filter::{Allowance, Request};
use crate::capi::patcher::protocol::Hook;
use crate::capi::usage::AnalyzedClass;
use crate::input::Input;
use crate::value::placeholder;

/// All that is kept of the classes.
#[derive(Default)]
pub struct ClassTags {
    classes: Vec<Tagged>,
    /// What is wrong with the files. Classes that it does not touch are served all the same.
    pub faults: BTreeSet<String>,
}

struct Tagged {
    name: String,
    namespace: Option<String>,
    handlers: Vec<(Hook, String, Result<Arc<Allowance>, String>)>,
}

impl ClassTags {
    pub fn load(inputs: &[Input], settings: &Settings) -> ClassTags {
        let analysis = in_pool(|| Analysis::load(inputs, settings.clone()));
        let classes: Vec<Tagged> = analysis.classes.all.iter().map(Tagged::of).collect();
        let outcome = analysis.load_findings(Vec::new());
        let of_tags = classes
            .iter()
            .flat_map(|class| &class.handlers)
            .filter_map(|(.., it)| it.clone().err());
        let of_files = outcome
            .diagnostics
            .iter()
            .map(|it| format!("{}: {}", it.location, it.message()));
        let nothing = classes
            .is_empty()
            .then(|| "found no ClusterClass".to_owned());
        ClassTags {
            faults: of_tags
                .chain(of_files)
                .chain(outcome.unreadable)
                .chain(nothing)
                .collect(),
            classes,
        }
    }

    pub fn count(&self) -> usize {
        self.classes.len()
    }

    pub fn allowance(&self, call: &Call, request: &Request) -> Result<Arc<Allowance>, String> {
        let class = self.class_for(call, request)?;
        class.allowance(call).cloned().unwrap_or_else(|| {
            Err(format!(
                "no patch of class `{}` has this handler",
                class.name
            ))
        })
    }

    /// The class that the request names. A request that names none can be for the only class with its handler.
    fn class_for(&self, call: &Call, request: &Request) -> Result<&Tagged, String> {
        let Some((name, namespace)) = request.class() else {
            return match self
                .classes
                .iter()
                .filter(|class| class.allowance(call).is_some())
                .collect::<Vec<_>>()[..]
            {
                [only] => Ok(only),
                _ => Err("the request's `builtin` names no class".to_owned()),
            };
        };
        let fits = |class: &&Tagged| {
            let mut namespaces = class.namespace.iter().zip(&namespace);
            placeholder::may_equal(&class.name, &name)
                && namespaces.all(|(own, its)| placeholder::may_equal(own, its))
        };
        let exactness = |class: &&Tagged| (class.name == name, class.namespace == namespace);
        let best = self
            .classes
            .iter()
            .filter(fits)
            .map(|class| exactness(&class))
            .max();
        let title = || {
            format!(
                "`{}{name}`",
                namespace
                    .as_ref()
                    .map(|it| format!("{it}/"))
                    .unwrap_or_default()
            )
        };
        match self
            .classes
            .iter()
            .filter(fits)
            .filter(|class| Some(exactness(class)) == best)
            .collect::<Vec<_>>()[..]
        {
            [only] => Ok(only),
            [] => Err(format!("class {} is not among the class files", title())),
            _ => Err(format!("several classes in the files may be {}", title())),
        }
    }
}

impl Tagged {
    fn of(analyzed: &AnalyzedClass) -> Tagged {
        let (class, mut handlers) = (&analyzed.class, Vec::new());
        for hook in [Hook::GeneratePatches, Hook::ValidateTopology] {
            let named = || {
                class
                    .patches
                    .iter()
                    .filter_map(|patch| Some((hook.handler(patch.external.as_ref()?)?, patch)))
            };
            for (handler, patch) in named() {
                let allowance = Allowance::of(analyzed, &patch.name).map(Arc::new);
                handlers.push((
                    hook,
                    handler.to_owned(),
                    allowance.map_err(|error| error.to_string()),
                ));
            }
        }
        Tagged {
            name: class.name().to_owned(),
            namespace: class.document.namespace().map(str::to_owned),
            handlers,
        }
    }

    fn allowance(&self, call: &Call) -> Option<&Result<Arc<Allowance>, String>> {
        let found = self
            .handlers
            .iter()
            .find(|(hook, name, _)| *hook == call.hook && name.eq_ignore_ascii_case(call.handler));
        found.map(|(.., allowance)| allowance)
    }
}
