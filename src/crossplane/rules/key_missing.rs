//! Finds the reads of the environment, and of fetched EnvironmentConfigs, that nothing supplies.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::check::{Check, Hook};
use super::example::example;
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::crossplane::environment::Resolution;
use crate::crossplane::model::{Origin, Reader};
use crate::finding::{Diagnostic, Rule};
use crate::value::{Step, Text};

pub const CHECK: Check = Check::new(&RULE, Hook::Composition(check));

const RULE: Rule = Rule {
    id: "crossplane-key-missing",
    on_by_default: true,
    summary: "A step reads an environment key that nothing supplies.",
    explanation: "\
        The read returns nothing, unless the EnvironmentConfigs in the cluster differ from the \
        files. This is a warning. The keys of a config come from its manifest, and from each \
        Composition that publishes it by composing it. The rule also checks the configs that a \
        requirement fetches for a template.\n\n\
        The rule reports nothing after a step that varscope cannot analyze, or for a config that \
        is neither among the inputs nor published by one of them.",
    example: example!(
        "Namespaced",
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
-              - {type: FromEnvironmentFieldPath, fromFieldPath: town, toFieldPath: data.city}
+              - {type: FromEnvironmentFieldPath, fromFieldPath: city, toFieldPath: data.city}
 ---
 apiVersion: apiextensions.crossplane.io/v1beta1
 kind: EnvironmentConfig
 metadata: {name: facts}
 data: {city: Oslo}
"#
    ),
};

fn check(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    let mut reported = FxHashSet::default();

    for read in &analyzed.composition.reads {
        // An unused patch has no position among the writes.
        if read.origin == Origin::Composite || read.reader == Reader::UnusedPatch {
            continue;
        }
        let Resolution::Missing { position, siblings } = analyzed.resolve_in_environment(read)
        else {
            continue;
        };
        let span = read.from.step_span(position);
        if !reported.insert(span) {
            continue;
        }

        let missing_path = read.from.path.prefix(position + 1);
        let message = if read.origin == Origin::Environment {
            format!("nothing supplies `{missing_path}` to the environment")
        } else {
            format!("the fetched EnvironmentConfig has no key `{missing_path}`")
        };
        let mut finding = RULE.warning(analyzed.composition.locate(span), message);

        let key = read.from.path.get(position).and_then(Step::key);
        if read.earlier_writes == 0 {
            finding = finding.with_help("no earlier step writes to the environment");
        } else if position == 0 && key == Some("data") {
            finding = finding.with_help("paths into the environment do not start with `data`");
        } else if let Some(key) = key {
            let siblings: BTreeSet<&str> = siblings.iter().map(Text::as_str).collect();
            finding = finding.with_nearest(key, siblings);
        }
        findings.push(finding);
    }
}
