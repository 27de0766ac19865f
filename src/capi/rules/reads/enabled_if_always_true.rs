//! Reports an `enabledIf` that a default makes true for every Cluster.

use crate::capi::model::{Class, Expression, builtins};
use crate::capi::rules::check::Check;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule, Severity};
use crate::lang::Condition;
use crate::lang::cel::Budget;
use crate::lang::gotemplate::flow::Piece;
use crate::schema::{SchemaType, Validator};
use crate::text::Span;
use crate::value::{Map, Path, Value};

pub static RULE: Rule = Rule {
    id: "enabled-if-always-true",
    on_by_default: true,
    summary: "An `enabledIf` tests a variable that no Cluster can leave empty.",
    explanation: "
The variable has a default, and its schema rejects zero, the empty string or the empty list. So the
patch looks optional but is always enabled.

This is a warning. It is a note for a string with a `format`, whose test is usually just redundant.
",
    example: "
 variables:
 - name: volume
   required: false
-  schema: {openAPIV3Schema: {type: integer, minimum: 1, default: 40}}
+  schema: {openAPIV3Schema: {type: integer, minimum: 0, default: 40}}
 patches:
 - name: setup
   enabledIf: '{{ if .volume }}true{{ end }}'
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       valueFrom: {template: 'format {{ .volume }}'}
",
};

pub const CHECK: Check = Check::new(&RULE).on_class(check);

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    for expression in &class.expressions {
        if expression.is_enabled_if() && !expression.node.is_unknown() {
            findings.extend(check_enabled_if(class, expression));
        }
    }
}

fn check_enabled_if(class: &Class, expression: &Expression) -> Option<Diagnostic> {
    // A printed value can be truthy in a template and still not be the text `true`.
    let prints_value = expression
        .outputs
        .iter()
        .any(|output| matches!(output.piece, Piece::Value { .. }));
    if prints_value {
        return None;
    }

    let condition = expression.true_condition();
    let outcome = condition.decide(&|test| path_of_sure_test(class, test).map(|_| true));
    if outcome != Some(true) {
        return None;
    }

    // Only a default is reported. Testing a required variable is needless, but misleads nobody.
    let has_default = |path: &Path| {
        class
            .schema_at(path)
            .is_some_and(|schema| schema.default.is_some())
    };
    let path = condition
        .tests()
        .into_iter()
        .filter_map(|test| path_of_sure_test(class, test))
        .find(|path| has_default(path))?;
    let variable = class.inline_variable(path.first_key()?)?;

    let patch = &class.patches[expression.patch].name;
    let message =
        format!("patch `{patch}` is always enabled, because no Cluster can make `{path}` empty");
    let location = class.locate_in(expression, Span::new(0, expression.text().len()));
    // An empty address or URL is malformed, so such a test guards the value and is not a switch.
    let has_format = class.schema_at(path).is_some_and(|schema| {
        schema.kind == SchemaType::String && schema.keyword("format").is_some()
    });
    let severity = if has_format {
        Severity::Note
    } else {
        Severity::Warning
    };
    let mut finding = RULE
        .finding(severity, location, message)
        .with_label(
            class.locate(variable.declaration_of(&path[1..])),
            "the default is set here",
        )
        .with_help("remove the default, or allow an empty value in the schema");
    // Unlike most notes, this one is not about something that went unchecked.
    finding.detail_mut().is_gap = false;
    Some(finding)
}

/// The path that a test looks at, if the test is true for every valid Cluster.
fn path_of_sure_test<'a>(class: &Class, test: &'a Condition) -> Option<&'a Path> {
    match test {
        Condition::Present(path) if is_always_set(class, path) => Some(path),
        Condition::Truthy(path) if is_always_set(class, path) && !may_be_empty(class, path) => {
            Some(path)
        }
        _ => None,
    }
}

fn is_always_set(class: &Class, path: &Path) -> bool {
    if path.first_key() == Some(builtins::NAME) {
        return false;
    }
    (1..=path.len()).all(|length| {
        let prefix = path.prefix(length);
        let is_never_null = class
            .schema_at(&prefix)
            .is_some_and(|schema| !schema.is_nullable());
        is_never_null && !class.is_optional(&prefix)
    })
}

/// Whether the schema at `path` accepts a value that a Go template treats as false.
fn may_be_empty(class: &Class, path: &Path) -> bool {
    let Some(schema) = class.schema_at(path) else {
        return true;
    };
    let mut empty = match schema.kind {
        SchemaType::Boolean => Value::Bool(false),
        SchemaType::Integer | SchemaType::Number => Value::Int(0),
        SchemaType::String => "".into(),
        SchemaType::Array => Value::list([]),
        SchemaType::Object => Map::new().into(),
        SchemaType::Unknown => return true,
    };

    // The defaults of its fields can fill an empty object.
    schema.apply_defaults(&mut empty);
    if empty.is_truthy() {
        return false;
    }
    let validator = Validator::new(schema.clone().into());
    validator
        .validate_with_defaults(&empty, &mut Budget::default())
        .is_empty()
}
