//! The rules about files, whatever they hold.

mod build_failed;
mod header_invalid;
pub mod ignore_invalid;
pub mod ignore_unused;
mod input_templated;
mod key_duplicate;
mod yaml_invalid;

use crate::finding::{Diagnostic, Rule};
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

/// The finding for a load error, or else the reason why an input cannot be read at all.
pub fn finding(load_error: LoadError) -> Result<Diagnostic, String> {
    match load_error {
        LoadError::Broken {
            location, message, ..
        } => Ok(yaml_invalid::finding(location, &message)),
        LoadError::DuplicateKey { lost, kept } => Ok(key_duplicate::finding(lost, kept)),
        LoadError::Merged { first, second, .. } => Ok(key_duplicate::merged(first, second)),
        LoadError::NearMiss {
            location,
            message,
            replacement,
            is_certain,
        } => Ok(header_invalid::finding(
            location,
            &message,
            replacement,
            is_certain,
        )),
        LoadError::Templated {
            tool: Templating::Helm,
            location,
            ..
        } => Ok(input_templated::helm(location)),
        LoadError::Templated {
            tool: Templating::Ytt,
            location,
            ..
        } => Ok(input_templated::ytt(location)),
        LoadError::KustomizePatches(first, others) => Ok(input_templated::kustomize(first, others)),
        LoadError::Unbuilt {
            location,
            name,
            cause,
            ..
        } => Ok(build_failed::finding(location, &name, &cause)),
        LoadError::Unreadable(reason) => Err(reason),
    }
}

/// Whether a finding is about a file, and not about an object in it.
pub fn is_on_file(finding: &Diagnostic) -> bool {
    RULES.iter().any(|rule| rule.id == finding.rule())
}
