use super::prelude::*;

pub static RULE: Rule = Rule {
    id: "patcher-fails",
    on_by_default: true,
    summary: "An external patcher gives no usable answer for a Cluster.",
    explanation: "
The program or server that `--patcher` names crashes, passes the timeout, writes more than 20 MiB, answers `Failure`,
or gives a patch that does not apply. Cluster API admits such a Cluster and then never reconciles it. An error. A
`Failure` or a patch that does not apply is only a warning when the request holds a placeholder, lacks a template, or
follows an external patch that did not run.

Without `--patcher` no external patch runs. The example's patcher answers `Failure` to a request that holds `refuse`.
",
    example: "
 patches:
 - name: extension
   external:
     generatePatchesExtension: generate.demo
-    settings: {mode: refuse}
+    settings: {mode: accept}
 ---
 topology:
   controlPlane: {replicas: 1}
",
};

pub const CHECK: Check = Check::of(&RULE).problem(describe);

fn describe(class: &Class, sighting: &Sighting) -> Option<Diagnostic> {
    let Fault::External(fault) = &sighting.problem.fault else { return None };
    let patch = &class.patches[sighting.problem.patch].name;
    let (location, message) =
        (sighting.location(class), format!("{}the patcher of `{patch}` {}", sighting.occasion, fault.message));
    Some(match fault.doubt {
        Some(doubt) => RULE.warning(location, message).with_help(format!("this may be because {doubt}")),
        None => RULE.error(location, message),
    })
}
