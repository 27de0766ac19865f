use crate::capi::rules::prelude::*;
use crate::schema::{Violation, ViolationKind};

pub static RULE: Rule = Rule {
    id: "field-invalid",
    on_by_default: true,
    summary: "A field of a class, a Cluster or a template has a type or a value that its CRD refuses, or is missing.",
    explanation: "
The API server refuses the object. The rest of it is still checked. varscope knows the fields of Cluster API's own kinds
and of the kubeadm kinds. For a provider's template, pass its CRD too.

An error. A field that a provider's template lacks is a warning, since the provider's webhook may supply it.
",
    example: "
 variables:
 - name: zone
-  required: 'yes'
+  required: true
   schema: {openAPIV3Schema: {type: string}}
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       valueFrom: {template: 'join {{ .zone }}'}
",
};

pub const CHECK: Check = Check::of(&RULE).refusing().written(check);

fn check(written: &Written, found: &mut Findings) {
    for violation in &written.violations {
        let is_elsewhere = matches!(
            violation.kind,
            ViolationKind::UnknownField | ViolationKind::NotChecked
        ) || (violation.kind == ViolationKind::TooLong
            && written.document.kind() == "ClusterClass");
        if !is_elsewhere {
            found.push(describe(&RULE, written, violation));
        }
    }
}

pub fn describe(
    rule: &Rule,
    written: &Written,
    Violation {
        path,
        message,
        kind,
    }: &Violation,
) -> Diagnostic {
    let root = &written.document.root;
    let (key, node) = root.deepest(path);
    let named = path
        .iter()
        .rposition(|step| step.key().is_some())
        .map(|last| crate::value::Path(path[last..].to_vec()));
    let subject = named.map_or_else(
        || format!("the {}", written.document.kind()),
        |name| format!("`{name}`"),
    );
    let span = match kind {
        ViolationKind::TooLong => key,
        _ if message.starts_with("repeats") => node
            .get("name")
            .or(node.get("class"))
            .map_or(key, |name| name.span),
        _ => root.span_of(path),
    };
    let is_certain =
        written.version.is_some() || !matches!(kind, ViolationKind::Required | ViolationKind::Rule);
    let finding = rule.error_if(
        is_certain,
        written.document.locate(span),
        format!("{subject} {message}"),
    );
    let schema = written
        .crd
        .iter()
        .flat_map(|crd| crd.schemas())
        .find_map(|schema| schema.resolve(path).ok()?);
    let source = written.document.editable();
    // No CRD describes an object's own labels and annotations.
    let is_label = path.len() == 3
        && path[0].key() == Some("metadata")
        && matches!(path[1].key(), Some("labels" | "annotations"));
    let wants_string = is_label || schema.is_some_and(|it| it.kind == crate::schema::Type::String);
    match (schema, node.as_str()) {
        (_, None) if wants_string && node.scalar().is_some() => {
            let repair = Repair::Set(
                path.clone(),
                written.document.source.slice(node.span).into(),
            );
            finding
                .with_help("put it in quotes to keep it a string")
                .with_fix("Put it in quotes", true, source, repair)
        }
        (Some(schema), Some(text)) if *kind == ViolationKind::Enum => {
            let choices = schema.choices().iter().filter_map(Value::as_str);
            if wording::nearest(text, choices.clone()).is_some() {
                finding.with_nearest(text, choices)
            } else {
                finding
            }
        }
        _ if !node.to_value().is_truthy()
            && (node.is_map() || node.is_list())
            && *kind == ViolationKind::Constraint =>
        {
            // A patch may need it for a parent.
            let is_safe = !written.document.kind().ends_with("Template");
            finding.with_help("leave it out").with_fix(
                "Remove it",
                is_safe,
                source,
                Repair::Remove(path.clone()),
            )
        }
        _ if message.ends_with("field `required`") => {
            let repair = Repair::Set(
                path.child(crate::value::Step::Key("required".into())),
                Value::Bool(false),
            );
            finding.with_fix("Add `required: false`", true, source, repair)
        }
        _ => finding,
    }
}
