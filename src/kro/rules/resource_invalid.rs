use super::Context;
use crate::finding::{Diagnostic, Rule};
use crate::front_end::misfits;
use crate::kro::expression::{Field, Slot};
use crate::kro::model::{Definition, Resource};
use crate::kro::tables;
use crate::text::Span;
use crate::value::{Path, Step};
use crate::yaml::Node;

pub const RULE: Rule = Rule {
    id: "kro-resource-invalid",
    on_by_default: true,
    summary: "A definition or one of its resources has a field that is missing, malformed or out of place.",
    explanation: "\
        kro refuses the definition, so this is an error. A resource has exactly one of `template` and `externalRef`, \
        with an `apiVersion`, a `kind` and `metadata`. Only a template may have `forEach`, where each entry is one \
        `name: list` pair. A template of a CRD may have expressions only in its metadata.\n\n\
        Three cases are warnings: a field that kro does not have, unless it is a plain typo; a `name` directly under \
        `externalRef`, which early versions of kro had; and a part that is missing from what may be a patch or a \
        test's assertion.",
    example: example!(
        r#"
   resources:
     - id: page
       template:
         apiVersion: v1
+        kind: ConfigMap
         metadata: {name: page}
"#
    ),
};

pub(super) fn check(context: &Context, found: &mut Vec<Diagnostic>) {
    let (definition, document) = (context.definition, context.definition.document);
    // A test's assertion has a status, and may leave out the rest.
    let is_whole = document.root.get("status").is_none();
    for misfit in misfits(
        &tables::DEFINITION,
        &Path::of_keys(["spec"]),
        &mut document.part("spec"),
    ) {
        let is_in_flat = match &misfit.path[..] {
            [_, _, Step::Index(resource), Step::Key(key), ..] if key == "externalRef" => {
                definition.resources.get(*resource).is_some_and(is_flat)
            }
            _ => false,
        };
        if !is_in_flat {
            found.push(misfit.finding(&RULE, document, misfit.is_certain(is_whole)));
        }
    }
    for (position, resource) in definition.resources.iter().enumerate() {
        if let Some((span, message)) = fault(resource, definition.fields_of(position)) {
            found.push(RULE.error(document.locate(span), message));
        } else if is_flat(resource) {
            let location = document.locate(key_span(resource.node, "externalRef"));
            let finding = RULE.warning(
                location,
                "the `externalRef` has its `name` outside `metadata`",
            );
            found.push(finding.with_help("move `name` and `namespace` under `metadata`"));
        }
    }
}

fn is_flat(resource: &Resource) -> bool {
    resource.node.at(&["externalRef", "name"]).is_some()
}

/// A patch or a test's assertion has no schema, and its reads cannot be judged.
pub(super) fn check_fragment(definition: &Definition) -> Option<Diagnostic> {
    let document = definition.document;
    if document
        .root
        .at(&["spec", "schema"])
        .is_some_and(Node::is_map)
    {
        return None;
    }
    let at_top = misfits(
        &tables::DEFINITION,
        &Path::of_keys(["spec"]),
        &mut document.part("spec"),
    );
    let cause = at_top
        .iter()
        .find(|it| it.path.len() == 2 && !it.may_be_of_other_release());
    let plain = || {
        RULE.warning(
            document.location(),
            "the definition has no `spec.schema`, and is not checked",
        )
    };
    Some(
        cause
            .map_or_else(plain, |cause| cause.finding(&RULE, document, true))
            .into_gap(),
    )
}

fn key_span(node: &Node, key: &str) -> Span {
    node.entry(key).map_or(node.span, |entry| entry.key_span)
}

fn fault(resource: &Resource, fields: &[Field]) -> Option<(Span, String)> {
    let node = resource.node;
    let key_span = |key: &str| key_span(node, key);
    let body_key = if resource.is_external {
        "externalRef"
    } else {
        "template"
    };
    if resource.body.is_none() {
        return Some((
            resource.id_node().span,
            "a resource needs a `template` or an `externalRef`".to_owned(),
        ));
    }
    let other = if resource.is_external {
        "forEach"
    } else {
        "externalRef"
    };
    if node
        .get(other)
        .is_some_and(|value| value.is_map() || !value.items().is_empty())
    {
        return Some((
            key_span(other),
            format!("`{other}` cannot be combined with `{body_key}`"),
        ));
    }
    // The table lets this pass, as it would a placeholder.
    if let Some(key) = ["includeWhen", "readyWhen", "forEach"]
        .into_iter()
        .find(|key| node.get(key).is_some_and(Node::is_unknown))
    {
        return Some((key_span(key), format!("`{key}` must be a list")));
    }
    if resource.is_external || resource.literal(&["kind"]) != Some("CustomResourceDefinition") {
        return None;
    }
    let mut fields = fields.iter().filter(|it| it.slot == Slot::Template);
    let field = fields
        .find(|field| !field.expressions.is_empty() && field.path.root() != Some("metadata"))?;
    Some((
        field.node.span,
        "in a CRD, an expression may stand only in `metadata`".to_owned(),
    ))
}
