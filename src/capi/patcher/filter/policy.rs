//! The scopes that a request is filtered by, and the filtering itself.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::{IntoParallelRefMutIterator, ParallelIterator};
use rustc_hash::{FxHashMap, FxHashSet};

use super::error::FilterError;
use super::out_of_scope::OutOfScopeOverride;
use super::request::{ItemPlace, MIN_ITEMS_FOR_THREADS, Request, Variable};
use crate::capi::model::{Class, Scope, builtins};
use crate::capi::patcher::protocol::Hook;
use crate::capi::rules::tags::scope_invalid;
use crate::capi::usage::AnalyzedClass;
use crate::value::Text;

/// The scopes that decide which items of a request get which variables.
#[derive(Clone, Debug, Default)]
pub struct FilterPolicy {
    pub scopes: FxHashMap<Text, Scope>,
    /// The variables that are known to have no scope.
    pub untagged: BTreeSet<Text>,
    /// Whether an extension defines variables, whose tags the class may not show.
    has_extension_variables: bool,
}

impl FilterPolicy {
    /// Takes the scopes of a class, which must have an external patch of this name.
    pub fn for_patch(analyzed: &AnalyzedClass, patch: &str) -> Result<FilterPolicy, FilterError> {
        require_external_patch(&analyzed.class, patch)?;
        FilterPolicy::for_class(analyzed)
    }

    /// Takes the scopes of a class. It fails if any tag is invalid or unknown, because the variable
    /// would count as untagged and go to every item.
    pub fn for_class(analyzed: &AnalyzedClass) -> Result<FilterPolicy, FilterError> {
        let mut invalid_tags = Vec::new();
        scope_invalid::check(analyzed, &mut invalid_tags);
        if let Some(finding) = invalid_tags.into_iter().next() {
            return Err(FilterError::InvalidTag(finding));
        }

        let mut patches = analyzed.class.patches.iter();
        let mut policy = FilterPolicy {
            has_extension_variables: patches
                .any(|patch| Hook::DiscoverVariables.extension(patch).is_some()),
            ..FilterPolicy::default()
        };
        for variable in &analyzed.class.variables {
            let name = variable.name.text.clone();
            if let Some(scope) = &variable.scope {
                policy.scopes.insert(name, scope.clone());
            } else if let Some(tag) = variable.scope_declarations.first() {
                // A tag that gives neither a scope nor a finding holds a placeholder.
                return Err(FilterError::PlaceholderInTag {
                    location: analyzed.class.locate(tag.span),
                    variable: name.to_string(),
                });
            } else {
                policy.untagged.insert(name);
            }
        }
        Ok(policy)
    }

    /// Filters a request in place, and returns the out-of-scope overrides that it dropped.
    pub fn apply(&self, request: &mut Request) -> Result<Vec<OutOfScopeOverride>, FilterError> {
        self.apply_with_limit(request, usize::MAX)
    }

    /// Does the same as [`FilterPolicy::apply`], but fails once the values that it copies to the
    /// items exceed `max_copied_bytes`.
    pub fn apply_with_limit(
        &self,
        request: &mut Request,
        max_copied_bytes: usize,
    ) -> Result<Vec<OutOfScopeOverride>, FilterError> {
        self.reject_names_in_other_case(request)?;

        let item_filter = ItemFilter {
            policy: self,
            moved: self.take_narrow_variables(request),
            copied_bytes: AtomicUsize::new(0),
            max_copied_bytes,
        };
        let items = &mut request.items;
        let filter_item = |item: &mut _| item_filter.filter(item);
        let results: Vec<_> = if items.len() < MIN_ITEMS_FOR_THREADS {
            items.iter_mut().map(filter_item).collect()
        } else {
            items.par_iter_mut().map(filter_item).collect()
        };

        // The results are read in order, so the error does not depend on the threads.
        let mut dropped = Vec::new();
        for result in results {
            dropped.extend(result?);
        }
        Ok(dropped)
    }

    /// Returns the variables of a request that pass unfiltered although they may have a tag.
    ///
    /// An extension keeps its tags in its own schemas. The class shows them only in its status,
    /// which may be absent or out of date.
    pub fn variables_with_unknown_tags(&self, request: &Request) -> Vec<String> {
        if !self.has_extension_variables {
            return Vec::new();
        }
        let mut names = distinct_variable_names(request);
        names.retain(|name| *name != builtins::NAME && !self.is_known(name));
        names.into_iter().map(str::to_owned).collect()
    }

    /// Returns the scope of a variable, if that takes it out of the top-level `variables`.
    pub fn narrow_scope_of(&self, name: &str) -> Option<&Scope> {
        self.scope_of(name).filter(|scope| !scope.is_cluster_wide())
    }

    fn scope_of(&self, name: &str) -> Option<&Scope> {
        if name == builtins::NAME {
            return None;
        }
        self.scopes.get(name)
    }

    fn is_known(&self, name: &str) -> bool {
        self.scopes.contains_key(name) || self.untagged.contains(name)
    }

