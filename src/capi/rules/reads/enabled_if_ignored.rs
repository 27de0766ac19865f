use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "enabled-if-ignored",
    on_by_default: true,
    summary: "An external patch has an `enabledIf`.",
    explanation: "
Cluster API calls the extension whatever the `enabledIf` says. Test the condition in the extension. A warning.
",
    example: "
 patches:
 - name: outside
-  enabledIf: '{{ if .builtin.cluster.network }}true{{ end }}'
   external: {generatePatchesExtension: generate.demo}
",
};

pub const CHECK: Check = Check::of(&RULE).class(check);

fn check(AnalyzedClass { class, .. }: &AnalyzedClass, found: &mut Findings) {
    for patch in class
        .patches
        .iter()
        .filter(|patch| patch.external.is_some())
    {
        if let Some(entry) = patch
            .node
            .entry("enabledIf")
            .filter(|entry| entry.value.as_str().is_some_and(|it| !it.is_empty()))
        {
            let message = format!(
                "`enabledIf` is ignored on the external patch `{}`, which always runs",
                patch.name
            );
            found.push(
                RULE.warning(class.locate(entry.key_span), message)
                    .with_help("test the condition in the extension"),
            );
        }
    }
}
