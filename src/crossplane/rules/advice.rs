//! The labels and help lines that several rules add to their findings.

use crate::crossplane::analyzed::AnalyzedComposition;
use crate::crossplane::declared_kind::other_scope_help;
use crate::crossplane::schema_check::MAX_COMPARED_NAMES;
use crate::finding::Diagnostic;
use crate::schema::{Schema, SchemaType};
use crate::value::{Path, Step};

/// Adds a label at the XRD to a finding that depends on it.
pub fn with_xrd_label(finding: Diagnostic, analyzed: &AnalyzedComposition) -> Diagnostic {
    match analyzed.xrd() {
        Some(xrd) => finding.with_label(xrd.document.location(), "the XRD"),
        None => finding,
    }
}

/// Adds advice to a finding about a path in the XR, whose last step the schema `parent` lacks.
pub fn with_missing_field_advice(
    finding: Diagnostic,
    analyzed: &AnalyzedComposition,
    path: &Path,
    parent: &Schema,
) -> Diagnostic {
    let finding = with_xrd_label(finding, analyzed);
    if let Some(help) = other_scope_help(path) {
        return finding.with_help(help);
    }

    let parent_path = path.prefix(path.len().saturating_sub(1));
    match (path.last().and_then(Step::key), parent.kind) {
        (Some("*"), SchemaType::Array) => {
            let help = "`[*]` is a wildcard only in `toFieldPath`, and not in a combine patch";
            finding.with_help(help)
        }
        (Some(_), SchemaType::Object) if parent.properties.is_empty() => {
            finding.with_help(format!(
                "`{parent_path}` declares no fields; to store undeclared ones, set \
             `x-kubernetes-preserve-unknown-fields`"
            ))
        }
        (Some(key), SchemaType::Object) => {
            // The author is unlikely to mean one of the fields that Crossplane adds.
            let is_spec = parent_path == Path::from_keys(["spec"]);
            let is_machinery =
                |name: &str| is_spec && analyzed.xrd().is_some_and(|xrd| xrd.is_machinery(name));
            let names = parent.property_names().filter(|name| !is_machinery(name));
            finding.with_nearest(key, names.take(MAX_COMPARED_NAMES))
        }
        (_, kind) => finding.with_help(format!("`{parent_path}` is {}", kind.noun())),
    }
}
