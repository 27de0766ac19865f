//! Turns a violation of an object's CRD into a finding, for `field-invalid` and `limit-exceeded`.

use crate::capi::model::ValidatedObject;
use crate::capi::rules::provider_table::according_to;
use crate::finding::{Diagnostic, Rule};
use crate::schema::{Schema, Violation, ViolationKind};
use crate::text::Span;
use crate::value::{Path, Step};
use crate::yaml::Node;

/// Whether a violation belongs to `limit-exceeded` rather than to `field-invalid`.
pub fn exceeds_class_limit(written: &ValidatedObject, violation: &Violation) -> bool {
    violation.kind == ViolationKind::TooLong && written.document.kind() == "ClusterClass"
}

/// The finding for a violation, without help or a fix.
pub fn to_finding(rule: &Rule, written: &ValidatedObject, violation: &Violation) -> Diagnostic {
    let document = &written.document;
    let path = &violation.path;

    // The subject is the last field name, with any list indexes that follow it.
    let subject = match path.iter().rposition(|step| step.key().is_some()) {
        Some(last_key) => format!("`{}`", Path(path[last_key..].to_vec())),
        None => format!("the {}", document.kind()),
    };

    let crd = written.crd.as_ref();
    let is_certain = crd.is_none_or(|crd| crd.is_certain_of(violation.kind));

    let location = document.locate(span_to_underline(&document.root, violation));
    let message = format!("{subject} {}{}", violation.message, according_to(crd));
    rule.error_if(is_certain, location, message)
}

/// The schema that the object's CRD has for the field at `path`.
pub fn schema_at<'a>(written: &'a ValidatedObject, path: &[Step]) -> Option<&'a Schema> {
    let crd = written.crd.as_ref()?;
    crd.schemas().find_map(|schema| schema.resolve(path).ok()?)
}

fn span_to_underline(root: &Node, violation: &Violation) -> Span {
    let (key_span, node) = root.deepest_node(&violation.path);
    if violation.kind == ViolationKind::TooLong {
        return key_span;
    }

    // A list item that breaks a constraint as a whole, as a duplicate does, is shown by its name.
    let is_list_item = matches!(violation.path.last(), Some(Step::Index(_)));
    if violation.kind == ViolationKind::Constraint
        && is_list_item
        && let Some(name) = node.get("name").or(node.get("class"))
    {
        return name.span;
    }
    root.span_of(&violation.path)
}
