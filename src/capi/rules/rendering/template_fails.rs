use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "template-fails",
    on_by_default: true,
    summary: "A template fails when it runs.",
    explanation: "
A function refuses its argument, the template calls `fail`, or it passes the limit of 16 MiB of output or 10 million
steps. The Cluster is admitted and then never reconciles.

An error if it fails for any values or for a given Cluster, and otherwise a warning with a witness. A call of `fail`
is reported only for a given Cluster.
",
    example: r#"
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
-      valueFrom: {template: '{{ if semverCompare "over 1.30" .builtin.cluster.topology.version }}new{{ end }} setup'}
+      valueFrom: {template: '{{ if semverCompare "> 1.30" .builtin.cluster.topology.version }}new{{ end }} setup'}
"#,
};

pub const CHECK: Check = Check::of(&RULE).problem(describe);

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let Fault::Template(error) = &failure.problem.fault else {
        return None;
    };
    Some(RULE.error_if(
        failure.certain,
        failure.location(class),
        failure.says(class, format!("fails: {}", error.message)),
    ))
}
