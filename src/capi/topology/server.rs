//! Treats a patched template as the API server and the kubeadm webhooks would, if its CRD is known,
//! and blames each error on the operation that caused it.

use super::evaluate::NO_VALUE;
use super::item::{Item, Write};
use super::problem::{Problem, ProblemKind};
use super::recent::RecentCache;
use super::{doubt, json_patch};
use crate::capi::api::{
    AdmissionResult, Crd, Field, FieldError, Version, conversion, kubeadm, tables,
};
use crate::capi::model::{Action, Class, TemplateRef};
use crate::schema::{Violation, ViolationKind};
use crate::value::{Path, Pointer, TextMode, Value};

/// Where a template keeps the spec of the object that is created from it.
const INNER_SPEC: [&str; 3] = ["spec", "template", "spec"];

/// The result of admitting one patched template.
pub struct Admission {
    patched: Value,
    /// The template after pruning and defaulting.
    admitted: Value,
    problems: Vec<ProblemKind>,
}

/// Prunes, defaults and validates an item. `recent` has the latest results for its template.
pub fn admit(
    class: &Class,
    item: &mut Item,
    item_index: usize,
    recent: &mut RecentCache<Admission>,
    problems: &mut Vec<Problem>,
) {
    let template = &class.templates[item.template];
    remove_unused_defaults(template, item);
    let (Some(crd), Some(patched)) = (template.crd(), &item.object) else {
        return;
    };

    let admission = recent.find_or_add(
        |earlier| earlier.patched == *patched,
        || admit_template(class, template, crd, patched, item.text_mode),
    );
    item.object = Some(admission.admitted.clone());

    for fault in &admission.problems {
        let Some(pointer) = path_of(fault).map(Pointer::from_path) else {
            continue;
        };
        // What the template had before the patches is reported on its manifest.
        let Some(write) = blame(&item.writes, &pointer, fault) else {
            continue;
        };

        let mut problem = Problem {
            kind: fault.clone(),
            patch: class.operations[write.operation].patch,
            operation: Some(write.operation),
            expression_span: None,
            item: item_index,
            is_uncertain: false,
        };
        let value = json_patch::get(&admission.patched, &pointer);
        if !is_reported_as_absent(&problem, value, problems) {
            problem.is_uncertain = doubt::is_doubtful(class, item, &problem);
            mark_if_unconfirmed(crd, &mut problem);
            problems.push(problem);
        }
    }
}

/// Keeps a violation that the server may well accept from counting as a failure of the Cluster.
fn mark_if_unconfirmed(crd: &Crd, problem: &mut Problem) {
    if let ProblemKind::Crd(violation) = &mut problem.kind
        && violation.is_rejection()
        && !crd.is_certain_of(violation.kind)
    {
        violation.kind = ViolationKind::Unconfirmed;
    }
}

/// Takes back the defaults that were added for operations which did not run for this Cluster.
fn remove_unused_defaults(template: &TemplateRef, item: &mut Item) {
    let (Some(stored), Some(object)) = (&template.stored, &mut item.object) else {
        return;
    };
    // The innermost go first, so that their parents are empty again.
    for default in stored.needed_defaults.iter().rev() {
        let is_used = |write: &Write| write.pointer.overlaps(&default.pointer);
        if !item.writes.iter().any(is_used) {
            default.remove_if_unchanged(object);
        }
    }
}

/// The field of the template that a problem is about.
fn path_of(fault: &ProblemKind) -> Option<&Path> {
    match fault {
        ProblemKind::Crd(violation) => Some(&violation.path),
        ProblemKind::Webhook(error) => Some(&error.path),
        ProblemKind::NewerField(path) => Some(path),
        _ => None,
    }
}

/// Whether `value` is invalid for containing `<no value>`, which already has a problem of its own.
fn is_reported_as_absent(problem: &Problem, value: Option<&Value>, reported: &[Problem]) -> bool {
    let has_no_value = value
        .and_then(Value::as_str)
        .is_some_and(|text| text.contains(NO_VALUE));
    has_no_value
        && reported.iter().any(|other| {
            other.item == problem.item
                && other.operation == problem.operation
                && matches!(other.kind, ProblemKind::Absent { .. })
        })
}

/// The last write that can have caused a problem with the field at `pointer`.
fn blame<'a>(writes: &'a [Write], pointer: &Pointer, fault: &ProblemKind) -> Option<&'a Write> {
    let wrote_field = writes
        .iter()
        .rfind(|write| pointer.starts_with(&write.pointer));
    if wrote_field.is_some() {
        return wrote_field;
    }

    // A rule on an object is broken by a write inside it, and `required` only by a removal.
    let is_missing_field =
        matches!(fault, ProblemKind::Crd(violation) if violation.kind == ViolationKind::Required);
    writes.iter().rfind(|write| {
        let is_inside = write.pointer.starts_with(pointer);
        if is_missing_field {
            return is_inside && write.value.is_none();
        }
        // Prepending an item moves all the others.
        let prepends = write.pointer.last().is_some_and(|segment| segment == "0");
        is_inside || (prepends && write.pointer.overlaps(pointer))
    })
}

