//! Finds names, and calls of `omit()`, in the sections where kro does not provide them.

use std::ptr;

use super::context::{Check, Context};
use super::example::example;
use crate::finding::{Diagnostic, Rule};
use crate::kro::definition::{Definition, Reference, Target};
use crate::kro::expression::{Field, Section};
use crate::lang::cel::{Expr, ExprKind};

pub const CHECK: Check = Check::new(&RULE, check);

const RULE: Rule = Rule {
    id: "kro-name-out-of-scope",
    on_by_default: true,
    summary: "An expression uses a name that is not visible in its field.",
    explanation: "\
        kro rejects the definition, so this is an error. `readyWhen` can use only the \
        resource's own id, or only `each` when the resource has `forEach`. A `forEach` variable \
        is available only in the template of its resource, and `runtime` only in \
        `status.conditions`. `omit()` can remove any field of a template except its name.",
    example: example!(
        r#"
     spec:
       title: string | default=Home
   resources:
     - id: page
       readyWhen:
-        - ${page.data.title == schema.spec.title}
+        - ${page.data.title != ""}
       template:
         apiVersion: v1
         kind: ConfigMap
         metadata: {name: page}
         data:
           title: ${schema.spec.title}
"#
    ),
};

fn check(context: &Context, findings: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    for &reference in &context.mentions {
        if reference.target == Target::OutOfScope && reference.is_written(0) {
            findings.push(report_name(definition, reference));
        }
    }
    for field in &definition.fields {
        if field.trees().any(|tree| tree.any(&is_omit_call)) {
            findings.extend(check_omit(definition, field));
        }
    }
}

fn report_name(definition: &Definition, reference: Reference) -> Diagnostic {
    let name = reference.name();
    let section = reference.field.section;
    let owner = definition.owner_of(reference.field);

    let mut message = format!("`{name}` is not visible in `{}`", section.key());
    if let Some(owner) = owner {
        message += &format!(" of `{}`", owner.id);
    }
    let finding = RULE.error(definition.locate_step(reference, 0), message);

    if let Some(owner) = owner
        && section == Section::ReadyWhen
    {
        let visible = if owner.has_for_each() {
            "each"
        } else {
            owner.id
        };
        return finding.with_help(format!("only `{visible}` is visible there"));
    }
    for resource in &definition.resources {
        if let Some(variable) = resource.variable(name) {
            let label = format!(
                "this variable is available only in the template of `{}`",
                resource.id
            );
            return finding.with_label(definition.locate_key(variable), label);
        }
    }
    if name == "each" {
        finding.with_help("`each` is available only in `readyWhen` of a resource with `forEach`")
    } else {
        // The only name that is left is `runtime`.
        finding.with_help("`runtime` is available only in `status.conditions`")
    }
}

fn is_omit_call(expression: &Expr) -> bool {
    matches!(&expression.kind, ExprKind::Call { target: None, name, .. } if name == "omit")
}

/// Checks that a field which calls `omit()` may be left out.
fn check_omit(definition: &Definition, field: &Field) -> Option<Diagnostic> {
    let body = definition.owner_of(field).and_then(|owner| owner.body);
    let name = body.and_then(|body| body.at(&["metadata", "name"]));

    let message = if name.is_some_and(|name| ptr::eq(name, field.node)) {
        "`omit()` cannot remove the name of a resource".to_owned()
    } else if !field.section.is_body() {
        format!(
            "`omit()` can be used only in a template, not in `{}`",
            field.section.key()
        )
    } else {
        return None;
    };
    Some(RULE.error(definition.locate(field.node), message))
}
