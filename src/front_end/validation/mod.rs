//! Validates a part of a document against a schema, the way the API server would.

mod error;
mod extensions;

use rustc_hash::{FxHashMap, FxHashSet};

pub use error::{ValidationError, is_obvious_typo};

use crate::schema::{Validator, Violation, ViolationKind};
use crate::value::{Path, Step, TextMode, Value};

/// Validates `value`, which is the part of a document at the path `base`.
///
/// The value is pruned and defaulted in place, as the API server does before it validates.
pub fn validate_part<'a>(
    validator: &'a Validator,
    base: &[Step],
    value: &mut Value,
) -> Vec<ValidationError<'a>> {
    let mut errors = Vec::new();
    for violation in violations(validator, base, value) {
        errors.push(ValidationError::new(
            violation,
            validator.schema(),
            base,
            value,
        ));
    }
    remove_missing_fields_that_are_misspelt(&mut errors);
    errors
}

/// Returns all the violations of the schema, with paths that are relative to `value`.
fn violations(validator: &Validator, base: &[Step], value: &mut Value) -> Vec<Violation> {
    let schema = validator.schema();
    // The objects of kro and Crossplane always come from files.
    let text_mode = TextMode::Placeholders;
    let mut violations = Vec::new();

    for pruned in schema.prune_at(Path(base.to_vec()), value, text_mode) {
        violations.push(Violation {
            message: String::new(),
            path: Path(pruned[base.len()..].to_vec()),
            kind: ViolationKind::UnknownField,
            missing_field: None,
        });
    }
    schema.apply_defaults(value);

    let mut used = value.clone();
    let of_extensions = extensions::check_and_remove_unused(schema, &mut used);
    violations.extend(validator.validate(&used, text_mode));
    violations.extend(of_extensions);

    // A field that is not used is still decoded, so it must have the right type.
    if schema.has_custom_checks() && used != *value {
        for violation in validator.validate(value, text_mode) {
            if violation.kind == ViolationKind::Type && violation.path.lookup(&used).is_none() {
                violations.push(violation);
            }
        }
    }
    violations
}

/// Leaves one error for a misspelt required field: it is reported as unknown, and not as missing.
fn remove_missing_fields_that_are_misspelt(errors: &mut Vec<ValidationError>) {
    let incomplete_objects: FxHashSet<&Path> = errors
        .iter()
        .filter(|error| error.kind == ViolationKind::Required)
        .map(|error| &error.path)
        .collect();

    let mut intended_fields: FxHashMap<Path, String> = FxHashMap::default();
    for error in errors.iter() {
        if error.kind != ViolationKind::UnknownField {
            continue;
        }
        let object = error.path.prefix(error.path.len() - 1);
        if incomplete_objects.contains(&object)
            && !error.may_exist_in_other_release()
            && let Some(intended) = error.nearest_name()
        {
            intended_fields.insert(object, intended.to_owned());
        }
    }

    errors.retain(|error| {
        let intended = intended_fields.get(&error.path);
        !intended.is_some_and(|field| error.reports_missing(field))
    });
}
