//! How inputs are read and judged.

use std::sync::Arc;

use super::{Baseline, Levels, config};
use crate::capi::api::Release;
use crate::capi::patcher::SavedVariables;
use crate::input::build::{BuildCache, Builds};
use crate::input::{Snapshot, Substitutions};

#[derive(Clone, Debug)]
pub struct Settings {
    /// The key of the schema annotation. The class annotation's is the same with an `s`.
    pub annotation_key: String,
    /// `None` leaves placeholders as they are.
    pub substitutions: Option<Substitutions>,
    pub levels: Levels,
    pub builds: Builds,
    /// The variables that extensions define.
    pub defined: Vec<SavedVariables>,
    pub baseline: Option<Arc<Baseline>>,
    /// The files that paths among the inputs refer to.
    pub snapshot: Snapshot,
    pub build_cache: BuildCache,
    /// Without one, what the releases disagree on is a warning.
    pub release: Option<Release>,
    /// Files that a search of a folder leaves out.
    pub excludes: super::Excludes,
    /// Whether results are used again when their inputs are the same. The output does not depend on it.
    pub use_cache: bool,
    /// Whether findings have field paths and fingerprints, which cost a fleet time and memory.
    pub has_addresses: bool,
    /// Files that look like a configuration and were not read.
    pub passed_over: Vec<String>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            annotation_key: "varscope/scope".to_owned(),
            substitutions: None,
            levels: Levels::default(),
            builds: Builds::All,
            defined: Vec::new(),
            baseline: None,
            snapshot: Snapshot::work_tree(),
            build_cache: BuildCache::default(),
            release: None,
            excludes: super::Excludes::default(),
            use_cache: true,
            has_addresses: false,
            passed_over: Vec::new(),
        }
    }
}

impl Settings {
    pub fn needs_fingerprints(&self) -> bool {
        self.has_addresses || self.baseline.is_some()
    }

    /// What the user may think is in force, and is not. Ask once the inputs are loaded.
    pub fn remarks(&self) -> Vec<String> {
        let files = self
            .passed_over
            .iter()
            .map(|file| format!("{file} is not read; the name must be {}", config::FILE_NAME));
        let unused = self.substitutions.iter().flat_map(Substitutions::unused);
        let idle = self
            .defined
            .iter()
            .filter(|it| !it.is_used())
            .map(|it| format!("no patch discovers its variables with `{}`", it.handler));
        files
            .chain(idle)
            .chain(unused.map(|name| format!("`--set {name}` names no placeholder in the inputs")))
            .collect()
    }
}
