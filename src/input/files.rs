//! Finds the files that a command line names.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use super::file::{File, Origin};
pub use super::reading::{cannot_read, read_limited};
#[cfg(feature = "cli")]
pub use super::reading::{decode, read_decoded, read_text};
#[cfg(feature = "cli")]
pub use super::snapshot::is_manifest;
use super::snapshot::{EntryKind, Snapshot};

/// Something to read.
#[derive(Clone, Debug)]
pub enum Input {
    /// A file or a directory of the snapshot that is being checked, or `-` for standard input.
    Path(PathBuf),
    /// A file or a directory of the work tree, whichever snapshot is being checked.
    WorkTree(PathBuf),
    /// A text that is in no directory.
    Text { name: Arc<str>, text: Arc<str> },
}

/// The result of a search.
#[derive(Default)]
pub struct Found {
    /// Each file once, in the order of their names.
    pub files: Vec<File>,
    /// The real paths of the directories that were searched.
    pub directories: Vec<PathBuf>,
    /// A sentence for each input that could not be read.
    pub unreadable: Vec<String>,
    /// A sentence for each thing that was skipped without harm.
    pub remarks: Vec<String>,
    /// The real paths of the files and directories that were named.
    named: Vec<PathBuf>,
    has_link: bool,
}

/// Finds the files of `inputs`. Within a directory, it leaves out those that `is_excluded` picks.
pub fn find(inputs: &[Input], snapshot: &Snapshot, is_excluded: &dyn Fn(&Path) -> bool) -> Found {
    let mut found = Found::default();
    for input in inputs {
        match input {
            Input::Text { name, text } => found.files.push(File {
                name: name.clone(),
                origin: Origin::Memory(text.clone().into()),
            }),
            Input::Path(path) if path == Path::new("-") => {
                found.add_pipe("<stdin>", Ok(io::stdin().lock()));
            }
            Input::Path(path) => found.add_path(snapshot, path, is_excluded),
            Input::WorkTree(path) => found.add_path(&Snapshot::work_tree(), path, is_excluded),
        }
    }

    found
        .files
        .sort_by(|left, right| left.name.cmp(&right.name));
    // Asking for the real path of every file is slow for a fleet, and seldom needed.
    if found.has_link || overlap(&mut found.named) {
        let mut seen = HashSet::new();
        found
            .files
            .retain(|file| file.real_path().is_none_or(|real| seen.insert(real)));
    }
    found
}

impl Found {
    fn add_path(&mut self, snapshot: &Snapshot, path: &Path, is_excluded: &dyn Fn(&Path) -> bool) {
        let name = path.to_string_lossy();
        let real = snapshot.real_path(path).ok();
        self.named.extend(real.clone());

        match snapshot.kind(path) {
            Ok(EntryKind::File) => self.files.push(File::stored(snapshot, path)),
            Ok(EntryKind::Directory) => {
                let mut listing = snapshot.manifests(path);
                listing
                    .paths
                    .retain(|path| !is_excluded(&snapshot.full_path(path)));
                snapshot.prepare_to_read(listing.paths.iter().map(PathBuf::as_path));

                for path in &listing.paths {
                    self.files.push(File::stored(snapshot, path));
                }
                self.directories.extend(real);
                self.has_link |= listing.has_link;
                self.remarks.extend(listing.remarks);
                self.unreadable.extend(listing.unreadable);
            }
            Ok(EntryKind::Other) => self.add_pipe(&name, snapshot.open(path)),
            Err(error) => self.unreadable.push(cannot_read(&name, &error)),
        }
    }

    /// A pipe can be read only once, so its bytes are kept.
    fn add_pipe(&mut self, name: &str, reader: io::Result<impl Read>) {
        match reader.and_then(read_limited) {
            Ok(bytes) => self.files.push(File {
                name: name.into(),
                origin: Origin::Memory(bytes.into()),
            }),
            Err(error) => self.unreadable.push(cannot_read(name, &error)),
        }
    }
}

/// Whether one of the real paths is, or lies within, another.
fn overlap(paths: &mut [PathBuf]) -> bool {
    paths.sort_unstable();
    // After sorting, a directory comes directly before the paths within it.
    paths.windows(2).any(|pair| pair[1].starts_with(&pair[0]))
}
