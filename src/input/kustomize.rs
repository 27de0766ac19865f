//! Finds the files that a kustomization uses as patches. They hold parts of objects, which would look broken.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::build::NAMES;
use super::files::{self, File};
use crate::yaml;

pub struct Patches {
    /// Spares nearly all files the search for their real path.
    names: FxHashSet<OsString>,
    real_paths: FxHashSet<PathBuf>,
}

impl Patches {
    /// Those of the kustomizations in the folders of `files`, and in the folders just above.
    pub fn near(files: &[File]) -> Patches {
        let mut folders: Vec<&Path> = files
            .iter()
            .filter_map(|file| path_on_disk(file)?.parent())
            .collect();
        folders.dedup();
        let above = |folder: &Path| {
            folder
                .parent()
                .filter(|_| folder.file_name().is_some())
                .map_or_else(|| folder.join(".."), Path::to_owned)
        };
        let folders: FxHashSet<PathBuf> = folders
            .iter()
            .flat_map(|folder| [folder.to_path_buf(), above(folder)])
            .collect();
        let paths: Vec<PathBuf> = Vec::from_iter(folders)
            .par_iter()
            .flat_map_iter(|folder| listed_in(folder))
            .collect();
        Patches {
            names: paths
                .iter()
                .filter_map(|path| Some(path.file_name()?.to_owned()))
                .collect(),
            real_paths: paths
                .iter()
                .filter_map(|path| std::fs::canonicalize(path).ok())
                .collect(),
        }
    }

    pub fn include(&self, file: &File) -> bool {
        let named = path_on_disk(file).filter(|path| {
            path.file_name()
                .is_some_and(|name| self.names.contains(name))
        });
        named
            .and_then(|path| std::fs::canonicalize(path).ok())
            .is_some_and(|real| self.real_paths.contains(&real))
    }
}

fn path_on_disk(file: &File) -> Option<&Path> {
    Some(file.path()).filter(|_| file.has_path())
}

fn listed_in(folder: &Path) -> Vec<PathBuf> {
    let file = NAMES
        .iter()
        .map(|name| folder.join(name))
        .find(|path| path.is_file());
    let parsed = file.and_then(|path| yaml::parse(&files::read_text(&path).ok()?).ok());
    let Some(root) = parsed.map(|parsed| parsed.root) else {
        return Vec::new();
    };
    let entries = ["patches", "patchesStrategicMerge"]
        .into_iter()
        .flat_map(|key| root.items_at(&[key]));
    entries
        .filter_map(|entry| entry.as_str().or(entry.str_at(&["path"])))
        .map(|path| folder.join(path))
        .collect()
}
