//! Checks the writes to the XR against what Crossplane stores.

use rustc_hash::FxHashSet;

use super::advice::with_missing_field_advice;
use super::check::{Check, Hook};
use super::example::example;
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::finding::{Diagnostic, Rule};

pub const CHECK: Check = Check::new(&RULE, Hook::Composition(check));

const RULE: Rule = Rule {
    id: "crossplane-write-lost",
    on_by_default: true,
    summary: "A step writes to a field of the XR that is never stored.",
    explanation: "\
        Writing to a `status` field that the XRD does not declare is an error, whether the \
        write is a patch or a template's document of the XR's own type. A write outside \
        `status` is a warning if the XRD does not declare the field. In a pipeline it is always \
        a warning, because a pipeline can change only the status. Writes in a template branch \
        that is never taken are not reported.",
    example: example!(
        "Namespaced",
        r#"
   pipeline:
     - step: page
       functionRef: {name: function-patch-and-transform}
       input:
         apiVersion: pt.fn.crossplane.io/v1beta1
         kind: Resources
         resources:
           - name: page
             base: {apiVersion: v1, kind: ConfigMap}
             patches:
               - {fromFieldPath: spec.title, toFieldPath: data.title}
               - type: ToCompositeFieldPath
                 fromFieldPath: data.url
-                toFieldPath: status.address
+                toFieldPath: status.url
"#
    ),
};

fn check(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    let composition = &analyzed.composition;
    // In a template, the fields below one missing key are all writes of their own.
    let mut reported = FxHashSet::default();

    for write in &composition.composite_writes {
        let to = &write.to;
        if composition.is_pipeline && !to.is_in_status() {
            let path = &to.path;
            let message =
                format!("a pipeline changes only the XR's status, so `{path}` is never stored");
            findings.push(RULE.warning(composition.locate(to.span), message));
            continue;
        }

        if let Some(xrd) = analyzed.xrd()
            && let Some(missing) = xrd.missing_step(&to.path)
            && reported.insert(to.step_span(missing.position))
        {
            let path = to.path.prefix(missing.position + 1);
            let is_certain = to.is_in_status() && write.is_used && !xrd.is_inside_machinery(&path);
            let location = composition.locate(to.step_span(missing.position));
            let message = format!("the XR has no field `{path}`, so the value is never stored");

            let finding = RULE.error_if(is_certain, location, message);
            findings.push(with_missing_field_advice(
                finding,
                analyzed,
                &path,
                missing.parent,
            ));
        }
    }
}
