//! Finds where an external patcher uses each variable, by changing one value at a time and comparing its answers.

mod experiment;
mod report;
mod variations;

use std::collections::{BTreeMap, BTreeSet};

pub use report::Report;

use index_vec::index_vec;

use super::protocol::{Failure, Hook};
use super::{Registry, Runner};
use crate::capi::model::{Class, Cluster, Patch, PlaceId, Tag, builtins};
use crate::capi::usage::{self, AnalyzedClass};
use crate::error::Error;
use crate::finding::Diagnostic;
use crate::graph::Certainty;
use crate::input::Document;
use crate::text::wording;
use crate::value::Text;
use experiment::Experiment;
use report::{ClassReport, Use};

/// For one value in one request.
const MAX_TRIALS: usize = 256;

pub struct Probe<'a> {
    pub analyzed: &'a AnalyzedClass,
    pub registry: &'a Registry,
    pub runner: &'a Runner<'a>,
    pub sieve: &'a dyn crate::finding::Sieve,
}

pub enum Stop {
    /// A Cluster does not get as far as the patch.
    Faults(Vec<Diagnostic>),
    Patcher(Error),
}

/// What all Clusters show of one variable in one patch.
#[derive(Default)]
struct Seen {
    places: BTreeSet<PlaceId>,
    failed: bool,
    needs_top_level: bool,
}

#[derive(Default)]
struct Gathered {
    /// By the name of the variable and the number of the patch.
    seen: BTreeMap<(Text, usize), Seen>,
    probed: BTreeSet<PlaceId>,
    notes: BTreeSet<String>,
}

impl Probe<'_> {
    pub fn run(&self, documents: &[Document]) -> Result<ClassReport, Stop> {
        let (class, mut gathered) = (&self.analyzed.class, Gathered::default());
        for (number, patch) in class
            .patches
            .iter()
            .enumerate()
            .filter(|(_, patch)| patch.generates())
        {
            let Some(patcher) = self.registry.get(&patch.name) else {
                gathered.notes.insert(format!(
                    "`{}` has no patcher, so the suggestions leave out what it reads",
                    patch.name
                ));
                continue;
            };
            for cluster in documents.iter().filter_map(Cluster::read) {
                let hook_request = self.runner.hook_request(
                    self.analyzed,
                    &cluster,
                    number,
                    Hook::GeneratePatches,
                    self.sieve,
                    &mut gathered.notes,
                );
                let experiment =
                    Experiment::new(patcher, patch, hook_request.map_err(Stop::Faults)?);
                experiment
                    .and_then(|it| gathered.add(class, number, &it))
                    .map_err(|failure| {
                        let message = format!(
                            "on Cluster `{}`, the patcher of `{}` {failure}",
                            cluster.name(),
                            patch.name
                        );
                        Stop::Patcher(Error::input(message))
                    })?;
            }
        }
        let unprobed = place_names(
            class,
            class
                .places
                .indices()
                .filter(|place| !gathered.probed.contains(place)),
        );
        if !unprobed.is_empty() {
            gathered.notes.insert(format!(
                "no request has a template of {}, so the suggestions may be too narrow",
                wording::list(&unprobed)
            ));
        }
        Ok(ClassReport {
            name: class.name().to_owned(),
            clusters: documents
                .iter()
                .map(|document| document.name().to_owned())
                .collect(),
            variables: gathered
                .seen
                .iter()
                .map(|((name, patch), seen)| {
                    self.use_of(name, &class.patches[*patch], seen, &gathered)
                })
                .collect(),
            unprobed,
            notes: gathered.notes,
        })
    }

    fn use_of(&self, name: &Text, patch: &Patch, seen: &Seen, gathered: &Gathered) -> Use {
        let class = &self.analyzed.class;
        let scope = class
            .variable(name)
            .and_then(|variable| variable.scope.as_ref());
        let outside = seen
            .places
            .iter()
            .copied()
            .filter(|&it| scope.is_some_and(|scope| !scope.allows_read(&class.places[it])));
        let out_of_scope = place_names(class, outside);
        let is_narrow = scope.is_some_and(|scope| !scope.is_cluster_wide());
        Use {
            name: name.to_string(),
            patch: patch.name.to_string(),
            declared: scope.map(|scope| scope.names()),
            observed_on: place_names(class, seen.places.iter().copied()),
            breaks_scope: !out_of_scope.is_empty() || (is_narrow && seen.needs_top_level),
            out_of_scope,
            needs_cluster: seen.needs_top_level,
            fails_on_change: seen.failed,
            suggested: self.suggestion(name, gathered),
        }
    }

    /// The tags that cover the inline reads and those of every patcher. `None` if a patcher reads it on no known place.
    fn suggestion(&self, name: &Text, gathered: &Gathered) -> Option<Vec<String>> {
        let AnalyzedClass { class, usage, .. } = self.analyzed;
        let inline = class
            .variable_id(name)
            .map(|index| usage.variables[index].node);
        if class
            .variable_id(name)
            .is_some_and(|index| usage.variables[index].has_hidden_reader)
        {
            return None;
        }
        let mut read_on = index_vec![false; class.places.len()];
        for certainty in [Certainty::Named, Certainty::Possible] {
            inline
                .iter()
                .flat_map(|&node| usage.graph.read_on(node, certainty))
                .for_each(|place| read_on[place.index()] = true);
        }
        for (_, seen) in gathered
            .seen
            .range((name.clone(), 0)..(name.clone(), usize::MAX))
        {
            if seen.failed && seen.places.is_empty() {
                return None;
            }
            seen.places.iter().for_each(|&place| read_on[place] = true);
            read_on[Class::INFRASTRUCTURE] |= seen.needs_top_level;
        }
        Some(
            usage::infer(class, &read_on)
                .iter()
                .map(Tag::to_string)
                .collect(),
        )
    }
}

