//! What Cluster API admits and reconciles, and a node then stops on.

mod flag_unknown;
mod jinja_invalid;
mod node_label_refused;

use super::prelude::*;
use crate::capi::api::nodes::{self, Hazard};

/// In the order of the reference.
pub static CHECKS: &[Check] = &[
    flag_unknown::CHECK,
    node_label_refused::CHECK,
    jinja_invalid::CHECK,
];

fn as_written(rule: &Rule, wanted: Hazard, written: &Written) -> Findings {
    let kind = written.document.kind();
    if written.version.is_none() || !kind.starts_with("Kubeadm") {
        return Vec::new();
    }
    let hazards = nodes::hazards(kind, &written.converted, None)
        .into_iter()
        .filter(|(hazard, _)| *hazard == wanted);
    hazards
        .map(|(_, it)| rule.warning(written.locate(&it), it.message))
        .collect()
}

fn as_patched(
    rule: &Rule,
    wanted: Hazard,
    class: &Class,
    failure: &RenderFailure,
) -> Option<Diagnostic> {
    match &failure.problem.fault {
        Fault::Hazard(hazard, it) if *hazard == wanted => Some(rule.warning(
            failure.location_in_template(class, &it.path)?,
            format!("{}{}", failure.occasion, it.message),
        )),
        _ => None,
    }
}
