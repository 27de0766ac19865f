//! Reports reads of fields that a variable's schema does not have.

use crate::capi::model::builtins;
use crate::capi::rules::check::{Check, Predicts};
use crate::capi::rules::finding_groups::FindingGroups;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::schema::SchemaType;

pub static RULE: Rule = Rule {
    id: "field-undefined",
    on_by_default: true,
    summary: "A patch reads a field that is not in the variable's schema.",
    explanation: "
No Cluster can set the field, so the read prints `<no value>`, counts as false, or fails. Under
`additionalProperties` and `x-kubernetes-preserve-unknown-fields`, any field can be read.

This is an error if no `if`, `with` or `range` in the template encloses the read. It is a warning if
the value is only tested, has a `default`, is read under a condition, or is read in an `enabledIf`.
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

pub const CHECK: Check = Check::new(&RULE)
    .predicts(Predicts::AnyFailure)
    .on_class(check);

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    let mut groups = FindingGroups::new();

    for (expression, read) in analyzed.usage.unmodified_reads(class) {
        let path = &read.path;
        let Some(variable) = path
            .first_key()
            .and_then(|name| class.inline_variable(name))
        else {
            continue;
        };
        let Err((resolved_steps, parent_schema)) = variable.schema.resolve(&path[1..]) else {
            continue;
        };

        // The first step of the path is the variable's name, which was not passed to `resolve`.
        let unknown_step = resolved_steps + 1;
        let parent = path.prefix(unknown_step);
        let field = path[unknown_step].key().unwrap_or_default();
        let message = match parent_schema.kind {
            SchemaType::Object => format!("`{parent}` has no field `{field}`"),
            kind => format!(
                "`{parent}` is of type {}, so it has no field `{field}`",
                kind.name()
            ),
        };
        let location = class.locate_in(expression, read.step_span(unknown_step));
        let mut finding = RULE
            .error_if(expression.always_needs(read), location, message)
            .with_label(class.locate(variable.name.span), "declared here")
            .with_nearest(field, parent_schema.property_names());

        // Inside `range` and `with`, dot is not the root, so `.name` misses the variable `name`.
        let is_last_step = unknown_step + 1 == path.len();
        let starts_at_inner_dot = !read.span.contains(read.step_span(0));
        let means_variable =
            is_last_step && starts_at_inner_dot && class.root_schema(field).is_some();
        if means_variable || field == builtins::NAME {
            finding = finding.with_help(format!("write `$.{field}` to reach the root"));
        }
        groups.add((expression.patch, path.prefix(unknown_step + 1)), finding);
    }
    groups.report(findings);
}
