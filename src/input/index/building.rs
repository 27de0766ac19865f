//! Runs the builds that can produce a supported kind, and records which files they replace.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::iter::{IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator};

use super::build_lints::BuildLints;
use super::reader::{Depth, ObjectReader};
use super::real_paths::RealPaths;
use super::relevance::Relevance;
use super::scan::{self, ScannedFile};
use crate::input::build::{BuildError, Builder, Part, Plan, Recipe, Role, UnknownSettings};
use crate::input::comments::{self, Comment};
use crate::input::file::File;
use crate::input::load_error::LoadError;
use crate::input::{split, templated};

/// What went into one build, whether or not it succeeded.
pub struct BuildRecord {
    /// The name of the file that holds, or would hold, its output.
    pub output_name: Arc<str>,
    /// The name in messages, which the locations in its output have too.
    pub name: Arc<str>,
    pub parts: Vec<Part>,
    /// If some settings of the build are unknown, the file that has those that are known.
    pub partial_settings_file: Option<Arc<str>>,
}

/// Everything that the builds so far have produced, apart from their output.
#[derive(Default)]
pub struct BuildResults {
    pub records: Vec<BuildRecord>,
    pub load_errors: Vec<LoadError>,
    pub lints: BuildLints,
    /// The comments in the files of `built_from`.
    pub comments: Vec<Comment>,
    /// The real paths of the files that are read only through a build.
    pub built_from: BTreeSet<PathBuf>,
    /// The real paths of the files that are also deployed as they are.
    pub plain: HashSet<PathBuf>,
    /// The deployers that have a note about their unknown settings, by file and line.
    noted_deployers: HashSet<(Arc<str>, u32)>,
    /// The real paths of the parts that have been searched for syntax errors.
    searched_parts: HashSet<PathBuf>,
    /// The real paths of the parts that have a syntax error.
    broken_parts: HashSet<PathBuf>,
}

impl BuildRecord {
    fn of(recipe: Recipe) -> BuildRecord {
        let deployment = recipe.deployment.as_ref();
        let partly_known = deployment.filter(|deployment| deployment.unknown.is_some());
        BuildRecord {
            output_name: recipe.output_name(),
            name: recipe.name().into(),
            partial_settings_file: partly_known.map(|known| known.location.file.clone()),
            parts: recipe.parts,
        }
    }
}

impl BuildResults {
    /// Runs the planned builds that can produce a kind that `reader` knows, and puts their outputs
    /// into `scanned`. Returns the files that the outputs replace there.
    pub fn run(
        &mut self,
        reader: ObjectReader,
        plan: &mut Plan,
        builder: &Builder,
        scanned: &mut Vec<ScannedFile>,
    ) -> Vec<ScannedFile> {
        let outputs = self.run_relevant(reader, plan, builder);
        let replaced = self.parts_among(|path| self.built_from.contains(path));
        let is_replaced = |scanned: &mut ScannedFile| replaced.contains(&scanned.file);
        let replaced = scanned.extract_if(.., is_replaced).collect();
        scanned.extend(scan::scan_all(reader, outputs));
        replaced
    }

    fn run_relevant(
        &mut self,
        reader: ObjectReader,
        plan: &mut Plan,
        builder: &Builder,
    ) -> Vec<File> {
        let relevance = Relevance::scan(reader.kinds, plan.remaining_parts());
        let recipes = plan.take_recipes(|parts| relevance.is_relevant(parts));
        let outcomes = run_all(&recipes, builder);

        let mut outputs = Vec::new();
        for (recipe, outcome) in recipes.into_iter().zip(outcomes) {
            for part in relevance.replaced_parts(&recipe.parts, outcome.as_ref().ok()) {
                let is_new = !self.plain.contains(part.real_path())
                    && self.built_from.insert(part.real_path().to_owned());
                if is_new && part.role != Role::Archive {
                    self.comments.extend(comments_of(part));
                }
            }

            self.lints.add(reader.kinds, &recipe, outcome.as_ref().ok());
            match outcome {
                Ok(output) => {
                    self.report_unknown_settings(&recipe);
                    outputs.push(output);
                }
                Err(error) => self.report_failure(reader, &recipe, error, &relevance),
            }
            self.records.push(BuildRecord::of(recipe));
        }
        outputs
    }

