//! Decides what to build.
//!
//! A package that a Flux or Argo CD object deploys is built with the settings of that object. Any
//! other is built if no package includes it. `builds` in `varscope.yaml` overrides both.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use petgraph::graph::NodeIndex;

use super::chart::{HelmOptions, Values};
use super::deployment::{Deployment, ToolSettings};
use super::error::BuildError;
use super::kustomization::Kustomization;
use super::package::{Package, directory_of};
use super::package_graph::PackageGraph;
use super::part::{Part, Role};
use super::program::Tool;
use super::recipe::Recipe;
use super::repository::Directory;
use super::staging::Job;
use super::target::{BuildTarget, Builds};
use crate::input::file::File;

/// The packages among the inputs, and the builds that are still to run.
#[derive(Default)]
pub struct Plan {
    graph: PackageGraph,
    /// The packages whose kustomization or `Chart.yaml` is among the inputs.
    named: BTreeSet<NodeIndex>,
    /// The entries of `builds` for each directory, if `varscope.yaml` has that key.
    targets: Option<BTreeMap<PathBuf, Vec<BuildTarget>>>,
    /// The builds that have not been handed out yet.
    candidates: Vec<Candidate>,
    /// The kustomizations that only list files, and so need no program.
    plain: Vec<NodeIndex>,
}

/// A package that is deployed by itself.
struct Candidate {
    node: NodeIndex,
    reason: Reason,
    /// The files that go into the build and are not part of any package, such as values files.
    extra_parts: Vec<Part>,
}

/// Why a package is a candidate.
enum Reason {
    /// It is deployed with no settings.
    TopLevel,
    /// It would be built, but `builds` does not list it.
    LeftOut,
    Listed(BuildTarget),
    Deployed(Arc<Deployment>),
}

impl Plan {
    /// Plans the builds among `files`, which were found in the `searched` directories.
    pub fn new(files: &[File], searched: &[PathBuf], builds: &Builds) -> Plan {
        let mut plan = Plan::default();
        match builds {
            Builds::Off => return plan,
            Builds::All => {}
            Builds::Only(listed) => {
                let targets = plan.targets.insert(BTreeMap::new());
                for target in listed {
                    let of_directory = targets.entry(target.directory.clone()).or_default();
                    of_directory.push(target.clone());
                }
            }
        }

        let heads = files.iter().filter_map(|file| directory_of(file, searched));
        let directories: Vec<Directory> = heads.collect();
        plan.graph.read(directories.clone());
        for directory in &directories {
            plan.named.extend(plan.graph.node_of(directory));
        }
        plan.start_over(&[]);
        plan
    }

    /// Chooses all builds anew, given these deployments.
    pub fn start_over(&mut self, deployments: &[Arc<Deployment>]) {
        self.candidates.clear();
        self.plain.clear();

        let mut unchanged = BTreeSet::new();
        let mut configured = Vec::new();
        for deployment in deployments {
            if !self.allows_deployments_of(&deployment.directory) {
                continue;
            }
            let edits = deployment.kustomize_edits();
            if !edits.is_some_and(|edits| edits.is_generated) {
                self.graph.read(vec![deployment.directory.clone()]);
            }

            let original = self.graph.node_of(&deployment.directory);
            if deployment.changes_nothing() {
                unchanged.extend(original);
            } else {
                configured.extend(original);
                configured.extend(self.add_deployed(deployment, original));
            }
        }

        let mut roots = self.graph.top_level(&self.named);
        roots.extend(self.named.iter().filter(|node| self.is_listed(**node)));
        for node in self.graph.bases_first(configured) {
            // A listed base of a deployed overlay is still wanted by itself.
            let real_path = &self.graph[node].directory().real_path;
            let is_deployed = |own: &Arc<Deployment>| own.directory.real_path == *real_path;
            if !self.is_listed(node) || deployments.iter().any(is_deployed) {
                roots.remove(&node);
            }
        }
        roots.extend(unchanged);
        self.add_roots(roots);
    }

