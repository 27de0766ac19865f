//! A snapshot is a set of files with their contents. All inputs are read through one, builds
//! included.
//!
//! It is the work tree or a git revision, with any number of texts on top. So `diff` compares two
//! snapshots, the editor checks a snapshot with its buffers, and an edit is verified on a snapshot
//! that has the edit.

mod blobs;
mod listing;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod revision;
mod work_tree;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::git::GitError;
use super::reading::{cannot_read, read_decoded};
use crate::error::{Error, Result};
pub use listing::{EntryKind, Listing, is_manifest};
use revision::{AbsentSubmodule, Revision};

/// Cloning a snapshot is cheap. The default is the work tree.
#[derive(Clone, Default)]
pub struct Snapshot(Arc<Layers>);

#[derive(Clone, Default)]
struct Layers {
    /// Where relative paths start. It is empty for the current directory.
    directory: PathBuf,
    /// Without one, files come from the disk. So do the files outside its repository.
    revision: Option<Arc<Revision>>,
    /// Texts that replace or add files, by their real paths.
    texts: BTreeMap<PathBuf, Arc<str>>,
    /// The file names in `texts`. They spare nearly every file the search for its real path.
    text_names: FxHashSet<OsString>,
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Snapshot")
    }
}

impl Snapshot {
    /// The files on disk.
    pub fn work_tree() -> Snapshot {
        Snapshot::default()
    }

