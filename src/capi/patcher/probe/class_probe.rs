//! Probes every external patch of one class with each of its Clusters, and suggests scopes.

use std::collections::{BTreeMap, BTreeSet};

use index_vec::index_vec;

use super::experiment::Experiment;
use super::report::{ClassReport, VariableReport};
use super::variations::MAX_VARIATIONS;
use crate::capi::model::{Class, Cluster, Patch, PlaceId, Scope, Tag, builtins};
use crate::capi::patcher::protocol::{Failure, Hook};
use crate::capi::patcher::registry::{Patcher, PatcherRegistry};
use crate::capi::patcher::request::HookRequest;
use crate::capi::patcher::runner::{HookCall, PatcherRunner, failure_on_cluster};
use crate::capi::usage::{self, AnalyzedClass};
use crate::error::Error;
use crate::finding::{Diagnostic, Suppressions};
use crate::graph::Certainty;
use crate::input::Document;
use crate::text::wording;
use crate::value::Text;

/// The probe of one class.
pub struct Probe<'a> {
    pub analyzed: &'a AnalyzedClass,
    pub registry: &'a PatcherRegistry,
    pub runner: &'a PatcherRunner<'a>,
    pub suppressions: &'a dyn Suppressions,
}

/// The reason why a probe ended without a report.
pub enum ProbeError {
    /// A Cluster has errors that stop it before the patch is called.
    InvalidCluster(Vec<Diagnostic>),
    /// A patcher timed out, or failed on an unchanged request.
    Patcher(Error),
}

/// Everything that the experiments on one class have shown.
#[derive(Default)]
struct Evidence {
    /// By the name of the variable, and then by the position of the patch.
    uses: BTreeMap<Text, BTreeMap<usize, VariableUse>>,
    /// The places that had a template in some request.
    probed_places: BTreeSet<PlaceId>,
    notes: BTreeSet<String>,
}

/// How one patch uses one variable, over all Clusters.
#[derive(Default)]
struct VariableUse {
    places: BTreeSet<PlaceId>,
    fails_on_change: bool,
    /// Whether the patcher looks for the value in the request's top-level `variables`.
    needs_top_level: bool,
}

impl Probe<'_> {
    pub fn run(&self, clusters: &[Document]) -> Result<ClassReport, ProbeError> {
        let mut evidence = Evidence::default();
        for (patch_index, patch) in self.analyzed.class.patches.iter().enumerate() {
            if !patch.calls_generate_patches() {
                continue;
            }
            let Some(patcher) = self.registry.get(&patch.name) else {
                evidence.notes.insert(format!(
                    "`{}` has no patcher, so the suggestions do not cover its reads",
                    patch.name
                ));
                continue;
            };
            for cluster in clusters.iter().filter_map(Cluster::read) {
                self.probe_cluster(&cluster, patch_index, patcher, &mut evidence)?;
            }
        }
        Ok(self.report(clusters, evidence))
    }

    fn probe_cluster(
        &self,
        cluster: &Cluster,
        patch_index: usize,
        patcher: &Patcher,
        evidence: &mut Evidence,
    ) -> Result<(), ProbeError> {
        let class = &self.analyzed.class;
        let patch = &class.patches[patch_index];
        let call = HookCall {
            analyzed: self.analyzed,
            cluster,
            patch_index,
            hook: Hook::GeneratePatches,
        };
        let request = self
            .runner
            .hook_request(call, self.suppressions, &mut evidence.notes)
            .map_err(ProbeError::InvalidCluster)?;

        let stop = |failure| {
            ProbeError::Patcher(failure_on_cluster(cluster.name(), &patch.name, &failure))
        };
        let experiment = Experiment::new(patcher, patch, request).map_err(stop)?;
        evidence.add(class, patch_index, &experiment).map_err(stop)
    }

    fn report(&self, clusters: &[Document], evidence: Evidence) -> ClassReport {
        let class = &self.analyzed.class;

        let mut variables = Vec::new();
        for (name, uses) in &evidence.uses {
            let suggested = self.suggest_tags(name, uses);
            for (&patch_index, variable_use) in uses {
                let patch = &class.patches[patch_index];
                variables.push(VariableReport {
                    suggested: suggested.clone(),
                    ..report_use(class, name, patch, variable_use)
                });
            }
        }

        let all_places: BTreeSet<PlaceId> = class.places.indices().collect();
        let unprobed = place_names(class, all_places.difference(&evidence.probed_places));
        let mut notes = evidence.notes;
        if !unprobed.is_empty() {
            notes.insert(format!(
                "no request has a template for {}, so the suggestions may be too narrow",
                wording::list(&unprobed)
            ));
        }

        let cluster_names = clusters.iter().map(|cluster| cluster.name().to_owned());
        ClassReport {
            name: class.name().to_owned(),
            clusters: cluster_names.collect(),
            variables,
            unprobed,
            notes,
        }
    }

    /// Returns the tags that cover the reads of the inline patches and of every patcher, or `None`
    /// if the variable is read on a place that is not known.
    fn suggest_tags(&self, name: &str, uses: &BTreeMap<usize, VariableUse>) -> Option<Vec<String>> {
        let AnalyzedClass { class, usage, .. } = self.analyzed;
        let mut is_read_on = index_vec![false; class.places.len()];

        if let Some(variable_id) = class.variable_id(name) {
            let inline_usage = &usage.variables[variable_id];
            if inline_usage.has_hidden_reader {
                return None;
            }
            for certainty in [Certainty::Named, Certainty::Possible] {
                for place in usage.graph.places_reading(inline_usage.node, certainty) {
                    is_read_on[place.index()] = true;
                }
            }
        }

        for variable_use in uses.values() {
            if variable_use.fails_on_change && variable_use.places.is_empty() {
                return None;
            }
            for &place in &variable_use.places {
                is_read_on[place] = true;
            }
            // A read on the infrastructure cluster gives the tag `cluster`, which keeps the value
            // at the top level of the request.
            if variable_use.needs_top_level {
                is_read_on[Class::INFRASTRUCTURE] = true;
            }
        }

        let tags = usage::infer_scope(class, &is_read_on);
        Some(tags.iter().map(Tag::to_string).collect())
    }
}

