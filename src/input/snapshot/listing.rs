//! What the search of a directory finds, and which files it looks for.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// The manifests below a directory.
#[derive(Default)]
pub struct Listing {
    pub paths: Vec<PathBuf>,
    /// Whether a symbolic link was followed, which can make one file appear twice.
    pub has_link: bool,
    /// A sentence for each thing that should have been read and could not be.
    pub unreadable: Vec<String>,
    /// A sentence for each thing that was skipped without harm.
    pub remarks: Vec<String>,
}

/// What a path leads to, after symbolic links.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Directory,
    /// A pipe or a device.
    Other,
}

/// Whether a file may hold Kubernetes objects, going by its name.
pub fn is_manifest(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let has_known_extension = ["yaml", "yml", "json"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known));
    has_known_extension || path.ends_with("Kustomization")
}

/// Whether a name is git's own directory, a copy behind a mounted ConfigMap or an editor's lock.
pub(super) fn is_internal(name: &OsStr) -> bool {
    let name = name.as_encoded_bytes();
    name == b".git" || name.starts_with(b"..") || name.starts_with(b".#")
}
