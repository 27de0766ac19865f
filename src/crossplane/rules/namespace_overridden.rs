//! Finds the namespaces of composed resources that Crossplane overwrites.

use super::check::{Check, Hook};
use super::example::example;
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::crossplane::model::{ComposedResource, Composition};
use crate::crossplane::scope::XrScope;
use crate::finding::{Diagnostic, Rule};
use crate::value::Path;

pub const CHECK: Check = Check::new(&RULE, Hook::Composition(check));

const RULE: Rule = Rule {
    id: "crossplane-namespace-overridden",
    on_by_default: true,
    summary: "A Composition for a namespaced XR sets the namespace of a composed resource.",
    explanation: "\
        Crossplane puts every resource of a namespaced XR into the XR's own namespace, \
        regardless of what the Composition sets. This is a warning. Remove the namespace. A \
        patch from the XR's `metadata.namespace` is not reported, and neither is a namespace \
        that a template computes.",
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
             base:
               apiVersion: v1
               kind: ConfigMap
-              metadata: {namespace: web}
             patches:
               - {fromFieldPath: spec.title, toFieldPath: data.title}
"#
    ),
};

fn check(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    if analyzed.scope() != Some(XrScope::Namespaced) {
        return;
    }
    for resource in &analyzed.composition.resources {
        // `crossplane-kind-cluster-scoped` reports a resource that cannot have a namespace.
        let kind = resource.kind.as_ref();
        if !kind.is_some_and(|kind| analyzed.is_cluster_scoped(kind)) {
            findings.extend(check_resource(&analyzed.composition, resource));
        }
    }
}

fn check_resource(composition: &Composition, resource: &ComposedResource) -> Option<Diagnostic> {
    let namespace_path = Path::from_keys(["metadata", "namespace"]);

    // The last patch wins over the earlier ones, and over the base.
    if let Some(patch) = resource
        .patches
        .iter()
        .rfind(|patch| patch.to.path == namespace_path)
    {
        let reads = &composition.reads[patch.reads.clone()];
        let copies_own_namespace = reads.iter().all(|read| read.from.path == namespace_path);
        if copies_own_namespace {
            return None;
        }
        let message = "Crossplane replaces the patched namespace with that of the XR";
        return Some(RULE.warning(composition.locate(patch.to.span), message));
    }

    let (name, span) = resource.namespace.as_ref()?;
    let message = format!("Crossplane replaces the namespace `{name}` with that of the XR");
    Some(RULE.warning(composition.locate(*span), message))
}
