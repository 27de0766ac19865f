//! Generates a ValidatingAdmissionPolicy with which the API server itself rejects overrides that
//! are outside their variable's scope. `varscope policy` prints it.
//!
//! `scoped_class` collects and validates what the policy needs from a class, `expressions` writes
//! the CEL, and `manifest` writes the YAML.

mod error;
mod expressions;
mod literal;
mod manifest;
mod scoped_class;
#[cfg(test)]
mod tests;

use self::error::PolicyError;
use self::expressions::MAX_EXPRESSION_BYTES;
pub use self::manifest::{Mode, Policy};
use self::scoped_class::ScopedClass;
use crate::capi::model::Class;

/// Generates the policy for a class, which must have no `scope-invalid` finding.
///
/// `namespace` takes precedence over the namespace in the class's file.
pub fn generate(class: &Class, namespace: Option<&str>) -> Result<Policy, PolicyError> {
    let scoped_class = ScopedClass::new(class, namespace)?;
    let policy = expressions::build_policy(scoped_class.policy_name()?, &scoped_class);

    // Only the lookup tables grow with the class, and those are all policy variables.
    for variable in &policy.variables {
        if variable.expression.len() > MAX_EXPRESSION_BYTES {
            return Err(PolicyError::TableTooLarge {
                location: Box::new(class.document.location()),
                class: class.name().to_owned(),
                table: variable.name.clone(),
                length: variable.expression.len(),
                limit: MAX_EXPRESSION_BYTES,
            });
        }
    }
    Ok(policy)
}
