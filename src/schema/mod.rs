//! Structural OpenAPI schemas, which describe both ClusterClass variables and custom resources.
//!
//! A [`Schema`] is read from YAML, or from the tables that [`notation`] describes. The modules here
//! then do with it what the API server does, and a little more:
//!
//! - `defaults` and `pruning` change a value before it is validated.
//! - [`Validator`] validates a value against the schema's keywords and CEL rules.
//! - [`lint()`] finds the problems of the schema itself.
//! - [`changes`] compares two versions of a schema, and [`sample`] generates valid values.
//! - [`builtin`] has the schemas of Kubernetes' own kinds and of the common providers.
//! - [`cel_types`] and `json_schema` translate a schema for CEL's type checker and for editors.

#[cfg(test)]
mod against_kubernetes;
pub mod builtin;
pub mod cel_types;
mod cel_values;
#[cfg(feature = "cli")]
pub mod changes;
mod constraint_messages;
mod constraints;
mod defaults;
#[cfg(feature = "cli")]
mod ecma_pattern;
mod formats;
mod identity;
mod instance;
#[cfg(feature = "cli")]
mod json_schema;
mod keywords;
mod lint;
mod lookup;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod model;
pub mod notation;
mod notation_tokens;
mod pruning;
mod rules;
pub mod sample;
mod spans;
#[cfg(test)]
mod tests;
mod validate;
mod value_type;
mod violation;

#[cfg(feature = "cli")]
pub use json_schema::{Placeholders, matching_string_or};
#[cfg(test)]
pub use keywords::PATTERN_NOUN;
pub use lint::{
    SchemaProblem, SchemaProblemKind, lint, lint_crd, lint_dropped_keyword, list_type_error,
    normalize_keyword_case, rule_error,
};
pub use lookup::StepResult;
pub use model::Schema;
pub use validate::Validator;
pub use value_type::SchemaType;
pub use violation::{Violation, ViolationKind};
