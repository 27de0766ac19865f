//! Changes one variable in one request, and observes which templates come out differently.

use std::collections::BTreeSet;

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use super::variations::{self, MAX_VARIATIONS};
use crate::capi::diff;
use crate::capi::model::{Patch, PlaceId, Variable};
use crate::capi::patcher::protocol::{Failure, Hook};
use crate::capi::patcher::registry::Patcher;
use crate::capi::patcher::request::HookRequest;
use crate::capi::patcher::response;
use crate::schema::Schema;
use crate::value::{TextMode, Value};

/// How often the unchanged request is repeated, to find the fields that differ on every call.
const REPEATS: usize = 2;

/// One request to one patcher, with the answer that changed requests are compared to.
pub struct Experiment<'a> {
    patcher: &'a Patcher,
    patch: &'a Patch,
    /// The request is not filtered, because filtering would hide a use outside a scope.
    pub request: HookRequest,
    /// The patched templates for the unchanged request.
    baseline: Vec<Value>,
    /// The fields that differ between answers to the same request, such as a random token.
    pub unstable_fields: BTreeSet<ItemField>,
}

/// A field in the template of one item.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct ItemField {
    /// The position of the item in the request.
    item: usize,
    pub path: String,
}

/// What changing one variable has shown.
#[derive(Default)]
pub struct Observation {
    /// The places whose templates changed.
    pub places: BTreeSet<PlaceId>,
    /// Whether the patcher failed on some value.
    pub has_failure: bool,
    /// Whether there were too many values to try them all.
    pub is_truncated: bool,
    /// Calls in which the variable's top-level value matters.
    samples: Vec<Sample>,
}

/// A request with the templates that the patcher made of it.
struct Sample {
    request: HookRequest,
    templates: Vec<Value>,
}

/// Where a request sets a variable.
#[derive(Clone, Copy, PartialEq)]
struct Setting<'a> {
    /// The machine group that has the override, or `None` for the top level.
    group: Option<usize>,
    /// `None` if the variable is not set at the top level.
    value: Option<&'a Value>,
}

impl<'a> Experiment<'a> {
    /// Sends the unchanged request, which must succeed.
    pub fn new(
        patcher: &'a Patcher,
        patch: &'a Patch,
        request: HookRequest,
    ) -> Result<Experiment<'a>, Failure> {
        let mut experiment = Experiment {
            patcher,
            patch,
            request,
            baseline: Vec::new(),
            unstable_fields: BTreeSet::new(),
        };
        experiment.baseline = experiment.call(&experiment.request)?;