    fn targets_of(&self, directory: &Directory) -> Option<&Vec<BuildTarget>> {
        self.targets.as_ref()?.get(&directory.real_path)
    }

    fn is_listed(&self, node: NodeIndex) -> bool {
        self.targets_of(self.graph[node].directory()).is_some()
    }

    /// With `builds`, deployments count only for a directory that it lists without settings.
    fn allows_deployments_of(&self, directory: &Directory) -> bool {
        match self.targets_of(directory) {
            Some(targets) => !targets.iter().any(BuildTarget::has_settings),
            None => self.targets.is_none(),
        }
    }

    /// Adds the candidate for a deployment, and returns its node.
    fn add_deployed(
        &mut self,
        deployment: &Arc<Deployment>,
        original: Option<NodeIndex>,
    ) -> Option<NodeIndex> {
        let node = match deployment.kustomize_edits() {
            Some(edits) => {
                let edited = Kustomization::read(deployment.directory.clone(), Some(edits));
                self.graph.add_edited(edited)
            }
            None => original?,
        };

        let mut extra_parts = deployment.sources.clone();
        if let Some(options) = deployment.helm_options() {
            extra_parts.extend(options.values.iter().filter_map(Values::part).cloned());
        }
        self.candidates.push(Candidate {
            node,
            reason: Reason::Deployed(deployment.clone()),
            extra_parts,
        });
        Some(node)
    }

    fn add_roots(&mut self, roots: BTreeSet<NodeIndex>) {
        let needs_program = self.graph.including(Package::needs_program);
        for node in roots {
            let directory = self.graph[node].directory();
            if !needs_program.contains(&node) {
                self.plain.push(node);
            } else if let Some(targets) = self.targets_of(directory).cloned() {
                for target in targets {
                    self.candidates.push(Candidate {
                        node,
                        extra_parts: values_parts(directory, &target),
                        reason: Reason::Listed(target),
                    });
                }
            } else {
                let reason = match self.targets {
                    Some(_) => Reason::LeftOut,
                    None => Reason::TopLevel,
                };
                self.candidates.push(Candidate {
                    node,
                    reason,
                    extra_parts: Vec::new(),
                });
            }
        }
    }

    /// The directories of the packages among the inputs.
    pub fn directories(&self) -> Vec<Directory> {
        let packages = self.named.iter().map(|node| &self.graph[*node]);
        let deployable = packages.filter(|package| package.is_deployable());
        deployable.map(Package::directory).cloned().collect()
    }

    /// The files of all packages, whether or not they are built.
    pub fn all_parts(&self) -> impl Iterator<Item = &Part> {
        self.graph.packages().flat_map(Package::parts)
    }

    /// The templates of library charts, which only other charts can use.
    pub fn library_templates(&self) -> impl Iterator<Item = &Part> {
        let packages = self.graph.packages();
        let libraries = packages.filter(|package| !package.is_deployable());
        let parts = libraries.flat_map(Package::parts);
        parts.filter(|part| part.role == Role::Template)
    }

    /// The files of the kustomization in a directory and of its bases, if the directory has one.
    pub fn parts_of_kustomization(&self, real_path: &Path) -> Option<Vec<&Part>> {
        let node = self.graph.kustomization_in(real_path)?;
        Some(self.graph.parts_below([node]))
    }

    /// The files that kustomizations list and do not change. They are deployed as they are.
    pub fn plain_parts(&self) -> Vec<&Part> {
        let mut parts = self.graph.parts_below(self.plain.iter().copied());
        parts.retain(|part| part.role == Role::Resource);
        parts
    }

    /// The files that go into the builds that have not been handed out yet.
    pub fn remaining_parts(&self) -> Vec<&Part> {
        let nodes = self.candidates.iter().map(|candidate| candidate.node);
        let mut parts = self.graph.parts_below(nodes);
        for candidate in &self.candidates {
            parts.extend(&candidate.extra_parts);
        }
        parts
    }

