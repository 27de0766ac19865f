use crate::capi::rules::prelude::*;
use crate::schema::Type;

pub static RULE: Rule = Rule {
    id: "field-undefined",
    on_by_default: true,
    summary: "A patch reads a field that the variable's schema does not have.",
    explanation: "
No Cluster can set the field, so the read prints `<no value>`, counts as false or fails. Any field may be read under
`additionalProperties` and `x-kubernetes-preserve-unknown-fields`.

An error where the name is used with no `if`, `with` or `range` of the template around it. Tested, defaulted, under
a condition or in an `enabledIf`, it is a warning.
",
    example: "
 variables:
 - name: proxy
   required: true
   schema:
     openAPIV3Schema: {type: object, required: [url], properties: {url: {type: string}}}
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
-      valueFrom: {template: 'use {{ .proxy.uri }}'}
+      valueFrom: {template: 'use {{ .proxy.url }}'}
",
};

pub const CHECK: Check = Check::of(&RULE).predicting().class(check);

fn check(AnalyzedClass { class, usage, .. }: &AnalyzedClass, found: &mut Findings) {
    let mut faults = Repeats::default();
    for (expression, read) in usage.pristine_reads(class) {
        let Some(variable) = read
            .path
            .root()
            .and_then(|name| class.inline_variable(name))
        else {
            continue;
        };
        let Err((taken, schema)) = variable.schema.resolve(&read.path[1..]) else {
            continue;
        };
        let (parent, field) = (
            read.path.prefix(taken + 1),
            read.path[taken + 1].key().unwrap_or_default(),
        );
        let message = match schema.kind {
            Type::Object => format!("`{parent}` has no field `{field}`"),
            kind => format!(
                "`{parent}` is of type {}, so it has no field `{field}`",
                kind.name()
            ),
        };
        let finding = RULE
            .error_if(
                expression.always_needs(read),
                class.locate_in(expression, read.step_span(taken + 1)),
                message,
            )
            .with_label(class.locate(variable.name.span), "declared here")
            .with_nearest(field, schema.property_names());
        // Inside `range` and `with`, dot is no longer the root.
        let is_root_name = taken + 2 == read.path.len()
            && !read.span.contains(read.step_span(0))
            && class.root_schema(field).is_some();
        let finding = if is_root_name || field == builtins::NAME {
            finding.with_help(format!("write `$.{field}` to reach the root"))
        } else {
            finding
        };
        faults.add((expression.patch, read.path.prefix(taken + 2)), finding);
    }
    faults.report(found);
}