        for _ in 0..REPEATS {
            let repeated = experiment.call(&experiment.request)?;
            let changed = experiment.changed_fields(&experiment.baseline, &repeated);
            experiment.unstable_fields.extend(changed);
        }
        Ok(experiment)
    }

    /// Tries other values for a variable, at the top level and in each override.
    pub fn observe(&self, name: &str, variable: Option<&Variable>) -> Result<Observation, Failure> {
        let mut observation = Observation::default();
        for setting in self.settings_of(name) {
            let mut values = variations::of_optional(setting.value, variable.map(schema_of));
            observation.is_truncated |= values.len() > MAX_VARIATIONS;
            values.truncate(MAX_VARIATIONS);

            let replacements = admissible_replacements(values, setting, variable);
            self.try_replacements(name, setting, &replacements, &mut observation)?;
        }

        if self.request.variables.get(name).is_some() && !observation.places.is_empty() {
            observation.samples.push(Sample {
                request: self.request.clone(),
                templates: self.baseline.clone(),
            });
        }
        Ok(observation)
    }

    /// Whether the answer changes when the top-level value moves to the items of `places`, as it
    /// does under a narrow scope.
    pub fn needs_top_level(
        &self,
        name: &str,
        observation: &Observation,
        places: &BTreeSet<PlaceId>,
    ) -> Result<bool, Failure> {
        for sample in &observation.samples {
            let top_level_value = sample.request.variables.get(name);
            let mut narrowed = sample.request.clone();
            narrowed.variables.set(name, None);
            for item in &mut narrowed.items {
                if places.contains(&item.place) && item.variables.get(name).is_none() {
                    item.variables.set(name, top_level_value);
                }
            }

            let Some(templates) = self.try_call(&narrowed)? else {
                return Ok(true);
            };
            let changed = self.changed_fields(&sample.templates, &templates);
            if !changed.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn settings_of(&self, name: &str) -> Vec<Setting<'_>> {
        let mut settings = vec![Setting {
            group: None,
            value: self.request.variables.get(name),
        }];
        for item in &self.request.items {
            if let Some(value) = item.variables.get(name) {
                settings.push(Setting {
                    group: item.group,
                    value: Some(value),
                });
            }
        }
        // The items of one machine group are adjacent, and carry the same override.
        settings.dedup();
        settings
    }

    /// Calls the patcher once for each replacement, and adds the outcomes to `observation`.
    fn try_replacements(
        &self,
        name: &str,
        setting: Setting,
        replacements: &[Option<Value>],
        observation: &mut Observation,
    ) -> Result<(), Failure> {
        let try_replacement = |replacement: &Option<Value>| {
            let request = self.request_with(name, setting, replacement.as_ref());
            let templates = self.try_call(&request)?;
            Ok(templates.map(|templates| self.changed_fields(&self.baseline, &templates)))
        };
        let outcomes: Result<Vec<_>, Failure> =
            replacements.par_iter().map(try_replacement).collect();

        for (replacement, outcome) in replacements.iter().zip(outcomes?) {
            let Some(changed_fields) = outcome else {
                observation.has_failure = true;
                continue;
            };

            let mut shows_new_place = false;
            for field in changed_fields {
                let place = self.request.items[field.item].place;
                shows_new_place |= observation.places.insert(place);
            }

            // Few calls become samples, so repeating those is cheaper than keeping every answer.
            if shows_new_place && setting.group.is_none() && replacement.is_some() {
                let request = self.request_with(name, setting, replacement.as_ref());
                if let Some(templates) = self.try_call(&request)? {
                    observation.samples.push(Sample { request, templates });
                }
            }
        }
        Ok(())
    }

    /// Returns the request with another value in one setting. `None` unsets the variable.
    fn request_with(&self, name: &str, setting: Setting, value: Option<&Value>) -> HookRequest {
        let mut request = self.request.clone();
        if setting.group.is_none() {
            request.variables.set(name, value);
            return request;
        }

        for item in &mut request.items {
            if item.group == setting.group {
                item.variables.set(name, value);
            }
        }
        request
    }

    /// Calls the patcher, and returns the patched templates.
    fn call(&self, request: &HookRequest) -> Result<Vec<Value>, Failure> {
        let hook = Hook::GeneratePatches;
        let answer = self.patcher.call(self.patch, hook, request.to_json())?;
        response::apply(request.templates(), &answer)
    }

    /// Calls the patcher with a changed request. It may reject a generated value, which gives
    /// `None`. Only a timeout ends the probe.
    fn try_call(&self, request: &HookRequest) -> Result<Option<Vec<Value>>, Failure> {
        match self.call(request) {
            Ok(templates) => Ok(Some(templates)),
            Err(failure @ Failure::TimedOut { .. }) => Err(failure),
            Err(_) => Ok(None),
        }
    }

    /// Compares two lists of patched templates, ignoring the unstable fields.
    fn changed_fields(&self, before: &[Value], after: &[Value]) -> Vec<ItemField> {
        let mut changed = Vec::new();
        for (item, (before, after)) in before.iter().zip(after).enumerate() {
            for difference in diff::differences(before, after) {
                let path = difference.path;
                let field = ItemField { item, path };
                if !self.unstable_fields.contains(&field) {
                    changed.push(field);
                }
            }
        }
        changed
    }
}

fn schema_of(variable: &Variable) -> &Schema {
    &variable.schema
}

/// Returns those of `values` that a Cluster could have in place of the setting's value. `None`
/// stands for leaving the variable unset.
fn admissible_replacements(
    values: Vec<Value>,
    setting: Setting,
    variable: Option<&Variable>,
) -> Vec<Option<Value>> {
    let mut replacements = Vec::new();
    for mut value in values {
        // An extension only ever sees values that the Cluster webhook has defaulted and validated.
        if let Some(variable) = variable {
            variable.schema.apply_defaults(&mut value);
            if !variable
                .validator
                .validate(&value, TextMode::Placeholders)
                .is_empty()
            {
                continue;
            }
        }
        if Some(&value) != setting.value {
            replacements.push(Some(value));
        }
    }

    let is_set_at_top_level = setting.group.is_none() && setting.value.is_some();
    if is_set_at_top_level && !variable.is_some_and(Variable::is_always_set) {
        replacements.push(None);
    }
    replacements
}