    /// Removes the top-level variables that have a narrow scope, and returns them.
    fn take_narrow_variables<'json>(
        &self,
        request: &mut Request<'json>,
    ) -> Vec<MovedVariable<'_, 'json>> {
        let mut moved = Vec::new();
        for variable in std::mem::take(&mut request.variables) {
            match self.narrow_scope_of(&variable.name) {
                Some(scope) => moved.push(MovedVariable { variable, scope }),
                None => request.variables.push(variable),
            }
        }
        moved
    }

    /// Fails if the request has an unknown variable that differs from an absent, tagged one only in
    /// letter case. The class annotation can tag an extension's variable by name alone, and then
    /// only a request reveals that the name is misspelt.
    fn reject_names_in_other_case(&self, request: &Request) -> Result<(), FilterError> {
        let sent_names = distinct_variable_names(request);

        let mut absent_by_lowercase = FxHashMap::default();
        for tagged in self.scopes.keys() {
            if !sent_names.contains(tagged.as_str()) {
                absent_by_lowercase.insert(tagged.as_str().to_lowercase(), tagged);
            }
        }

        for sent in sent_names {
            if !self.is_known(sent)
                && let Some(tagged) = absent_by_lowercase.get(&sent.to_lowercase())
            {
                return Err(FilterError::NameDiffersInCase {
                    tagged: tagged.to_string(),
                    sent: sent.to_owned(),
                });
            }
        }
        Ok(())
    }
}

fn require_external_patch(class: &Class, name: &str) -> Result<(), FilterError> {
    let mut known = Vec::new();
    for patch in &class.patches {
        if patch.external.is_none() {
            continue;
        }
        if patch.name.text == name {
            return Ok(());
        }
        known.push(patch.name.to_string());
    }

    Err(FilterError::UnknownPatch {
        class: class.name().to_owned(),
        patch: name.to_owned(),
        known,
    })
}

/// Returns the names of the variables of a request and of its items.
fn distinct_variable_names<'a>(request: &'a Request) -> BTreeSet<&'a str> {
    // The items repeat the same few names, so hashing them first saves most of the sorting.
    let mut names: FxHashSet<&str> = request.variable_names().collect();
    for item in &request.items {
        names.extend(item.variable_names());
    }
    names.into_iter().collect()
}

/// A top-level variable that moves from the request to the items in its scope.
struct MovedVariable<'policy, 'json> {
    variable: Variable<'json>,
    scope: &'policy Scope,
}

/// Filters the items of one request. Several threads can share it.
struct ItemFilter<'policy, 'json> {
    policy: &'policy FilterPolicy,
    moved: Vec<MovedVariable<'policy, 'json>>,
    copied_bytes: AtomicUsize,
    max_copied_bytes: usize,
}

impl<'json> ItemFilter<'_, 'json> {
    fn filter(&self, item: &mut Request<'json>) -> Result<Vec<OutOfScopeOverride>, FilterError> {
        // An item that no scope affects passes even if its place is unknown.
        let is_tagged = |name| self.policy.scope_of(name).is_some();
        if self.moved.is_empty() && !item.variable_names().any(is_tagged) {
            return Ok(Vec::new());
        }

        let Some(place) = item.place() else {
            return Err(FilterError::UnknownPlace(item.holder()));
        };
        let dropped = self.drop_overrides_out_of_scope(item, &place);
        self.add_moved_variables(item, &place)?;
        Ok(dropped)
    }

    fn drop_overrides_out_of_scope(
        &self,
        item: &mut Request,
        place: &ItemPlace,
    ) -> Vec<OutOfScopeOverride> {
        let mut removed = Vec::new();
        item.variables.retain(|variable| {
            if let Some(scope) = self.policy.scope_of(&variable.name)
                && !place.is_in(scope)
            {
                removed.push((variable.name.to_string(), scope));
                return false;
            }
            true
        });
        if removed.is_empty() {
            return Vec::new();
        }

        let holder = item.holder();
        let describe = |(variable, scope): (String, &Scope)| OutOfScopeOverride {
            variable,
            scope: scope.clone(),
            place: place.clone(),
            holder: holder.clone(),
        };
        removed.into_iter().map(describe).collect()
    }

    /// Gives the item each top-level value in whose scope it is, unless it has an override.
    fn add_moved_variables(
        &self,
        item: &mut Request<'json>,
        place: &ItemPlace,
    ) -> Result<(), FilterError> {
        let override_count = item.variables.len();
        for MovedVariable { variable, scope } in &self.moved {
            let mut overrides = item.variables.iter().take(override_count);
            if !place.is_in(scope) || overrides.any(|other| other.name == variable.name) {
                continue;
            }

            let length = variable.json.len();
            if self.copied_bytes.fetch_add(length, Ordering::Relaxed) > self.max_copied_bytes {
                return Err(FilterError::TooLarge {
                    variable: variable.name.to_string(),
                });
            }
            item.variables.push(variable.clone());
        }
        Ok(())
    }
}
