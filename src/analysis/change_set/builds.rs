//! Finds every build in the repository that uses a file, whether or not the command line names it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::checker::Checker;
use crate::input::build::{Builds, CHART_FILE, KUSTOMIZATION_FILES, Part, Plan};
use crate::input::{Input, files, git};

/// The kustomization files and charts that build some files into something else. All paths are
/// real paths.
pub fn heads_using(files: &BTreeSet<PathBuf>, checker: &Checker) -> Vec<PathBuf> {
    let settings = &checker.settings;
    if matches!(settings.builds, Builds::Off) {
        return Vec::new();
    }

    // The user's `exclude` does not apply: an overlay that is never checked can still break.
    let roots: Vec<Input> = search_roots(checker).into_iter().map(Input::Path).collect();
    let found = files::find(&roots, &settings.snapshot, &|path| !is_head(path));

    let is_wanted = |part: &Part| files.contains(part.real_path());
    let mut plan = Plan::new(&found.files, &found.directories, &settings.builds);
    let recipes = plan.take_recipes(|parts| parts.iter().copied().any(is_wanted));
    let using = recipes
        .iter()
        .filter(|recipe| recipe.parts.iter().any(is_wanted));
    using.filter_map(|recipe| recipe.head.real_path()).collect()
}

fn is_head(path: &Path) -> bool {
    let mut names = KUSTOMIZATION_FILES.iter().chain([&CHART_FILE]);
    names.any(|name| path.ends_with(name))
}

/// The git repository of each input. Outside of git it is the current directory, if the input is in
/// there, and otherwise the input itself.
fn search_roots(checker: &Checker) -> BTreeSet<PathBuf> {
    let snapshot = &checker.settings.snapshot;
    let current = snapshot.real_path_of_new(Path::new("."));

    let mut roots = BTreeSet::new();
    for input in &checker.inputs {
        let Input::Path(path) = input else {
            continue;
        };
        let path = snapshot.real_path_of_new(path);
        let is_in_current = path.starts_with(&current) && current.parent().is_some();
        let top = path.ancestors().find(|above| git::is_top(above));
        roots.insert(match top {
            Some(top) => top.to_owned(),
            None if is_in_current => current.clone(),
            None => path,
        });
    }
    roots
}
