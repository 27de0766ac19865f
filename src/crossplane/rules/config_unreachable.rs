use super::AnalyzedComposition;
use crate::crossplane::catalogue::NAMESPACED_CONFIG_GROUP;
use crate::crossplane::kinds;
use crate::crossplane::xrd::XrScope;
use crate::finding::{Diagnostic, Rule};

pub const RULE: Rule = Rule {
    id: "crossplane-config-unreachable",
    on_by_default: true,
    summary: "A cluster-scoped XR loads a namespaced EnvironmentConfig and names no namespace.",
    explanation: "\
        Such a config is looked for in the XR's own namespace, and this XR has none. This is an error. Use the \
        cluster-scoped kind, or fetch the config from a named namespace through the step's `requirements`. That an \
        entry of `environmentConfigs` chooses the namespaced kind by its `apiVersion` is varscope's assumption, not \
        upstream API.",
    example: example!(
        "Cluster",
        r#"
   pipeline:
     - step: load
       functionRef: {name: function-environment-configs}
       input:
         apiVersion: environmentconfigs.fn.crossplane.io/v1beta1
         kind: Input
         spec:
           environmentConfigs:
             - ref: {name: facts}
-              apiVersion: environmentconfigs.crossplane.io/v1alpha1
-              kind: EnvironmentConfig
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
"#
    ),
};

pub(super) fn check(subject: &AnalyzedComposition, found: &mut Vec<Diagnostic>) {
    if subject
        .scope()
        .is_none_or(|scope| scope == XrScope::Namespaced)
    {
        return;
    }
    for lookup in &subject.composition.lookups {
        if kinds::split(&lookup.api_version).0 == NAMESPACED_CONFIG_GROUP
            && lookup.kind == "EnvironmentConfig"
        {
            let message =
                "a cluster-scoped XR has no namespace in which to find this EnvironmentConfig";
            let finding = RULE.error(subject.composition.locate(lookup.span), message);
            found.push(
                subject
                    .with_xrd(finding)
                    .with_help("use the cluster-scoped kind, or name a namespace"),
            );
        }
    }
}
