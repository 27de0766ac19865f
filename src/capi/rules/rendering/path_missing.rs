use crate::capi::api::Version;
use crate::capi::model::Action;
use crate::capi::rules::prelude::*;
use crate::schema::{Lookup, Schema, Type};
use crate::value::{Pointer, Step};

pub static RULE: Rule = Rule {
    id: "path-missing",
    on_by_default: true,
    summary: "A patch writes to a path that the template lacks.",
    explanation: "
`add` needs its parent, and `replace` and `remove` need their target. Otherwise the patch fails at reconcile. Add
the parent to the template, or `add` the whole object.

A warning, because a default of the CRD or of the provider's webhook may supply the missing part. With the template's
CRD among the inputs its defaults are applied, and a part that the CRD does not have is an error if the patch always
fails or a given Cluster meets it.
",
    example: "
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
-      path: /spec/template/spec/ntp/enabled
-      value: true
+      path: /spec/template/spec/ntp
+      value: {enabled: true}
",
};

pub const CHECK: Check = Check::of(&RULE).problem(describe);

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let Fault::Path(error) = &failure.problem.fault else {
        return None;
    };
    let (operation, template) = (
        &class.operations[failure.problem.operation?],
        &class.templates[failure.template],
    );
    let (stored, segment) = (
        template.stored.as_ref()?,
        operation.pointer.get(error.depth)?,
    );
    let (parent, missing) = (
        operation.pointer.prefix(error.depth),
        operation.pointer.prefix(error.depth + 1),
    );
    let what = match &error.found {
        Value::Map(_) | Value::Null => {
            format!(
                "fails, because it finds no `{missing}` in `{}/{}`",
                template.kind, template.name
            )
        }
        other => format!(
            "fails, because `{parent}` is {} and has no `{segment}`",
            other.type_name()
        ),
    };
    let may_be_defaulted = matches!(error.found, Value::Map(_) | Value::Null)
        && template
            .crd()
            .is_none_or(|crd| crd.schemas().any(|schema| allows(schema, &missing)));
    let is_target =
        error.depth + 1 == operation.pointer.len() && operation.action == Some(Action::Replace);
    let siblings = error
        .found
        .as_map()
        .into_iter()
        .flat_map(|map| map.keys())
        .map(|key| key.as_str());
    let repair = match wording::nearest(segment, siblings)
        .filter(|near| near.len().abs_diff(segment.len()) <= 2)
    {
        Some(near) => format!("did you mean `{near}`?"),
        None if is_target => "use `add`, which also replaces.".to_owned(),
        None => "add it to the template, or in an earlier operation.".to_owned(),
    };
    let help = match may_be_defaulted {
        true if stored.kubeadm == Some(Version::V1beta1) => {
            format!(
                "{repair} The server drops an empty list or map of a v1beta1 template when it stores it"
            )
        }
        true if stored.kubeadm.is_some() => repair.trim_end_matches('.').to_owned(),
        true if stored.crd.is_some() => {
            format!("{repair} The CRD has no default for it, but the provider's webhook may")
        }
        true => format!(
            "{repair} The API server may supply it as a default; pass the template's CRD to know"
        ),
        false => repair.trim_end_matches('.').to_owned(),
    };
    let finding = RULE.error_if(
        failure.certain && !may_be_defaulted,
        class.locate_segment(operation, error.depth),
        failure.says(class, what),
    );
    Some(
        finding
            .with_label(stored.location_of(&parent), "the template")
            .with_help(help),
    )
}

fn allows(mut schema: &Schema, pointer: &Pointer) -> bool {
    for segment in pointer.iter() {
        match schema.step(&if schema.kind == Type::Array {
            Step::Any
        } else {
            Step::Key(segment.clone())
        }) {
            Lookup::Found(next) => schema = next,
            Lookup::Open => break,
            Lookup::Missing => return false,
        }
    }
    true
}
