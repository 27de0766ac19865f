//! What a deployer can refer to: the directories of its repository, and other objects.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::manifest::Manifest;
use super::ownership::{OwnNames, Ownership};
use crate::input::build::{Directory, Part, PathProblem, Repository, Role};
use crate::input::file::{File, without_detours};
use crate::input::git;
use crate::input::lookup::Lookup;
use crate::input::snapshot::{EntryKind, Snapshot};
use crate::value::Value;

/// The name that `flux bootstrap` gives the source of the repository that it runs in.
const BOOTSTRAP_SOURCE: &str = "flux-system";

/// The files around the deployers of one run.
pub struct Surroundings<'a> {
    snapshot: &'a Snapshot,
    /// The real paths of the directories among the inputs.
    searched: &'a [PathBuf],
    /// The charts and kustomizations among the inputs.
    packages: Vec<Directory>,
    /// The names of each repository, by its root. Asking git is slow, so they are kept.
    remotes: RefCell<HashMap<PathBuf, OwnNames>>,
}

/// The surroundings, together with the objects that deployers refer to by name.
pub struct Context<'a> {
    surroundings: &'a Surroundings<'a>,
    by_kind_and_name: Lookup<(String, String), &'a Manifest>,
    bootstrap_urls: Vec<&'a str>,
}

/// The repository of one deployer, which the paths in that deployer start from.
pub struct Checkout {
    repository: Repository,
    /// The deployer's file. Other files are named relative to it.
    anchor: File,
    /// The real path of the directory of `anchor`.
    anchor_directory: PathBuf,
}

impl<'a> Surroundings<'a> {
    pub fn new(snapshot: &'a Snapshot, searched: &'a [PathBuf], packages: Vec<Directory>) -> Self {
        Surroundings {
            snapshot,
            searched,
            packages,
            remotes: RefCell::default(),
        }
    }
}

impl<'a> Context<'a> {
    pub fn new(
        surroundings: &'a Surroundings<'a>,
        objects: impl Iterator<Item = &'a Manifest>,
    ) -> Context<'a> {
        let mut entries = Vec::new();
        let mut bootstrap_urls = Vec::new();
        for manifest in objects {
            let document = &manifest.document;
            if document.kind() == "GitRepository" && document.name() == BOOTSTRAP_SOURCE {
                bootstrap_urls.extend(document.root.str_at(&["spec", "url"]));
            }
            let key = (document.kind().to_owned(), document.name().to_owned());
            entries.push((key, document, manifest));
        }

