//! Decides which files a build may read: the regular files of its repository, and nothing in
//! `.git`. Every file that is staged has passed [`Repository::resolve`].

use std::path::{Component, Path, PathBuf};

use super::error::{BuildError, PathProblem};
use super::part::{Part, Role};
use crate::input::file::{File, without_detours};
use crate::input::git;
use crate::input::snapshot::{EntryKind, Snapshot};

pub const CHART_FILE: &str = "Chart.yaml";

/// The part of a snapshot that a build may read.
#[derive(Clone)]
pub struct Repository {
    pub snapshot: Snapshot,
    /// A real path.
    root: PathBuf,
}

/// A directory of a repository that holds a kustomization or a chart.
#[derive(Clone)]
pub struct Directory {
    pub repository: Repository,
    pub real_path: PathBuf,
    /// The kustomization or `Chart.yaml` in it. Other files are named relative to this one.
    pub head: File,
}

impl Repository {
    /// The git repository around a path. Outside of git, it is the widest of the current directory,
    /// the `searched` directories and the directory above the one that holds the path.
    pub fn around(snapshot: &Snapshot, path: &Path, searched: &[PathBuf]) -> Repository {
        let directory = path.parent().unwrap_or(path);
        let real = snapshot.real_path_of_new(directory);
        let current = snapshot.real_path_of_new(Path::new(""));

        // The path as written counts first, so that a link cannot choose another repository.
        let written = as_written(snapshot, directory);
        let mut ancestors = written.ancestors().chain(real.ancestors());
        let root = match ancestors.find(|above| git::is_top(above)) {
            // A submodule may use files of the repository that is being checked.
            Some(top) if top.starts_with(&current) && git::is_top(&current) => current,
            Some(top) => snapshot.real_path_of_new(top),
            None => {
                let mut candidates: Vec<&Path> = searched.iter().map(PathBuf::as_path).collect();
                candidates.push(&current);
                candidates.retain(|above| written.starts_with(above) && above.parent().is_some());
                if !written.starts_with(&current) || current.parent().is_none() {
                    candidates.extend(real.parent().filter(|above| above.parent().is_some()));
                }
                candidates.into_iter().min().unwrap_or(&real).to_owned()
            }
        };
        Repository {
            snapshot: snapshot.clone(),
            root,
        }
    }

    /// The real path of its top directory.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether a real path is in the repository, and not in `.git`.
    pub fn contains(&self, real: &Path) -> bool {
        real.strip_prefix(&self.root)
            .is_ok_and(|inside| !inside.iter().any(|name| name.eq_ignore_ascii_case(".git")))
    }

    /// The real path and the kind of what an absolute path leads to, if a build may read it.
    pub fn resolve(&self, path: &Path) -> Result<(PathBuf, EntryKind), PathProblem> {
        // The answer must not tell a stranger which files exist outside the repository.
        let real = self.snapshot.real_path_of_new(path);
        if !self.contains(&real) {
            return Err(PathProblem::Outside);
        }

        match self.snapshot.kind(&real) {
            Ok(EntryKind::Other) => Err(PathProblem::NotAFile),
            Ok(kind) => Ok((real, kind)),
            Err(_) => Err(PathProblem::Missing),
        }
    }
}

/// The absolute form of a path, with the links that follow its last `..` left as they are.
fn as_written(snapshot: &Snapshot, path: &Path) -> PathBuf {
    let ends_in_parent = |start: &&Path| {
        let last = start.components().next_back();
        matches!(last, None | Some(Component::ParentDir | Component::RootDir))
    };
    let start = path.ancestors().find(ends_in_parent).unwrap_or(path);
    let mut written = snapshot.real_path_of_new(start);
    written.extend(path.strip_prefix(start).into_iter().flatten());
    written
}

impl Directory {
    pub fn is_chart(&self) -> bool {
        self.head.name.ends_with(CHART_FILE)
    }

    /// Resolves a name that is written in this directory's kustomization or chart.
    pub fn resolve(&self, name: &str) -> Result<(PathBuf, EntryKind), BuildError> {
        // kustomize removes `name/..` before it follows links.
        let path = without_detours(&self.real_path.join(name));
        match self.repository.resolve(&path) {
            Ok(found) => Ok(found),
            Err(PathProblem::Missing) if looks_remote(name) => {
                Err(self.error(name, PathProblem::Remote))
            }
            Err(problem) => Err(self.error(name, problem)),
        }
    }

    /// Resolves a name that must be a regular file.
    pub fn part(&self, name: &str, role: Role) -> Result<Part, BuildError> {
        match self.resolve(name)? {
            (real, EntryKind::File) => Ok(Part {
                file: self.head.sibling(name).at_real_path(&real),
                role,
            }),
            _ => Err(self.error(name, PathProblem::NotAFile)),
        }
    }

    /// The head itself, which may be a link like any other file.
    pub fn head_part(&self) -> Result<Part, BuildError> {
        let name = Path::new(&*self.head.name).file_name().unwrap_or_default();
        self.part(&name.to_string_lossy(), Role::Configuration)
    }

    /// Another directory, with the first of `heads` that it has.
    pub fn neighbour(&self, name: &str, heads: &[&str]) -> Result<Directory, BuildError> {
        let (real_path, _) = self.resolve(name)?;
        for head in heads {
            let path = real_path.join(head);
            if self.repository.snapshot.is_file(&path) {
                return Ok(Directory {
                    repository: self.repository.clone(),
                    head: self
                        .head
                        .sibling(Path::new(name).join(head))
                        .at_real_path(&path),
                    real_path,
                });
            }
        }
        Err(self.error(name, PathProblem::NoKustomization))
    }

    pub fn error(&self, name: &str, problem: PathProblem) -> BuildError {
        BuildError::Path {
            path: name.to_owned(),
            named_in: self.head.name.clone(),
            problem,
        }
    }
}

/// Whether kustomize would take a name for a URL or a git address. This only words the error: a
/// name that is not a file of the repository is never built.
fn looks_remote(name: &str) -> bool {
    let name = name.to_lowercase();
    name.contains([':', '?']) || name.contains(".git/") || name.starts_with("github.com")
}