fn admit_template(
    class: &Class,
    template: &TemplateRef,
    crd: &Crd,
    patched: &Value,
    text_mode: TextMode,
) -> Admission {
    let kubeadm_version = template
        .stored
        .as_ref()
        .and_then(|stored| stored.kubeadm_version);

    let mut admitted = patched.clone();
    let mut seen_by_webhooks = Value::Null;
    let AdmissionResult { pruned, violations } =
        crd.admit_with(&mut admitted, text_mode, |object| {
            seen_by_webhooks = with_webhook_defaults(object, &template.kind, kubeadm_version);
            crd.validate(&seen_by_webhooks, text_mode)
        });

    let (kept, unknown): (Vec<Path>, Vec<Path>) = pruned
        .into_iter()
        .partition(|path| created_object_has(class, template, path));
    let mut problems = schema_problems(unknown, violations);
    if kubeadm_version.is_some() {
        let root = Field::root(patched, text_mode);
        problems.extend(null_violations(crd, &root, &admitted));
    }

    if crd.builtin_source().is_some() {
        // The user's release of the provider may have other fields and defaults than the table.
        admitted = patched.clone();
    } else {
        for path in &kept {
            restore_field(&mut admitted, patched, path);
        }
    }

    if let Some(version) = kubeadm_version {
        let kind = &template.kind;
        problems.extend(kubeadm_problems(
            kind,
            version,
            &seen_by_webhooks,
            text_mode,
        ));
        // If the user names a release, the CRD is that release's and has already had its say.
        if class.release.is_none() {
            let fields = tables::newer_fields(&template.api_version, kind, &admitted, text_mode);
            problems.extend(fields.into_iter().map(ProblemKind::NewerField));
        }
    }
    Admission {
        patched: patched.clone(),
        admitted,
        problems,
    }
}

/// Reports the `unknown` fields and all other violations. An unknown field that is only among
/// `violations` is left out, because the object that is created from the template may have it.
fn schema_problems(unknown: Vec<Path>, violations: Vec<Violation>) -> Vec<ProblemKind> {
    let mut problems = Vec::new();
    for path in unknown {
        let violation = Violation::at(path, ViolationKind::UnknownField, "");
        problems.push(ProblemKind::Crd(violation));
    }
    for violation in violations {
        if violation.kind != ViolationKind::UnknownField {
            problems.push(ProblemKind::Crd(violation));
        }
    }
    problems
}

/// The KubeadmControlPlane webhook defaults the rollout strategy before the schema is checked.
fn with_webhook_defaults(object: &Value, kind: &str, kubeadm_version: Option<Version>) -> Value {
    let mut defaulted = object.clone();
    if let Some(version) = kubeadm_version
        && kubeadm::is_control_plane(kind)
        && let Some(mut spec) = object.at(&INNER_SPEC).cloned()
    {
        kubeadm::default_control_plane(&mut spec, version);
        defaulted.set_at(&INNER_SPEC, spec);
    }
    defaulted
}

/// Whether the object that is created from a template has a field that the template's CRD lacks.
/// A patch may write such a field, since the patched template itself is never stored.
fn created_object_has(class: &Class, template: &TemplateRef, path: &Path) -> bool {
    if !class.is_instantiated(template) || !path.starts_with(&Path::from_keys(INNER_SPEC)) {
        return false;
    }
    // Without `spec.template`, the path is one in the created object.
    template
        .instance_crd()
        .is_some_and(|crd| crd.has_field(&path[2..]))
}

/// Copies a pruned field back from the patched template.
fn restore_field(admitted: &mut Value, patched: &Value, path: &Path) {
    let pointer = Pointer::from_path(path);
    if let Some(value) = json_patch::get(patched, &pointer) {
        // Pruning reports only the outermost unknown field, so its parent is still there.
        _ = json_patch::apply(admitted, Action::Add, &pointer, value.clone());
    }
}

/// The server drops a null from a manifest, but rejects it when the controller applies an object.
fn null_violations(crd: &Crd, patched: &Field, admitted: &Value) -> Vec<ProblemKind> {
    let mut nulls = Vec::new();
    collect_nulls(&patched.at("spec"), &mut nulls);

    nulls
        .into_iter()
        .filter(|path| path.lookup(admitted).is_none() && crd.has_field(path))
        .map(|path| ProblemKind::Crd(Violation::at(path, ViolationKind::Type, "must not be null")))
        .collect()
}

fn collect_nulls(field: &Field, nulls: &mut Vec<Path>) {
    // Walking with paths allocates, so first make sure that there is anything to find.
    if !field.value.any(&Value::is_null) {
        return;
    }

    let entries = field.entries().into_iter().map(|(_, child)| child);
    for child in entries.chain(field.items()) {
        if child.value.is_null() {
            nulls.push(child.error("").path);
        } else {
            collect_nulls(&child, nulls);
        }
    }
}

/// What the kubeadm webhooks reject in a template.
fn kubeadm_problems(
    kind: &str,
    version: Version,
    object: &Value,
    text_mode: TextMode,
) -> Vec<ProblemKind> {
    // The checks are written for v1beta2, so their paths have to be converted back.
    let converted = kubeadm::after_storage(kind, object, version, Version::V1beta2);
    let in_own_version = |error: FieldError| FieldError {
        path: conversion::written_path(kind, version, &converted, &error.path),
        ..error
    };

    let mut problems = Vec::new();
    for error in kubeadm::validate_template(kind, &converted, text_mode) {
        problems.push(ProblemKind::Webhook(in_own_version(error)));
    }
    problems
}
