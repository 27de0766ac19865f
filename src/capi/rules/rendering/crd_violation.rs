//! Reports writes that make a patched template invalid under its CRD.

use crate::capi::api::{Crd, providers};
use crate::capi::model::{Class, Operation};
use crate::capi::rules::check::Check;
use crate::capi::rules::provider_table::{according_to, with_release_help};
use crate::capi::rules::render_failure::RenderFailure;
use crate::capi::topology::ProblemKind;
use crate::finding::{Diagnostic, Rule};
use crate::schema::{Violation, ViolationKind};
use crate::text::wording;
use crate::value::Path;

pub static RULE: Rule = Rule {
    id: "crd-violation",
    on_by_default: true,
    summary: "A patch writes something that the template's CRD does not accept.",
    explanation: "
A field that the CRD does not have never reaches a machine, and an invalid value is rejected when
the controller applies the template. varscope knows the kubeadm kinds and the common providers. For
any other kind, pass its CRD.

This is an error if it happens for every Cluster or for a given one, and otherwise a warning with a
witness. Against a provider's built-in table only a wrong type is an error, because your release of
the provider may be newer. Without any schema, it is a warning when a patch puts a single value in
the place of the template's own list or object, or the other way round.

The infrastructure cluster, the control plane and a MachinePool's objects are created from their
patched templates, so there a patch may write any field of the created kind. Without that kind's
CRD, an unknown field that does not look like a typo is a warning.
",
    example: "
 patches:
 - name: size
   definitions:
   - selector: *machines
     jsonPatches:
     - op: add
-      path: /spec/template/spec/sise
+      path: /spec/template/spec/size
       value: large
 ---
 apiVersion: apiextensions.k8s.io/v1
 kind: CustomResourceDefinition
 spec:
   group: demo.example.com
   names: {kind: DemoMachineTemplate}
   versions:
   - name: v1
     required: false
     schema:
       openAPIV3Schema:
         type: object
         properties:
           spec:
             type: object
             properties:
               template:
                 type: object
                 properties:
                   spec: {type: object, properties: {size: {type: string}}}
",
};

pub const CHECK: Check = Check::new(&RULE).on_failure(describe);

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let ProblemKind::Crd(violation) = &failure.problem.kind else {
        return None;
    };
    let operation = &class.operations[failure.problem.operation?];
    let Some(crd) = class.templates[failure.template].crd() else {
        return Some(changed_shape(class, failure, violation));
    };

    let finding = match violation.kind {
        ViolationKind::NotChecked => return None,
        ViolationKind::UnknownField => {
            unknown_field(class, failure, crd, operation, &violation.path)?
        }
        _ => invalid_value(class, failure, crd, violation),
    };
    Some(with_release_help(finding, Some(crd), violation.kind))
}

/// The finding for a kind without a schema, where the template's own value shows the type.
fn changed_shape(class: &Class, failure: &RenderFailure, violation: &Violation) -> Diagnostic {
    let kind = &class.templates[failure.template].kind;
    let predicate = format!("changes `{}` {}", violation.path, violation.message);
    RULE.warning(failure.location(class), failure.message(class, predicate))
        .with_help(format!(
            "write the type that `{kind}` has there, or pass its CRD to check"
        ))
}

fn invalid_value(
    class: &Class,
    failure: &RenderFailure,
    crd: &Crd,
    violation: &Violation,
) -> Diagnostic {
    let predicate = format!(
        "makes `{}` invalid: `{}` {}{}",
        class.templates[failure.template].kind,
        violation.path,
        violation.message,
        according_to(Some(crd))
    );
    let is_error = failure.is_certain && crd.is_certain_of(violation.kind);
    RULE.error_if(
        is_error,
        failure.location(class),
        failure.message(class, predicate),
    )
}

fn unknown_field(
    class: &Class,
    failure: &RenderFailure,
    crd: &Crd,
    operation: &Operation,
    path: &Path,
) -> Option<Diagnostic> {
    let template = &class.templates[failure.template];
    let kind = &template.kind;
    let (last_step, parent) = path.split_last()?;
    let field = last_step.key()?;
    let siblings = crd.fields_at(parent);

    let source = according_to(Some(crd));
    let predicate = format!("writes `{path}`, which `{kind}` does not have{source}");
    let message = failure.message(class, predicate);
    let is_in_operation_path = path.len() <= operation.pointer.len();
    let location = if is_in_operation_path {
        class.locate_segment(operation, parent.len())
    } else {
        failure.location(class)
    };

    // The object that is created from a template can have fields that the template lacks.
    let is_certain = failure.is_certain && crd.is_certain_of(ViolationKind::UnknownField);
    let knows_created_kind = template.instance_crd().is_some_and(|created| {
        created.builtin_source().is_some() == crd.builtin_source().is_some()
    });
    let is_typo = wording::nearest(field, siblings.iter().copied()).is_some();
    if class.is_instantiated(template) && !knows_created_kind && !is_typo {
        let created_kind = kind.trim_end_matches("Template");
        let help = format!("`{created_kind}` may have this field; add its CRD to the inputs");
        return Some(RULE.warning(location, message).with_help(help));
    }

    let finding = RULE.error_if(is_certain, location, message);
    match providers::other_version_with(&template.api_version, kind, path) {
        Some(version) if !is_typo => {
            Some(finding.with_help(format!("`{field}` is a field of {version}")))
        }
        _ => Some(finding.with_nearest(field, siblings.iter().copied())),
    }
}
