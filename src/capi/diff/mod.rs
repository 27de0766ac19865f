//! Compares two states of a repository, and predicts what the change does to each Cluster.
//!
//! 1. `old_clusters` keeps the Clusters of the old side as text.
//! 2. `comparer` sees each Cluster of the new side while it is checked, and finds its old version.
//!    `cluster` compares the two: `cluster_update` says what the update is rejected for, `objects`
//!    says what happens to each object that the controller has created, and `groups` says what
//!    happens to the machines. `provider_facts` has what these need to know about providers.
//! 3. `claims` decides between Clusters with the same name, and `collector` groups the results.
//! 4. `classes` compares the classes themselves, `definitions` does so for kro and Crossplane, and
//!    `unread` lists the inputs that one side could not read.
//!
//! The result is a [`Diff`], which `report::plan` prints.

mod apply_order;
mod attribution;
mod claims;
mod class_api;
mod class_pairs;
mod class_settings;
mod classes;
mod cluster;
mod cluster_update;
mod collector;
mod comparer;
mod definitions;
mod effects;
mod field_rules;
mod fields;
mod group;
mod groups;
mod normalize;
mod object_change;
mod object_update;
mod objects;
mod old_clusters;
mod provider_facts;
mod replicas;
mod result;
mod sample_clusters;
mod sides;
mod state;
mod stored_values;
mod template_update;
mod unread;
mod upgrade;
mod without_class;

pub use class_pairs::pairs;
pub use classes::ClassFindings;
pub use collector::Collector;
pub use comparer::Comparer;
pub use definitions::{DefinitionSide, compare_definitions};
pub use fields::{Field, differences};
pub use old_clusters::OldClusters;
pub use result::{Change, Diff, Effect, MachineCounts, Notice, Rollout};
pub use sample_clusters::{Trial, samples, trials_on};
pub use sides::{DiffSide, Sides};
pub use unread::{SideInputs, Unread};
