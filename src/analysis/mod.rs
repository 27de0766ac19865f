//! The one analysis of a set of inputs. The command line, the editor, the proxy and the library only print it.

mod affected;
mod baseline;
pub mod change_set;
pub mod config;
mod excludes;
mod findings;
pub mod fixing;
mod ignore;
mod input_rules;
mod instances;
mod levels;
pub mod migration;
mod plan;
mod settings;
mod suppressions;
mod systems;
pub mod tagging;
mod threads;

pub use baseline::Baseline;
pub use excludes::Excludes;
pub use findings::{Findings, Job};
pub use input_rules::is_on_file;
pub use levels::{Levels, all_rules, rule_named};
pub use plan::{DiffInput, plan};
pub use settings::Settings;
pub use systems::rules;
pub use threads::{in_live_pool, in_pool, thread_pool};

use crate::capi::Classes;
use crate::capi::model::Cluster;
use crate::capi::reconcile::{Options, Reconciler};
use crate::capi::topology::Values;
use crate::capi::usage::AnalyzedClass;
use crate::front_end::FrontEndResults;
use crate::graph::Graph;
use crate::input::{Index, Input, Loading};

pub struct Analysis {
    pub settings: Settings,
    pub index: Index,
    pub classes: Classes,
    /// From the front ends beside Cluster API.
    pub others: FrontEndResults,
}

impl Analysis {
    pub fn read(inputs: &[Input], settings: &Settings) -> Index {
        let loading = Loading {
            snapshot: &settings.snapshot,
            kinds: systems::KINDS,
            substitutions: settings.substitutions.clone(),
            is_excluded: &|path| settings.excludes.holds(path),
            has_addresses: settings.needs_fingerprints(),
            builds: &settings.builds,
            build_cache: &settings.build_cache,
        };
        let mut index = Index::load(inputs, loading);
        crate::capi::patcher::attach_saved_variables(&settings.defined, &mut index.documents);
        index
    }

    pub fn load(inputs: &[Input], settings: Settings) -> Analysis {
        Analysis::new(Analysis::read(inputs, &settings), settings)
    }

    pub fn new(mut index: Index, settings: Settings) -> Analysis {
        let classes = Classes::read(&index.documents, &settings.annotation_key, settings.release);
        for analyzed in &classes.all {
            Values::defaults(&analyzed.class).add_passwords(&analyzed.class, &index.secrets);
        }
        let mut others = FrontEndResults::default();
        systems::FRONT_ENDS
            .iter()
            .for_each(|front_end| front_end.analyze(&index, &mut others));
        let load_errors = instances::check(&index, &mut others);
        index.load_errors.extend(load_errors);
        Analysis {
            settings,
            index,
            classes,
            others,
        }
    }

    /// One for each definition of any system.
    pub fn graphs(&self) -> impl Iterator<Item = &Graph> {
        self.classes
            .all
            .iter()
            .map(|analyzed| &analyzed.usage.graph)
            .chain(&self.others.graphs)
    }

    /// The class that a check would hold this Cluster to.
    pub fn class_of(&self, cluster: &Cluster) -> Option<&AnalyzedClass> {
        let id = match self.classes.candidates(cluster).classes[..] {
            [only] => only.id,
            _ => {
                Reconciler::new(&self.classes, Options::new(&self.suppressions()))
                    .class_of(cluster)?
                    .id
            }
        };
        Some(&self.classes.all[id.index()])
    }
}
