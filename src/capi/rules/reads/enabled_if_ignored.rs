//! Reports an `enabledIf` on an external patch, where Cluster API ignores it.

use crate::capi::rules::check::Check;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};

pub static RULE: Rule = Rule {
    id: "enabled-if-ignored",
    on_by_default: true,
    summary: "An external patch has an `enabledIf`.",
    explanation: "
Cluster API calls the extension regardless of `enabledIf`. Test the condition in the extension
instead. This is a warning.
",
    example: "
 patches:
 - name: outside
-  enabledIf: '{{ if .builtin.cluster.network }}true{{ end }}'
   external: {generatePatchesExtension: generate.demo}
",
};

pub const CHECK: Check = Check::new(&RULE).on_class(check);

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    for patch in &class.patches {
        if patch.external.is_some()
            && let Some(entry) = patch.node.entry("enabledIf")
            && entry.value.as_str().is_some_and(|text| !text.is_empty())
        {
            let message = format!(
                "`enabledIf` is ignored on the external patch `{}`, which always runs",
                patch.name
            );
            let finding = RULE.warning(class.locate(entry.key_span), message);
            findings.push(finding.with_help("test the condition in the extension"));
        }
    }
}
