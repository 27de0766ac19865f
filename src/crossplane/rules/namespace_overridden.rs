use super::AnalyzedComposition;
use crate::crossplane::xrd::XrScope;
use crate::finding::{Diagnostic, Rule};
use crate::value::Path;

pub const RULE: Rule = Rule {
    id: "crossplane-namespace-overridden",
    on_by_default: true,
    summary: "A namespaced XR gives a composed resource another namespace.",
    explanation: "\
        Crossplane puts every resource of a namespaced XR into the XR's own namespace, whatever the Composition \
        says. This is a warning. Leave the namespace out. A patch from the XR's `metadata.namespace`, and a \
        namespace that a template computes, are not reported.",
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

pub(super) fn check(subject: &AnalyzedComposition, found: &mut Vec<Diagnostic>) {
    if subject.scope() != Some(XrScope::Namespaced) {
        return;
    }
    let (composition, namespace) = (
        &subject.composition,
        Path::of_keys(["metadata", "namespace"]),
    );
    for composed in &composition.composed {
        let has_none = composed
            .kind
            .as_ref()
            .is_some_and(|(api_version, kind, _)| {
                subject
                    .catalogue
                    .is_cluster_scoped(api_version, kind, composition.document)
            });
        let (span, what) = match (
            composed
                .fills
                .iter()
                .rfind(|fill| fill.to.path == namespace),
            &composed.namespace,
        ) {
            _ if has_none => continue,
            (Some(fill), _)
                if composition.reads[fill.reads.clone()]
                    .iter()
                    .all(|it| it.from.path == namespace) =>
            {
                continue;
            }
            (Some(fill), _) => (fill.to.span, "the patched namespace".to_owned()),
            (None, Some((name, span))) => (*span, format!("the namespace `{name}`")),
            (None, None) => continue,
        };
        found.push(RULE.warning(
            composition.locate(span),
            format!("Crossplane replaces {what} with that of the XR"),
        ));
    }
}
