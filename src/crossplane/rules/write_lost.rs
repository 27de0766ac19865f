use rustc_hash::FxHashSet;

use super::AnalyzedComposition;
use crate::finding::{Diagnostic, Rule};

pub const RULE: Rule = Rule {
    id: "crossplane-write-lost",
    on_by_default: true,
    summary: "A step writes to a field of the XR that is never stored.",
    explanation: "\
        A path in `status` that the XRD lacks is an error, whether a patch writes it or a template's document of the \
        XR's own type. A write outside `status` is a warning when the XRD lacks the path, and always in a pipeline, \
        which changes only the status. A branch of a template that is never taken writes nothing.",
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

pub(super) fn check(subject: &AnalyzedComposition, found: &mut Vec<Diagnostic>) {
    let (composition, mut seen) = (&subject.composition, FxHashSet::default());
    for write in &composition.writes {
        let (to, is_status) = (&write.to, write.to.path.root() == Some("status"));
        match subject
            .xrd
            .as_ref()
            .ok()
            .and_then(|xrd| xrd.missing_step(&to.path))
        {
            _ if !is_status && composition.is_pipeline => {
                let message = format!(
                    "a pipeline changes only the XR's status, so `{}` is never stored",
                    to.path
                );
                found.push(RULE.warning(composition.locate(to.span), message));
            }
            Some((step, holder)) if seen.insert(to.step_span(step)) => {
                let (path, location) = (
                    to.path.prefix(step + 1),
                    composition.locate(to.step_span(step)),
                );
                let message = format!("the XR has no field `{path}`, so the value is never stored");
                let may_vary = subject
                    .xrd
                    .as_ref()
                    .is_ok_and(|xrd| xrd.is_inside_machinery(&path));
                let finding =
                    RULE.error_if(is_status && write.runs && !may_vary, location, message);
                found.push(subject.with_advice(finding, &path, holder));
            }
            _ => {}
        }
    }
}
