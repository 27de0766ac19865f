//! Runs the builds that lead to a kind that we check, and says which files their output replaces.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::objects::Depth;
use super::relevance::Relevance;
use super::{Index, LoadError};
use crate::input::build::{BuildError, Builder, Part, Plan, Recipe, Role};
use crate::input::file::File;
use crate::input::{comments, split, templated};

/// What went into one build, whether or not it succeeded.
pub struct BuildRecord {
    /// The name of the file that holds, or would hold, its output.
    pub output_name: Arc<str>,
    pub parts: Vec<Part>,
}

impl Index {
    /// Runs the planned builds that are relevant to the kinds known so far, and returns their
    /// output. `plain` has the real paths of the files that are also deployed as they are.
    pub(super) fn run_builds(
        &mut self,
        plan: &mut Plan,
        builder: &Builder,
        plain: &HashSet<PathBuf>,
    ) -> Vec<File> {
        let relevance = Relevance::scan(&self.kinds, plan.remaining_parts());
        let recipes = plan.take_recipes(|parts| relevance.is_relevant(parts));
        let outcomes: Vec<Result<File, BuildError>> = recipes
            .par_iter()
            .with_max_len(1)
            .map(|recipe| recipe.run(builder))
            .collect();

        let mut outputs = Vec::new();
        let mut broken_parts = HashSet::new();
        let mut checked_parts = HashSet::new();
        for (recipe, outcome) in recipes.into_iter().zip(outcomes) {
            for part in relevance.replaced_parts(&recipe.parts, outcome.as_ref().ok()) {
                let is_new = !plain.contains(part.real_path())
                    && self.built_from.insert(part.real_path().to_owned());
                if is_new && relevance.has_known_kind(part) {
                    self.add_comments(part);
                }
            }

            match outcome {
                Ok(output) => outputs.push(output),
                Err(error) => {
                    for part in &recipe.parts {
                        if error != BuildError::NotListed
                            && relevance.has_known_kind(part)
                            && checked_parts.insert(part.real_path().to_owned())
                            && self.report_syntax_errors(part)
                        {
                            broken_parts.insert(part.real_path().to_owned());
                        }
                    }
                    self.report_failure(&recipe, error, &relevance, &broken_parts);
                }
            }
            self.builds.push(BuildRecord {
                output_name: recipe.output_name(),
                parts: recipe.parts,
            });
        }
        outputs
    }

    fn report_failure(
        &mut self,
        recipe: &Recipe,
        error: BuildError,
        relevance: &Relevance,
        broken_parts: &HashSet<PathBuf>,
    ) {
        let is_broken = |part: &Part| broken_parts.contains(part.real_path());
        self.load_errors.push(LoadError::Unbuilt {
            location: recipe.head.start(),
            name: recipe.name(),
            output_name: recipe.output_name(),
            is_explained: error.is_defect() && recipe.parts.iter().any(is_broken),
            error,
            lost: relevance.count_objects(&recipe.parts),
        });
    }

    /// Reports what keeps a resource or a patch from being YAML. Returns whether anything does.
    fn report_syntax_errors(&mut self, part: &Part) -> bool {
        if !matches!(part.role, Role::Resource | Role::Patch) {
            return false;
        }
        let text = part.file.read_text().unwrap_or_default();
        let mut errors = Vec::new();
        for chunk in split::chunks(text.as_bytes(), 1) {
            if templated::recognise(chunk.bytes, &part.file).is_none() {
                self.objects(&part.file, &chunk, Depth::Whole, &mut errors);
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
        let is_broken = !errors.is_empty();
        self.load_errors.extend(errors);
        is_broken
    }

    /// Ignore comments count where the author wrote them, since a build drops or moves comments.
    fn add_comments(&mut self, part: &Part) {
        let mut text = part.file.read_text().unwrap_or_default();
        if part.role == Role::Template {
            text = templated::without_actions(&text);
        }
        for chunk in split::chunks(text.as_bytes(), 1) {
            self.comments
                .extend(comments::find(&part.file.name, &chunk));
        }
    }
}

/// Tests whether files are among those with some real paths.
pub(super) struct RealPaths<'a> {
    paths: &'a BTreeSet<PathBuf>,
    /// Asking for the real path of every file is slow for a fleet, so names are compared first.
    names: HashSet<&'a std::ffi::OsStr>,
}

impl<'a> RealPaths<'a> {
    /// `builds` supply the names under which links to these files are known.
    pub fn new(paths: &'a BTreeSet<PathBuf>, builds: &'a [BuildRecord]) -> RealPaths<'a> {
        let mut names: HashSet<_> = paths.iter().filter_map(|path| path.file_name()).collect();
        for part in builds.iter().flat_map(|build| &build.parts) {
            names.extend(std::path::Path::new(&*part.file.name).file_name());
        }
        RealPaths { paths, names }
    }

    pub fn contains(&self, file: &File) -> bool {
        let name = file.path().file_name();
        name.is_some_and(|name| self.names.contains(name))
            && file
                .real_path()
                .is_some_and(|real| self.paths.contains(&real))
    }
}