        let content = |manifest: &&Manifest| {
            Value::list(["spec", "data", "stringData"].map(|key| manifest.document.part(key)))
        };
        Context {
            surroundings,
            by_kind_and_name: Lookup::new(entries, content),
            bootstrap_urls,
        }
    }

    /// Returns the object that a deployer refers to, unless there is none or it is ambiguous.
    pub(super) fn find(
        &self,
        kind: &str,
        name: &str,
        namespace: Option<&str>,
        deployer: &Manifest,
    ) -> Option<&'a Manifest> {
        let key = (kind.to_owned(), name.to_owned());
        let from = &deployer.document;
        match self.by_kind_and_name.find(&key, namespace, from)[..] {
            [only] if !only.is_in_failed_build => Some(only),
            _ => None,
        }
    }

    pub(super) fn packages(&self) -> &[Directory] {
        &self.surroundings.packages
    }

    pub(super) fn checkout_of(&self, deployer: &Manifest) -> Checkout {
        // The output of a build is named after its kustomization, and so has a directory too.
        let snapshot = deployer.file.snapshot();
        let snapshot = snapshot.unwrap_or(self.surroundings.snapshot);
        let path = deployer.file.path();
        let mut anchor = File::stored(snapshot, path);
        anchor.name = deployer.file.name.clone();

        Checkout {
            repository: Repository::around(snapshot, path, self.surroundings.searched),
            anchor_directory: snapshot.real_path_of_new(path.parent().unwrap_or(path)),
            anchor,
        }
    }

    /// The directory of a deployer, from the root of its repository.
    pub(super) fn directory_name_of(&self, deployer: &Manifest) -> String {
        let checkout = self.checkout_of(deployer);
        let directory = &checkout.anchor_directory;
        let relative = directory.strip_prefix(checkout.repository.root());
        match relative.unwrap_or(directory).to_string_lossy() {
            name if name.is_empty() => ".".to_owned(),
            name => name.into_owned(),
        }
    }

    pub(super) fn ownership_of_url(&self, url: &str, checkout: &Checkout) -> Ownership {
        let root = checkout.repository.root();
        let mut names = OwnNames::default();
        if git::is_top(root) {
            let mut remotes = self.surroundings.remotes.borrow_mut();
            let known = remotes.entry(root.to_owned());
            names = known.or_insert_with(|| OwnNames::of_remotes(root)).clone();
        }
        for bootstrap_url in &self.bootstrap_urls {
            names.add(bootstrap_url);
        }
        names.ownership(url)
    }

    /// Which repository the GitRepository with a name is.
    pub(super) fn ownership_of_source(
        &self,
        name: &str,
        namespace: Option<&str>,
        deployer: &Manifest,
    ) -> Ownership {
        if name == BOOTSTRAP_SOURCE {
            return Ownership::ThisRepository;
        }
        let source = self.find("GitRepository", name, namespace, deployer);
        match source.and_then(|source| source.document.root.str_at(&["spec", "url"])) {
            Some(url) => self.ownership_of_url(url, &self.checkout_of(deployer)),
            None => Ownership::Unknown,
        }
    }
}

impl Checkout {
    /// The directories that may be the root of the repository, the outermost first.
    ///
    /// Outside of git the root is not known, and can be any directory above the deployer.
    pub fn possible_roots(&self) -> Vec<&Path> {
        let root = self.repository.root();
        if git::is_top(root) {
            return vec![root];
        }
        let ancestors = self.anchor_directory.ancestors();
        let mut roots: Vec<&Path> = ancestors.filter(|path| path.starts_with(root)).collect();
        roots.reverse();
        roots
    }

    /// Resolves a path that starts at the root of the repository.
    fn resolve(&self, path: &str) -> Result<(PathBuf, EntryKind), PathProblem> {
        let mut first_problem = None;
        for root in self.possible_roots() {
            let absolute = without_detours(&root.join(path.trim_start_matches('/')));
            match self.repository.resolve(&absolute) {
                Ok(found) => return Ok(found),
                Err(problem) => first_problem = first_problem.or(Some(problem)),
            }
        }
        Err(first_problem.unwrap_or(PathProblem::Missing))
    }

    /// The real path of the directory at a path from the root, if the repository has it.
    pub fn real_directory(&self, path: &str) -> Option<PathBuf> {
        match self.resolve(path) {
            Ok((real_path, EntryKind::Directory)) => Some(real_path),
            _ => None,
        }
    }

    /// The package in a directory, if the directory has one of the files `heads`.
    pub fn package(&self, real_path: &Path, heads: &[&str]) -> Option<Directory> {
        let snapshot = &self.repository.snapshot;
        let exists = |head: &&&str| snapshot.is_file(&real_path.join(head));
        Some(self.directory(real_path, heads.iter().find(exists)?))
    }

    /// A directory whose `head` need not exist.
    pub fn directory(&self, real_path: &Path, head: &str) -> Directory {
        Directory {
            repository: self.repository.clone(),
            real_path: real_path.to_owned(),
            head: self.file(&real_path.join(head)),
        }
    }

    /// The values file at a path from the root.
    pub fn values_file(&self, path: &str) -> Result<Part, PathProblem> {
        match self.resolve(path)? {
            (real_path, EntryKind::File) => Ok(Part {
                file: self.file(&real_path),
                role: Role::Configuration,
            }),
            _ => Err(PathProblem::NotAFile),
        }
    }

    fn file(&self, real_path: &Path) -> File {
        self.anchor.relative(&self.anchor_directory, real_path)
    }
}
