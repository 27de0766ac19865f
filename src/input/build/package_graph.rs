//! The graph of packages, with an edge from each kustomization to the packages that it includes.
//!
//! Each package is read and staged once, however many overlays share it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::iter;
use std::ops::Index;
use std::path::Path;
use std::sync::Arc;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, DfsPostOrder, Reversed};
use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::error::BuildError;
use super::kustomization::{Input, Kustomization};
use super::package::{Package, PackageKey};
use super::part::Part;
use super::repository::Directory;
use super::staging::{Entries, Entry, Stage};

#[derive(Default)]
pub struct PackageGraph {
    graph: DiGraph<Package, ()>,
    /// The packages as their files have them. A kustomization that a deployment edits is not here.
    nodes: HashMap<PackageKey, NodeIndex>,
    stages: HashMap<NodeIndex, Result<Arc<Stage>, BuildError>>,
}

impl Index<NodeIndex> for PackageGraph {
    type Output = Package;

    fn index(&self, node: NodeIndex) -> &Package {
        &self.graph[node]
    }
}

impl PackageGraph {
    /// Reads some packages and all that they include, unless they have been read before.
    pub fn read(&mut self, mut pending: Vec<Directory>) {
        let mut added = Vec::new();
        while !pending.is_empty() {
            let mut seen = HashSet::new();
            pending.retain(|directory| {
                self.node_of(directory).is_none() && seen.insert(PackageKey::of(directory))
            });
            let packages: Vec<Package> = pending.into_par_iter().map(Package::read).collect();

            pending = Vec::new();
            for package in packages {
                pending.extend(package.included().into_iter().cloned());
                let key = PackageKey::of(package.directory());
                let node = self.graph.add_node(package);
                self.nodes.insert(key, node);
                added.push(node);
            }
        }

        for node in added {
            self.add_edges(node);
        }
    }

    /// Adds a kustomization that a deployment has edited, and that no other can include.
    pub fn add_edited(&mut self, kustomization: Kustomization) -> NodeIndex {
        let package = Package::Kustomization(kustomization);
        self.read(package.included().into_iter().cloned().collect());
        let node = self.graph.add_node(package);
        self.add_edges(node);
        node
    }

    fn add_edges(&mut self, node: NodeIndex) {
        let included = self.graph[node].included().into_iter();
        let targets: Vec<NodeIndex> = included.filter_map(|base| self.node_of(base)).collect();
        for target in targets {
            self.graph.add_edge(node, target, ());
        }
    }

    pub fn node_of(&self, directory: &Directory) -> Option<NodeIndex> {
        self.nodes.get(&PackageKey::of(directory)).copied()
    }

    pub fn kustomization_in(&self, real_path: &Path) -> Option<NodeIndex> {
        let key = PackageKey {
            real_path: real_path.to_owned(),
            is_chart: false,
        };
        self.nodes.get(&key).copied()
    }

    pub fn packages(&self) -> impl Iterator<Item = &Package> {
        self.graph.node_weights()
    }

    /// The packages among `named` that are not deployed as part of another.
    pub fn top_level(&self, named: &BTreeSet<NodeIndex>) -> BTreeSet<NodeIndex> {
        let mut subcharts = HashSet::new();
        for package in self.packages() {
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
        let order = self.bases_first(named.iter().copied());
        let mut top_level = BTreeSet::new();
        let mut included = HashSet::new();
        let mut search = Dfs::empty(&self.graph);
        for start in order.into_iter().rev().filter(is_deployable) {
            if !included.contains(&start) {
                top_level.insert(start);
                search.move_to(start);
                included.extend(iter::from_fn(|| search.next(&self.graph)));
            }
        }
        top_level
    }

    /// Some packages and all that they include, each after those that it includes.
    pub fn bases_first(&self, starts: impl IntoIterator<Item = NodeIndex>) -> Vec<NodeIndex> {
        let mut order = Vec::new();
        let mut search = DfsPostOrder::empty(&self.graph);
        for start in starts {
            search.move_to(start);
            order.extend(iter::from_fn(|| search.next(&self.graph)));
        }
        order
    }

    /// The packages that pass a test, and those that include one that does.
    pub fn including(&self, test: impl Fn(&Package) -> bool) -> HashSet<NodeIndex> {
        let reversed = Reversed(&self.graph);
        let mut search = Dfs::empty(reversed);
        let nodes = self.graph.node_indices();
        search.stack = nodes.filter(|node| test(&self.graph[*node])).collect();
        iter::from_fn(|| search.next(reversed)).collect()
    }

    /// The parts of some packages and of all that they include, those of the bases first.
    pub fn parts_below(&self, starts: impl IntoIterator<Item = NodeIndex>) -> Vec<&Part> {
        let nodes = self.bases_first(starts).into_iter();
        nodes.flat_map(|node| self.graph[node].parts()).collect()
    }

    /// Stages a kustomization with all of its bases.
    pub fn stage(&mut self, top: NodeIndex) -> Result<Arc<Stage>, BuildError> {
        for node in self.bases_first([top]) {
            if let Package::Kustomization(kustomization) = &self.graph[node]
                && !self.stages.contains_key(&node)
            {
                let stage = self.new_stage(kustomization);
                self.stages.insert(node, stage);
            }
        }
        self.existing_stage(Some(top), self.graph[top].directory())
    }

    fn new_stage(&self, kustomization: &Kustomization) -> Result<Arc<Stage>, BuildError> {
        if let Some(error) = &kustomization.error {
            return Err(error.clone());
        }
        let mut entries = Entries::new();
        for (name, input) in &kustomization.inputs {
            let entry = match input {
                Input::File(part) => Entry::File(part.read()?),
                Input::Text(content) => Entry::File(content.clone()),
                Input::Base(base) => {
                    Entry::Directory(self.existing_stage(self.node_of(base), base)?)
                }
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
    fn existing_stage(
        &self,
        node: Option<NodeIndex>,
        directory: &Directory,
    ) -> Result<Arc<Stage>, BuildError> {
        match node.and_then(|node| self.stages.get(&node)) {
            Some(stage) => stage.clone(),
            None => Err(BuildError::Cycle {
                file: directory.head.name.clone(),
            }),
        }
    }
}
