use super::AnalyzedComposition;
use crate::crossplane::catalogue::Absent;
use crate::crossplane::kinds;
use crate::finding::{Diagnostic, Rule};

pub const RULE: Rule = Rule {
    id: "crossplane-xrd-missing",
    on_by_default: true,
    summary: "A Composition's XRD is not among the inputs, lacks the version, or cannot be told from a namesake.",
    explanation: "\
        Without it, the XR's fields and scope are unknown, so reads and writes of the XR are not checked. All else \
        is. This is a warning. Pass the XRD too. Among namesakes that differ the nearest wins: the same file, then \
        the same folder, then the most folders in common.",
    example: r#"
 apiVersion: apiextensions.crossplane.io/v1
 kind: Composition
 metadata: {name: site}
 spec:
   compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
   pipeline:
     - step: ready
       functionRef: {name: function-auto-ready}
+---
+apiVersion: apiextensions.crossplane.io/v2
+kind: CompositeResourceDefinition
+metadata: {name: sites.example.org}
+spec:
+  group: example.org
+  names: {kind: Site, plural: sites}
+  versions: [{name: v1, served: true, referenceable: true, schema: {openAPIV3Schema: {type: object}}}]
"#,
};

pub(super) fn check(subject: &AnalyzedComposition, found: &mut Vec<Diagnostic>) {
    let (composition, Err(absent)) = (&subject.composition, &subject.xrd) else {
        return;
    };
    let Some((api_version, kind)) = composition.composite_type() else {
        let message =
            "this Composition has no `compositeTypeRef` with an `apiVersion` and a `kind`";
        return found.push(
            RULE.warning(composition.document.location(), message)
                .into_gap(),
        );
    };
    let at = |key| {
        composition.locate(
            composition
                .spec(&["compositeTypeRef", key])
                .map(|it| it.span)
                .unwrap_or_default(),
        )
    };
    let (group, version) = kinds::split(api_version);
    let finding = match absent {
        Absent::Kind => RULE
            .warning(
                at("kind"),
                format!("the XRD of `{kind}` in `{group}` is not among the inputs"),
            )
            .with_help("pass it too, so that the XR's fields are checked"),
        Absent::Version(known) => RULE
            .warning(
                at("apiVersion"),
                format!("the XRD of `{kind}` has no version `{version}`"),
            )
            .with_nearest(version, known.iter().copied()),
        Absent::Ambiguous(namesakes) => namesakes.iter().take(4).fold(
            RULE.warning(
                at("kind"),
                format!("several XRDs of `{kind}` differ and are equally near"),
            ),
            |finding, xrd| finding.with_label(xrd.location(), "one of them"),
        ),
    };
    found.push(finding.into_gap());
}
