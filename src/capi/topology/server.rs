//! Treats a patched template as the API server would, when the schema of its kind is known.

use super::recent::Recent;
use super::{Fault, Item, Problem, Write, doubt, json_patch};
use crate::capi::api::nodes::{self, Hazard};
use crate::capi::api::{Crd, Field, Objection, Version, conversion, kubeadm, tables};
use crate::capi::model::{Action, Class, Stored, TemplateRef};
use crate::schema::{Violation, ViolationKind};
use crate::value::{Path, Pointer, Value};

/// Serves one class on one thread. A patched template that has been judged is not judged again.
pub struct Server<'a> {
    class: &'a Class,
    /// One for each template.
    recent: Vec<Recent<Verdict>>,
    reuses: bool,
}

struct Verdict {
    patched: Value,
    minor: Option<u64>,
    /// Pruned and defaulted.
    object: Value,
    faults: Vec<Fault>,
}

impl<'a> Server<'a> {
    pub fn new(class: &'a Class, reuses: bool) -> Server<'a> {
        Server {
            class,
            recent: class.templates.iter().map(|_| Recent::default()).collect(),
            reuses,
        }
    }

    /// Prunes, defaults and validates. Each fault is blamed on the last operation that wrote there. `minor` is the
    /// version of Kubernetes, if a real Cluster has given it.
    pub fn admit(
        &mut self,
        item: &mut Item,
        index: usize,
        minor: Option<u64>,
        problems: &mut Vec<Problem>,
    ) {
        let (class, template) = (self.class, &self.class.templates[item.template]);
        let (Some(stored), Some(crd), Some(patched)) =
            (&template.stored, template.crd(), &item.object)
        else {
            return;
        };
        let recent = &mut self.recent[item.template];
        let is_usable = |it: &Verdict| self.reuses && it.minor == minor;
        // The engine gives the same object for the same values. Only the newest is worth comparing field by field.
        let is_known = recent
            .find(|it| is_usable(it) && it.patched.is_shared_with(patched))
            .is_some()
            || recent
                .newest()
                .is_some_and(|it| is_usable(it) && it.patched == *patched);
        if !is_known {
            recent.add(judge(class, (template, stored, crd), patched, minor));
        }
        let Some(verdict) = recent.newest() else {
            return;
        };
        item.object = Some(verdict.object.clone());
        for fault in &verdict.faults {
            let (path, is_required) = match fault {
                Fault::Crd(violation) => {
                    (&violation.path, violation.kind == ViolationKind::Required)
                }
                Fault::Webhook(objection) | Fault::Hazard(_, objection) => (&objection.path, false),
                Fault::NewerField(path) => (path, false),
                _ => continue,
            };
            let at = Pointer::of(path);
            // What was there before the patches has a finding as it is written, unless it depends on the Cluster.
            let operation = blame(&item.writes, &at, is_required).map(|write| write.operation);
            if operation.is_none() && !matches!(fault, Fault::Hazard(Hazard::Flag { .. }, _)) {
                continue;
            }
            let is_reported = |it: &Problem| {
                (it.item, it.operation) == (index, operation)
                    && matches!(it.fault, Fault::Absent { .. })
            };
            let value = json_patch::get(&verdict.patched, &at).and_then(Value::as_str);
            if value.is_some_and(|text| text.contains("<no value>"))
                && problems.iter().any(is_reported)
            {
                continue;
            }
            let patch = operation.map_or(0, |operation| class.operations[operation].patch);
            let problem = Problem {
                fault: fault.clone(),
                patch,
                operation,
                within: None,
                item: index,
                doubtful: false,
            };
            problems.push(Problem {
                doubtful: doubt::is_doubtful(class, item, &problem),
                ..problem
            });
        }
    }
}

fn judge(
    class: &Class,
    (template, stored, crd): (&TemplateRef, &Stored, &Crd),
    patched: &Value,
    minor: Option<u64>,
) -> Verdict {
    // `defaulted` is the object as the validating webhooks see it.
    let (mut object, mut defaulted) = (patched.clone(), Value::Null);
    let (dropped, broken) = crd.admit_with(&mut object, |object| {
        defaulted = object.clone();
        if let Some(version) = stored
            .kubeadm
            .filter(|_| kubeadm::is_control_plane(&template.kind))
            && let Some(mut spec) = object.at(&["spec", "template", "spec"]).cloned()
        {
            kubeadm::default_control_plane(&mut spec, version);
            defaulted.set_at(&["spec", "template", "spec"], spec);
        }
        crd.validate(&defaulted)
    });
    let (kept, lost): (Vec<Path>, Vec<Path>) = dropped
        .into_iter()
        .partition(|path| made_has(class, template, path));
    let unknown = |path| Violation {
        message: String::new(),
        path,
        kind: ViolationKind::UnknownField,
    };
    let mut violations: Vec<Violation> = lost.into_iter().map(unknown).collect();
    violations.extend(
        broken
            .into_iter()
            .filter(|it| it.kind != ViolationKind::UnknownField),
    );
    if stored.kubeadm.is_some() {
        // The controller applies its objects, and there a null is not dropped as it is from a file.
        let nulls = nulls_in(&Field::root(patched).at("spec")).into_iter();
        let null = |path| Violation {
            path,
            message: "must not be null".to_owned(),
            kind: ViolationKind::Type,
        };
        violations.extend(
            nulls
                .filter(|path| path.lookup(&object).is_none() && crd.has(path))
                .map(null),
        );
    }
    for at in kept.iter().map(Pointer::of) {
        json_patch::get(patched, &at)
            .map(|value| json_patch::apply(&mut object, Action::Add, &at, value.clone()));
    }
    let mut faults: Vec<Fault> = violations.into_iter().map(Fault::Crd).collect();
    if let Some(version) = stored.kubeadm {
        faults.extend(of_kubeadm(&template.kind, version, &defaulted, minor));
        if class.release.is_none() {
            faults.extend(
                tables::newer_fields(&template.api_version, &template.kind, &object)
                    .into_iter()
                    .map(Fault::NewerField),
            );
        }
    }
    Verdict {
        patched: patched.clone(),
        minor,
        object,
        faults,
    }
}

/// A patch may add a field that only the object made from the template has.
fn made_has(class: &Class, template: &TemplateRef, path: &Path) -> bool {
    let made = template
        .made_crd()
        .filter(|_| class.is_instantiated(template));
    path.starts_with(&Path::of_keys(["spec", "template", "spec"]))
        && made.is_some_and(|made| made.has(&path[2..]))
}

fn nulls_in(field: &Field) -> Vec<Path> {
    if !field.value.any(&Value::is_null) {
        return Vec::new();
    }
    let inside = field
        .entries()
        .into_iter()
        .map(|(_, entry)| entry)
        .chain(field.items());
    inside
        .flat_map(|it| {
            if it.value.is_null() {
                vec![it.objection("").path]
            } else {
                nulls_in(&it)
            }
        })
        .collect()
}

fn of_kubeadm(kind: &str, version: Version, object: &Value, minor: Option<u64>) -> Vec<Fault> {
    let converted = kubeadm::stored(kind, object, version, Version::V1beta2);
    let in_own_version = |it: Objection| Objection {
        path: conversion::written_path(kind, version, &converted, &it.path),
        ..it
    };
    let refusals = kubeadm::objections(kind, &converted)
        .into_iter()
        .map(|it| Fault::Webhook(in_own_version(it)));
    let hazards = nodes::hazards(kind, &converted, minor).into_iter();
    refusals
        .chain(hazards.map(|(hazard, it)| Fault::Hazard(hazard, in_own_version(it))))
        .collect()
}

fn blame<'a>(writes: &'a [Write], at: &Pointer, is_required: bool) -> Option<&'a Write> {
    let exactly = writes.iter().rfind(|write| at.starts_with(&write.pointer));
    // A rule or a `required` on an object is broken by a write inside it, and a prepended item moves the others.
    let inside = || {
        writes.iter().rfind(|write| match is_required {
            true => write.value.is_none() && write.pointer.starts_with(at),
            false => {
                write.pointer.starts_with(at)
                    || (write.pointer.last().is_some_and(|last| last == "0")
                        && write.pointer.overlaps(at))
            }
        })
    };
    exactly.or_else(inside)
}