impl Evidence {
    /// Runs an experiment on each variable that the patch can get, and adds the results.
    fn add(
        &mut self,
        class: &Class,
        patch_index: usize,
        experiment: &Experiment,
    ) -> Result<(), Failure> {
        let patch = &class.patches[patch_index];
        for item in &experiment.request.items {
            self.probed_places.insert(item.place);
        }
        for field in &experiment.unstable_fields {
            self.notes.insert(format!(
                "`{}` sets `{}` to a different value on each call, so that field is not compared",
                patch.name, field.path
            ));
        }

        for name in variables_to_probe(class, patch, &experiment.request) {
            let observation = experiment.observe(name, class.variable(name))?;
            if observation.is_truncated {
                let note = format!("only {MAX_VARIATIONS} values were tried for `{name}`");
                self.notes.insert(note);
            }

            let uses = self.uses.entry(name.clone()).or_default();
            let variable_use = uses.entry(patch_index).or_default();
            variable_use.places.extend(&observation.places);
            variable_use.fails_on_change |= observation.has_failure;

            let receivers = places_that_get_value(class, name, &variable_use.places);
            if experiment.needs_top_level(name, &observation, &receivers)? {
                variable_use.needs_top_level = true;
            }
        }
        Ok(())
    }
}

/// Returns the variables in the request, and those that the patch defines but the Cluster leaves
/// unset.
fn variables_to_probe<'a>(
    class: &'a Class,
    patch: &Patch,
    request: &'a HookRequest,
) -> BTreeSet<&'a Text> {
    let mut names: BTreeSet<&Text> = request.variables.names().collect();
    for item in &request.items {
        names.extend(item.variables.names());
    }
    for variable in &class.variables {
        if class.sends_variable_to(patch, &variable.name) {
            names.insert(&variable.name.text);
        }
    }
    names.retain(|name| *name != builtins::NAME);
    names
}

/// Returns the places whose items would get a variable if it had a narrow scope.
fn places_that_get_value(
    class: &Class,
    name: &str,
    observed: &BTreeSet<PlaceId>,
) -> BTreeSet<PlaceId> {
    let mut places = observed.clone();
    // A declared scope that is wider than the observed use sends the value to more items.
    if let Some(scope) = declared_scope(class, name)
        && !scope.is_cluster_wide()
    {
        for (place_id, place) in class.places.iter_enumerated() {
            if scope.allows_read(place) {
                places.insert(place_id);
            }
        }
    }
    // No narrow scope covers the infrastructure cluster.
    places.remove(&Class::INFRASTRUCTURE);
    places
}

/// Compares how a patch uses a variable with the variable's scope. It suggests no tags.
fn report_use(
    class: &Class,
    name: &str,
    patch: &Patch,
    variable_use: &VariableUse,
) -> VariableReport {
    let scope = declared_scope(class, name);

    let mut out_of_scope = Vec::new();
    let mut breaks_scope = false;
    if let Some(scope) = scope {
        let places = variable_use.places.iter();
        let outside = places.filter(|&&place| !scope.allows_read(&class.places[place]));
        out_of_scope = place_names(class, outside);

        let loses_top_level_value = variable_use.needs_top_level && !scope.is_cluster_wide();
        breaks_scope = loses_top_level_value || !out_of_scope.is_empty();
    }

    VariableReport {
        name: name.to_owned(),
        patch: patch.name.to_string(),
        declared: scope.map(Scope::names),
        observed_on: place_names(class, variable_use.places.iter()),
        out_of_scope,
        needs_cluster: variable_use.needs_top_level,
        breaks_scope,
        fails_on_change: variable_use.fails_on_change,
        suggested: None,
    }
}

fn declared_scope<'a>(class: &'a Class, name: &str) -> Option<&'a Scope> {
    class.variable(name)?.scope.as_ref()
}

fn place_names<'a>(class: &Class, places: impl Iterator<Item = &'a PlaceId>) -> Vec<String> {
    places
        .map(|&place| class.places[place].name.clone())
        .collect()
}
