//! Decides what to build.
//!
//! The kustomizations and charts among the inputs form a graph, with an edge from each one to those
//! that it includes. Each is read and staged once, however many overlays share it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, DfsPostOrder, Reversed};
use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::chart::{CHART_FILE, Chart, HelmOptions, Values};
use super::kustomization::{Input, KUSTOMIZATION_FILES, Kustomization};
use super::program::Tool;
use super::repository::{Directory, Repository};
use super::staging::{Entries, Entry, Job, Stage};
use super::{BuildError, BuildTarget, Builds, Part, Recipe, Role};
use crate::input::file::File;

#[derive(Default)]
pub struct Plan {
    graph: DiGraph<Package, ()>,
    nodes: HashMap<PackageKey, NodeIndex>,
    /// The builds that have not been handed out yet.
    candidates: Vec<Candidate>,
    /// The kustomizations that only list files, and so need no program.
    plain: Vec<NodeIndex>,
    stages: HashMap<NodeIndex, Result<Arc<Stage>, BuildError>>,
}

/// A node of the graph.
enum Package {
    Kustomization(Kustomization),
    Chart(Chart),
}

/// One directory can hold both a chart and a kustomization.
#[derive(Clone, PartialEq, Eq, Hash)]
struct PackageKey {
    real_path: PathBuf,
    is_chart: bool,
}

/// A package that is deployed by itself.
struct Candidate {
    node: NodeIndex,
    values: Vec<Part>,
    listing: Listing,
}

/// What `builds` in `varscope.yaml` says about a candidate.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Listing {
    NoList,
    Listed,
    LeftOut,
}

impl PackageKey {
    fn of(directory: &Directory) -> PackageKey {
        PackageKey {
            real_path: directory.real_path.clone(),
            is_chart: directory.head.name.ends_with(CHART_FILE),
        }
    }
}

impl Package {
    fn read(directory: Directory) -> Package {
        if PackageKey::of(&directory).is_chart {
            Package::Chart(Chart::read(directory))
        } else {
            Package::Kustomization(Kustomization::read(directory))
        }
    }

    fn directory(&self) -> &Directory {
        match self {
            Package::Kustomization(kustomization) => &kustomization.directory,
            Package::Chart(chart) => &chart.directory,
        }
    }

    /// The packages that it includes. A chart lists the files of its subcharts itself.
    fn included(&self) -> Vec<&Directory> {
        let Package::Kustomization(kustomization) = self else {
            return Vec::new();
        };
        let inputs = kustomization.inputs.iter();
        inputs
            .filter_map(|(_, input)| match input {
                Input::Base(directory) => Some(directory),
                Input::Chart(chart) => Some(&chart.directory),
                Input::File(_) | Input::Text(_) => None,
            })
            .collect()
    }

    fn parts(&self) -> Vec<&Part> {
        match self {
            Package::Chart(chart) => chart.files.iter().map(|file| &file.part).collect(),
            Package::Kustomization(kustomization) => {
                let mut parts = Vec::new();
                for (_, input) in &kustomization.inputs {
                    if let Input::Chart(chart) = input {
                        parts.extend(chart.options.values.iter().filter_map(Values::part));
                    }
                }
                parts.extend(kustomization.parts());
                parts
            }
        }
    }

    fn is_deployable(&self) -> bool {
        match self {
            Package::Kustomization(kustomization) => !kustomization.is_component,
            Package::Chart(chart) => !chart.is_library,
        }
    }

    fn needs_program(&self) -> bool {
        match self {
            Package::Kustomization(own) => !own.is_plain || own.error.is_some(),
            Package::Chart(_) => true,
        }
    }
}

impl Plan {
    /// Plans the builds among `files`, which were found in the `searched` directories.
    pub fn new(files: &[File], searched: &[PathBuf], builds: &Builds) -> Plan {
        let mut plan = Plan::default();
        if matches!(builds, Builds::Off) {
            return plan;
        }
        let heads = files
            .iter()
            .filter_map(|file| directory_of(file, searched))
            .collect();
        let named = plan.read_packages(heads);

        let top_level = plan.top_level(&named);
        let needs_program = plan.including(|package| package.needs_program());
        let mut targets: BTreeMap<&Path, Vec<&BuildTarget>> = BTreeMap::new();
        let mut listing = Listing::NoList;
        if let Builds::Only(listed) = builds {
            listing = Listing::LeftOut;
            for target in listed {
                targets.entry(&target.directory).or_default().push(target);
            }
        }

        for node in named {
            let directory = plan.graph[node].directory();
            let own_targets = targets.get(directory.real_path.as_path());
            if own_targets.is_none() && !top_level.contains(&node) {
                continue;
            }
            if !needs_program.contains(&node) {
                plan.plain.push(node);
            } else if let Some(own_targets) = own_targets {
                for target in own_targets {
                    plan.candidates.push(Candidate {
                        node,
                        values: values_parts(directory, target),
                        listing: Listing::Listed,
                    });
                }
            } else {
                plan.candidates.push(Candidate {
                    node,
                    values: Vec::new(),
                    listing,
                });
            }
        }
        plan
    }

