//! The one way from proposed edits to changed files.
//!
//! `check --fix`, `tag`, `migrate`, `probe --write` and the editor's quick fixes all hand their
//! changes to a [`ChangeSet`]. It applies them in memory, checks the result through every build
//! that uses an edited file, and drops the changes that fail. It writes nothing itself.

mod builds;
mod change;
mod checker;
mod search;
mod side_effects;
mod suspects;
mod texts;
mod verify;

use std::collections::{BTreeMap, BTreeSet};
use std::iter;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use change::Problem;
pub use change::{Change, DropReason};
pub use checker::{Checked, Checker};
use search::Search;
use suspects::Suspects;
pub use texts::real_path;
use texts::{FileTexts, NewTexts};
use verify::Verifier;
pub use verify::{Rejection, Requirements};

use crate::analysis::Analysis;
use crate::error::Result;
use crate::input::Input;
use crate::input::files::File;

/// Each trial checks all inputs again. Changes that are left after this many are dropped, with
/// that reason.
const MAX_TRIALS: usize = 512;

/// A file with its text before and after the changes.
#[derive(Clone)]
pub struct EditedFile {
    /// The path as it was given, or the name of a text that is in no file.
    pub name: Arc<str>,
    /// The real path, if the file is on disk.
    pub path: Option<PathBuf>,
    pub old: Arc<str>,
    pub new: Arc<str>,
}

/// The inputs of a command, checked in each way that matters for an edit.
struct State {
    named: Checked,
    /// The same inputs plus the builds elsewhere in the repository that use an edited file.
    with_other_builds: Option<Checked>,
}

/// Changes that have passed verification, with their result.
struct Verified {
    texts: NewTexts,
    state: State,
}

/// Verified changes to the inputs of a command.
pub struct ChangeSet<'a> {
    /// Sees the committed changes.
    checker: Checker<'a>,
    state: State,
    committed: BTreeMap<PathBuf, EditedFile>,
    /// The files that the latest changes were made for.
    files: FileTexts,
    /// The result of the latest call of `verify`, until it is committed.
    pending: Option<Verified>,
    /// The files for which the repository has been searched for builds.
    searched: BTreeSet<PathBuf>,
    /// The kustomization files and charts that use an edited file, and are not among the inputs.
    other_builds: BTreeSet<PathBuf>,
}

impl<'a> ChangeSet<'a> {
    pub fn new(checker: Checker<'a>) -> Result<ChangeSet<'a>> {
        Ok(ChangeSet {
            state: State {
                named: checker.check()?,
                with_other_builds: None,
            },
            checker,
            committed: BTreeMap::new(),
            files: FileTexts::new(),
            pending: None,
            searched: BTreeSet::new(),
            other_builds: BTreeSet::new(),
        })
    }

    pub fn checker(&self) -> &Checker<'a> {
        &self.checker
    }

    /// The inputs with the committed changes, as `check` sees them.
    pub fn checked(&self) -> &Checked {
        &self.state.named
    }

    pub fn into_checked(self) -> Checked {
        self.state.named
    }

    /// The analyses that changes are verified against. Call `include_builds_using` first.
    pub fn analyses(&self) -> impl Iterator<Item = &Analysis> {
        self.state.all().map(|checked| &checked.analysis)
    }

