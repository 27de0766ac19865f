//! Reports the templates of a class whose kind has neither a built-in schema nor a given CRD.

use std::collections::BTreeSet;

use crate::capi::model::TemplateRef;
use crate::capi::rules::check::Check;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::text::wording;

pub static RULE: Rule = Rule {
    id: "schema-missing",
    on_by_default: true,
    summary: "A template has a kind or version whose fields varscope does not know.",
    explanation: "
varscope has built-in schemas for the kubeadm kinds and for the common providers. For any other
kind, it cannot check the template's fields or what patches write to them, so the class counts as
partly checked. Pass the provider's CRDs along with the other inputs.

One note for each class.
",
    example: "
 infrastructure:
   templateRef: {apiVersion: example.com/v1, kind: RackClusterTemplate, name: rack}
 ---
 apiVersion: example.com/v1
 kind: RackClusterTemplate
 metadata: {name: rack}
 spec: {template: {spec: {row: 3}}}
+---
+apiVersion: apiextensions.k8s.io/v1
+kind: CustomResourceDefinition
+spec:
+  group: example.com
+  names: {kind: RackClusterTemplate}
+  versions:
+  - name: v1
+    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
",
};

pub const CHECK: Check = Check::new(&RULE).on_class(check);

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    let mut unknown: Vec<&TemplateRef> = Vec::new();
    for template in &class.templates {
        // A version that the kind's CRD does not serve already has a finding of its own.
        if let Some(stored) = &template.stored
            && stored.has_unknown_kind
            && stored.validated.violations.is_empty()
        {
            unknown.push(template);
        }
    }
    let Some(first) = unknown.first() else {
        return;
    };

    let mut kinds = BTreeSet::new();
    for template in &unknown {
        let version = template.api_version.rsplit('/').next().unwrap_or_default();
        kinds.insert(format!("{}/{version}", template.kind));
    }
    let message = format!(
        "the fields of {} are not checked, because no schema is built in",
        wording::list(kinds)
    );
    let help = "pass the provider's CRDs too, as in \
                `kubectl get crds,mutatingwebhookconfigurations -o yaml | varscope check . -`";
    findings.push(
        RULE.note(class.locate(first.kind.span), message)
            .with_help(help),
    );
}
