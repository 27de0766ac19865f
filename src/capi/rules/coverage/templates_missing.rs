//! Reports the templates that a class refers to and the inputs do not contain.

use std::collections::BTreeSet;

use crate::capi::model::TemplateRef;
use crate::capi::rules::check::Check;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::text::wording;

pub static RULE: Rule = Rule {
    id: "templates-missing",
    on_by_default: true,
    summary: "Templates that a class refers to are not among the inputs.",
    explanation: "
Without them varscope cannot tell whether patch paths exist, and does not render Clusters on \
those places. One note
for the class.
",
    example: "
 infrastructure:
   templateRef:
     apiVersion: demo.example.com/v1
     kind: DemoClusterTemplate
-    name: elsewhere
+    name: demo
",
};

pub const CHECK: Check = Check::new(&RULE).on_class(check);

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    // A kind that does not end in `Template` is reported by `reference-invalid`.
    let missing: Vec<&TemplateRef> = class
        .templates
        .iter()
        .filter(|template| template.stored.is_none() && template.kind.ends_with("Template"))
        .collect();
    let Some(first) = missing.first() else {
        return;
    };

    let names: BTreeSet<String> = missing
        .iter()
        .map(|template| format!("{}/{}", template.kind, template.name))
        .collect();
    let message = format!(
        "nothing is rendered on {}, which the inputs lack or hold more than once",
        wording::list(names)
    );
    let finding = RULE.note(class.locate(first.name.span), message);
    findings.push(finding.with_help("pass the files that hold the class's templates too"));
}
