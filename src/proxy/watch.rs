//! Notices that files have changed.
//!
//! It polls their contents, because a kubelet updates a mounted Secret or ConfigMap by replacing a
//! symbolic link, which leaves the old file untouched.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::input::{Input, Snapshot, files};

/// Watches a group of files and directories.
pub struct FileWatcher {
    inputs: Vec<Input>,
    /// The hash of the contents that are in use.
    loaded_hash: u64,
    /// The hash of the contents at the last poll.
    previous_hash: u64,
}

impl FileWatcher {
    pub fn new(paths: &[PathBuf]) -> Result<FileWatcher> {
        for path in paths {
            require_watchable(path)?;
        }

        let inputs: Vec<Input> = paths.iter().cloned().map(Input::Path).collect();
        let hash = hash_contents(&inputs);
        Ok(FileWatcher {
            inputs,
            loaded_hash: hash,
            previous_hash: hash,
        })
    }

    /// Polls the files, and returns whether they should be read again.
    pub fn has_changed(&mut self) -> bool {
        let hash = hash_contents(&self.inputs);
        // A change counts once two polls agree on it, so that no file is read half written.
        let is_stable = hash == self.previous_hash;
        self.previous_hash = hash;

        if !is_stable || hash == self.loaded_hash {
            return false;
        }
        self.loaded_hash = hash;
        true
    }
}

/// Rejects a pipe, which can be read only once, and a missing path, which is probably misspelt.
fn require_watchable(path: &Path) -> Result<()> {
    let name = path.to_string_lossy();
    let metadata =
        fs::metadata(path).map_err(|error| Error::input(files::cannot_read(&name, &error)))?;
    if !metadata.is_file() && !metadata.is_dir() {
        return Err(Error::input(format!(
            "cannot watch {name}: it is neither a file nor a directory"
        )));
    }
    Ok(())
}

fn hash_contents(inputs: &[Input]) -> u64 {
    let found = files::find(inputs, &Snapshot::work_tree(), &|_| false);
    let mut hasher = DefaultHasher::new();
    for file in &found.files {
        let contents = File::open(file.path()).and_then(files::read_limited);
        file.name.hash(&mut hasher);
        contents.ok().hash(&mut hasher);
    }
    found.unreadable.hash(&mut hasher);
    hasher.finish()
}
