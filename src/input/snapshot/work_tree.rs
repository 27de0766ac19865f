//! Lists the manifests of a directory on disk: all that git tracks, and the others unless a
//! `.gitignore` names them.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::listing::{Listing, is_internal, is_manifest};
use crate::input::git;

pub fn manifests(directory: &Path) -> Listing {
    let mut listing = Listing::default();
    let is_in_repository = git::top_of(directory).is_some();
    let mut repositories = Vec::new();
    if is_in_repository {
        repositories.push(directory.to_owned());
    }

    // Only the repository's own `.gitignore` files count. Any other would make one repository give
    // different results on different machines.
    let mut walker = WalkBuilder::new(directory);
    walker
        .standard_filters(false)
        .git_ignore(true)
        .parents(is_in_repository)
        .require_git(is_in_repository)
        .follow_links(true)
        .filter_entry(|entry| !is_internal(entry.file_name()));

    for entry in walker.build() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                note_failure(&error, &mut listing);
                continue;
            }
        };
        let Some(file_type) = entry.file_type() else {
            continue;
        };
        listing.has_link |= entry.path_is_symlink();
        if file_type.is_file() && is_manifest(entry.path()) {
            listing.paths.push(entry.into_path());
        } else if file_type.is_dir() && entry.depth() > 0 && git::is_top(entry.path()) {
            repositories.push(entry.into_path());
        }
    }

    add_tracked_but_ignored(&repositories, &mut listing);
    listing
}

fn add_tracked_but_ignored(repositories: &[PathBuf], listing: &mut Listing) {
    let walked = listing.paths.len();
    for repository in repositories {
        match git::tracked_but_ignored(repository) {
            Ok(mut paths) => {
                paths.retain(|path| is_manifest(path) && path.is_file());
                listing.paths.extend(paths);
            }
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
}

fn note_failure(error: &ignore::Error, listing: &mut Listing) {
    match error {
        ignore::Error::WithDepth { err, .. } => note_failure(err, listing),
        ignore::Error::Loop { child, ancestor } => listing.remarks.push(format!(
            "skipped {}: it links back to {}",
            child.display(),
            ancestor.display()
        )),
        ignore::Error::WithPath { path, .. } if path.file_name().is_some_and(is_internal) => {}
        // A broken link that could not be a manifest hides nothing.
        ignore::Error::WithPath { path, .. } if !is_manifest(path) && !path.is_dir() => {
            let remark = format!("skipped {}: the link leads nowhere", path.display());
            listing.remarks.push(remark);
        }
        _ => listing.unreadable.push(format!("cannot read {error}")),
    }
}
