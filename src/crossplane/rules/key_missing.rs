use rustc_hash::FxHashSet;

use super::AnalyzedComposition;
use crate::crossplane::environment::Verdict;
use crate::crossplane::model::{Object, Reader};
use crate::finding::{Diagnostic, Rule};
use crate::value::Step;

pub const RULE: Rule = Rule {
    id: "crossplane-key-missing",
    on_by_default: true,
    summary: "Nothing supplies a key of the environment that is read.",
    explanation: "\
        The read is empty, unless the cluster's EnvironmentConfigs differ from the files. This is a warning. The \
        rule keeps quiet after an opaque step, and after a source whose config is not among the inputs.",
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

pub(super) fn check(subject: &AnalyzedComposition, found: &mut Vec<Diagnostic>) {
    let (composition, mut seen) = (&subject.composition, FxHashSet::default());
    let named = subject
        .mentions_of(Object::Environment)
        .filter(|read| read.reader == Reader::Template);
    for read in subject.reads_of(Object::Environment).chain(named) {
        let Verdict::Missing { step, siblings } = subject.environment.judge(composition, read)
        else {
            continue;
        };
        let (path, span) = (&read.from.path, read.from.step_span(step));
        if !seen.insert(span) {
            continue;
        }
        let message = format!(
            "nothing supplies `{}` to the environment",
            path.prefix(step + 1)
        );
        let finding = RULE.warning(composition.locate(span), message);
        found.push(match path.get(step).and_then(Step::key) {
            _ if read.supplied == 0 => {
                finding.with_help("no step before this one fills the environment")
            }
            Some("data") if step == 0 => {
                finding.with_help("paths into the environment do not start with `data`")
            }
            Some(key) => finding.with_nearest(
                key,
                siblings
                    .into_iter()
                    .collect::<std::collections::BTreeSet<_>>(),
            ),
            None => finding,
        });
    }
}
