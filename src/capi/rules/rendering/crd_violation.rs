use crate::capi::rules::prelude::*;
use crate::schema::ViolationKind;

pub static RULE: Rule = Rule {
    id: "crd-violation",
    on_by_default: true,
    summary: "A patch writes something that the template's CRD does not take.",
    explanation: "
varscope knows the CRDs of the kubeadm kinds, and needs any other among the inputs.
 A field that the CRD lacks never reaches a machine, and a value that breaks it
is refused when the controller applies the template.

An error if it happens for any values or for a given Cluster, and otherwise a warning with a witness.

The infrastructure cluster, the control plane and a MachinePool's objects are made from their patched templates, so
there a patch may write any field of the made kind. Without that kind's CRD, an unknown field that does not look like a
typo is a warning.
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

pub const CHECK: Check = Check::of(&RULE).problem(describe);

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let Fault::Crd(violation) = &failure.problem.fault else {
        return None;
    };
    let (template, path) = (&class.templates[failure.template], &violation.path);
    let operation = &class.operations[failure.problem.operation?];
    match violation.kind {
        ViolationKind::NotChecked => None,
        ViolationKind::UnknownField => {
            let (field, parents) = path.split_last()?;
            let siblings = template.crd()?.fields_at(parents);
            let message = failure.says(
                class,
                format!("writes `{path}`, which `{}` does not have", template.kind),
            );
            let location = if path.len() <= operation.pointer.len() {
                class.locate_segment(operation, parents.len())
            } else {
                failure.location(class)
            };
            let (field, known) = (field.key()?, || siblings.iter().copied());
            if class.is_instantiated(template)
                && template.made_crd().is_none()
                && wording::nearest(field, known()).is_none()
            {
                let help = format!(
                    "`{}` may have it; add its CRD to the inputs",
                    template.kind.trim_end_matches("Template")
                );
                return Some(RULE.warning(location, message).with_help(help));
            }
            Some(
                RULE.error_if(failure.certain, location, message)
                    .with_nearest(field, known()),
            )
        }
        _ => {
            let message = failure.says(
                class,
                format!(
                    "breaks the CRD of `{}`: `{path}` {}",
                    template.kind, violation.message
                ),
            );
            Some(RULE.error_if(failure.certain, failure.location(class), message))
        }
    }
}