    /// Makes every build that uses one of these files part of the verification.
    pub fn include_builds_using<'n>(&mut self, files: impl Iterator<Item = &'n str>) -> Result<()> {
        let names: BTreeSet<&str> = files.collect();
        let mut paths: BTreeSet<PathBuf> = names.into_iter().map(real_path).collect();
        paths.retain(|path| self.searched.insert(path.clone()));
        if paths.is_empty() {
            return Ok(());
        }

        let named = self.state.named.analysis.index.builds.iter();
        let named: BTreeSet<PathBuf> = named
            .flat_map(|build| &build.parts)
            .map(|part| part.real_path().to_owned())
            .collect();
        let known = self.other_builds.len();
        for head in builds::heads_using(&paths, &self.checker) {
            if !named.contains(&head) {
                self.other_builds.insert(head);
            }
        }
        if self.other_builds.len() > known {
            self.state.with_other_builds = self.check_other_builds(&self.checker)?;
        }
        Ok(())
    }

    fn check_other_builds(&self, checker: &Checker) -> Result<Option<Checked>> {
        if self.other_builds.is_empty() {
            return Ok(None);
        }
        let heads: Vec<Input> = self.other_builds.iter().cloned().map(Input::Path).collect();
        checker.with_inputs(&heads).check().map(Some)
    }

    /// Finds the changes that meet the requirements, and returns the others by their positions.
    ///
    /// The result is pending until `commit`. Another call replaces it.
    pub fn verify(
        &mut self,
        changes: &[Change],
        requirements: Requirements,
    ) -> Result<BTreeMap<usize, DropReason>> {
        self.pending = None;
        let edits = || changes.iter().flat_map(|change| &change.edits);
        self.include_builds_using(edits().map(|edit| &**edit.file()))?;
        for edit in edits() {
            self.read(edit.file());
        }

        let mut search = Search::new(changes, self.unverifiable(changes));
        let mut accepted = Vec::new();
        let mut trials = 0;
        while let Some(batch) = search.next_batch() {
            trials += 1;
            if trials > MAX_TRIALS {
                let untried = batch
                    .iter()
                    .map(|change| (*change, DropReason::TooManyTrials));
                search.dropped.extend(untried);
                continue;
            }

            let trial = Trial {
                changes,
                accepted: &accepted,
                batch: &batch,
                requirements,
            };
            match self.run(&trial)? {
                Ok(verified) => {
                    self.pending = Some(verified);
                    accepted.extend(batch);
                }
                Err(problems) => search.narrow_down(batch, problems),
            }
        }
        Ok(search.dropped)
    }

    /// A file that cannot be read is left out, and its changes are dropped later.
    fn read(&mut self, name: &Arc<str>) {
        if self.files.contains_key(name) {
            return;
        }
        // The name of a file whose path is not UTF-8 does not lead to it.
        let file = self.state.named.analysis.index.file(name);
        let path = file.map_or(Path::new(&**name), File::path);
        if let Some(text) = self.checker.read(name, path) {
            self.files.insert(name.clone(), text);
        }
    }

    /// The changes to files that go into a build which fails even without them. It may work
    /// elsewhere, with a remote base or a program that is missing here.
    fn unverifiable(&self, changes: &[Change]) -> BTreeMap<usize, DropReason> {
        let mut failing_builds: BTreeMap<&Path, &str> = BTreeMap::new();
        for Analysis { index, .. } in self.analyses() {
            for failed in verify::failed_builds(index) {
                let parts = verify::parts_of(index, failed.output_name);
                failing_builds.extend(parts.map(|part| (part, failed.name)));
            }
        }

        let mut dropped = BTreeMap::new();
        for (position, change) in changes.iter().enumerate() {
            let mut files = change
                .edits
                .iter()
                .filter_map(|edit| self.files.get(edit.file()));
            if let Some(build) = files.find_map(|file| failing_builds.get(&*file.path)) {
                let build = (*build).to_owned();
                dropped.insert(position, DropReason::Unverifiable { build });
            }
        }
        dropped
    }

    /// The outer error means that the trial could not run, and the inner one that it failed.
    fn run(&self, trial: &Trial) -> Result<std::result::Result<Verified, Vec<Problem>>> {
        let all = trial
            .numbered(trial.accepted)
            .chain(trial.numbered(trial.batch));
        let texts = match texts::apply(&self.files, all) {
            Ok(texts) => texts,
            Err(problems) => return Ok(Err(problems)),
        };
        let checker = self.checker.with_texts(&texts);
        let state = State {
            named: checker.check()?,
            with_other_builds: self.check_other_builds(&checker)?,
        };

        let verifier = Verifier {
            requirements: trial.requirements,
            suspects: Suspects::new(&self.files, trial.numbered(trial.batch)),
            old_texts: &self.files,
            new_texts: &texts,
        };
        let mut problems = Vec::new();
        for (before, after) in self.state.all().zip(state.all()) {
            problems.extend(verifier.problems(before, after));
        }
        let batch = trial.numbered(trial.batch);
        problems.extend(verify::unresolved(batch, &self.state.named, &state.named));

        if !problems.is_empty() {
            return Ok(Err(problems));
        }
        Ok(Ok(Verified { texts, state }))
    }

    /// The new text of a file under the pending changes.
    #[cfg(feature = "lsp")]
    pub fn pending_text(&self, name: &str) -> Option<&str> {
        let texts = &self.pending.as_ref()?.texts;
        Some(texts.get(&self.files.get(name)?.path)?)
    }

    /// Keeps the pending changes. Later changes are made for their result.
    pub fn commit(&mut self) {
        let Some(Verified { texts, state }) = self.pending.take() else {
            return;
        };
        for (name, file) in std::mem::take(&mut self.files) {
            let Some(new) = texts.get(&file.path) else {
                continue;
            };
            let is_on_disk = self.checker.text_named(&name).is_none();
            let edited = self
                .committed
                .entry(file.path.clone())
                .or_insert(EditedFile {
                    name,
                    path: is_on_disk.then_some(file.path),
                    old: file.text,
                    new: new.clone(),
                });
            edited.new = new.clone();
        }
        self.checker = self.checker.with_texts(&texts);
        self.state = state;
    }

    /// The files that the committed changes edit, in the order of their names.
    pub fn edited_files(&self) -> Vec<&EditedFile> {
        let mut files: Vec<&EditedFile> = self.committed.values().collect();
        files.retain(|file| file.old != file.new);
        files.sort_by_key(|file| &file.name);
        files
    }
}

impl State {
    fn all(&self) -> impl Iterator<Item = &Checked> {
        iter::once(&self.named).chain(&self.with_other_builds)
    }
}

/// One attempt to add a batch of changes to those that were accepted before it.
struct Trial<'a> {
    changes: &'a [Change],
    accepted: &'a [usize],
    batch: &'a [usize],
    requirements: Requirements<'a>,
}

impl<'a> Trial<'a> {
    fn numbered(&self, positions: &'a [usize]) -> impl Iterator<Item = (usize, &'a Change)> {
        let changes = self.changes;
        positions
            .iter()
            .filter_map(|position| Some((*position, changes.get(*position)?)))
    }
}
