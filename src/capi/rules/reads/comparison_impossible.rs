use crate::capi::rules::prelude::*;
use crate::lang::gotemplate::flow::{Argument, Need};
use crate::value::Path;

pub static RULE: Rule = Rule {
    id: "comparison-impossible",
    on_by_default: true,
    summary: "A template compares a value with one that it can never have.",
    explanation: "
The variable's `enum` rules the constant out, or no worker class has that name, so the branch is dead or always
taken. A warning.
",
    example: r#"
 variables:
 - name: zone
   required: false
   schema: {openAPIV3Schema: {type: string, enum: [north, south], default: north}}
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
-      valueFrom: {template: 'join {{ if eq .zone "North" }}--cold{{ end }}'}
+      valueFrom: {template: 'join {{ if eq .zone "north" }}--cold{{ end }}'}
"#,
};

pub const CHECK: Check = Check::of(&RULE).class(check);

fn check(AnalyzedClass { class, .. }: &AnalyzedClass, found: &mut Findings) {
    let mut faults = Repeats::default();
    for expression in &class.expressions {
        for demand in &expression.demands {
            let Need::Comparison {
                function: "eq" | "ne",
                other,
                other_span,
            } = &demand.need
            else {
                continue;
            };
            let (path, constant, span) = match (&demand.subject, other) {
                (Argument::Data(path), Argument::Constant(constant)) => {
                    (path, constant, *other_span)
                }
                (Argument::Constant(constant), Argument::Data(path)) => {
                    (path, constant, demand.span)
                }
                _ => continue,
            };
            let choices = choices(class, path);
            // Another type is for `type-mismatch`, and the empty string is how authors test for "not set".
            let is_comparable = matches!(
                (constant, choices.first()),
                (Value::Str(_), Some(Value::Str(_)))
                    | (Value::Float(_), Some(Value::Int(_) | Value::Float(_)))
            );
            let is_known = !choices
                .iter()
                .chain([constant])
                .any(placeholder::occurs_within);
            if is_comparable && is_known && constant.is_truthy() && !choices.contains(constant) {
                let finding = RULE.warning(
                    class.locate_in(expression, span),
                    format!("`{path}` is never {constant}"),
                );
                let finding = finding.with_nearest(
                    constant.as_str().unwrap_or_default(),
                    choices.iter().filter_map(Value::as_str),
                );
                faults.add(finding.location.clone(), finding);
            }
        }
    }
    faults.report(found);
}

fn choices(class: &Class, path: &Path) -> Vec<Value> {
    match builtins::home(path)
        .filter(|_| path.len() == 3 && path[2].key() == Some("class") && !class.incomplete)
    {
        Some(kind) => class
            .places
            .iter()
            .filter(|place| place.kind == kind)
            .map(|place| (*place.class).into())
            .collect(),
        None => class
            .schema_at(path)
            .map(|schema| schema.choices().to_vec())
            .unwrap_or_default(),
    }
}
