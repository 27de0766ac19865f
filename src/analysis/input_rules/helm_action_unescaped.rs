//! The finding for an action in a chart that was meant for Cluster API.

use crate::finding::{Diagnostic, Rule};
use crate::text::Location;

pub static RULE: Rule = Rule {
    id: "helm-action-unescaped",
    on_by_default: true,
    summary: "Helm evaluates a `{{ .variable }}` that was meant for Cluster API.",
    explanation: "
Helm and Cluster API both use Go templates, and Helm runs first. It has no value for the variable,
so the class gets an empty text or a constant instead of the action. Put the action in a raw string,
which Helm prints unchanged.

This is a warning.
",
    example: "
 # templates/class.yaml
 patches:
 - name: size
-  enabledIf: '{{ ne .size \"\" }}'
+  enabledIf: '{{ `{{ ne .size \"\" }}` }}'
",
};

pub fn finding(location: Location, variable: &str) -> Diagnostic {
    let message =
        format!("Helm evaluates this action, so Cluster API never sees the read of `{variable}`");
    RULE.warning(location, message)
        .with_help("put the action in a raw string, as in {{ `{{ .name }}` }}")
}
