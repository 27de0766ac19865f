use crate::capi::rules::prelude::*;
use crate::lang::Condition;
use crate::lang::cel::Budget;
use crate::lang::gotemplate::flow::Piece;
use crate::schema::{Type, Validator};
use crate::value::{Map, Path};

pub static RULE: Rule = Rule {
    id: "enabled-if-always-true",
    on_by_default: true,
    summary: "An `enabledIf` tests a variable that no Cluster can leave empty.",
    explanation: "
A default fills the value in when it is absent, and the schema refuses zero, the empty string or the empty list. So the
patch looks optional and is always on. A warning.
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

pub const CHECK: Check = Check::of(&RULE).class(check);

fn check(AnalyzedClass { class, .. }: &AnalyzedClass, found: &mut Findings) {
    for expression in class
        .expressions
        .iter()
        .filter(|it| it.is_enabled_if() && !it.node.is_unknown())
    {
        // A value that is printed may be true to a template, and still not be `true`.
        if expression
            .outputs
            .iter()
            .any(|output| matches!(output.piece, Piece::Value { .. }))
        {
            continue;
        }
        let always_holds = |test: &Condition| match test {
            Condition::Present(path) => is_always_there(class, path),
            Condition::Truthy(path) => is_always_there(class, path) && !may_be_empty(class, path),
            _ => false,
        };
        let switch = expression.switched_on();
        if switch.decide(&|test| always_holds(test).then_some(true)) != Some(true) {
            continue;
        }
        // Testing a required variable is needless, but misleads nobody.
        let tested = switch.tests().into_iter().filter(|test| always_holds(test));
        let mut paths = tested.filter_map(|test| {
            if let Condition::Truthy(it) | Condition::Present(it) = test {
                Some(it)
            } else {
                None
            }
        });
        let Some(path) = paths.find(|path| {
            class
                .schema_at(path)
                .is_some_and(|schema| schema.default.is_some())
        }) else {
            continue;
        };
        let Some(variable) = path.root().and_then(|name| class.inline_variable(name)) else {
            continue;
        };
        let message = format!(
            "patch `{}` is always on, because no Cluster can make `{path}` empty",
            class.patches[expression.patch].name
        );
        let finding = RULE.warning(
            class.locate_in(expression, Span::new(0, expression.text().len())),
            message,
        );
        found.push(
            finding
                .with_label(
                    class.locate(variable.declaration_of(&path[1..])),
                    "it has a default",
                )
                .with_help("remove the default, or let the schema take an empty value"),
        );
    }
}

fn is_always_there(class: &Class, path: &Path) -> bool {
    let is_declared = |part: &Path| {
        class
            .schema_at(part)
            .is_some_and(|schema| !schema.is_nullable())
    };
    let mut parts = (1..=path.len()).map(|length| path.prefix(length));
    path.root() != Some(builtins::NAME)
        && parts.all(|part| is_declared(&part) && !class.is_optional(&part))
}

fn may_be_empty(class: &Class, path: &Path) -> bool {
    let Some(schema) = class.schema_at(path) else {
        return true;
    };
    let mut empty = match schema.kind {
        Type::Boolean => Value::Bool(false),
        Type::Integer | Type::Number => Value::Int(0),
        Type::String => "".into(),
        Type::Array => Value::list([]),
        Type::Object => Map::new().into(),
        Type::Unknown => return true,
    };
    schema.apply_defaults(&mut empty);
    !empty.is_truthy()
        && Validator::new(schema.clone().into())
            .refusals(&empty, &mut Budget::default())
            .is_empty()
}