    /// The files on disk, with relative paths starting from an absolute `directory`.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn work_tree_in(directory: &Path) -> Snapshot {
        Snapshot(Arc::new(Layers {
            directory: directory.to_owned(),
            ..Layers::default()
        }))
    }

    /// The files of a commit. Relative paths start from `top`, the real path of the repository.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn revision(top: &Path, commit: &str) -> std::result::Result<Snapshot, GitError> {
        Ok(Snapshot(Arc::new(Layers {
            directory: top.to_owned(),
            revision: Some(Arc::new(Revision::read(top, commit)?)),
            ..Layers::default()
        })))
    }

    /// This snapshot with other contents for some files, which need not exist yet.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn with_texts(&self, texts: impl IntoIterator<Item = (PathBuf, Arc<str>)>) -> Snapshot {
        let mut layers = Layers::clone(&self.0);
        for (path, text) in texts {
            let real = self.real_path_of_new(&path);
            for name in [path.file_name(), real.file_name()].into_iter().flatten() {
                layers.text_names.insert(name.to_owned());
            }
            layers.texts.insert(real, text);
        }
        Snapshot(Arc::new(layers))
    }

    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn is_revision(&self) -> bool {
        self.0.revision.is_some()
    }

    /// The submodules of a revision that cannot be read.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn absent_submodules(&self) -> &[AbsentSubmodule] {
        match &self.0.revision {
            Some(revision) => &revision.absent_submodules,
            None => &[],
        }
    }

    /// A path as the operating system must be given it.
    pub fn full_path(&self, path: &Path) -> PathBuf {
        self.0.directory.join(path)
    }

    /// The absolute path without symbolic links, `.` and `..`. The file must exist.
    pub fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        self.stored_real_path(path).or_else(|error| {
            let real = self.real_path_of_new(path);
            if self.0.texts.contains_key(&real) {
                Ok(real)
            } else {
                Err(error)
            }
        })
    }

    /// The real path that a file has, or would have if it were created.
    pub fn real_path_of_new(&self, path: &Path) -> PathBuf {
        for existing in path.ancestors() {
            if let Ok(mut real) = self.stored_real_path(existing) {
                real.extend(path.strip_prefix(existing).into_iter().flatten());
                return real;
            }
        }
        self.full_path(path)
    }

    fn stored_real_path(&self, path: &Path) -> io::Result<PathBuf> {
        let full = self.full_path(path);
        match &self.0.revision {
            Some(revision) => revision.real_path(&full),
            None if full.as_os_str().is_empty() => std::fs::canonicalize("."),
            None => std::fs::canonicalize(full),
        }
    }

    /// The revision and a path's real path in it, unless the path leads to the disk.
    fn in_revision(&self, path: &Path) -> io::Result<Option<(&Revision, PathBuf)>> {
        let Some(revision) = &self.0.revision else {
            return Ok(None);
        };
        let real = self.stored_real_path(path)?;
        if !revision.contains(&real) {
            return Ok(None);
        }
        Ok(Some((revision, real)))
    }

    fn text(&self, path: &Path) -> Option<&Arc<str>> {
        if !self.0.text_names.contains(path.file_name()?) {
            return None;
        }
        self.0.texts.get(&self.real_path_of_new(path))
    }

    pub fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        if self.text(path).is_some() {
            return Ok(EntryKind::File);
        }
        if let Some((revision, real)) = self.in_revision(path)? {
            return revision.kind(&real).ok_or(io::ErrorKind::NotFound.into());
        }

        let metadata = std::fs::metadata(self.full_path(path))?;
        Ok(if metadata.is_file() {
            EntryKind::File
        } else if metadata.is_dir() {
            EntryKind::Directory
        } else {
            EntryKind::Other
        })
    }

    pub fn is_file(&self, path: &Path) -> bool {
        matches!(self.kind(path), Ok(EntryKind::File))
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.kind(path).is_ok()
    }

    /// The contents of a file, unless they have to be read from the disk.
    fn in_memory(&self, path: &Path) -> io::Result<Option<Arc<[u8]>>> {
        if let Some(text) = self.text(path) {
            return Ok(Some(text.clone().into()));
        }
        match self.in_revision(path)? {
            Some((revision, real)) => revision.content(&real).map(Some),
            None => Ok(None),
        }
    }

    pub fn open(&self, path: &Path) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self.in_memory(path)? {
            Some(content) => Box::new(Cursor::new(content)),
            None => Box::new(std::fs::File::open(self.full_path(path))?),
        })
    }

    pub fn length(&self, path: &Path) -> io::Result<u64> {
        match self.in_memory(path)? {
            Some(content) => Ok(content.len() as u64),
            None => Ok(self.full_path(path).metadata()?.len()),
        }
    }

    /// The text of a file, without a byte order mark. The error names the file.
    pub fn read_text(&self, path: &Path) -> Result<String> {
        self.open(path)
            .and_then(read_decoded)
            .map_err(|error| Error::input(cannot_read(&path.to_string_lossy(), &error)))
    }

    /// Announces that these files are about to be read, so that a revision can fetch them together.
    pub fn prepare_to_read<'a>(&self, paths: impl IntoIterator<Item = &'a Path>) {
        let Some(revision) = &self.0.revision else {
            return;
        };
        let real_paths: Vec<PathBuf> = paths
            .into_iter()
            .filter_map(|path| self.stored_real_path(path).ok())
            .collect();
        // If this fails, the later read of each file fails too and reports the cause.
        let _ = revision.load(&real_paths);
    }

    /// The names in a directory, in order. `real` is its real path.
    pub fn children(&self, real: &Path) -> io::Result<Vec<OsString>> {
        let mut names = Vec::new();
        if let Some((revision, real)) = self.in_revision(real)? {
            names = revision.children(&real);
        } else {
            for entry in std::fs::read_dir(real)? {
                names.push(entry?.file_name());
            }
        }

        let texts = self.0.texts.range(real.to_owned()..);
        for (path, _) in texts.take_while(|(path, _)| path.starts_with(real)) {
            if path.parent() == Some(real) {
                names.extend(path.file_name().map(OsString::from));
            }
        }
        names.sort_unstable();
        names.dedup();
        Ok(names)
    }

    /// The manifests at any depth below a directory. Their paths start with `directory` as given.
    pub fn manifests(&self, directory: &Path) -> Listing {
        if let Ok(Some((revision, real))) = self.in_revision(directory) {
            let mut listing = Listing::default();
            revision.list_manifests(&real, directory, &mut listing);
            return listing;
        }

        let mut listing = work_tree::manifests(&self.full_path(directory));
        if directory.is_relative() && self.0.directory.is_absolute() {
            for path in &mut listing.paths {
                if let Ok(relative) = path.strip_prefix(&self.0.directory) {
                    *path = relative.to_owned();
                }
            }
        }
        listing
    }
}
