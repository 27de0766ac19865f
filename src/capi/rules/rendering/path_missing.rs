//! Reports operations whose path does not exist in the template.

use crate::capi::api::{Version, providers};
use crate::capi::model::{Action, Class, Operation, StoredTemplate, TemplateRef};
use crate::capi::rules::check::Check;
use crate::capi::rules::render_failure::RenderFailure;
use crate::capi::topology::ProblemKind;
use crate::capi::topology::json_patch::PathError;
use crate::finding::{Diagnostic, Rule};
use crate::text::wording;
use crate::value::{Path, Pointer, Step, Value};

pub static RULE: Rule = Rule {
    id: "path-missing",
    on_by_default: true,
    summary: "A patch writes to a path that the template does not have.",
    explanation: "
`add` needs the parent of its path to exist, and `replace` and `remove` need the path itself.
Otherwise the patch fails when the Cluster is reconciled. Add the parent to the template, or `add`
the whole object.

On a kubeadm template, this is an error if the patch fails for a given Cluster or for every Cluster
that enables it. On a provider's template it is a warning, because the provider may supply the path
as a default. There is no finding if the provider is known to supply it, and there is an error if a
CRD among the inputs has no such field.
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
    let mut doubt = None;
    if is_missing_key {
        doubt = reason_it_may_exist(class, stored, &missing);
    }

    let verb = if doubt.is_some() { "may fail" } else { "fails" };
    let predicate = if is_missing_key {
        let TemplateRef { kind, name, .. } = template;
        format!("{verb}, because `{kind}/{name}` has no `{missing}`")
    } else {
        let parent_type = error.found.type_name();
        format!("{verb}, because `{parent}` is {parent_type} and has no `{segment}`")
    };

    let advice = advice(template, operation, segment, error);
    let help = match doubt.as_deref().or(note_on_storage(stored)) {
        Some(note) => format!("{advice} {note}"),
        None => advice.trim_end_matches('.').to_owned(),
    };

    let is_error = failure.is_certain && doubt.is_none();
    let location = class.locate_segment(operation, error.depth);
    let finding = RULE
        .error_if(is_error, location, failure.message(class, predicate))
        .with_label(stored.location_of(&parent), "the template")
        .with_help(help);
    Some(finding)
}

/// A sentence on why the controller may find a field that the template's file does not have.
fn reason_it_may_exist(
    class: &Class,
    stored: &StoredTemplate,
    missing: &Pointer,
) -> Option<String> {
    let is_metadata = missing.iter().any(|segment| segment == "metadata");
    if is_metadata && class.release.is_none() {
        let reason = "Cluster API v1.14 adds labels and annotations before the patches run, and \
            earlier releases do not; set yours with `--release`";
        return Some(reason.to_owned());
    }
    if !stored.may_have_default_at(missing) {
        return None;
    }

    let Some(crd) = &stored.crd else {
        let reason = "The API server may supply it as a default; pass the template's CRD to check";
        return Some(reason.to_owned());
    };
    let reason = match crd.builtin_source() {
        Some(source) => format!("No default for it is known in {source}"),
        None => "The CRD has no default for it, but the provider's webhook may".to_owned(),
    };
    Some(reason)
}

fn note_on_storage(stored: &StoredTemplate) -> Option<&'static str> {
    if stored.kubeadm_version != Some(Version::V1beta1) {
        return None;
    }
    Some("The API server drops an empty list or map of a v1beta1 template when it stores it")
}

/// A sentence on how to fix the operation, whose path fails at `segment`.
fn advice(
    template: &TemplateRef,
    operation: &Operation,
    segment: &str,
    error: &PathError,
) -> String {
    let keys = operation.pointer.iter().take(error.depth);
    let parent = Path::from_keys(keys.map(|key| key.as_str()));
    let declared = match template.crd() {
        Some(crd) => crd.fields_at(&parent),
        None => Vec::new(),
    };

    // A field that the kind has is absent, and not misspelt.
    if !declared.contains(&segment) {
        let present = error.found.as_map().into_iter().flat_map(|map| map.keys());
        let known = present
            .map(|key| key.as_str())
            .chain(declared.iter().copied());
        if let Some(similar) = wording::nearest(segment, known)
            && similar.len().abs_diff(segment.len()) <= 2
        {
            return format!("did you mean `{similar}`?");
        }

        let path = parent.child(Step::Key(segment.into()));
        if !declared.is_empty()
            && let Some(version) =
                providers::other_version_with(&template.api_version, &template.kind, &path)
        {
            return format!("`{segment}` is a field of {version}, and not of this version.");
        }
    }

    let is_last_segment = error.depth + 1 == operation.pointer.len();
    if is_last_segment && operation.action == Some(Action::Replace) {
        "use `add`, which also replaces an existing value.".to_owned()
    } else {
        "add it to the template, or in an earlier operation.".to_owned()
    }
}
