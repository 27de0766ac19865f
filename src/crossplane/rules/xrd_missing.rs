//! Reports why the XRD of a Composition was not found.

use super::check::{Check, Hook};
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::crossplane::catalog::UnknownKind;
use crate::crossplane::kinds;
use crate::crossplane::model::Composition;
use crate::finding::{Diagnostic, Rule};

pub const CHECK: Check = Check::new(&RULE, Hook::Composition(check));

const RULE: Rule = Rule {
    id: "crossplane-xrd-missing",
    on_by_default: true,
    summary: "\
        A Composition's XRD is not among the inputs, lacks the version, or is defined more than \
        once.",
    explanation: "\
        Without the XRD, the XR's fields and scope are unknown, so reads and writes of the XR \
        are not checked. Everything else is still checked. This is a warning. Add the XRD to \
        the inputs. If several different XRDs declare the kind, varscope uses the nearest: \
        first one in the same file, then one in the same directory, then the one that shares \
        the most parent directories.",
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
+  versions:
+    - {name: v1, served: true, referenceable: true, schema: {openAPIV3Schema: {type: object}}}
"#,
};

/// How many of the XRDs that conflict get a label.
const MAX_LABELS: usize = 4;

fn check(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    if let Err(reason) = &analyzed.xrd_lookup {
        findings.push(report(&analyzed.composition, reason).into_gap());
    }
}

fn report(composition: &Composition, reason: &UnknownKind) -> Diagnostic {
    let Some((api_version, kind)) = composition.composite_type() else {
        let message =
            "this Composition has no `compositeTypeRef` with an `apiVersion` and a `kind`";
        return RULE.warning(composition.document.location(), message);
    };
    let (group, version) = kinds::split_api_version(api_version);
    let locate_field = |key| {
        let field = composition.spec(&["compositeTypeRef", key]);
        composition.locate(field.map(|field| field.span).unwrap_or_default())
    };

    match reason {
        UnknownKind::NotDeclared => {
            let message = format!("the XRD of `{kind}` in `{group}` is not among the inputs");
            RULE.warning(locate_field("kind"), message)
                .with_help("add the XRD to the inputs, so that the XR's fields are checked")
        }
        UnknownKind::OtherVersions(versions) => {
            let message = format!("the XRD of `{kind}` has no version `{version}`");
            RULE.warning(locate_field("apiVersion"), message)
                .with_nearest(version, versions.iter().copied())
        }
        UnknownKind::Ambiguous(xrds) => {
            let message = format!("several different XRDs declare `{kind}`, and none is nearest");
            let mut finding = RULE.warning(locate_field("kind"), message);
            for xrd in xrds.iter().take(MAX_LABELS) {
                finding = finding.with_label(xrd.location(), "one of these XRDs");
            }
            finding
        }
    }
}
