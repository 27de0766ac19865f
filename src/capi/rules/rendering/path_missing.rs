//! Reports operations whose path does not exist in the template.

use crate::capi::api::Version;
use crate::capi::model::{Action, Class, Operation, StoredTemplate};
use crate::capi::rules::check::Check;
use crate::capi::rules::render_failure::RenderFailure;
use crate::capi::topology::ProblemKind;
use crate::capi::topology::json_patch::PathError;
use crate::finding::{Diagnostic, Rule};
use crate::schema::{Schema, SchemaType, StepResult};
use crate::text::wording;
use crate::value::{Pointer, Step, Value};

pub static RULE: Rule = Rule {
    id: "path-missing",
    on_by_default: true,
    summary: "A patch writes to a path that does not exist in the template.",
    explanation: "
`add` needs the parent of its path to exist, and `replace` and `remove` need the path itself.
Otherwise the patch fails during reconciliation. Add the parent to the template, or `add` the whole
object.

This is a warning, because a default from the CRD or the provider's webhook may supply the missing
field. If the template's CRD is in the inputs, varscope applies its defaults. A field that is not in
the CRD is then an error, provided that the patch always fails or a Cluster in the inputs is
affected.
",
    example: "
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
-      path: /spec/template/spec/ntp/enabled
-      value: true
+      path: /spec/template/spec/ntp
+      value: {enabled: true}
",
};

pub const CHECK: Check = Check::new(&RULE).on_failure(describe);

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let ProblemKind::Path(error) = &failure.problem.kind else {
        return None;
    };
    let operation = &class.operations[failure.problem.operation?];
    let template = &class.templates[failure.template];
    let stored = template.stored.as_ref()?;
    let segment = operation.pointer.get(error.depth)?;
    let parent = operation.pointer.prefix(error.depth);
    let missing = operation.pointer.prefix(error.depth + 1);

    let is_missing_key = matches!(error.found, Value::Map(_) | Value::Null);
    let predicate = if is_missing_key {
        format!(
            "fails because `{missing}` does not exist in `{}/{}`",
            template.kind, template.name
        )
    } else {
        let parent_type = error.found.type_name();
        format!("fails because `{parent}` is {parent_type} and has no `{segment}`")
    };

    // A field that the file lacks can exist on the server, which defaults stored templates.
    let may_be_defaulted = is_missing_key
        && template
            .crd()
            .is_none_or(|crd| crd.schemas().any(|schema| allows(schema, &missing)));
    let advice = advice(operation, segment, error);
    let help = match note_on_defaults(stored) {
        Some(note) if may_be_defaulted => format!("{advice} {note}"),
        _ => advice.trim_end_matches('.').to_owned(),
    };

    let is_error = failure.is_certain && !may_be_defaulted;
    let location = class.locate_segment(operation, error.depth);
    let finding = RULE
        .error_if(is_error, location, failure.message(class, predicate))
        .with_label(stored.location_of(&parent), "the template")
        .with_help(help);
    Some(finding)
}

/// A sentence on how to fix the operation, whose path fails at `segment`.
fn advice(operation: &Operation, segment: &str, error: &PathError) -> String {
    if let Some(parent) = error.found.as_map()
        && let Some(similar) = wording::nearest(segment, parent.keys().map(|key| key.as_str()))
        && similar.len().abs_diff(segment.len()) <= 2
    {
        return format!("did you mean `{similar}`?");
    }

    let is_last_segment = error.depth + 1 == operation.pointer.len();
    if is_last_segment && operation.action == Some(Action::Replace) {
        "use `add`, which also replaces an existing value.".to_owned()
    } else {
        "add the field to the template, or create it in an earlier operation.".to_owned()
    }
}

/// A sentence on how the template on the server can differ from its file.
fn note_on_defaults(stored: &StoredTemplate) -> Option<&'static str> {
    let note = match stored.kubeadm_version {
        Some(Version::V1beta1) => {
            "The API server drops empty lists and maps when it stores a v1beta1 template"
        }
        Some(Version::V1beta2) => return None,
        None if stored.crd.is_some() => {
            "The CRD has no default for the field, but the provider's webhook may set it"
        }
        None => "The API server may default the field; pass the template's CRD to check that",
    };
    Some(note)
}

/// Whether an object with this schema can have a field at `pointer`.
fn allows(mut schema: &Schema, pointer: &Pointer) -> bool {
    for segment in pointer.iter() {
        let step = if schema.kind == SchemaType::Array {
            Step::Any
        } else {
            Step::Key(segment.clone())
        };
        match schema.step(&step) {
            StepResult::Found(child) => schema = child,
            StepResult::Open => return true,
            StepResult::Missing => return false,
        }
    }
    true
}
