//! Sets of files, in the form of `.gitignore`.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use ::ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::input::Snapshot;

#[derive(Clone, Debug, Default)]
pub struct Excludes(Vec<Arc<Patterns>>);

#[derive(Debug)]
struct Patterns {
    matcher: Gitignore,
    folder: PathBuf,
    /// What relative paths start from.
    current: PathBuf,
}

impl Excludes {
    /// Adds patterns that count from a folder. An error has the position of the pattern at fault.
    pub fn add(&mut self, folder: &Path, patterns: &[&str]) -> Result<(), (usize, String)> {
        let mut builder = GitignoreBuilder::new(".");
        for (position, pattern) in patterns.iter().enumerate() {
            builder
                .add_line(None, pattern)
                .map_err(|error| (position, error.to_string()))?;
        }
        let (matcher, current) = (
            builder.build().map_err(|error| (0, error.to_string()))?,
            real(Path::new(".")),
        );
        self.0.extend((!patterns.is_empty()).then(|| {
            Arc::new(Patterns {
                matcher,
                folder: real(&current.join(folder)),
                current,
            })
        }));
        Ok(())
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.0.iter().any(|patterns| patterns.hold(path))
    }
}

impl Patterns {
    fn hold(&self, path: &Path) -> bool {
        let mut whole = self.current.join(path);
        // Asking the file system is slow for a fleet, and needed only for a path that takes a detour.
        if !whole.starts_with(&self.folder)
            || path.components().any(|part| part == Component::ParentDir)
        {
            whole = real(&whole);
        }
        let inside = whole
            .strip_prefix(&self.folder)
            .map(|inside| inside.components().collect::<PathBuf>());
        inside.is_ok_and(|inside| {
            self.matcher
                .matched_path_or_any_parents(inside, false)
                .is_ignore()
        })
    }
}

/// The real path of a file that may exist only in another revision.
fn real(path: &Path) -> PathBuf {
    Snapshot::work_tree().real_path_of_new(path)
}
