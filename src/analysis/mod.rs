//! The analysis of some inputs, which the commands, the editor, the proxy and the library share.
//!
//! [`Analysis::load`] reads the inputs and analyzes their definitions. [`Analysis::findings`] then
//! checks the Clusters, and applies the user's ignore comments, rule levels and baseline.

mod affected;
mod baseline;
#[cfg(feature = "cli")]
pub mod change_set;
#[cfg(feature = "cli")]
pub mod config;
mod excludes;
mod findings;
#[cfg(feature = "cli")]
pub mod fixing;
mod ignore;
mod input_rules;
mod instances;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod levels;
#[cfg(feature = "cli")]
pub mod migration;
#[cfg(feature = "cli")]
mod plan;
#[cfg(feature = "cli")]
mod repeats;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod settings;
mod suppressions;
mod systems;
#[cfg(feature = "cli")]
pub mod tagging;
mod threads;

#[cfg(feature = "cli")]
pub use baseline::Baseline;
#[cfg(feature = "cli")]
pub use findings::Findings;
pub use findings::Job;
#[cfg(feature = "cli")]
pub use input_rules::is_on_file;
#[cfg(feature = "cli")]
pub use levels::{Levels, all_rules, rule_named};
#[cfg(feature = "cli")]
pub use plan::{DiffInput, plan};
pub use settings::Settings;
#[cfg(feature = "cli")]
pub use systems::rules;
pub use threads::in_pool;
#[cfg(feature = "cli")]
pub use threads::thread_pool;

use crate::capi::Classes;
use crate::capi::model::Cluster;
use crate::capi::patcher::attach_saved_variables;
use crate::capi::reconcile::{Options, Reconciler};
use crate::capi::topology::Values;
use crate::capi::usage::AnalyzedClass;
use crate::finding::Secrets;
use crate::front_end::FrontEndResults;
use crate::graph::Graph;
use crate::input::{Index, Input, Loading};
use suppressions::UserSuppressions;

/// The inputs of one run, with all definitions among them analyzed.
pub struct Analysis {
    pub settings: Settings,
    pub index: Index,
    pub classes: Classes,
    /// The results for kro and Crossplane.
    pub others: FrontEndResults,
}

impl Analysis {
    /// Reads the inputs without analyzing them.
    pub fn read(inputs: &[Input], settings: &Settings) -> Index {
        let loading = Loading {
            snapshot: &settings.snapshot,
            kinds: systems::KINDS,
            substitutions: settings.substitutions.clone(),
            text_mode: settings.text_mode,
            is_excluded: &|path| settings.excludes.holds(path),
            has_addresses: settings.needs_fingerprints(),
            // An entry of a baseline is for one build, and must not hide a new overlay.
            keep_cluster_copies: settings.keep_cluster_copies || settings.baseline.is_some(),
            builds: &settings.builds,
            build_cache: &settings.build_cache,
        };
        let mut index = Index::load(inputs, loading);
        attach_saved_variables(&settings.defined, &mut index.documents);
        index
    }

    pub fn load(inputs: &[Input], settings: Settings) -> Analysis {
        Analysis::new(Analysis::read(inputs, &settings), settings)
    }

    pub fn new(mut index: Index, settings: Settings) -> Analysis {
        let classes = Classes::read(&index.documents, &settings.annotation_key, settings.release);
        for analyzed in &classes.all {
            let class = &analyzed.class;
            Values::defaults(class).add_passwords(class, class.text_mode(), &index.secrets);
        }

        let mut others = FrontEndResults::default();
        for front_end in systems::FRONT_ENDS {
            front_end.analyze(&index, &mut others);
        }
        let load_errors = instances::check(&index, &mut others);
        index.load_errors.extend(load_errors);
        Analysis {
            settings,
            index,
            classes,
            others,
        }
    }

    /// Returns the graph of each definition, in all systems.
    pub fn graphs(&self) -> impl Iterator<Item = &Graph> {
        self.classes
            .all
            .iter()
            .map(|analyzed| &analyzed.usage.graph)
            .chain(&self.others.graphs)
    }

    /// Returns the class that a check would validate a Cluster against.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn class_of(&self, cluster: &Cluster) -> Option<&AnalyzedClass> {
        if let [only] = self.classes.candidates(cluster).classes[..] {
            return Some(only);
        }

        // To choose among several classes, the Cluster is reconciled with each of them.
        let suppressions = self.suppressions();
        let mut reconciler = Reconciler::new(&self.classes, Options::new(&suppressions));
        let id = reconciler.class_of(cluster)?.id;
        self.classes.all.get(id.index())
    }

    /// Returns the secret values that have been found in the inputs so far.
    pub fn secrets(&self) -> &Secrets {
        &self.index.secrets
    }

    pub fn suppressions(&self) -> UserSuppressions<'_> {
        self.suppressions_with(None)
    }

    /// Returns suppressions that also have the comments and secrets of other inputs.
    pub fn suppressions_with<'a>(&'a self, more: Option<&'a Index>) -> UserSuppressions<'a> {
        let mut secrets = self.secrets();
        let mut more_comments = &[][..];
        if let Some(more) = more {
            // The secrets of other inputs stay with them, since a class in a webhook lives longer.
            more.secrets.extend(secrets);
            secrets = &more.secrets;
            more_comments = &more.comments;
        }

        let comments = self.index.comments.iter().chain(more_comments);
        UserSuppressions::new(comments, &self.settings.levels, secrets, &self.index)
    }
}
