//! Compares the connection details of a Composition with the keys that its XRD lists.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::check::{Check, Hook};
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::crossplane::schema_check::MAX_COMPARED_NAMES;
use crate::finding::{Diagnostic, Rule};
use crate::text::wording;
use crate::yaml::Node;

pub const CHECK: Check = Check::new(&RULE, Hook::Composition(check));

const RULE: Rule = Rule {
    id: "crossplane-connection-key-dropped",
    on_by_default: true,
    summary: "A connection detail has another name than the key that the XRD lists.",
    explanation: "\
        If an XRD has `connectionSecretKeys`, Crossplane leaves every other detail out of the \
        XR's secret. This is a warning. An XRD may filter on purpose, so a detail is reported \
        only if the XRD also lists a key that the Composition does not supply. Use the same \
        name in both.",
    example: r#"
 apiVersion: apiextensions.crossplane.io/v1
 kind: CompositeResourceDefinition
 metadata: {name: sites.example.org}
 spec:
   group: example.org
   names: {kind: Site, plural: sites}
   connectionSecretKeys: [username]
   versions:
     - {name: v1, served: true, referenceable: true, schema: {openAPIV3Schema: {type: object}}}
 ---
 apiVersion: apiextensions.crossplane.io/v1
 kind: Composition
 metadata: {name: site}
 spec:
   compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
   resources:
     - name: page
       base: {apiVersion: v1, kind: ConfigMap}
       connectionDetails:
-        - {name: user, type: FromValue, value: admin}
+        - {name: username, type: FromValue, value: admin}
"#,
};

fn check(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    let composition = &analyzed.composition;
    let Some(xrd) = analyzed.xrd() else {
        return;
    };
    let Some(list) = xrd.document.root.at(&["spec", "connectionSecretKeys"]) else {
        return;
    };
    if list.items().iter().any(Node::is_unknown) {
        return;
    }

    let listed: IndexSet<&str> = list.items().iter().filter_map(Node::as_str).collect();
    let details = &composition.connection_details;
    let supplied: FxHashSet<&str> = details.iter().map(|detail| detail.name.as_str()).collect();
    let absent = listed.iter().copied().filter(|key| !supplied.contains(key));
    let absent: Vec<&str> = absent.take(MAX_COMPARED_NAMES).collect();
    if absent.is_empty() {
        return;
    }

    // What cannot be analyzed may supply the absent keys. Then only a similar name is suspect.
    let may_supply_more = composition.has_computed_connection_details
        || composition.steps.iter().any(|step| step.is_opaque);
    let mut finding: Option<Diagnostic> = None;

    let dropped = details
        .iter()
        .filter(|detail| !listed.contains(detail.name.as_str()));
    for detail in dropped.take(MAX_COMPARED_NAMES) {
        let name = &detail.name;
        let location = composition.locate(detail.span);
        let report = |location| {
            let message = format!("`{name}` is dropped, because the XRD does not list that key");
            RULE.warning(location, message)
                .with_label(xrd.document.locate(list.span), "the keys of the XRD")
        };

        if wording::nearest(name, absent.iter().copied()).is_some() {
            findings.push(report(location).with_nearest(name, absent.iter().copied()));
        } else if !may_supply_more {
            // Nothing pairs these details with the absent keys, so they share one finding.
            finding = Some(match finding {
                Some(finding) => finding.also_at(location),
                None => report(location)
                    .with_help(format!("nothing supplies {}", wording::list(&absent))),
            });
        }
    }
    findings.extend(finding);
}
