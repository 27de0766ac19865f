//! Finds cycles among the dependencies of a definition's resources.

use super::context::{Check, Context};
use super::example::example;
use crate::finding::{Diagnostic, Rule};
use crate::kro::dependencies::Dependency;
use crate::text::wording;

pub const CHECK: Check = Check::new(&RULE, check);

const RULE: Rule = Rule {
    id: "kro-cycle",
    on_by_default: true,
    summary: "Resources depend on each other in a cycle, or a resource reads itself.",
    explanation: "\
        kro creates a resource after the resources that it reads, and rejects a definition in \
        which no such order exists. This is an error. Every read in `template`, `externalRef`, \
        `includeWhen` and `forEach` is a dependency, even in a branch that is not taken.",
    example: example!(
        r#"
   resources:
     - id: page
       template:
         apiVersion: v1
         kind: ConfigMap
         metadata: {name: page}
         data:
-          owner: ${page.metadata.name}
+          owner: ${schema.metadata.name}
"#
    ),
};

/// How many further reads of a cycle get a label.
const MAX_LABELS: usize = 8;

fn check(context: &Context, findings: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    let reader_id = |dependency: &Dependency| definition.resources[dependency.reader].id;

    for cycle in context.dependencies.cycles() {
        let Some((first, others)) = cycle.split_first() else {
            continue;
        };
        let message = if others.is_empty() {
            format!("`{}` reads itself outside `readyWhen`", reader_id(first))
        } else {
            let ids = wording::list(cycle.iter().map(reader_id));
            format!("{ids} depend on each other in a cycle")
        };

        let mut finding = RULE.error(definition.locate_read(first.reference), message);
        for dependency in others.iter().take(MAX_LABELS) {
            let reference = dependency.reference;
            let label = format!("`{}` reads `{}`", reader_id(dependency), reference.name());
            finding = finding.with_label(definition.locate_read(reference), label);
        }
        findings.push(finding);
    }
}
