//! Lists the resources of the kustomization that Flux generates for a directory that has none.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::names::KUSTOMIZATION_FILES;
use crate::input::build::error::BuildError;
use crate::input::build::repository::{CHART_FILE, Directory};
use crate::input::snapshot::EntryKind;
use crate::limits;

/// Returns the manifests at any depth, as relative paths. A subdirectory that has a kustomization
/// is listed instead of its files.
pub fn resources(directory: &Directory) -> Result<Vec<String>, BuildError> {
    let repository = &directory.repository;
    let snapshot = &repository.snapshot;
    let mut resources = Vec::new();
    let mut seen = HashSet::from([directory.real_path.clone()]);
    let mut pending = vec![(directory.real_path.clone(), PathBuf::new())];

    while let Some((real_directory, relative_directory)) = pending.pop() {
        for name in snapshot.children(&real_directory).unwrap_or_default() {
            let Ok((real, kind)) = repository.resolve(&real_directory.join(&name)) else {
                continue;
            };
            // Flux's default ignore rules leave out hidden files, such as `.github`.
            if name.as_encoded_bytes().starts_with(b".") || !seen.insert(real.clone()) {
                continue;
            }
            if seen.len() > limits::BUILD_FILES {
                return Err(BuildError::TooLarge);
            }

            let relative = relative_directory.join(&name);
            let has_file = |name: &str| snapshot.is_file(&real.join(name));
            if kind == EntryKind::File {
                if is_yaml(&relative) && has_objects(directory, &real) {
                    resources.push(relative);
                }
            } else if KUSTOMIZATION_FILES.into_iter().any(has_file) {
                resources.push(relative);
            } else if !has_file(CHART_FILE) {
                pending.push((real, relative));
            }
        }
    }

    resources.sort();
    let names = resources.iter().map(|path| path.to_string_lossy().into());
    Ok(names.collect())
}

fn is_yaml(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension == "yaml" || extension == "yml"
}

/// Any other YAML file would fail the build, so a `.sourceignore` is assumed to leave it out.
fn has_objects(directory: &Directory, real_path: &Path) -> bool {
    let text = directory.repository.snapshot.read_text(real_path);
    text.is_ok_and(|text| text.contains("apiVersion") && text.contains("kind"))
}