impl Gathered {
    fn add(
        &mut self,
        class: &Class,
        number: usize,
        experiment: &Experiment,
    ) -> Result<(), Failure> {
        let (patch, hook_request) = (&class.patches[number], &experiment.hook_request);
        self.probed
            .extend(hook_request.items.iter().map(|item| item.place));
        self.notes
            .extend(experiment.unsteady.iter().map(|(_, path)| {
                format!(
                    "`{}` gives `{path}` another value on each call, so that field is not compared",
                    patch.name
                )
            }));
        let given = hook_request
            .items
            .iter()
            .flat_map(|item| &item.variables)
            .chain(&hook_request.variables)
            .map(|(name, _)| name);
        let defined = class
            .variables
            .iter()
            .map(|it| &it.name.text)
            .filter(|name| class.sends(patch, name));
        for name in given
            .chain(defined)
            .filter(|name| *name != builtins::NAME)
            .collect::<BTreeSet<_>>()
        {
            let observed = experiment.observe(name, class.variable(name))?;
            let seen = self.seen.entry((name.clone(), number)).or_default();
            seen.places.extend(&observed.places);
            seen.failed |= observed.failed;
            // A declared scope that is wider than what was seen sends the value to more items.
            let scope = class
                .variable(name)
                .and_then(|it| it.scope.as_ref())
                .filter(|it| !it.is_cluster_wide());
            let declared = class
                .places
                .indices()
                .filter(|&it| scope.is_some_and(|scope| scope.allows_read(&class.places[it])));
            let places = declared
                .chain(seen.places.iter().copied())
                .filter(|&it| it != Class::INFRASTRUCTURE)
                .collect();
            seen.needs_top_level |= experiment.needs_top_level(name, &observed, &places)?;
            self.notes.extend(
                observed
                    .cut_short
                    .then(|| format!("only {MAX_TRIALS} changes of `{name}` are tried")),
            );
        }
        Ok(())
    }
}

fn place_names(class: &Class, places: impl Iterator<Item = PlaceId>) -> Vec<String> {
    places
        .map(|place| class.places[place].name.clone())
        .collect()
}
