//! Finds the deployments that the Flux and Argo CD objects of a repository ask for.
//!
//! Those objects are often built themselves: an overlay sets the values of a HelmRelease, or one
//! Kustomization patches all others. So the builds that contain such objects run first, and the
//! objects are read again from their output, until nothing changes.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::building::run_all;
use super::reader::{Depth, ObjectReader};
use super::scan::ScannedFile;
use crate::input::build::{Builder, Deployment, Part, Plan, Role};
use crate::input::deployers::{self, Context, Manifest, Surroundings};
use crate::input::file::{File, Origin};
use crate::input::split::{self, Chunk};

/// How many levels of deployers that deploy other deployers are followed.
const MAX_ROUNDS: usize = 8;
/// A chart can deploy itself several times, so the number of builds could grow exponentially.
const MAX_BUILDS_PER_ROUND: usize = 1000;

/// The state of the search for deployments.
pub struct Discovery<'a> {
    reader: ObjectReader<'a>,
    /// The files that may have a deployer, with their real paths.
    deployer_files: Vec<(&'a File, PathBuf)>,
    /// The files that may have a ConfigMap or a Secret.
    settings_files: Vec<&'a File>,
    /// The outputs of the latest round of builds.
    outputs: Vec<File>,
    /// The real paths of the files that those outputs replace.
    replaced: HashSet<PathBuf>,
    /// The real paths of the files that go into a build that failed.
    in_failed_builds: HashSet<PathBuf>,
}

impl<'a> Discovery<'a> {
    /// Returns `None` if no file has a deployer.
    pub fn new(reader: ObjectReader<'a>, scanned: &'a [ScannedFile]) -> Option<Discovery<'a>> {
        let mut deployer_files = Vec::new();
        for ScannedFile { file, summary, .. } in scanned {
            if summary.may_have_deployer
                && let Some(real_path) = file.real_path()
            {
                deployer_files.push((file, real_path));
            }
        }
        if deployer_files.is_empty() {
            return None;
        }

        let with_settings = scanned.iter().filter(|own| own.summary.may_have_settings);
        Some(Discovery {
            reader,
            deployer_files,
            settings_files: with_settings.map(|scanned| &scanned.file).collect(),
            outputs: Vec::new(),
            replaced: HashSet::new(),
            in_failed_builds: HashSet::new(),
        })
    }

    /// Finds the deployments, and makes `plan` build them.
    pub fn plan_deployments(
        mut self,
        plan: &mut Plan,
        builder: &Builder,
        surroundings: &Surroundings,
        is_excluded: &dyn Fn(&Path) -> bool,
    ) {
        let mut deployments: Vec<Arc<Deployment>> = Vec::new();
        for _ in 0..MAX_ROUNDS {
            let deployer_files = self.deployer_files.iter().map(|(file, _)| *file);
            let deployers = self.read(deployer_files, deployers::may_be_deployer);
            let names = deployers::referenced_names(&deployers);
            let settings = self.read_settings(&names);

            let context = Context::new(surroundings, deployers.iter().chain(&settings));
            deployments = deployers::deployments(&deployers, &context);
            deployments.retain(|deployment| !is_excluded(deployment.directory.head.path()));

            plan.start_over(&deployments);
            if !self.run_builds(plan, builder, &names) {
                break;
            }
        }
        plan.start_over(&deployments);
    }

    /// Reads the ConfigMaps and Secrets that have one of some names.
    fn read_settings(&self, names: &BTreeSet<String>) -> Vec<Manifest> {
        if names.is_empty() {
            return Vec::new();
        }
        let is_wanted = |chunk: &Chunk, kind: Option<&str>| {
            deployers::may_hold_settings(chunk, kind) && mentions_any(chunk, names)
        };
        self.read(self.settings_files.iter().copied(), is_wanted)
    }

    /// Reads the wanted objects of the outputs, and of those of `files` that no output replaces.
    fn read<'f>(
        &'f self,
        files: impl Iterator<Item = &'f File>,
        is_wanted: impl Fn(&Chunk, Option<&str>) -> bool,
    ) -> Vec<Manifest> {
        let mut manifests = Vec::new();
        for file in files.chain(&self.outputs) {
            let real_path = file.real_path().unwrap_or_default();
            if self.replaced.contains(&real_path) {
                continue;
            }

            let text = file.read_text().unwrap_or_default();
            for chunk in split::chunks(text.as_bytes(), 1) {
                if !is_wanted(&chunk, chunk.sniff_single_kind()) {
                    continue;
                }
                for document in self
                    .reader
                    .objects(file, &chunk, Depth::Whole, &mut Vec::new())
                {
                    manifests.push(Manifest {
                        document,
                        file: file.clone(),
                        is_in_failed_build: self.in_failed_builds.contains(&real_path),
                    });
                }
            }
        }
        manifests
    }

    /// Runs the builds that may produce a deployer or its settings. Returns whether the result
    /// differs from that of the previous round.
    fn run_builds(&mut self, plan: &mut Plan, builder: &Builder, names: &BTreeSet<String>) -> bool {
        let with_deployer: HashSet<&Path> = self
            .deployer_files
            .iter()
            .map(|(_, path)| &**path)
            .collect();
        let is_source =
            |part: &&Part| with_deployer.contains(part.real_path()) || has_config_map(part, names);
        let recipes = plan.take_recipes(|parts| parts.iter().any(is_source));
        if recipes.len() > MAX_BUILDS_PER_ROUND {
            return false;
        }

        let mut outputs = Vec::new();
        let mut replaced = HashSet::new();
        let mut in_failed_builds = HashSet::new();
        for (recipe, outcome) in recipes.iter().zip(run_all(&recipes, builder)) {
            let parts = recipe.parts.iter().filter(|part| part.role != Role::Data);
            let real_paths = parts.map(|part| part.real_path().to_owned());
            // A failure is reported later, if the build can also produce a supported kind.
            match outcome {
                Ok(output) => {
                    outputs.push(output);
                    replaced.extend(real_paths);
                }
                Err(_) => in_failed_builds.extend(real_paths),
            }
        }
        for part in plan.plain_parts() {
            replaced.remove(part.real_path());
        }

        let is_same = outputs
            .iter()
            .map(content)
            .eq(self.outputs.iter().map(content))
            && in_failed_builds == self.in_failed_builds;
        self.outputs = outputs;
        self.replaced = replaced;
        self.in_failed_builds = in_failed_builds;
        !is_same
    }
}

fn mentions_any(chunk: &Chunk, names: &BTreeSet<String>) -> bool {
    names.iter().any(|name| chunk.mentions(name))
}

/// Whether a part of a kustomization has, or generates, a ConfigMap with one of some names.
fn has_config_map(part: &Part, names: &BTreeSet<String>) -> bool {
    if names.is_empty() || !matches!(part.role, Role::Resource | Role::Configuration) {
        return false;
    }
    let text = part.file.read_text().unwrap_or_default();
    split::chunks(text.as_bytes(), 1).any(|chunk| {
        let is_config_map = chunk.sniff("kind") == Some("ConfigMap");
        (is_config_map || chunk.mentions("configMapGenerator")) && mentions_any(&chunk, names)
    })
}

fn content(output: &File) -> Option<(&str, &[u8])> {
    match &output.origin {
        Origin::Built(built) => Some((&output.name, &built.bytes)),
        Origin::Stored { .. } | Origin::Memory(_) => None,
    }
}
