//! The files of a git commit, read from the repository without a checkout.
//!
//! The names of all files are listed at the start. The contents of a file are read only when they
//! are needed.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use super::blobs;
use super::listing::{EntryKind, Listing, is_internal, is_manifest};
use crate::input::git::{self, GitError};
use crate::limits;

/// How many symbolic links one path may lead through, as on Linux.
const MAX_LINKS: usize = 40;
const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

pub struct Revision {
    /// The real path of the top of the work tree.
    top: PathBuf,
    /// Every file, by its path from the top with `/` between the names.
    files: BTreeMap<String, TreeFile>,
    /// The top repository and its submodules.
    repositories: Vec<PathBuf>,
    pub absent_submodules: Vec<AbsentSubmodule>,
}

struct TreeFile {
    blob_id: String,
    /// The position of its repository in [`Revision::repositories`].
    repository: usize,
    is_link: bool,
    content: OnceLock<Arc<[u8]>>,
}

/// A submodule whose commit in this revision is not on this machine.
#[derive(Clone, Debug)]
pub struct AbsentSubmodule {
    /// From the top of the repository.
    pub path: String,
    /// Whether the work tree may have another commit of it.
    pub may_differ: bool,
}

impl Revision {
    pub fn read(top: &Path, commit: &str) -> Result<Revision, GitError> {
        let mut revision = Revision {
            top: top.to_owned(),
            files: BTreeMap::new(),
            repositories: Vec::new(),
            absent_submodules: Vec::new(),
        };
        let mut files = Vec::new();
        revision.list_commit("", commit, &mut files)?;
        revision.files = files.into_iter().collect();
        Ok(revision)
    }

    /// Lists a commit of the repository whose files have this prefix, and its submodules.
    fn list_commit(
        &mut self,
        prefix: &str,
        commit: &str,
        files: &mut Vec<(String, TreeFile)>,
    ) -> Result<(), GitError> {
        let directory = self.top.join(prefix);
        let tree = git::run(&directory, &["ls-tree", "-r", "-z", commit], Vec::new())?;
        let repository = self.repositories.len();
        self.repositories.push(directory.clone());

        for line in String::from_utf8_lossy(&tree).split_terminator('\0') {
            let Some(entry) = TreeEntry::parse(line) else {
                continue;
            };
            let path = format!("{prefix}{}", entry.path);
            if entry.mode != SUBMODULE_MODE {
                let file = TreeFile {
                    blob_id: entry.id.to_owned(),
                    repository,
                    is_link: entry.mode == LINK_MODE,
                    content: OnceLock::new(),
                };
                files.push((path, file));
                continue;
            }

            let checkout = self.top.join(&path);
            let is_checked_out = git::is_top(&checkout) && !checkout.is_symlink();
            if is_checked_out
                && self
                    .list_commit(&format!("{path}/"), entry.id, files)
                    .is_ok()
            {
                continue;
            }
            let current = git::ask(&directory, &["rev-parse", &format!(":0:{}", entry.path)]);
            let may_differ = is_checked_out || !current.is_ok_and(|id| id == entry.id);
            self.absent_submodules
                .push(AbsentSubmodule { path, may_differ });
        }
        Ok(())
    }

    /// The key in `files` of a real path. Paths outside the repository have none.
    fn key(&self, real: &Path) -> Option<String> {
        let inside = real.strip_prefix(&self.top).ok()?.to_string_lossy();
        Some(inside.replace(std::path::MAIN_SEPARATOR, "/"))
    }

    pub fn contains(&self, real: &Path) -> bool {
        real.starts_with(&self.top)
    }

    /// The files at any depth below a directory, each with its path from there.
    fn below(&self, key: &str) -> impl Iterator<Item = (&str, &TreeFile)> {
        let mut prefix = key.to_owned();
        if !prefix.is_empty() {
            prefix.push('/');
        }
        self.files
            .range(prefix.clone()..)
            .map_while(move |(path, file)| Some((path.strip_prefix(&prefix)?, file)))
    }

    pub fn kind(&self, real: &Path) -> Option<EntryKind> {
        let key = self.key(real)?;
        if self.files.contains_key(&key) {
            Some(EntryKind::File)
        } else if key.is_empty() || self.below(&key).next().is_some() {
            Some(EntryKind::Directory)
        } else {
            None
        }
    }

