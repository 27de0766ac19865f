//! Narrows a request to an external patcher, so that each template gets only the variables in its scope.

mod reader;
mod request;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use request::Request;
use request::Variable;

use crate::capi::model::{Class, Scope, builtins};
use crate::capi::rules::tags::scope_invalid;
use crate::capi::usage::AnalyzedClass;
use crate::error::{Error, ErrorKind, Result};
use crate::text::wording;
use crate::value::{Text, placeholder};

/// What one patch may be sent.
#[derive(Clone, Debug, Default)]
pub struct Allowance {
    pub scopes: FxHashMap<Text, Scope>,
    /// The variables that are known to have no scope.
    pub untagged: BTreeSet<Text>,
}

/// An override on an item outside its variable's scope. It holds no value, so it is safe to log.
#[derive(Clone, Debug)]
pub struct Stray {
    pub variable: String,
    pub scope: String,
    pub place: String,
    /// The object that the item belongs to, as `kind/name`.
    pub holder: String,
}

impl std::fmt::Display for Stray {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Stray {
            variable,
            scope,
            place,
            holder,
        } = self;
        write!(
            formatter,
            "`{variable}` has the scope `{scope}`, but is overridden on `{place}` ({holder})"
        )
    }
}

/// The error for a request that has strays.
pub fn refusal(strays: &[Stray]) -> Error {
    let mut lines: Vec<String> = strays.iter().map(Stray::to_string).collect();
    lines.dedup();
    Error::new(
        ErrorKind::OutOfScope,
        format!("refused the request: {}", lines.join("; ")),
    )
}

impl Allowance {
    /// Fails unless the class has the external patch, and every tag of the class can be trusted.
    pub fn of(analyzed: &AnalyzedClass, patch: &str) -> Result<Allowance> {
        let class = &analyzed.class;
        let external = || {
            class
                .patches
                .iter()
                .filter(|patch| patch.external.is_some())
        };
        if !external().any(|known| known.name.text == patch) {
            let known = wording::list(external().map(|patch| &patch.name));
            return Err(Error::input(format!(
                "class `{}` has no external patch `{patch}`; it has {known}",
                class.name()
            )));
        }
        let mut faults = Vec::new();
        scope_invalid::check(analyzed, &mut faults);
        let unsettled = class
            .variables
            .iter()
            .find(|variable| variable.scope.is_none() && !variable.spellings.is_empty());
        if let Some(fault) = faults.first() {
            return Err(Error::input(format!(
                "{}: {}",
                fault.location,
                fault.message()
            )));
        }
        if let Some(variable) = unsettled {
            let location = class.locate(variable.spellings[0].span);
            return Err(Error::input(format!(
                "{location}: the scope of `{}` is not known; fill in its placeholder",
                variable.name
            )));
        }
        let untagged = class
            .variables
            .iter()
            .filter(|it| it.scope.is_none())
            .map(|it| it.name.text.clone());
        Ok(Allowance {
            scopes: scopes_of(class),
            untagged: untagged.collect(),
        })
    }

    /// Filters the request in place. Overrides outside their scope are dropped from it, and returned.
    pub fn apply(&self, request: &mut Request) -> Result<Vec<Stray>> {
        self.apply_within(request, usize::MAX)
    }

