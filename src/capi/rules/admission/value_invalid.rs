use crate::capi::model::VariableValue;
use crate::capi::rules::prelude::*;
use crate::schema::{Schema, Type, ViolationKind};
use crate::value::{Path, Step};
use crate::yaml::Style;

pub static RULE: Rule = Rule {
    id: "value-invalid",
    on_by_default: true,
    summary: "A value or an override does not fit its variable's schema.",
    explanation: "
Values are defaulted and then validated as the webhook does it: types, formats, bounds, unknown fields and CEL
rules. Kubernetes reads YAML 1.1, so an unquoted `no` is a boolean and `1.30` a number. Always an error.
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
       valueFrom: {template: 'join {{ .zone }}'}
 ---
 topology:
   variables:
-  - {name: zone, value: no}
+  - {name: zone, value: 'no'}
",
};

pub const CHECK: Check = Check::of(&RULE).refusing().cluster(check);

fn check(subject: &ClusterUnderCheck, found: &mut Findings) {
    let ClusterUnderCheck { class, cluster, .. } = subject;
    for (given, resolved) in subject.settings() {
        let Some(variable) = resolved.variable.map(|index| &class.variables[index]) else {
            continue;
        };
        for violation in variable.validator.validate(&resolved.value) {
            let is_unknown_field = violation.kind == ViolationKind::UnknownField;
            let steps = &violation.subject()[..];
            let path = Path([&[Step::Key(variable.name.text.clone())], steps].concat());
            let message = format!("`{path}` {}", violation.message);
            if violation.kind == ViolationKind::NotChecked {
                // On the class, so that a fleet gives one note.
                found.push(
                    crate::capi::rules::coverage::not_checked::RULE
                        .note(class.locate(variable.declaration_of(steps)), message),
                );
                continue;
            }
            let (span, node) = written(given, &violation.path, is_unknown_field);
            let finding = RULE.error(cluster.document.locate(span), message);
            let finding = finding.with_label(
                class.locate(variable.declaration_of(steps)),
                "declared here",
            );
            let schema = variable.schema.resolve(steps).ok().flatten();
            let field = violation
                .path
                .last()
                .and_then(Step::key)
                .filter(|_| is_unknown_field);
            let is_retyped =
                node.is_some_and(|node| node.style == Style::Plain && node.as_str().is_none());
            found.push(match (schema, field, node.and_then(Node::as_str)) {
                (Some(schema), Some(field), _) => {
                    finding.with_nearest(field, schema.property_names())
                }
                (Some(schema), ..) if schema.kind == Type::String && is_retyped => {
                    let mut finding = finding.with_help("put it in quotes to keep it a string");
                    if let Some(path) = node.and_then(|node| cluster.document.root.path_to(node)) {
                        let repair = Repair::Set(path, cluster.document.source.slice(span).into());
                        finding = finding.with_fix(
                            "Put it in quotes",
                            true,
                            cluster.document.editable(),
                            repair,
                        );
                    }
                    finding
                }
                (Some(schema), _, Some(text))
                    if wording::nearest(text, choices(schema)).is_some() =>
                {
                    finding.with_nearest(text, choices(schema))
                }
                _ => finding,
            });
        }
    }
}

fn choices(schema: &Schema) -> impl Iterator<Item = &str> {
    schema.choices().iter().filter_map(Value::as_str)
}

/// What to underline for a path: a scalar itself, and the key of anything larger. A default has no place of its own.
fn written<'a>(
    given: &VariableValue<'a>,
    path: &Path,
    wants_key: bool,
) -> (Span, Option<&'a Node>) {
    let (mut key, mut node) = (given.name_span, given.value);
    for step in path.iter() {
        let next = node.and_then(|node| match step {
            Step::Key(name) => node.entry(name).map(|entry| (entry.key_span, &entry.value)),
            Step::Index(index) => node.items().get(*index).map(|item| (item.span, item)),
            Step::Any => None,
        });
        (key, node) = next.map_or((key, None), |(key, node)| (key, Some(node)));
    }
    let scalar = node
        .filter(|node| !wants_key && node.scalar().is_some() && node.span.start < node.span.end);
    (scalar.map_or(key, |node| node.span), scalar)
}
