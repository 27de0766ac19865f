//! Checks the names that a definition introduces: resource ids and `forEach` variables.

use rustc_hash::FxHashMap;

use super::context::{Check, Context};
use super::example::example;
use crate::finding::{Diagnostic, Rule};
use crate::input::Document;
use crate::lang::cel;
use crate::text::Span;

pub const CHECK: Check = Check::new(&RULE, check);

const RULE: Rule = Rule {
    id: "kro-id-invalid",
    on_by_default: true,
    summary: "A resource id or a `forEach` variable is malformed, reserved or already in use.",
    explanation: "\
        Ids and variables become names in CEL. Each must be a lower-case letter followed by \
        letters and digits, must not be a word that CEL or kro reserves, and must be unique. \
        Otherwise kro rejects the definition, so this is an error.",
    example: example!(
        r#"
   resources:
-    - id: front-page
+    - id: frontPage
       template:
         apiVersion: v1
         kind: ConfigMap
         metadata: {name: page}
"#
    ),
};

/// The words that kro reserves, in addition to those of CEL.
const RESERVED_WORDS: &str = "\
    apiVersion context dependencies dependency each externalRef externalReference \
    externalReferences externalRefs graph instance item items kind kro metadata object resource \
    resourceGraphDefinition resourcegraphdefinition resources root runtime schema self \
    serviceAccountName spec status this variables vars version";

/// The place where an id or a variable is introduced.
struct Declaration<'a> {
    /// What messages call it.
    noun: &'static str,
    name: &'a str,
    span: Span,
    /// Another declaration that has already taken the name.
    taken_at: Option<Span>,
}

fn check(context: &Context, findings: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    let id_span = |index: usize| definition.resources[index].id_node().span;

    for (index, resource) in definition.resources.iter().enumerate() {
        let first = definition.resource_named(resource.id);
        let id = Declaration {
            noun: "id",
            name: resource.id,
            span: id_span(index),
            taken_at: first.filter(|&first| first != index).map(id_span),
        };
        findings.extend(check_declaration(definition.document, &id));

        let mut earlier_variables = FxHashMap::default();
        for entry in &resource.variables {
            let earlier = earlier_variables.insert(&entry.key, entry.key_span);
            let variable = Declaration {
                noun: "variable",
                name: &entry.key,
                span: entry.key_span,
                taken_at: earlier.or(definition.resource_named(&entry.key).map(id_span)),
            };
            findings.extend(check_declaration(definition.document, &variable));
        }
    }
}

fn check_declaration(document: &Document, declaration: &Declaration) -> Option<Diagnostic> {
    let Declaration {
        noun,
        name,
        span,
        taken_at,
    } = *declaration;
    let error = |message: String| RULE.error(document.locate(span), message);

    if name.is_empty() {
        return Some(error(format!(
            "the {noun} is missing or is not a valid name"
        )));
    }
    if cel::is_reserved(name) || RESERVED_WORDS.split(' ').any(|word| word == name) {
        return Some(error(format!("the {noun} `{name}` is a reserved word")));
    }
    if !is_well_formed(name) {
        let help = "start with a lower-case letter, and use only letters and digits";
        return Some(error(format!("the {noun} `{name}` is malformed")).with_help(help));
    }
    let other = document.locate(taken_at?);
    let finding = error(format!("the {noun} `{name}` is already in use"));
    Some(finding.with_label(other, "the name is also used here"))
}

/// Returns whether a name is a lower-case letter followed by letters and digits.
pub(super) fn is_well_formed(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric())
}
