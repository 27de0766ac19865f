//! Sets of files, described by patterns like those of `.gitignore`.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use ::ignore::Error as PatternError;
use ::ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::input::Snapshot;

/// The files that match any of several lists of patterns.
#[derive(Clone, Debug, Default)]
pub struct Excludes(Vec<Arc<Patterns>>);

#[derive(Debug)]
struct Patterns {
    matcher: Gitignore,
    /// The real path of the directory that the patterns start from.
    directory: PathBuf,
    /// The real path of the directory that relative paths start from.
    current_directory: PathBuf,
}

impl Excludes {
    /// Adds patterns that start from `directory`. An error has the position of the invalid pattern.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn add(
        &mut self,
        directory: &Path,
        patterns: &[&str],
    ) -> Result<(), (usize, PatternError)> {
        if patterns.is_empty() {
            return Ok(());
        }
        let mut builder = GitignoreBuilder::new(".");
        for (position, pattern) in patterns.iter().enumerate() {
            if let Err(error) = builder.add_line(None, pattern) {
                return Err((position, error));
            }
        }

        let current_directory = real_path(Path::new("."));
        self.0.push(Arc::new(Patterns {
            matcher: builder.build().map_err(|error| (0, error))?,
            directory: real_path(&current_directory.join(directory)),
            current_directory,
        }));
        Ok(())
    }

    /// Whether the set contains a file.
    pub fn holds(&self, path: &Path) -> bool {
        self.0.iter().any(|patterns| patterns.matches(path))
    }
}

impl Patterns {
    fn matches(&self, path: &Path) -> bool {
        // Finding the real path is slow for a fleet, and a direct path does not need it.
        let mut absolute = self.current_directory.join(path);
        let goes_up = path.components().any(|part| part == Component::ParentDir);
        if goes_up || !absolute.starts_with(&self.directory) {
            absolute = real_path(&absolute);
        }

        let Ok(relative) = absolute.strip_prefix(&self.directory) else {
            return false;
        };
        // Collecting the components removes each `.`, which the matcher would take for a name.
        let relative: PathBuf = relative.components().collect();
        let matched = self.matcher.matched_path_or_any_parents(relative, false);
        matched.is_ignore()
    }
}

/// The real path of a file, which may exist only in another revision.
fn real_path(path: &Path) -> PathBuf {
    Snapshot::work_tree().real_path_of_new(path)
}
