//! The finding for an object whose `apiVersion` or `kind` is nearly right.

use crate::finding::{Diagnostic, Rule};
use crate::input::NearMiss;
use crate::text::Location;

pub static RULE: Rule = Rule {
    id: "header-invalid",
    on_by_default: true,
    summary: "A class, a Cluster or a definition has a wrong `apiVersion` or `kind`.",
    explanation: "
Kubernetes does not recognize the object as that kind, and varscope checks nothing in it. A kind of
the same name from another project is not reported.

This is an error if the group is right and has no such kind, and otherwise a warning.
",
    example: "
 ---
 apiVersion: cluster.x-k8s.io/v1beta2
-kind: cluster
+kind: Cluster
 metadata: {name: store}
 spec:
   topology: {classRef: {name: demo}, version: v1.34.0}
",
};

pub fn finding(location: Location, problem: &NearMiss) -> Diagnostic {
    let message = format!("{problem}, so this object is not checked");
    let mut finding = RULE.error_if(problem.is_certain(), location, message);
    if let Some(replacement) = problem.replacement() {
        finding = finding.with_help(format!("did you mean `{replacement}`?"));
        finding.detail_mut().replacement = Some(replacement);
    }
    finding
}