    /// Hands out the builds that matter: those that `builds` lists, and those that include a
    /// package whose parts pass `is_relevant`.
    pub fn take_recipes(&mut self, is_relevant: impl Fn(&[&Part]) -> bool) -> Vec<Recipe> {
        let relevant = self.graph.including(|own| is_relevant(&own.parts()));
        let is_due = |candidate: &mut Candidate| {
            matches!(candidate.reason, Reason::Listed(_)) || relevant.contains(&candidate.node)
        };
        let due: Vec<Candidate> = self.candidates.extract_if(.., is_due).collect();
        due.into_iter()
            .map(|candidate| self.recipe(candidate))
            .collect()
    }

    /// The build of the base that a file belongs to: the nearest kustomization above the file that
    /// lists it. Returns `None` if there is none, or if it changes nothing.
    pub fn recipe_of_base(&mut self, real_path: &Path) -> Option<Recipe> {
        let lists_file = |node: &NodeIndex| {
            let parts = self.graph[*node].parts();
            parts.iter().any(|part| part.real_path() == real_path)
        };
        let node = real_path
            .ancestors()
            .filter_map(|directory| self.graph.kustomization_in(directory))
            .find(lists_file)?;
        if !self.graph[node].needs_program() {
            return None;
        }
        Some(self.recipe(Candidate {
            node,
            reason: Reason::TopLevel,
            extra_parts: Vec::new(),
        }))
    }

    fn recipe(&mut self, candidate: Candidate) -> Recipe {
        let job = self.job(&candidate);
        let package_parts = self.graph.parts_below([candidate.node]);
        let mut parts: Vec<Part> = package_parts.into_iter().cloned().collect();
        parts.extend(candidate.extra_parts);

        let mut recipe = Recipe {
            head: self.graph[candidate.node].directory().head.clone(),
            qualifiers: Vec::new(),
            parts,
            deployment: None,
            job,
        };
        match candidate.reason {
            Reason::TopLevel | Reason::LeftOut => {}
            Reason::Listed(target) => recipe.qualifiers = target.qualifiers(),
            Reason::Deployed(deployment) => {
                recipe.qualifiers.push(deployment.name.clone());
                recipe.deployment = Some(deployment);
            }
        }
        recipe
    }

    fn job(&mut self, candidate: &Candidate) -> Result<Job, BuildError> {
        let options = match &candidate.reason {
            Reason::LeftOut => return Err(BuildError::NotListed),
            Reason::TopLevel => HelmOptions::default(),
            Reason::Listed(target) => helm_options(target, &candidate.extra_parts),
            Reason::Deployed(deployment) => match &deployment.settings {
                ToolSettings::Helm(options) => options.clone()?,
                ToolSettings::Kustomize(_) => HelmOptions::default(),
            },
        };
        if let Package::Chart(chart) = &self.graph[candidate.node] {
            return chart.job(&options);
        }

        Ok(Job {
            tool: Tool::Kustomize,
            arguments: vec![".".to_owned()],
            stage: self.graph.stage(candidate.node)?,
        })
    }
}

fn helm_options(target: &BuildTarget, values: &[Part]) -> HelmOptions {
    let mut options = HelmOptions {
        release_name: target.release_name.clone(),
        values: values.iter().cloned().map(Values::File).collect(),
        ..HelmOptions::default()
    };
    options.add_flag("--namespace", target.namespace.as_deref());
    options.add_flag("--kube-version", target.kube_version.as_deref());
    options
}

/// The values files of a target, named relative to the chart like its other parts.
fn values_parts(chart: &Directory, target: &BuildTarget) -> Vec<Part> {
    let part_at = |real_path: &PathBuf| Part {
        file: chart.head.relative(&chart.real_path, real_path),
        role: Role::Configuration,
    };
    target.values.iter().map(part_at).collect()
}
