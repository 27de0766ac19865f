use super::AnalyzedComposition;
use crate::crossplane::model::StepRead;
use crate::crossplane::xrd::XrScope;
use crate::finding::{Diagnostic, Rule};
use crate::lang::Use;

pub const RULE: Rule = Rule {
    id: "crossplane-kind-cluster-scoped",
    on_by_default: true,
    summary: "A namespaced XR composes a cluster-scoped kind.",
    explanation: "\
        Crossplane refuses it, and the reconcile fails. This is an error. Only kinds of known scope are judged: \
        those of Kubernetes and Crossplane, and those whose CRD or XRD is among the inputs. Compose a namespaced \
        kind, or give the XRD the scope `Cluster`.",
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
           - name: reader
-            base: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole}
+            base: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role}
             patches:
               - {fromFieldPath: spec.title, toFieldPath: metadata.labels.site}
"#
    ),
};

pub(super) fn check(subject: &AnalyzedComposition, found: &mut Vec<Diagnostic>) {
    if subject.scope() != Some(XrScope::Namespaced) {
        return;
    }
    let composition = &subject.composition;
    for (api_version, kind, span) in composition
        .composed
        .iter()
        .filter_map(|composed| composed.kind.as_ref())
    {
        if subject
            .catalogue
            .is_cluster_scoped(api_version, kind, composition.document)
        {
            let message =
                format!("a namespaced XR cannot compose the cluster-scoped kind `{kind}`");
            // A template that first tests the XR's namespace may well leave the document out.
            let tests_scope = |read: &&StepRead| {
                read.usage == Use::Tested && read.from.path.to_string() == "metadata.namespace"
            };
            let is_sure = !composition
                .reads
                .iter()
                .filter(tests_scope)
                .any(|read| read.from.span.start < span.start);
            found.push(subject.with_xrd(RULE.error_if(
                is_sure,
                composition.locate(*span),
                message,
            )));
        }
    }
}