    /// Reads some packages and all that they include, and returns the nodes of the former.
    fn read_packages(&mut self, named: Vec<Directory>) -> BTreeSet<NodeIndex> {
        let named_keys: Vec<PackageKey> = named.iter().map(PackageKey::of).collect();
        let mut seen = HashSet::new();
        let mut pending = named;
        while !pending.is_empty() {
            pending.retain(|directory| seen.insert(PackageKey::of(directory)));
            let packages: Vec<Package> = pending.into_par_iter().map(Package::read).collect();

            pending = Vec::new();
            for package in packages {
                pending.extend(package.included().into_iter().cloned());
                let key = PackageKey::of(package.directory());
                self.nodes.insert(key, self.graph.add_node(package));
            }
        }

        for node in self.graph.node_indices() {
            let included = self.graph[node].included();
            let targets: Vec<NodeIndex> = included
                .into_iter()
                .filter_map(|directory| self.node_of(directory))
                .collect();
            for target in targets {
                self.graph.add_edge(node, target, ());
            }
        }
        named_keys
            .iter()
            .filter_map(|key| self.nodes.get(key).copied())
            .collect()
    }

    fn node_of(&self, directory: &Directory) -> Option<NodeIndex> {
        self.nodes.get(&PackageKey::of(directory)).copied()
    }

    /// The named packages that are not deployed as part of another.
    fn top_level(&self, named: &BTreeSet<NodeIndex>) -> HashSet<NodeIndex> {
        let mut subcharts = HashSet::new();
        for package in self.graph.node_weights() {
            if let Package::Chart(chart) = package {
                subcharts.extend(&chart.subcharts);
            }
        }
        let is_deployable = |node: &NodeIndex| {
            let package = &self.graph[*node];
            let is_subchart = matches!(package, Package::Chart(_))
                && subcharts.contains(&package.directory().real_path);
            package.is_deployable() && !is_subchart && named.contains(node)
        };

        // In reverse post-order a package comes before those that it includes. Of kustomizations
        // that include each other, one comes first, and its build reports the cycle.
        let mut order = Vec::new();
        let mut search = DfsPostOrder::empty(&self.graph);
        for &start in named {
            search.move_to(start);
            while let Some(node) = search.next(&self.graph) {
                order.push(node);
            }
        }

        let mut top_level = HashSet::new();
        let mut included = HashSet::new();
        let mut search = Dfs::empty(&self.graph);
        for start in order.into_iter().rev().filter(is_deployable) {
            if !included.contains(&start) {
                top_level.insert(start);
                search.move_to(start);
                included.extend(std::iter::from_fn(|| search.next(&self.graph)));
            }
        }
        top_level
    }

    /// The packages that pass a test, and those that include one that does.
    fn including(&self, test: impl Fn(&Package) -> bool) -> HashSet<NodeIndex> {
        let reversed = Reversed(&self.graph);
        let mut search = Dfs::empty(reversed);
        let passing = self.graph.node_indices();
        search.stack = passing.filter(|node| test(&self.graph[*node])).collect();
        std::iter::from_fn(|| search.next(reversed)).collect()
    }

    /// The parts of some packages and of all that they include, with each package once.
    fn parts_below(&self, starts: impl Iterator<Item = NodeIndex>) -> Vec<&Part> {
        let mut search = Dfs::empty(&self.graph);
        search.stack = starts.collect();
        std::iter::from_fn(|| search.next(&self.graph))
            .flat_map(|node| self.graph[node].parts())
            .collect()
    }

    /// The files that kustomizations list and do not change. They are deployed as they are.
    pub fn plain_parts(&self) -> Vec<&Part> {
        let mut parts = self.parts_below(self.plain.iter().copied());
        parts.retain(|part| part.role == Role::Resource);
        parts
    }

    /// The files that go into the builds that have not been handed out yet.
    pub fn remaining_parts(&self) -> Vec<&Part> {
        let mut parts = self.parts_below(self.candidates.iter().map(|candidate| candidate.node));
        parts.extend(
            self.candidates
                .iter()
                .flat_map(|candidate| &candidate.values),
        );
        parts
    }