    /// The same, but it fails once the copies for the items pass a number of bytes.
    pub fn apply_within<'a>(
        &self,
        request: &mut Request<'a>,
        most_copied: usize,
    ) -> Result<Vec<Stray>> {
        self.refuse_other_case(request)?;
        let copied = AtomicUsize::new(0);
        let scope_of = |it: &Variable| {
            self.scopes
                .get(&*it.name)
                .filter(|_| it.name != builtins::NAME)
        };

        let mut narrow = Vec::new();
        request.variables.retain(|variable| {
            let scope = scope_of(variable).filter(|scope| !scope.is_cluster_wide());
            narrow.extend(scope.map(|scope| (variable.clone(), scope)));
            scope.is_none()
        });
        let narrow_item = |item: &mut Request<'a>| {
            let mut strays = Vec::new();
            if narrow.is_empty()
                && !item
                    .variables
                    .iter()
                    .any(|variable| scope_of(variable).is_some())
            {
                return Ok(strays);
            }
            let (kind, class) = item.place()?;
            item.variables.retain(|variable| {
                let broken =
                    scope_of(variable).filter(|scope| !scope.allows_override(kind, &class));
                strays.extend(broken.map(|scope| Stray {
                    variable: variable.name.to_string(),
                    scope: scope.to_string(),
                    place: if kind.is_worker() {
                        format!("{}:{class}", kind.name())
                    } else {
                        kind.name().to_owned()
                    },
                    holder: String::new(),
                }));
                broken.is_none()
            });
            strays
                .iter_mut()
                .for_each(|stray| stray.holder = item.holder());
            let own = item.variables.len();
            for (variable, scope) in &narrow {
                if scope.allows_override(kind, &class)
                    && !item.variables[..own]
                        .iter()
                        .any(|it| it.name == variable.name)
                {
                    if copied.fetch_add(variable.whole.len(), Relaxed) > most_copied {
                        return Err(Error::input(format!(
                            "with a copy of `{}` on each item, it is too large",
                            variable.name
                        )));
                    }
                    item.variables.push(variable.clone());
                }
            }
            Ok(strays)
        };
        let outcomes: Vec<Result<Vec<Stray>>> = match request.items.len() < request::MANY_ITEMS {
            true => request.items.iter_mut().map(narrow_item).collect(),
            false => request.items.par_iter_mut().map(narrow_item).collect(),
        };
        Ok(outcomes
            .into_iter()
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect())
    }

    /// An extension's variable may be tagged by name alone, and then only a request shows that the name is misspelt.
    fn refuse_other_case(&self, request: &Request) -> Result<()> {
        let all = request
            .variables
            .iter()
            .chain(request.items.iter().flat_map(|item| &item.variables));
        // Each item repeats the names, so only the distinct ones are sorted.
        let names: FxHashSet<&str> = all.map(|variable| &*variable.name).collect();
        let names = BTreeSet::from_iter(names);
        let unmet = self
            .scopes
            .keys()
            .filter(|tagged| !names.contains(tagged.as_str()));
        let unmet: FxHashMap<Text, &Text> = unmet
            .map(|tagged| (tagged.to_lowercase(), tagged))
            .collect();
        for name in names
            .into_iter()
            .filter(|name| !self.scopes.contains_key(*name) && !self.untagged.contains(*name))
        {
            if let Some(tagged) = unmet.get(&*name.to_lowercase()) {
                return Err(Error::input(format!(
                    "the class gives a scope to `{tagged}`, but the request has `{name}`"
                )));
            }
        }
        Ok(())
    }
}

fn scopes_of(class: &Class) -> FxHashMap<Text, Scope> {
    class
        .variables
        .iter()
        .filter_map(|variable| Some((variable.name.text.clone(), variable.scope.clone()?)))
        .collect()
}

/// Fails if the request names another class, whose tags would be others.
pub fn require_class(class: &Class, request: &Request) -> Result<()> {
    match request.class() {
        Some((name, namespace)) if !may_be(class, &name, namespace.as_deref()) => {
            let namespace = namespace
                .filter(|_| placeholder::may_equal(class.name(), &name))
                .map(|it| it + "/");
            Err(Error::input(format!(
                "the request is for class `{}{name}`, which is not among the inputs",
                namespace.unwrap_or_default()
            )))
        }
        _ => Ok(()),
    }
}

fn may_be(class: &Class, name: &str, namespace: Option<&str>) -> bool {
    placeholder::may_equal(class.name(), name)
        && class
            .document
            .namespace()
            .zip(namespace)
            .is_none_or(|(own, named)| placeholder::may_equal(own, named))
}

/// The class that a request is for: the one that it names, or else the only one with the patch.
pub fn class_for<'a>(
    classes: &'a [AnalyzedClass],
    patch: &str,
    request: &Request,
) -> Result<&'a AnalyzedClass> {
    let named = request.class();
    let is_named = |it: &&AnalyzedClass| {
        named
            .as_ref()
            .is_none_or(|(name, namespace)| may_be(&it.class, name, namespace.as_deref()))
    };
    let fitting: Vec<&AnalyzedClass> = classes.iter().filter(is_named).collect();
    let has_patch = |analyzed: &&&AnalyzedClass| {
        analyzed
            .class
            .patches
            .iter()
            .any(|known| known.name.text == patch)
    };
    match (
        &fitting.iter().filter(has_patch).collect::<Vec<_>>()[..],
        &fitting[..],
    ) {
        (&[&only], _) | ([], &[only]) => Ok(only),
        ([], _) => {
            classes
                .iter()
                .filter(|_| fitting.is_empty())
                .try_for_each(|it| require_class(&it.class, request))?;
            Err(Error::input(format!(
                "no class among the inputs has a patch `{patch}` and fits the request"
            )))
        }
        (several, _) => Err(Error::input(format!(
            "{} classes have a patch `{patch}`; pass only one",
            several.len()
        ))),
    }
}
