//! The settings of one run, from `varscope.yaml` and the command line.

use std::sync::Arc;

use super::baseline::Baseline;
use super::excludes::Excludes;
use super::levels::Levels;
use crate::capi::api::Release;
use crate::capi::patcher::SavedVariables;
use crate::input::build::{BuildCache, Builds};
use crate::input::{Snapshot, Substitutions};
use crate::value::TextMode;

/// How the inputs are read and checked.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The key of the schema annotation. The key of the class annotation is this with an `s`.
    pub annotation_key: String,
    /// The values for placeholders. With `None`, placeholders are left as they are.
    pub substitutions: Option<Substitutions>,
    /// Whether the inputs are files, which may have placeholders, or objects from an API server.
    pub text_mode: TextMode,
    pub levels: Levels,
    pub builds: Builds,
    /// Whether a Cluster that several builds produce is read once for each of them.
    ///
    /// A comparison and a baseline need this, because they tell the builds apart.
    pub keep_cluster_copies: bool,
    /// The variables that extensions define.
    pub defined: Vec<SavedVariables>,
    pub baseline: Option<Arc<Baseline>>,
    /// The files that the paths among the inputs refer to.
    pub snapshot: Snapshot,
    pub build_cache: BuildCache,
    /// Without a release, what the supported releases disagree on is a warning.
    pub release: Option<Release>,
    /// The files that the search of a directory skips.
    pub excludes: Excludes,
    /// Whether a result is reused when its inputs are the same. The output does not depend on it.
    pub use_cache: bool,
    /// Whether findings have field paths and fingerprints, which cost time and memory in a fleet.
    pub has_addresses: bool,
    /// A sentence for each file that looks like a configuration but was not read.
    pub discovery_remarks: Vec<String>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            annotation_key: "varscope/scope".to_owned(),
            substitutions: None,
            text_mode: TextMode::Placeholders,
            levels: Levels::default(),
            builds: Builds::All,
            keep_cluster_copies: false,
            defined: Vec::new(),
            baseline: None,
            snapshot: Snapshot::work_tree(),
            build_cache: BuildCache::default(),
            release: None,
            excludes: Excludes::default(),
            use_cache: true,
            has_addresses: false,
            discovery_remarks: Vec::new(),
        }
    }
}

impl Settings {
    /// Adapts the settings to objects from an API server, which have no placeholders.
    pub fn for_live_objects(self) -> Settings {
        Settings {
            substitutions: None,
            text_mode: TextMode::Literal,
            ..self
        }
    }

    pub fn needs_fingerprints(&self) -> bool {
        self.has_addresses || self.baseline.is_some()
    }

    /// Returns a sentence for each setting that had no effect. Load the inputs before asking.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = self.discovery_remarks.clone();
        for saved in &self.defined {
            if !saved.is_used() {
                let handler = &saved.handler;
                remarks.push(format!("no patch discovers its variables with `{handler}`"));
            }
        }
        for name in self.substitutions.iter().flat_map(Substitutions::unused) {
            remarks.push(format!("`--set {name}` names no placeholder in the inputs"));
        }
        remarks
    }
}