    /// Hands out the builds that matter: those that `builds` lists, and those that include a
    /// package whose parts pass `is_relevant`.
    pub fn take_recipes(&mut self, is_relevant: impl Fn(&[&Part]) -> bool) -> Vec<Recipe> {
        let relevant = self.including(|package| is_relevant(&package.parts()));
        let is_due = |candidate: &mut Candidate| {
            candidate.listing == Listing::Listed || relevant.contains(&candidate.node)
        };
        let due: Vec<Candidate> = self.candidates.extract_if(.., is_due).collect();
        due.into_iter()
            .map(|candidate| self.recipe(candidate))
            .collect()
    }

    fn recipe(&mut self, candidate: Candidate) -> Recipe {
        let mut order = Vec::new();
        let mut search = DfsPostOrder::new(&self.graph, candidate.node);
        while let Some(node) = search.next(&self.graph) {
            order.push(node);
        }

        let mut parts = Vec::new();
        for &node in &order {
            parts.extend(self.graph[node].parts().into_iter().cloned());
        }
        parts.extend(candidate.values.iter().cloned());

        let job = match candidate.listing {
            Listing::LeftOut => Err(BuildError::NotListed),
            Listing::NoList | Listing::Listed => self.job(&candidate, &order),
        };
        let file_name = |part: &Part| {
            let name = part.real_path().file_name().unwrap_or_default();
            name.to_string_lossy().into_owned()
        };
        Recipe {
            head: self.graph[candidate.node].directory().head.clone(),
            values_names: candidate.values.iter().map(file_name).collect(),
            parts,
            job,
        }
    }

    /// `order` has the packages of the build, each after those that it includes.
    fn job(&mut self, candidate: &Candidate, order: &[NodeIndex]) -> Result<Job, BuildError> {
        if let Package::Chart(chart) = &self.graph[candidate.node] {
            return chart.job(&HelmOptions {
                values: candidate.values.iter().cloned().map(Values::File).collect(),
                ..HelmOptions::default()
            });
        }

        for &node in order {
            if let Package::Kustomization(kustomization) = &self.graph[node]
                && !self.stages.contains_key(&node)
            {
                let stage = self.stage(kustomization);
                self.stages.insert(node, stage);
            }
        }
        Ok(Job {
            tool: Tool::Kustomize,
            arguments: vec![".".to_owned()],
            stage: self.stage_of_base(self.graph[candidate.node].directory())?,
        })
    }

    fn stage(&self, kustomization: &Kustomization) -> Result<Arc<Stage>, BuildError> {
        if let Some(error) = &kustomization.error {
            return Err(error.clone());
        }
        let mut entries = Entries::new();
        for (name, input) in &kustomization.inputs {
            let entry = match input {
                Input::File(part) => Entry::File(part.read()?),
                Input::Text(content) => Entry::File(content.clone()),
                Input::Base(directory) => Entry::Directory(self.stage_of_base(directory)?),
                Input::Chart(inflated) => {
                    let node = self.node_of(&inflated.directory);
                    let Some(Package::Chart(chart)) = node.map(|node| &self.graph[node]) else {
                        continue;
                    };
                    Entry::Output(chart.job(&inflated.options)?)
                }
            };
            entries.insert(name.into(), entry);
        }
        Stage::new(entries)
    }

    /// Bases are staged first, so one that has no stage yet is part of a cycle.
    fn stage_of_base(&self, base: &Directory) -> Result<Arc<Stage>, BuildError> {
        match self.node_of(base).and_then(|node| self.stages.get(&node)) {
            Some(stage) => stage.clone(),
            None => Err(BuildError::Cycle {
                file: base.head.name.clone(),
            }),
        }
    }
}

/// The directory of a file that is a kustomization or a `Chart.yaml`.
fn directory_of(file: &File, searched: &[PathBuf]) -> Option<Directory> {
    let name = file.path().file_name()?;
    if name != CHART_FILE && !KUSTOMIZATION_FILES.iter().any(|known| name == *known) {
        return None;
    }
    let snapshot = file.snapshot()?;
    Some(Directory {
        repository: Repository::around(snapshot, file.path(), searched),
        real_path: snapshot.real_path(file.path().parent()?).ok()?,
        head: file.clone(),
    })
}

/// The values files of a target, named relative to the chart like its other parts.
fn values_parts(chart: &Directory, target: &BuildTarget) -> Vec<Part> {
    let mut parts = Vec::new();
    for real in &target.values {
        let mut relative = PathBuf::new();
        for above in chart.real_path.ancestors() {
            if let Ok(below) = real.strip_prefix(above) {
                relative.push(below);
                break;
            }
            relative.push("..");
        }
        parts.push(Part {
            file: chart.head.sibling(relative).at_real_path(real),
            role: Role::Configuration,
        });
    }
    parts
}
