use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "templates-missing",
    on_by_default: true,
    summary: "Templates that a class refers to are not among the inputs.",
    explanation: "
Without them varscope cannot tell whether patch paths exist, and does not render Clusters on those places. One note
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

pub const CHECK: Check = Check::of(&RULE).class(check);

fn check(AnalyzedClass { class, .. }: &AnalyzedClass, found: &mut Findings) {
    let missing = || {
        class
            .templates
            .iter()
            .filter(|template| template.stored.is_none() && template.kind.ends_with("Template"))
    };
    let Some(first) = missing().next() else {
        return;
    };
    let names: std::collections::BTreeSet<String> = missing()
        .map(|template| format!("{}/{}", template.kind, template.name))
        .collect();
    let message = format!(
        "nothing is rendered on {}, which the inputs lack or hold more than once",
        wording::list(names)
    );
    found.push(
        RULE.note(class.locate(first.name.span), message)
            .with_help("pass the files that hold the class's templates too"),
    );
}
