//! Validates the structure of a definition and of its resources.

use super::context::{Check, Context};
use super::example::example;
use crate::finding::{Diagnostic, Rule};
use crate::front_end::{ValidationError, validate_part};
use crate::kro::definition::Definition;
use crate::kro::expression::Section;
use crate::kro::resource::Resource;
use crate::kro::tables;
use crate::text::Span;
use crate::value::{Path, Step};
use crate::yaml::Node;

pub const CHECK: Check = Check::new(&RULE, check);

const RULE: Rule = Rule {
    id: "kro-resource-invalid",
    on_by_default: true,
    summary: "A definition or one of its resources has a missing, malformed or misplaced field.",
    explanation: "\
        kro rejects the definition, so this is an error. A resource must have exactly one of \
        `template` and `externalRef`, with an `apiVersion`, a `kind` and `metadata`. Only a \
        resource with a template may have `forEach`, in which each entry is one `name: list` \
        pair. The template of a CRD may have expressions only in its metadata.\n\n\
        Three cases are warnings: an unknown field, unless it is an obvious typo; a `name` \
        directly under `externalRef`, as in early versions of kro; and a missing field in a \
        document that may be a patch or a test assertion.",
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

fn check(context: &Context, findings: &mut Vec<Diagnostic>) {
    findings.extend(check_definition(context.definition));
}

/// Returns whether this rule finds an error in the definition.
pub(super) fn has_errors(definition: &Definition) -> bool {
    check_definition(definition)
        .iter()
        .any(Diagnostic::is_error)
}

/// Returns the only finding for a definition without `spec.schema`. That may be a patch or a test's
/// assertion, and its reads cannot be checked.
pub(super) fn check_has_schema(definition: &Definition) -> Option<Diagnostic> {
    let document = definition.document;
    if document
        .root
        .at(&["spec", "schema"])
        .is_some_and(Node::is_map)
    {
        return None;
    }

    // An error directly under `spec`, such as a misspelt `schema`, is the likely cause.
    let cause = validate_spec(definition)
        .into_iter()
        .find(|error| error.path.len() == 2 && !error.may_exist_in_other_release());
    let finding = match cause {
        Some(error) => error.to_finding(&RULE, document, true),
        None => {
            let message = "the definition has no `spec.schema`, and is not checked";
            RULE.warning(document.location(), message)
        }
    };
    Some(finding.into_gap())
}

fn check_definition(definition: &Definition) -> Vec<Diagnostic> {
    let document = definition.document;
    let mut findings = Vec::new();

    // A test's assertion has a status, and may leave out the rest.
    let is_complete = document.root.get("status").is_none();
    for error in validate_spec(definition) {
        if !is_within_legacy_reference(definition, &error.path) {
            findings.push(error.to_finding(&RULE, document, error.is_certain(is_complete)));
        }
    }

    for (index, resource) in definition.resources.iter().enumerate() {
        if let Some(finding) = check_resource(definition, index) {
            findings.push(finding);
        } else if has_legacy_reference(resource) {
            let location = document.locate(key_span(resource, "externalRef"));
            let finding = RULE
                .warning(
                    location,
                    "the `externalRef` has its `name` outside `metadata`",
                )
                .with_help("move `name` and `namespace` under `metadata`");
            findings.push(finding);
        }
    }
    findings
}

fn validate_spec(definition: &Definition) -> Vec<ValidationError<'static>> {
    let mut spec = definition.document.part("spec");
    validate_part(&tables::DEFINITION, &Path::from_keys(["spec"]), &mut spec)
}

/// Returns whether the `externalRef` has the form of early versions of kro, without `metadata`.
fn has_legacy_reference(resource: &Resource) -> bool {
    resource.node.at(&["externalRef", "name"]).is_some()
}

/// Returns whether a path leads into such an `externalRef`, which gets one warning as a whole.
fn is_within_legacy_reference(definition: &Definition, path: &[Step]) -> bool {
    let [_spec, _resources, Step::Index(index), Step::Key(key), ..] = path else {
        return false;
    };
    key == "externalRef"
        && definition
            .resources
            .get(*index)
            .is_some_and(has_legacy_reference)
}

fn key_span(resource: &Resource, key: &str) -> Span {
    let entry = resource.node.entry(key);
    entry.map_or(resource.node.span, |entry| entry.key_span)
}

/// Returns the first error in a resource that the schema of a definition cannot express.
fn check_resource(definition: &Definition, index: usize) -> Option<Diagnostic> {
    let resource = &definition.resources[index];
    let error = |span, message: &str| Some(RULE.error(definition.document.locate(span), message));

    if resource.body.is_none() {
        let message = "a resource needs a `template` or an `externalRef`";
        return error(resource.id_node().span, message);
    }

    let (body_key, excluded_key) = if resource.is_external {
        ("externalRef", "forEach")
    } else {
        ("template", "externalRef")
    };
    if let Some(excluded) = resource.node.get(excluded_key)
        && (excluded.is_map() || !excluded.items().is_empty())
    {
        let message = format!("`{excluded_key}` cannot be combined with `{body_key}`");
        return error(key_span(resource, excluded_key), &message);
    }

    // Validation lets `${...}` pass in place of a list, as it would a placeholder.
    for key in ["includeWhen", "readyWhen", "forEach"] {
        if resource.node.get(key).is_some_and(Node::is_unknown) {
            return error(key_span(resource, key), &format!("`{key}` must be a list"));
        }
    }

    if resource.literal(&["kind"]) == Some("CustomResourceDefinition") {
        for field in definition.fields_of(index) {
            if field.section == Section::Template
                && !field.expressions.is_empty()
                && field.path.first_key() != Some("metadata")
            {
                let message = "in a CRD, expressions are allowed only in `metadata`";
                return error(field.node.span, message);
            }
        }
    }
    None
}
