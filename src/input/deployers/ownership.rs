//! Tells whether the URL of a git repository means the repository that is being checked.
//!
//! Only the last part of a URL is compared, so that a fork, a mirror and another protocol all count
//! as the same repository.

use std::collections::BTreeSet;
use std::path::Path;

use crate::input::git;
use crate::value::placeholder;

/// Which repository a deployer reads from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ownership {
    ThisRepository,
    Another,
    /// The source counts as this repository if its path exists here.
    Unknown,
}

/// The names under which the repository is known.
#[derive(Clone, Default)]
pub struct OwnNames(BTreeSet<String>);

impl OwnNames {
    /// The names in the git remotes of a directory.
    pub fn of_remotes(top: &Path) -> OwnNames {
        let arguments = ["config", "--local", "--get-regexp", r"^remote\..*\.url$"];
        let listing = git::ask(top, &arguments).unwrap_or_default();

        let mut names = OwnNames::default();
        for line in listing.lines() {
            // A clone of a local directory says nothing about the name on a server.
            if let Some((_key, url)) = line.split_once(' ')
                && url.contains(':')
                && !url.starts_with("file:")
            {
                names.add(url);
            }
        }
        names
    }

    pub fn add(&mut self, url: &str) {
        self.0.extend(repository_name(url));
    }

    pub fn ownership(&self, url: &str) -> Ownership {
        match repository_name(url) {
            Some(name) if self.0.contains(&name) => Ownership::ThisRepository,
            Some(_) if !self.0.is_empty() => Ownership::Another,
            _ => Ownership::Unknown,
        }
    }
}

/// Gives `fleet` for `git@example.com:team/fleet.git`.
fn repository_name(url: &str) -> Option<String> {
    let name = url.trim_end_matches('/').rsplit(['/', ':']).next()?;
    if name.is_empty() || placeholder::occurs_in(url) {
        return None;
    }
    Some(name.trim_end_matches(".git").to_lowercase())
}
