//! Lists the manifests of a folder: all that git tracks, and the others unless a `.gitignore` names them.

use std::path::{Path, PathBuf};

use super::files::is_manifest;
use super::git;

#[derive(Default)]
pub struct Listing {
    pub paths: Vec<PathBuf>,
    /// A link can make one file appear twice.
    pub has_link: bool,
    pub unreadable: Vec<String>,
    pub remarks: Vec<String>,
}

pub fn list(folder: &Path) -> Listing {
    let mut listing = Listing::default();
    let is_in_repository = git::top_of(folder).is_some();
    let mut repositories: Vec<PathBuf> = is_in_repository
        .then(|| folder.to_owned())
        .into_iter()
        .collect();

    // Only the repository's own `.gitignore` files count. Any other would make one repository give different results
    // on different machines.
    let mut walker = ignore::WalkBuilder::new(folder);
    walker
        .standard_filters(false)
        .git_ignore(true)
        .parents(is_in_repository)
        .require_git(is_in_repository);
    walker
        .follow_links(true)
        .filter_entry(|entry| !is_internal(entry.path()));
    for entry in walker.build() {
        match entry {
            Ok(entry) => {
                listing.has_link |= entry.path_is_symlink();
                let kind = entry.file_type();
                if kind.is_some_and(|kind| kind.is_file()) && is_manifest(entry.path()) {
                    listing.paths.push(entry.into_path());
                } else if kind.is_some_and(|kind| kind.is_dir())
                    && entry.depth() > 0
                    && entry.path().join(".git").exists()
                {
                    repositories.push(entry.into_path());
                }
            }
            Err(error) => listing.note_failure(&error),
        }
    }

    let walked = listing.paths.len();
    for repository in repositories {
        match git::tracked_but_ignored(&repository) {
            Ok(paths) => listing.paths.extend(
                paths
                    .into_iter()
                    .filter(|path| is_manifest(path) && path.is_file()),
            ),
            Err(cause) => listing.remarks.push(format!(
                "skipped all that `.gitignore` names in {}, even what git tracks: {cause}",
                repository.display()
            )),
        }
    }
    if listing.paths.len() > walked {
        listing.paths.sort_unstable();
        listing.paths.dedup();
    }
    listing
}

/// git's own folder, the copies behind a mounted ConfigMap, and an editor's locks. None is a user's file.
fn is_internal(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name == b".git" || name.starts_with(b"..") || name.starts_with(b".#")
}

impl Listing {
    fn note_failure(&mut self, error: &ignore::Error) {
        match error {
            ignore::Error::WithDepth { err, .. } => self.note_failure(err),
            ignore::Error::Loop { child, ancestor } => {
                self.remarks.push(format!(
                    "skipped {}: it links back to {}",
                    child.display(),
                    ancestor.display()
                ));
            }
            ignore::Error::WithPath { path, .. } if is_internal(path) => {}
            // A broken link that could not be a manifest hides nothing.
            ignore::Error::WithPath { path, .. } if !is_manifest(path) && !path.is_dir() => {
                self.remarks.push(format!(
                    "skipped {}: the link leads nowhere",
                    path.display()
                ));
            }
            _ => self.unreadable.push(format!("cannot read {error}")),
        }
    }
}
