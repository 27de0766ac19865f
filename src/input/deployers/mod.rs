//! Reads the Flux and Argo CD objects that deploy a directory of this repository.
//!
//! Each gives a [`Deployment`], which `build` then runs. These objects come with the repository, so
//! every path in them goes through [`Repository::resolve`](super::Repository::resolve), and no URL
//! is ever opened.

mod application_set;
mod argo;
mod context;
mod flux;
mod manifest;
mod ownership;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::build::{Deployment, UnknownSettings};
use super::split::Chunk;
pub use context::{Context, Surroundings};
pub use manifest::Manifest;

/// Whether a document may deploy a directory of a git repository, or may describe that repository.
/// `kind` is its kind, if that can be told without parsing.
pub fn may_be_deployer(chunk: &Chunk, kind: Option<&str>) -> bool {
    let is_flux = || chunk.mentions("toolkit.fluxcd.io") && chunk.mentions("GitRepository");
    let is_argo = || chunk.mentions("argoproj.io") && chunk.mentions("path");
    match kind {
        Some("Kustomization" | "HelmRelease" | "GitRepository") => is_flux(),
        Some("Application" | "ApplicationSet") => is_argo(),
        Some(_) => false,
        None => is_flux() || is_argo(),
    }
}

/// Whether a document may be a ConfigMap or a Secret, from which a deployer can read settings.
pub fn may_hold_settings(chunk: &Chunk, kind: Option<&str>) -> bool {
    match kind {
        Some(kind) => kind == "ConfigMap" || kind == "Secret",
        None => chunk.mentions("ConfigMap") || chunk.mentions("Secret"),
    }
}

/// The names of the ConfigMaps and Secrets that some deployers read.
pub fn referenced_names(deployers: &[Manifest]) -> BTreeSet<String> {
    let references = deployers.iter().flat_map(flux::references);
    let names = references.filter_map(|reference| reference.str_at(&["name"]));
    names.map(str::to_owned).collect()
}

/// Returns the deployments that some objects ask for. No two have the same directory and name.
pub fn deployments(deployers: &[Manifest], context: &Context) -> Vec<Arc<Deployment>> {
    let mut all = Vec::new();
    let mut seen = HashSet::new();
    for manifest in deployers {
        let document = &manifest.document;
        for mut deployment in deployments_of(manifest, context) {
            if manifest.is_in_failed_build && !deployment.changes_nothing() {
                let unknown = &mut deployment.unknown;
                unknown.get_or_insert(UnknownSettings::FailedBuild);
            }

            // Several kustomizations can produce the same object, which then reads the same files.
            let other_sources = deployment.sources.iter().skip(1);
            let identity = (
                deployment.directory.real_path.clone(),
                deployment.name.clone(),
                document.namespace(),
                document.part("spec"),
                Vec::from_iter(other_sources.map(|part| part.file.name.clone())),
            );
            if seen.insert(identity) {
                all.push((deployment, manifest));
            }
        }
    }
    with_distinct_names(all, context)
}

fn deployments_of(manifest: &Manifest, context: &Context) -> Vec<Deployment> {
    let document = &manifest.document;
    match (document.group(), document.kind()) {
        ("kustomize.toolkit.fluxcd.io", "Kustomization") => {
            Vec::from_iter(flux::kustomization(manifest, context))
        }
        ("helm.toolkit.fluxcd.io", "HelmRelease") => {
            Vec::from_iter(flux::helm_release(manifest, context))
        }
        ("argoproj.io", "Application") => argo::application(manifest, context),
        ("argoproj.io", "ApplicationSet") => application_set::read(manifest, context),
        _ => Vec::new(),
    }
}

/// Each environment of a repository often has an object of the same name for the same directory.
fn with_distinct_names(
    all: Vec<(Deployment, &Manifest)>,
    context: &Context,
) -> Vec<Arc<Deployment>> {
    let key = |own: &Deployment| (own.directory.real_path.clone(), own.name.clone());
    let mut counts: HashMap<_, usize> = HashMap::new();
    for (deployment, _) in &all {
        *counts.entry(key(deployment)).or_default() += 1;
    }

    let mut uses: HashMap<_, usize> = HashMap::new();
    let mut deployments = Vec::new();
    for (mut deployment, manifest) in all {
        if counts.get(&key(&deployment)) > Some(&1) {
            let directory = context.directory_name_of(manifest);
            deployment.name += &format!(" in {directory}");
        }
        let number = uses.entry(key(&deployment)).or_default();
        *number += 1;
        if *number > 1 {
            deployment.name += &format!(" #{number}");
        }
        deployments.push(Arc::new(deployment));
    }
    deployments
}