    /// The files that go into a build, and that are also deployed as they are.
    pub fn also_plain_files(&self) -> RealPaths<'_> {
        self.parts_among(|path| self.plain.contains(path))
    }

    fn parts_among(&self, contains: impl Fn(&Path) -> bool) -> RealPaths<'_> {
        let parts = self.records.iter().flat_map(|record| &record.parts);
        RealPaths::of_parts(parts.filter(|part| contains(part.real_path())))
    }

    fn report_unknown_settings(&mut self, recipe: &Recipe) {
        // A placeholder is unknown wherever it is, and needs no note.
        if let Some(deployment) = &recipe.deployment
            && let Some(cause) = &deployment.unknown
            && *cause != UnknownSettings::Placeholder
        {
            let mut location = deployment.location.clone();
            location.build = None;
            if self
                .noted_deployers
                .insert((location.file.clone(), location.line))
            {
                self.load_errors.push(LoadError::Unexpanded {
                    location,
                    deployer: deployment.name.clone(),
                    cause: cause.clone(),
                });
            }
        }
    }

    fn report_failure(
        &mut self,
        reader: ObjectReader,
        recipe: &Recipe,
        error: BuildError,
        relevance: &Relevance,
    ) {
        let mut has_broken_part = false;
        for part in &recipe.parts {
            if error != BuildError::NotListed && relevance.has_supported_kind(part) {
                has_broken_part |= self.report_syntax_errors(reader, part);
            }
        }

        self.load_errors.push(LoadError::Unbuilt {
            location: recipe.location_of(&error),
            name: recipe.name(),
            output_name: recipe.output_name(),
            is_explained: error.is_defect() && has_broken_part,
            error,
            lost: relevance.count_objects(&recipe.parts),
        });
    }

    /// Reports the syntax errors of a part, once for all builds. Returns whether it has any.
    fn report_syntax_errors(&mut self, reader: ObjectReader, part: &Part) -> bool {
        if self.searched_parts.insert(part.real_path().to_owned()) {
            let errors = syntax_errors(reader, part);
            if !errors.is_empty() {
                self.broken_parts.insert(part.real_path().to_owned());
                self.load_errors.extend(errors);
            }
        }
        self.broken_parts.contains(part.real_path())
    }
}

/// Runs builds on all threads.
pub fn run_all(recipes: &[Recipe], builder: &Builder) -> Vec<Result<File, BuildError>> {
    // Each build is a process of its own, so no thread should reserve several.
    let recipes = recipes.par_iter().with_max_len(1);
    recipes.map(|recipe| recipe.run(builder)).collect()
}

/// The errors that keep a resource or a patch from being valid YAML.
fn syntax_errors(reader: ObjectReader, part: &Part) -> Vec<LoadError> {
    if !matches!(part.role, Role::Resource | Role::Patch) {
        return Vec::new();
    }
    let text = part.file.read_text().unwrap_or_default();
    let mut errors = Vec::new();
    for chunk in split::chunks(text.as_bytes(), 1) {
        if templated::recognize(chunk.bytes, &part.file).is_none() {
            reader.objects(&part.file, &chunk, Depth::Whole, &mut errors);
        }
    }

    // A patch need not have a whole header.
    errors.retain(|error| !matches!(error, LoadError::NearMiss { .. }));
    for error in &mut errors {
        // The failed build counts these objects already.
        if let LoadError::Broken { lost, .. } | LoadError::Merged { lost, .. } = error {
            *lost = 0;
        }
    }
    errors
}

/// Ignore comments count where the author wrote them, because a build drops or moves comments.
fn comments_of(part: &Part) -> Vec<Comment> {
    let mut text = part.file.read_text().unwrap_or_default();
    if part.role == Role::Template && text.contains(comments::MARKER) {
        text = templated::without_actions(&text);
    }
    let chunks = split::chunks(text.as_bytes(), 1);
    chunks
        .flat_map(|chunk| comments::find(&part.file.name, &chunk))
        .collect()
}
