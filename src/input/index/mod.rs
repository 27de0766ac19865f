//! Reads all inputs in two passes. The first keeps the few definitions; the second streams the many instances.

mod building;
mod in_order;
mod kinds;
mod load_error;
mod objects;
mod stream;
mod survey;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::build::Builds;
use super::files::{self, File, Input};
use super::{Comment, Document, Substitutions, kustomize, progress, witnesses};
use crate::text::wording;
pub use kinds::Kinds;
pub use load_error::LoadError;

pub const TEST_FILE_END: &str = ".varscope-test.yaml";

pub struct Loading<'a> {
    pub kinds: Kinds,
    pub substitutions: Option<Substitutions>,
    /// Files of a folder to leave out.
    pub skip: &'a (dyn Fn(&Path) -> bool + Sync),
    /// Whether each location says which field of which object it is in.
    pub has_addresses: bool,
    pub builds: &'a Builds,
    /// Texts that take the place of what the disk has for the files of these names.
    pub unsaved: &'a BTreeMap<Arc<str>, Arc<str>>,
}

pub struct Index {
    /// The kept objects, in the order of their files' names.
    pub documents: Vec<Document>,
    pub load_errors: Vec<LoadError>,
    /// What was passed over without harm, for stderr.
    pub remarks: Vec<String>,
    /// The comments that start with `varscope:`, in kept and streamed documents alike.
    pub comments: Vec<Comment>,
    /// The real paths of the files that are read only through a build.
    pub built_from: BTreeSet<PathBuf>,
    /// Those of `varscope test`, which hold no objects.
    pub test_files: Vec<File>,
    files: Vec<File>,
    /// One for each file.
    contents: Vec<Content>,
    kinds: Kinds,
    substitutions: Option<Substitutions>,
    has_addresses: bool,
}

/// What the second pass needs to know of a file.
struct Content {
    /// A bit for each streamed kind that it holds.
    streamed: u8,
    is_large: bool,
    is_witness: bool,
    /// Whether it is a template or a patch, and no manifest.
    is_skipped: bool,
}

impl Index {
    pub fn load(inputs: &[Input], loading: Loading) -> Index {
        let mut found = files::find(inputs, loading.skip);
        let test_files = found
            .files
            .extract_if(.., |file| file.name.ends_with(TEST_FILE_END))
            .collect();
        for file in &mut found.files {
            if let Some(text) = loading.unsaved.get(&file.name) {
                file.origin = files::Origin::Text(text.clone().into());
            }
        }
        let mut index = Index {
            documents: Vec::new(),
            load_errors: found
                .unreadable
                .into_iter()
                .map(LoadError::Unreadable)
                .collect(),
            remarks: found.remarks,
            comments: Vec::new(),
            contents: Vec::new(),
            built_from: BTreeSet::new(),
            test_files,
            files: found.files,
            kinds: loading.kinds,
            substitutions: loading.substitutions,
            has_addresses: loading.has_addresses,
        };
        index.build(loading.builds);
        progress::begin(index.files.len());
        let patches = kustomize::Patches::near(&index.files);
        let surveys = index.files.par_iter().map(|file| {
            let survey = index.survey(file);
            let survey = if patches.include(file) {
                survey.of_patch(file)
            } else {
                survey
            };
            // Most files of a fleet leave nothing behind.
            let is_empty = survey.documents.is_empty()
                && survey.load_errors.is_empty()
                && survey.comments.is_empty()
                && survey.patch.is_none();
            (
                Content {
                    streamed: survey.streamed,
                    is_large: survey.is_large,
                    is_witness: survey.is_witness,
                    is_skipped: survey.is_skipped,
                },
                (!is_empty).then(|| Box::new(survey)),
            )
        });
        let (contents, surveys): (Vec<Content>, Vec<_>) = surveys.unzip();
        index.contents = contents;
        let unnamed = witnesses::unnamed(inputs, &index.files, |position| {
            index.contents[position].is_witness
        });
        unnamed
            .iter()
            .for_each(|&position| index.contents[position].streamed = 0);
        if !unnamed.is_empty() {
            index.remarks.push(format!(
                "passed over {} of an earlier check",
                wording::count(unnamed.len(), "witness")
            ));
        }

        let mut skipped = Vec::new();
        for survey in surveys.into_iter().flatten() {
            index.documents.extend(survey.documents);
            index.comments.extend(survey.comments);
            index.load_errors.extend(survey.load_errors);
            skipped.extend(survey.patch);
        }
        if let Some((first, rest)) = skipped.split_first() {
            index
                .load_errors
                .push(LoadError::KustomizePatches(first.clone(), rest.into()));
        }
        index
    }

    /// In the order of their names.
    pub fn files(&self) -> &[File] {
        &self.files
    }

    /// Whether any file holds an object of a streamed kind.
    pub fn streams(&self, kind: &str) -> bool {
        self.contents
            .iter()
            .any(|content| content.streamed & self.kinds.streamed_bit(kind) != 0)
    }

    pub fn file(&self, name: &str) -> Option<&File> {
        self.files
            .binary_search_by(|file| (*file.name).cmp(name))
            .ok()
            .map(|position| &self.files[position])
    }
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn unlock<T>(mutex: Mutex<T>) -> T {
    mutex.into_inner().unwrap_or_else(PoisonError::into_inner)
}
