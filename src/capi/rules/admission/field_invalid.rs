//! Reports fields of a manifest that its CRD rejects.

use super::violation::{exceeds_class_limit, schema_at, to_finding};
use crate::capi::model::ValidatedObject;
use crate::capi::rules::check::Check;
use crate::capi::rules::provider_table::with_release_help;
use crate::finding::fix::Fix;
use crate::finding::{Diagnostic, Rule};
use crate::schema::{SchemaType, Violation, ViolationKind};
use crate::text::wording;
use crate::value::{Path, Step, Value};
use crate::yaml::Node;
use crate::yaml::edit::FieldEdit;

pub static RULE: Rule = Rule {
    id: "field-invalid",
    on_by_default: true,
    summary: "A field of a class, Cluster or template is missing, or its CRD rejects the value.",
    explanation: "
The API server rejects the object. The rest of it is still checked. varscope knows the fields of
Cluster API's own kinds, of the kubeadm kinds and of the common providers. For any other template,
pass its CRD too.

This is an error. Against a provider's built-in table only a wrong type is an error, because your
release of the provider may be newer. A missing field is a warning if the inputs have a mutating
webhook for the kind, because the webhook may supply it.
",
    example: "
 variables:
 - name: zone
-  required: 'yes'
+  required: true
   schema: {openAPIV3Schema: {type: string}}
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       valueFrom: {template: 'join {{ .zone }}'}
",
};

pub const CHECK: Check = Check::new(&RULE).blocks_admission().on_written(check);

fn check(written: &ValidatedObject, findings: &mut Vec<Diagnostic>) {
    for violation in &written.violations {
        let belongs_to_other_rule = exceeds_class_limit(written, violation)
            || matches!(
                violation.kind,
                ViolationKind::UnknownField | ViolationKind::NotChecked
            );
        if !belongs_to_other_rule {
            let finding = to_finding(&RULE, written, violation);
            let finding = with_advice(finding, written, violation);
            findings.push(with_release_help(
                finding,
                written.crd.as_ref(),
                violation.kind,
            ));
        }
    }
}

/// Adds help or a fix for the common mistakes.
fn with_advice(
    finding: Diagnostic,
    written: &ValidatedObject,
    violation: &Violation,
) -> Diagnostic {
    let document = &written.document;
    let path = &violation.path;
    let (_, node) = document.root.deepest_node(path);
    let schema = schema_at(written, path);

    let expects_string = is_label_or_annotation(path)
        || schema.is_some_and(|schema| schema.kind == SchemaType::String);
    if expects_string && node.scalar().is_some() && node.as_str().is_none() {
        let edit = FieldEdit::Set(path.clone(), document.source.slice(node.span).into());
        return finding
            .with_help("quote the value to keep it a string")
            .with_fix(Fix::safe("Quote the value", document.edit(edit)));
    }

    match violation.kind {
        ViolationKind::Enum => {
            if let Some(schema) = schema
                && let Some(text) = node.as_str()
            {
                let choices = schema.enum_values().iter().filter_map(Value::as_str);
                if wording::nearest(text, choices.clone()).is_some() {
                    return finding.with_nearest(text, choices);
                }
            }
            finding
        }
        ViolationKind::Constraint if is_empty_collection(node) => {
            let edit = document.edit(FieldEdit::Remove(path.clone()));
            // In a template, a patch may need the empty list or map as the parent of its path.
            let fix = if document.kind().ends_with("Template") {
                Fix::guess("Remove the field", edit)
            } else {
                Fix::safe("Remove the field", edit)
            };
            finding.with_help("remove the empty field").with_fix(fix)
        }
        // The definition of a variable must say whether the variable is required.
        ViolationKind::Required if violation.missing_field.as_deref() == Some("required") => {
            let edit = FieldEdit::Set(path.child(Step::Key("required".into())), Value::Bool(false));
            finding.with_fix(Fix::safe("Add `required: false`", document.edit(edit)))
        }
        _ => finding,
    }
}

/// Whether `path` names one of the object's own labels or annotations, which no CRD describes.
fn is_label_or_annotation(path: &Path) -> bool {
    let [first, second, _] = &path[..] else {
        return false;
    };
    first.key() == Some("metadata") && matches!(second.key(), Some("labels" | "annotations"))
}

fn is_empty_collection(node: &Node) -> bool {
    (node.is_map() || node.is_list()) && !node.to_value().is_truthy()
}
