use crate::capi::rules::prelude::*;
use crate::lang::gotemplate::{ErrorKind, Options, parse};

pub static RULE: Rule = Rule {
    id: "template-syntax",
    on_by_default: true,
    summary: "A template does not parse, or calls a function that Cluster API lacks.",
    explanation: "
Cluster API refuses the class. It offers Go's own functions and sprig's hermetic ones: no `now`, `env` or
`randAlpha`, and none of Helm's such as `toYaml` and `include`. Always an error.
",
    example: "
 variables:
 - name: zone
   required: false
   schema: {openAPIV3Schema: {type: string, default: a}}
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
-      valueFrom: {template: '{{ if .zone }}join'}
+      valueFrom: {template: '{{ if .zone }}join{{ end }}'}
",
};

pub const CHECK: Check = Check::of(&RULE).refusing().class(check);

fn check(AnalyzedClass { class, .. }: &AnalyzedClass, found: &mut Findings) {
    // It is never run there, but the webhook still parses it.
    for node in class
        .patches
        .iter()
        .filter(|patch| patch.external.is_some())
        .filter_map(|patch| patch.node.get("enabledIf"))
    {
        if let Some(Err(error)) = node
            .as_str()
            .filter(|_| !node.is_unknown())
            .map(|text| parse(text, &Options::default()))
        {
            let location = class.document.source.locate_within(node, error.span);
            found.push(RULE.error(
                location,
                format!("this template does not parse: {}", error.message),
            ));
        }
    }
    for expression in &class.expressions {
        let Form::MalformedTemplate(error) = &expression.form else {
            continue;
        };
        let finding = RULE.error(
            class.locate_in(expression, error.span),
            format!("this template does not parse: {}", error.message),
        );
        let ErrorKind::UnknownFunction(name) = &error.kind else {
            found.push(finding);
            continue;
        };
        let all_of_sprig = Options {
            non_hermetic: true,
            ..Options::default()
        };
        found.push(match name.as_str() {
            "toYaml" => {
                finding.with_help("`toYaml` is Helm's; `toJson` works here, since JSON is YAML")
            }
            // The message already says why.
            name if all_of_sprig.function_names().contains(&name) => finding,
            name => finding.with_nearest(name, Options::default().function_names()),
        });
    }
}
