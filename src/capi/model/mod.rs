//! ClusterClasses and Clusters, read from YAML into one model for both v1beta1 and v1beta2.
//!
//! Start at [`Class`] and [`Cluster`]. This layer builds on `api`, and the rest of `capi` works on
//! its types.
//!
//! Reading never fails. A malformed part is recorded and left out, so that the rest is still
//! checked.

pub mod builtins;
mod catalog;
mod class;
mod cluster;
mod crd_index;
mod expression;
mod fields;
mod ids;
mod layout;
mod limit_cache;
pub mod lost_tags;
mod needed_defaults;
mod patch;
mod patch_reader;
mod place;
mod scope;
mod selector;
mod stored;
mod variable;
mod variable_path;
mod variable_reader;
mod written;

pub use catalog::Catalog;
pub use class::Class;
pub use cluster::{API_GROUP, Cluster, MachineGroup, VariableValue};
pub use expression::{Expression, ExpressionKind};
pub use fields::SpannedText;
pub use ids::{ClassId, OperationId, PlaceId, VariableId, ids_in};
pub use patch::{Action, Definition, External, Operation, Patch, Selection, ValueSource};
pub use place::{Place, PlaceKind, TemplateRef, TemplateRole, matches_pattern};
#[cfg(feature = "cli")]
pub use scope::ScopeSyntax;
pub use scope::{Scope, Tag};
pub use stored::StoredTemplate;
pub use variable::Variable;
pub use written::ValidatedObject;