    /// Resolves the links in an absolute path, as a checkout of this revision would.
    pub fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        // Nearly every path names a regular file directly.
        if let Some(key) = self.key(path)
            && self.files.get(&key).is_some_and(|file| !file.is_link)
        {
            return Ok(path.to_owned());
        }
        let mut links_left = MAX_LINKS;
        self.resolve(PathBuf::new(), path, &mut links_left)
    }

    fn resolve(&self, start: PathBuf, rest: &Path, links_left: &mut usize) -> io::Result<PathBuf> {
        let mut real = start;
        for component in rest.components() {
            match component {
                Component::CurDir => continue,
                Component::ParentDir => _ = real.pop(),
                _ => real.push(component),
            }
            let Some(key) = self.key(&real) else {
                real = std::fs::canonicalize(&real)?;
                continue;
            };

            if self.files.get(&key).is_some_and(|file| file.is_link) {
                if *links_left == 0 {
                    return Err(io::Error::other("too many levels of symbolic links"));
                }
                *links_left -= 1;
                let target = String::from_utf8_lossy(&self.content(&real)?).into_owned();
                real.pop();
                real = self.resolve(real, Path::new(&target), links_left)?;
            } else if self.kind(&real).is_none() {
                return Err(io::ErrorKind::NotFound.into());
            }
        }
        Ok(real)
    }

    /// The names in a directory.
    pub fn children(&self, real: &Path) -> Vec<OsString> {
        let key = self.key(real).unwrap_or_default();
        let mut names: Vec<&str> = self
            .below(&key)
            .filter_map(|(path, _)| path.split('/').next())
            .collect();
        names.dedup();
        names.into_iter().map(OsString::from).collect()
    }

    /// Adds the manifests below `real` to a listing, named as if the directory were `shown`.
    pub fn list_manifests(&self, real: &Path, shown: &Path, listing: &mut Listing) {
        // Each directory is searched once, so that links cannot lead round in a circle.
        let mut seen = std::collections::BTreeSet::from([real.to_owned()]);
        let mut pending = vec![(real.to_owned(), shown.to_owned())];
        while let Some((real, shown)) = pending.pop() {
            let key = self.key(&real).unwrap_or_default();
            for (inside, file) in self.below(&key) {
                let inside = Path::new(inside);
                if !(file.is_link || is_manifest(inside)) || inside.iter().any(is_internal) {
                    continue;
                }
                if !file.is_link {
                    listing.paths.push(shown.join(inside));
                    continue;
                }

                listing.has_link = true;
                let Ok(target) = self.real_path(&real.join(inside)) else {
                    continue;
                };
                if self.kind(&target) == Some(EntryKind::Directory) {
                    if !real.join(inside).starts_with(&target) && seen.insert(target.clone()) {
                        pending.push((target, shown.join(inside)));
                    }
                } else if is_manifest(inside) {
                    listing.paths.push(shown.join(inside));
                }
            }
        }
    }

    pub fn content(&self, real: &Path) -> io::Result<Arc<[u8]>> {
        let file = self.key(real).and_then(|key| self.files.get(&key));
        let file = file.ok_or(io::ErrorKind::NotFound)?;
        if file.content.get().is_none() {
            self.load(&[real.to_owned()]).map_err(io::Error::other)?;
        }
        match file.content.get() {
            Some(content) if content.len() as u64 > limits::FILE_BYTES => {
                Err(crate::input::reading::too_large())
            }
            Some(content) => Ok(content.clone()),
            None => Err(io::Error::other("this partial clone lacks its old version")),
        }
    }

    /// Reads the contents of many files with one run of git for each repository.
    pub fn load(&self, real_paths: &[PathBuf]) -> Result<(), GitError> {
        // Few files differ from the work tree, and the disk is several times faster than git.
        let changed: Vec<&TreeFile> = real_paths
            .par_iter()
            .filter_map(|path| {
                let file = self.files.get(&self.key(path)?)?;
                if file.content.get().is_some() {
                    return None;
                }
                let Some(content) = blobs::from_work_tree(path, &file.blob_id) else {
                    return Some(file);
                };
                file.content.get_or_init(|| content);
                None
            })
            .collect();

        for (position, directory) in self.repositories.iter().enumerate() {
            let mut files = changed.clone();
            files.retain(|file| file.repository == position);
            let ids: Vec<&str> = files.iter().map(|file| file.blob_id.as_str()).collect();
            for (file, content) in files.iter().zip(blobs::from_repository(directory, &ids)?) {
                if let Some(content) = content {
                    file.content.get_or_init(|| content);
                }
            }
        }
        Ok(())
    }
}

/// One line of `git ls-tree`.
struct TreeEntry<'a> {
    mode: &'a str,
    id: &'a str,
    path: &'a str,
}

impl TreeEntry<'_> {
    /// Skips the paths that git itself refuses to check out.
    fn parse(line: &str) -> Option<TreeEntry<'_>> {
        let (head, path) = line.split_once('\t')?;
        let (mode, _) = head.split_once(' ')?;
        let (_, id) = head.rsplit_once(' ')?;
        let is_unsafe = |name: &str| matches!(name, "" | "." | ".." | ".git");
        if path.split('/').any(is_unsafe) {
            return None;
        }
        Some(TreeEntry { mode, id, path })
    }
}
