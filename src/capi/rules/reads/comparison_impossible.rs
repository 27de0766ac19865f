//! Reports `eq` and `ne` with a constant that the other operand can never equal.

use crate::capi::model::{Class, Expression, builtins};
use crate::capi::rules::check::Check;
use crate::capi::rules::finding_groups::FindingGroups;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::lang::gotemplate::flow::{Argument, OperandUse, TypeRequirement};
use crate::value::{Path, Value};

pub static RULE: Rule = Rule {
    id: "comparison-impossible",
    on_by_default: true,
    summary: "A template compares a value with a constant that it can never equal.",
    explanation: "
The constant is not in the variable's `enum`, or is not the name of any worker class. So the branch
is either never taken or always taken. This is a warning.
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

pub const CHECK: Check = Check::new(&RULE).on_class(check);

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    let mut groups = FindingGroups::new();
    for expression in &class.expressions {
        for demand in &expression.type_requirements {
            if let Some(finding) = check_comparison(class, expression, demand) {
                groups.add(finding.location.clone(), finding);
            }
        }
    }
    groups.report(findings);
}

fn check_comparison(
    class: &Class,
    expression: &Expression,
    demand: &TypeRequirement,
) -> Option<Diagnostic> {
    let OperandUse::Comparison {
        function: "eq" | "ne",
        other,
        other_span,
    } = &demand.usage
    else {
        return None;
    };
    let (path, constant, constant_span) = match (&demand.operand, other) {
        (Argument::Data(path), Argument::Constant(constant)) => (path, constant, *other_span),
        (Argument::Constant(constant), Argument::Data(path)) => (path, constant, demand.span),
        _ => return None,
    };
    // Authors compare with the empty string to test for "not set".
    if !constant.is_truthy() {
        return None;
    }

    let choices = possible_values(class, path);
    // A constant of another type is reported by `type-mismatch`.
    let is_same_type = matches!(
        (constant, choices.first()),
        (Value::Str(_), Some(Value::Str(_)))
            | (Value::Float(_), Some(Value::Int(_) | Value::Float(_)))
    );
    let has_placeholder = class.text_mode().contains_placeholder(constant)
        || choices
            .iter()
            .any(|value| class.text_mode().contains_placeholder(value));
    if !is_same_type || has_placeholder || choices.contains(constant) {
        return None;
    }

    let message = format!("`{path}` is never {constant}");
    let finding = RULE.warning(class.locate_in(expression, constant_span), message);
    let text = constant.as_str().unwrap_or_default();
    Some(finding.with_nearest(text, choices.iter().filter_map(Value::as_str)))
}

/// All values that `path` can have. The list is empty if they are not limited.
fn possible_values(class: &Class, path: &Path) -> Vec<Value> {
    // A builtin such as `builtin.machineDeployment.class` is the name of a worker class.
    if let Some(kind) = builtins::required_place_kind(path)
        && path.len() == 3
        && path[2].key() == Some("class")
        && !class.is_incomplete
    {
        let places = class.places.iter().filter(|place| place.kind == kind);
        return places.map(|place| (*place.class).into()).collect();
    }

    match class.schema_at(path) {
        Some(schema) => schema.enum_values().to_vec(),
        None => Vec::new(),
    }
}
