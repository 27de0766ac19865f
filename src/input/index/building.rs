//! Runs the builds that can produce a supported kind, and records which files they replace.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use rayon::iter::{IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator};

use super::reader::{Depth, ObjectReader};
use super::real_paths::RealPaths;
use super::relevance::Relevance;
use crate::input::build::{BuildError, Builder, Part, Plan, Recipe, Role};
use crate::input::comments::{self, Comment};
use crate::input::file::File;
use crate::input::load_error::LoadError;
use crate::input::{split, templated};

/// What went into one build, whether or not it succeeded.
pub struct BuildRecord {
    /// The name of the file that holds, or would hold, its output.
    pub output_name: Arc<str>,
    pub parts: Vec<Part>,
}

/// Everything that the builds so far have produced, apart from their output.
#[derive(Default)]
pub struct BuildResults {
    pub records: Vec<BuildRecord>,
    pub load_errors: Vec<LoadError>,
    /// The comments in the files of `built_from`.
    pub comments: Vec<Comment>,
    /// The real paths of the files that are read only through a build.
    pub built_from: BTreeSet<PathBuf>,
    /// The real paths of the files that are also deployed as they are.
    pub plain: HashSet<PathBuf>,
    /// The real paths of the parts that have been searched for syntax errors.
    searched_parts: HashSet<PathBuf>,
    /// The real paths of the parts that have a syntax error.
    broken_parts: HashSet<PathBuf>,
}

impl BuildResults {
    /// Runs the planned builds that can produce a kind that `reader` knows. Returns their outputs.
    pub fn run(&mut self, reader: ObjectReader, plan: &mut Plan, builder: &Builder) -> Vec<File> {
        let relevance = Relevance::scan(reader.kinds, plan.remaining_parts());
        let recipes = plan.take_recipes(|parts| relevance.is_relevant(parts));
        let outcomes = run_all(&recipes, builder);

        let mut outputs = Vec::new();
        for (recipe, outcome) in recipes.into_iter().zip(outcomes) {
            for part in relevance.replaced_parts(&recipe.parts, outcome.as_ref().ok()) {
                let is_new = !self.plain.contains(part.real_path())
                    && self.built_from.insert(part.real_path().to_owned());
                if is_new && relevance.has_supported_kind(part) {
                    self.comments.extend(comments_of(part));
                }
            }

            match outcome {
                Ok(output) => outputs.push(output),
                Err(error) => self.report_failure(reader, &recipe, error, &relevance),
            }
            self.records.push(BuildRecord {
                output_name: recipe.output_name(),
                parts: recipe.parts,
            });
        }
        outputs
    }

    /// The files that must not be read by themselves.
    pub fn replaced_files(&self) -> RealPaths<'_> {
        let mut replaced = RealPaths::default();
        for part in self.records.iter().flat_map(|record| &record.parts) {
            if self.built_from.contains(part.real_path()) {
                replaced.insert_part(part);
            }
        }
        replaced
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
            location: recipe.head.start(),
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
    if part.role == Role::Template {
        text = templated::without_actions(&text);
    }
    let chunks = split::chunks(text.as_bytes(), 1);
    chunks
        .flat_map(|chunk| comments::find(&part.file.name, &chunk))
        .collect()
}
