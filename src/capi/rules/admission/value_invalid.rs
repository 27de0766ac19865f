//! Validates a Cluster's values, as Cluster API does in `internal/topology/variables`.

use crate::capi::model::{Variable, VariableValue};
use crate::capi::rules::check::Check;
use crate::capi::rules::cluster_context::ClusterContext;
use crate::capi::rules::coverage::not_checked;
use crate::finding::fix::Fix;
use crate::finding::{Diagnostic, Rule};
use crate::input::Document;
use crate::schema::{Schema, SchemaType, Violation, ViolationKind};
use crate::text::{Span, wording};
use crate::value::{Step, Value};
use crate::yaml::edit::FieldEdit;
use crate::yaml::{Node, Style};

pub static RULE: Rule = Rule {
    id: "value-invalid",
    on_by_default: true,
    summary: "A value or an override does not match its variable's schema.",
    explanation: "
varscope applies defaults and then validates each value as the webhook does: types, formats, bounds,
unknown fields and CEL rules. Kubernetes reads YAML 1.1, so an unquoted `no` is a boolean and `1.30`
is a number. This is always an error.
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

pub const CHECK: Check = Check::new(&RULE).blocks_admission().on_cluster(check);

fn check(context: &ClusterContext, findings: &mut Vec<Diagnostic>) {
    for (written, resolved) in context.all_values() {
        let Some(variable_id) = resolved.variable else {
            continue;
        };
        let variable = &context.class.variables[variable_id];
        for violation in variable
            .validator
            .validate(&resolved.value, context.cluster.text_mode())
        {
            findings.push(to_finding(context, variable, written, &violation));
        }
    }
}

fn to_finding(
    context: &ClusterContext,
    variable: &Variable,
    written: &VariableValue,
    violation: &Violation,
) -> Diagnostic {
    let document = context.cluster.document;
    let subject = violation.subject();
    let declaration = context.class.locate(variable.declaration_of(&subject));

    let mut full_path = subject.clone();
    full_path.0.insert(0, Step::Key(variable.name.text.clone()));
    let message = format!("`{full_path}` {}", violation.message);
    if violation.kind == ViolationKind::NotChecked {
        // The note points to the class, so that a whole fleet gives one note.
        return not_checked::RULE.note(declaration, message);
    }

    let (span, scalar) = find_in_manifest(written, violation);
    let finding = RULE
        .error(document.locate(span), message)
        .with_label(declaration, "declared here");
    let Ok(Some(schema)) = variable.schema.resolve(&subject) else {
        return finding;
    };

    if violation.kind == ViolationKind::UnknownField
        && let Some(field) = violation.path.last().and_then(Step::key)
    {
        return finding.with_nearest(field, schema.property_names());
    }
    match scalar {
        Some(scalar) => with_scalar_advice(finding, document, schema, scalar),
        None => finding,
    }
}

/// Adds help for a misspelt enum value, or a fix for a string that YAML read as another type.
fn with_scalar_advice(
    finding: Diagnostic,
    document: &Document,
    schema: &Schema,
    scalar: &Node,
) -> Diagnostic {
    if let Some(text) = scalar.as_str() {
        let choices = schema.enum_values().iter().filter_map(Value::as_str);
        if wording::nearest(text, choices.clone()).is_some() {
            return finding.with_nearest(text, choices);
        }
        return finding;
    }
    if schema.kind != SchemaType::String || scalar.style != Style::Plain {
        return finding;
    }

    let finding = finding.with_help("quote the value to keep it a string");
    let Some(path) = document.root.path_to(scalar) else {
        return finding;
    };
    let edit = FieldEdit::Set(path, document.source.slice(scalar.span).into());
    finding.with_fix(Fix::safe("Quote the value", document.edit(edit)))
}

/// The span to underline for a violation, and the scalar there if it is one.
///
/// A scalar is underlined itself, and anything larger by its key. A value that came from a default
/// is not in the manifest, so the nearest key above it is used.
fn find_in_manifest<'a>(
    written: &VariableValue<'a>,
    violation: &Violation,
) -> (Span, Option<&'a Node>) {
    let mut key_span = written.name_span;
    let Some(mut node) = written.value else {
        return (key_span, None);
    };

    for step in violation.path.iter() {
        let child = match step {
            Step::Key(name) => node.entry(name).map(|entry| (entry.key_span, &entry.value)),
            Step::Index(index) => node.items().get(*index).map(|item| (item.span, item)),
            Step::Any => None,
        };
        let Some((child_key_span, child)) = child else {
            return (key_span, None);
        };
        key_span = child_key_span;
        node = child;
    }

    let is_visible_scalar = node.scalar().is_some() && node.span.start < node.span.end;
    if is_visible_scalar && violation.kind != ViolationKind::UnknownField {
        (node.span, Some(node))
    } else {
        (key_span, None)
    }
}
