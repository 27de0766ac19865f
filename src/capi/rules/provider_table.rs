//! The wording that findings share when they rest on a provider's built-in table.

use crate::capi::api::Crd;
use crate::finding::Diagnostic;
use crate::schema::ViolationKind;

/// The end of a message, which names the provider and its release. It is empty for any other CRD.
pub fn according_to(crd: Option<&Crd>) -> String {
    match crd.and_then(Crd::builtin_source) {
        Some(source) => format!(", according to {source}"),
        None => String::new(),
    }
}

/// Says how to overrule a table that may be out of date, unless the finding has better help.
pub fn with_release_help(
    finding: Diagnostic,
    crd: Option<&Crd>,
    kind: ViolationKind,
) -> Diagnostic {
    let may_be_out_of_date =
        crd.is_some_and(|crd| crd.builtin_source().is_some() && !crd.is_certain_of(kind));
    if !may_be_out_of_date || finding.help().is_some() {
        return finding;
    }
    finding.with_help("if your release of the provider accepts this, add its CRDs to the inputs")
}
