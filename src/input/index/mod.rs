//! Reads all inputs in two passes. The first keeps the few definitions; the second streams the many instances.

mod building;
mod in_order;
mod kinds;
mod load_error;
mod objects;
mod relevance;
mod stream;
mod survey;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::build::{BuildCache, Builder, Builds, Plan};
use super::files::{self, File, Input};
use super::{Comment, Document, Snapshot, Substitutions, kustomize, progress, witnesses};
use crate::finding::Secrets;
use crate::text::wording;
use building::{BuildRecord, RealPaths};
pub use kinds::{DefinedKind, Kinds};
pub use load_error::LoadError;
use survey::Survey;

pub const TEST_FILE_END: &str = ".varscope-test.yaml";

/// How the inputs are to be read.
pub struct Loading<'a> {
    pub snapshot: &'a Snapshot,
    pub kinds: Kinds,
    pub substitutions: Option<Substitutions>,
    /// Picks the files of a directory to leave out.
    pub is_excluded: &'a (dyn Fn(&Path) -> bool + Sync),
    /// Whether each location says which field of which object it is in.
    pub has_addresses: bool,
    pub builds: &'a Builds,
    pub build_cache: &'a BuildCache,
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
    pub builds: Vec<BuildRecord>,
    /// The real paths of the directories among the inputs.
    pub directories: Vec<PathBuf>,
    /// The secret values in these inputs. It grows as objects are read and rendered.
    pub secrets: Secrets,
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

/// A file after the first pass. Most files of a fleet leave nothing but their [`Content`].
struct SurveyedFile {
    file: File,
    content: Content,
    survey: Option<Box<Survey>>,
}

impl Index {
    pub fn load(inputs: &[Input], loading: Loading) -> Index {
        let found = files::find(inputs, loading.snapshot, loading.is_excluded);
        let mut files = found.files;
        let test_files = files.extract_if(.., |file| file.name.ends_with(TEST_FILE_END));
        let mut index = Index {
            test_files: test_files.collect(),
            documents: Vec::new(),
            load_errors: found
                .unreadable
                .into_iter()
                .map(LoadError::Unreadable)
                .collect(),
            remarks: found.remarks,
            comments: Vec::new(),
            built_from: BTreeSet::new(),
            builds: Vec::new(),
            directories: found.directories,
            secrets: Secrets::default(),
            files: Vec::new(),
            contents: Vec::new(),
            kinds: loading.kinds,
            substitutions: loading.substitutions,
            has_addresses: loading.has_addresses,
        };

        let mut plan = Plan::new(&files, &index.directories, loading.builds);
        let plain = add_plain_parts(&plan, &mut files, loading.is_excluded);
        let builder = Builder::new(loading.build_cache);
        files.extend(index.run_builds(&mut plan, &builder, &plain));
        let mut surveyed = index.survey_all(files);

        // Which kinds are instances is known only now, and other builds may produce those.
        let surveys = surveyed.iter().filter_map(|file| file.survey.as_deref());
        let documents = surveys.flat_map(|survey| &survey.documents);
        index.kinds.defined = documents.flat_map(index.kinds.defined_by).collect();
        if !index.kinds.defined.is_empty() {
            let outputs = index.run_builds(&mut plan, &builder, &plain);
            let replaced = RealPaths::new(&index.built_from, &index.builds);
            surveyed.retain(|surveyed| !replaced.contains(&surveyed.file));
            surveyed.extend(index.survey_all(outputs));
        }
        index.remarks.extend(builder.finish());

        index.take_in(surveyed);
        index.skip_unnamed_witnesses(inputs);
        index
    }

    /// The first pass, over the files that no build has replaced.
    fn survey_all(&self, mut files: Vec<File>) -> Vec<SurveyedFile> {
        let replaced = RealPaths::new(&self.built_from, &self.builds);
        files.retain(|file| !replaced.contains(file));

        progress::begin(files.len());
        let patches = kustomize::Patches::near(&files);
        let survey_file = |file: File| {
            let mut survey = self.survey(&file);
            if patches.include(&file) {
                survey = survey.of_patch(&file);
            }
            let is_empty = survey.documents.is_empty()
                && survey.load_errors.is_empty()
                && survey.comments.is_empty()
                && survey.patch.is_none();
            SurveyedFile {
                file,
                content: Content {
                    streamed: survey.streamed,
                    is_large: survey.is_large,
                    is_witness: survey.is_witness,
                    is_skipped: survey.is_skipped,
                },
                survey: (!is_empty).then(|| Box::new(survey)),
            }
        };
        files.into_par_iter().map(survey_file).collect()
    }

    /// Keeps the results of the first pass, in the order of the files' names.
    fn take_in(&mut self, mut surveyed: Vec<SurveyedFile>) {
        surveyed.sort_by(|left, right| left.file.name.cmp(&right.file.name));

        let mut patches = Vec::new();
        for surveyed in surveyed {
            self.files.push(surveyed.file);
            self.contents.push(surveyed.content);
            if let Some(survey) = surveyed.survey {
                self.documents.extend(survey.documents);
                self.comments.extend(survey.comments);
                self.load_errors.extend(survey.load_errors);
                patches.extend(survey.patch);
            }
        }
        if let Some((first, rest)) = patches.split_first() {
            let error = LoadError::KustomizePatches(first.clone(), rest.into());
            self.load_errors.push(error);
        }
    }

    fn skip_unnamed_witnesses(&mut self, inputs: &[Input]) {
        let is_witness = |position: usize| self.contents[position].is_witness;
        let unnamed = witnesses::unnamed(inputs, &self.files, is_witness);
        if unnamed.is_empty() {
            return;
        }
        let count = wording::count(unnamed.len(), "witness");
        self.remarks
            .push(format!("passed over {count} of an earlier check"));
        for position in unnamed {
            self.contents[position].streamed = 0;
        }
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

/// Adds the files that plain kustomizations list, if the inputs lack them. Returns the real paths
/// of all the files that they list.
fn add_plain_parts(
    plan: &Plan,
    files: &mut Vec<File>,
    is_excluded: &dyn Fn(&Path) -> bool,
) -> HashSet<PathBuf> {
    let mut parts = plan.plain_parts();
    let real_paths = parts
        .iter()
        .map(|part| part.real_path().to_owned())
        .collect();

    // Comparing names settles nearly every file, and is much faster than asking for real paths.
    if !parts.is_empty() {
        let names: HashSet<&str> = files.iter().map(|file| &*file.name).collect();
        parts.retain(|part| !names.contains(&*part.file.name) && !is_excluded(part.real_path()));
    }
    if !parts.is_empty() {
        let mut known: HashSet<PathBuf> = files.iter().filter_map(File::real_path).collect();
        parts.retain(|part| known.insert(part.real_path().to_owned()));
        files.extend(parts.into_iter().map(|part| part.file.clone()));
    }
    real_paths
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn unlock<T>(mutex: Mutex<T>) -> T {
    mutex.into_inner().unwrap_or_else(PoisonError::into_inner)
}
