//! The rules about files, whatever they hold.

mod build_failed;
mod header_invalid;
pub mod ignore_invalid;
pub mod ignore_unused;
mod input_templated;
mod key_duplicate;
mod yaml_invalid;

use crate::finding::{Diagnostic, Rule};
use crate::input::build::BuildError;
use crate::input::{LoadError, Templating};

pub static RULES: &[&Rule] = &[
    &yaml_invalid::RULE,
    &header_invalid::RULE,
    &key_duplicate::RULE,
    &input_templated::RULE,
    &build_failed::RULE,
    &ignore_invalid::RULE,
    &ignore_unused::RULE,
];

/// The finding for a load error, if it has one of its own.
pub fn finding(load_error: LoadError) -> Option<Diagnostic> {
    Some(match load_error {
        LoadError::Broken {
            location, message, ..
        } => yaml_invalid::finding(location, &message),
        LoadError::DuplicateKey { lost, kept } => key_duplicate::finding(lost, kept),
        LoadError::Merged { first, second, .. } => key_duplicate::merged(first, second),
        LoadError::NearMiss {
            location,
            message,
            replacement,
            is_certain,
        } => header_invalid::finding(location, &message, replacement, is_certain),
        LoadError::Templated { tool, location, .. } => match tool {
            Templating::Helm => input_templated::helm(location),
            Templating::Ytt => input_templated::ytt(location),
        },
        LoadError::KustomizePatches(first, others) => input_templated::kustomize(first, others),
        LoadError::Unbuilt {
            is_explained: true, ..
        }
        | LoadError::Unreadable(_) => return None,
        LoadError::Unbuilt {
            location,
            name,
            error,
            ..
        } => build_failed::finding(location, &name, &error),
    })
}

/// Why the command could not do its job, if a load error is not the fault of the inputs.
pub fn cannot_run(load_error: &LoadError) -> Option<String> {
    match load_error {
        LoadError::Unreadable(reason) => Some(reason.clone()),
        LoadError::Unbuilt {
            error: error @ BuildError::ProgramMissing { .. },
            ..
        } => Some(format!(
            "{error}; install it, or pass `--no-build` to skip builds"
        )),
        _ => None,
    }
}

/// Whether a finding is about a file, and not about an object in it.
pub fn is_on_file(finding: &Diagnostic) -> bool {
    RULES.iter().any(|rule| rule.id == finding.rule())
}
