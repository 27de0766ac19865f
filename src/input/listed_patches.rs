//! Finds the files that a kustomization uses as patches, when that kustomization is not built. They
//! hold parts of objects, which would look broken.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use rustc_hash::{FxHashMap, FxHashSet};

use super::build::KUSTOMIZATION_FILES;
use super::file::File;
use super::snapshot::Snapshot;
use crate::yaml;

/// A set of patch files.
pub struct ListedPatches {
    /// Finding the real path of every file is slow for a fleet, so names are compared first.
    names: FxHashSet<OsString>,
    real_paths: FxHashSet<PathBuf>,
}

impl ListedPatches {
    /// The patches of the kustomizations in the directories of `files`, and in those just above.
    pub fn near(files: &[File]) -> ListedPatches {
        let mut directories: FxHashMap<PathBuf, &Snapshot> = FxHashMap::default();
        let mut previous = None;
        for file in files {
            let directory = file.path().parent();
            // Files come in the order of their names, so most share the previous one's directory.
            if directory != previous
                && let Some(directory) = directory
                && let Some(snapshot) = file.snapshot()
            {
                previous = Some(directory);
                directories.insert(directory.to_owned(), snapshot);
                directories.insert(parent_of(directory), snapshot);
            }
        }

        let real_paths: FxHashSet<PathBuf> = directories
            .par_iter()
            .flat_map_iter(|(directory, snapshot)| listed_in(snapshot, directory))
            .collect();
        let names = real_paths.iter().filter_map(|path| path.file_name());
        ListedPatches {
            names: names.map(OsString::from).collect(),
            real_paths,
        }
    }

    pub fn contains(&self, file: &File) -> bool {
        let name = file.path().file_name();
        name.is_some_and(|name| self.names.contains(name))
            && file
                .real_path()
                .is_some_and(|real| self.real_paths.contains(&real))
    }
}

fn parent_of(directory: &Path) -> PathBuf {
    match directory.parent() {
        Some(parent) if directory.file_name().is_some() => parent.to_owned(),
        _ => directory.join(".."),
    }
}

/// The real paths of the patch files that the kustomization in a directory lists.
fn listed_in(snapshot: &Snapshot, directory: &Path) -> Vec<PathBuf> {
    let path = KUSTOMIZATION_FILES
        .iter()
        .map(|name| directory.join(name))
        .find(|path| snapshot.is_file(path));
    let text = path.and_then(|path| snapshot.read_text(&path).ok());
    let Some(Ok(parsed)) = text.as_deref().map(yaml::parse) else {
        return Vec::new();
    };

    let mut paths = Vec::new();
    for key in ["patches", "patchesStrategicMerge"] {
        for entry in parsed.root.items_at(&[key]) {
            if let Some(name) = entry.as_str().or(entry.str_at(&["path"])) {
                paths.extend(snapshot.real_path(&directory.join(name)));
            }
        }
    }
    paths
}
