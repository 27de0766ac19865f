//! Reports the syntax errors in expressions.

use super::context::{Check, Context};
use super::example::example;
use super::shell_variable::escaping_help;
use crate::finding::{Diagnostic, Rule};
use crate::lang::cel::SyntaxError;
use crate::text::Location;

pub const CHECK: Check = Check::new(&RULE, check);

const RULE: Rule = Rule {
    id: "kro-expression-invalid",
    on_by_default: true,
    summary: "An expression has a syntax error.",
    explanation: "\
        kro rejects the definition, so this is an error. Every `${` with a matching `}` starts \
        a CEL expression, and there is no escape character: write `${\"${HOME}\"}` for a \
        literal `${HOME}`. kro ignores a brace only inside double quotes. The argument of `has` \
        must be a field, not a bare name. An expression that is too large to analyze is \
        reported as a note.",
    example: example!(
        r#"
     spec:
       title: string | default=Home
   resources:
     - id: page
       template:
         apiVersion: v1
         kind: ConfigMap
         metadata: {name: page}
         data:
-          title: ${schema.spec.title + }
+          title: ${schema.spec.title + "!"}
"#
    ),
};

fn check(context: &Context, findings: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    for field in &definition.fields {
        for expression in &field.expressions {
            if let Err(error) = &expression.tree {
                let location = definition.locate_within(field, expression, error.span);
                findings.push(report(location, expression.text, error));
            }
        }
    }
}

fn report(location: Location, expression: &str, error: &SyntaxError) -> Diagnostic {
    if error.exceeds_limits() {
        let message = format!("the expression is not checked: {error}");
        return RULE.note(location, message);
    }

    let message = format!("the expression does not parse: {error}");
    let finding = RULE.error(location, message);
    let has_unclosed_single_quote = expression.matches('\'').count() % 2 == 1;

    if let Some(help) = escaping_help(expression) {
        finding.with_help(help)
    } else if has_unclosed_single_quote {
        finding.with_help("a `}` within single quotes ends the expression; use double quotes")
    } else {
        finding
    }
}
