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
    summary: "A class refers to templates that are not in the inputs.",
    explanation: "
Without the templates, varscope cannot tell whether the paths of patches exist, and does not render
those places for any Cluster. There is one note for each class.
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
        "not rendered, because not found or defined more than once: {}",
        wording::list(names)
    );
    let finding = RULE.note(class.locate(first.name.span), message);
    findings.push(finding.with_help("add the class's templates to the inputs"));
}
