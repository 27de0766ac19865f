//! Finds requests for a namespaced EnvironmentConfig that have no namespace to look in.

use super::advice::with_xrd_label;
use super::check::{Check, Hook};
use super::example::example;
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::crossplane::kinds::{self, ENVIRONMENT_CONFIG, NAMESPACED_CONFIG_GROUP};
use crate::crossplane::scope::XrScope;
use crate::finding::{Diagnostic, Rule};

pub const CHECK: Check = Check::new(&RULE, Hook::Composition(check));

const RULE: Rule = Rule {
    id: "crossplane-config-unreachable",
    on_by_default: true,
    summary: "A cluster-scoped XR loads a namespaced EnvironmentConfig without giving a namespace.",
    explanation: "\
        A namespaced EnvironmentConfig is looked up in the XR's own namespace, and a \
        cluster-scoped XR has none. This is an error. Use the cluster-scoped kind, or fetch the \
        config from a specific namespace through the step's `requirements`. varscope assumes \
        that an entry of `environmentConfigs` selects the namespaced kind by its `apiVersion`. \
        This is not part of the upstream API.",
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

fn check(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    let composition = &analyzed.composition;
    if !matches!(
        analyzed.scope(),
        Some(XrScope::Cluster | XrScope::LegacyCluster)
    ) {
        return;
    }

    for request in &composition.object_requests {
        let group = kinds::group_of(&request.api_version);
        if group != NAMESPACED_CONFIG_GROUP || request.kind != ENVIRONMENT_CONFIG {
            continue;
        }
        let message =
            "a cluster-scoped XR has no namespace in which to find this EnvironmentConfig";
        let finding = RULE
            .error(composition.locate(request.span), message)
            .with_help("use the cluster-scoped kind, or specify a namespace");
        findings.push(with_xrd_label(finding, analyzed));
    }
}
