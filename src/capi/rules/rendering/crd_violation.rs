//! Reports writes that make a patched template invalid under its CRD.

use crate::capi::model::{Class, Operation};
use crate::capi::rules::check::Check;
use crate::capi::rules::render_failure::RenderFailure;
use crate::capi::topology::ProblemKind;
use crate::finding::{Diagnostic, Rule};
use crate::schema::ViolationKind;
use crate::text::wording;
use crate::value::Path;

pub static RULE: Rule = Rule {
    id: "crd-violation",
    on_by_default: true,
    summary: "A patch writes something that the template's CRD does not accept.",
    explanation: "
A field that is not in the CRD never reaches a machine, and an invalid value is rejected when the
controller applies the template. The CRDs of the kubeadm kinds are built in. Add any other CRD to
the inputs.

This is an error if it happens for all values or for a Cluster in the inputs. Otherwise it is a
warning with a witness.

The infrastructure cluster, the control plane and a MachinePool's objects are created from their
patched templates, so a patch can write any field of the created kind there. If the CRD of that kind
is not in the inputs, an unknown field is only a warning, unless it looks like a typo.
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
    let path = &violation.path;

    match violation.kind {
        ViolationKind::NotChecked => None,
        ViolationKind::UnknownField => unknown_field(class, failure, operation, path),
        _ => {
            let kind = &class.templates[failure.template].kind;
            let predicate = format!(
                "violates the CRD of `{kind}`: `{path}` {}",
                violation.message
            );
            let message = failure.message(class, predicate);
            Some(RULE.error_if(failure.is_certain, failure.location(class), message))
        }
    }
}

fn unknown_field(
    class: &Class,
    failure: &RenderFailure,
    operation: &Operation,
    path: &Path,
) -> Option<Diagnostic> {
    let template = &class.templates[failure.template];
    let (last_step, parent) = path.split_last()?;
    let field = last_step.key()?;
    let siblings = template.crd()?.fields_at(parent);

    let predicate = format!("writes `{path}`, which `{}` does not have", template.kind);
    let message = failure.message(class, predicate);
    let is_in_operation_path = path.len() <= operation.pointer.len();
    let location = if is_in_operation_path {
        class.locate_segment(operation, parent.len())
    } else {
        failure.location(class)
    };

    // The object that is created from a template can have fields that the template lacks.
    let is_typo = wording::nearest(field, siblings.iter().copied()).is_some();
    if class.is_instantiated(template) && template.instance_crd().is_none() && !is_typo {
        let created_kind = template.kind.trim_end_matches("Template");
        let help = format!("`{created_kind}` may have the field; add its CRD to the inputs");
        return Some(RULE.warning(location, message).with_help(help));
    }

    let finding = RULE.error_if(failure.is_certain, location, message);
    Some(finding.with_nearest(field, siblings.iter().copied()))
}
