//! Checks the scope of the resources that a namespaced XR composes.

use super::advice::with_xrd_label;
use super::check::{Check, Hook};
use super::example::example;
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::crossplane::scope::XrScope;
use crate::finding::{Diagnostic, Rule};
use crate::lang::Use;
use crate::value::Path;

pub const CHECK: Check = Check::new(&RULE, Hook::Composition(check));

const RULE: Rule = Rule {
    id: "crossplane-kind-cluster-scoped",
    on_by_default: true,
    summary: "A namespaced XR composes a cluster-scoped kind.",
    explanation: "\
        Crossplane rejects the resource, and the reconcile fails. This is an error. The rule \
        checks only kinds whose scope is known: those of Kubernetes and Crossplane, and those \
        whose CRD or XRD is among the inputs. Compose a namespaced kind, or give the XRD the \
        scope `Cluster`.",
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

fn check(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    let composition = &analyzed.composition;
    if analyzed.scope() != Some(XrScope::Namespaced) {
        return;
    }

    // After a test of the XR's namespace, a template may well leave a resource out.
    let namespace = Path::from_keys(["metadata", "namespace"]);
    let first_namespace_test = composition
        .reads
        .iter()
        .filter(|read| read.usage == Use::Tested && read.from.path == namespace)
        .map(|read| read.from.span.start)
        .min();

    for resource in &composition.resources {
        if let Some(kind) = &resource.kind
            && analyzed.is_cluster_scoped(kind)
        {
            let may_be_left_out = first_namespace_test.is_some_and(|test| test < kind.span.start);
            let name = &kind.name;
            let message =
                format!("a namespaced XR cannot compose the cluster-scoped kind `{name}`");
            let finding = RULE.error_if(!may_be_left_out, composition.locate(kind.span), message);
            findings.push(with_xrd_label(finding, analyzed));
        }
    }
}
