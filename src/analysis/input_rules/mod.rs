//! The rules about files and builds, whichever kinds they have.
//!
//! These rules have no logic of their own. They word the problems that loading the inputs found.

mod build_failed;
mod header_invalid;
mod helm_action_unescaped;
pub mod ignore_invalid;
pub mod ignore_unused;
mod input_templated;
mod key_duplicate;
mod patch_target_unmatched;
mod yaml_invalid;

use indexmap::IndexMap;

use crate::finding::{Diagnostic, Rule};
use crate::input::build::BuildError;
use crate::input::{LoadError, Templating};

pub static RULES: &[&Rule] = &[
    &yaml_invalid::RULE,
    &header_invalid::RULE,
    &key_duplicate::RULE,
    &input_templated::RULE,
    &build_failed::RULE,
    &patch_target_unmatched::RULE,
    &helm_action_unescaped::RULE,
    &ignore_invalid::RULE,
    &ignore_unused::RULE,
];

/// Returns the findings for some load errors.
pub fn findings(load_errors: &[LoadError]) -> Vec<Diagnostic> {
    let mut findings: Vec<Diagnostic> = load_errors.iter().cloned().filter_map(finding).collect();

    // A mistake in a base fails every overlay with the same error.
    let mut failures = IndexMap::new();
    for load_error in load_errors {
        if let LoadError::Unbuilt {
            location,
            name,
            error,
            is_explained: false,
            ..
        } = load_error
        {
            let (_, names) = failures.entry(error).or_insert((location, Vec::new()));
            names.push(name.as_str());
        }
    }
    for (error, (location, names)) in failures {
        findings.push(build_failed::finding(location.clone(), &names, error));
    }
    findings
}

fn finding(load_error: LoadError) -> Option<Diagnostic> {
    match load_error {
        LoadError::Broken {
            location, message, ..
        } => Some(yaml_invalid::finding(location, &message)),
        LoadError::DuplicateKey { overridden, winner } => {
            Some(key_duplicate::finding(overridden, winner))
        }
        LoadError::Merged { first, second, .. } => Some(key_duplicate::merged(first, second)),
        LoadError::NearMiss { location, problem } => {
            Some(header_invalid::finding(location, &problem))
        }
        LoadError::Templated { tool, location, .. } => Some(match tool {
            Templating::Helm => input_templated::helm(location),
            Templating::Ytt => input_templated::ytt(location),
        }),
        LoadError::KustomizePatches(patches) => input_templated::kustomize(&patches),
        LoadError::Unexpanded {
            location,
            deployer,
            cause,
        } => Some(build_failed::unexpanded(location, &deployer, &cause)),
        LoadError::UnmatchedTarget { location, mismatch } => {
            Some(patch_target_unmatched::finding(location, &mismatch))
        }
        LoadError::UnescapedRead { location, variable } => {
            Some(helm_action_unescaped::finding(location, &variable))
        }
        LoadError::Unbuilt { .. } | LoadError::Unreadable(_) => None,
    }
}

/// Says why the command could not do its job, if a load error is not caused by the inputs.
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
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub fn is_on_file(finding: &Diagnostic) -> bool {
    RULES.iter().any(|rule| rule.id == finding.rule())
}
