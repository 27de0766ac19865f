use rustc_hash::FxHashMap;

use super::Context;
use crate::finding::{Diagnostic, Rule};
use crate::lang::cel;
use crate::text::Span;

pub const RULE: Rule = Rule {
    id: "kro-id-invalid",
    on_by_default: true,
    summary: "A resource id or a `forEach` variable is malformed, reserved or already taken.",
    explanation: "\
        Ids and variables become names in CEL, so kro refuses a definition unless each is a lower-case letter \
        followed by letters and digits, is none of the words that CEL and kro reserve, and is unique. This is an \
        error.",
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

const RESERVED: &str = "apiVersion context dependencies dependency each externalRef externalReference \
    externalReferences externalRefs graph instance item items kind kro metadata object resource resourceGraphDefinition \
    resourcegraphdefinition resources root runtime schema self serviceAccountName spec status this variables vars version";

pub(super) fn check(context: &Context, found: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    let locate = |span| definition.document.locate(span);
    let mut report = |what: &str, name: &str, span: Span, taken: Option<Span>| {
        let error =
            |fault: &str| RULE.error(locate(span), format!("the {what} `{name}` is {fault}"));
        found.extend(match taken {
            _ if name.is_empty() => Some(RULE.error(
                locate(span),
                format!("the {what} is missing or is not a name"),
            )),
            _ if cel::is_reserved(name) || RESERVED.split(' ').any(|word| word == name) => {
                Some(error("a reserved word"))
            }
            _ if !is_well_formed(name) => Some(
                error("malformed")
                    .with_help("start with a lower-case letter, and use only letters and digits"),
            ),
            Some(first) => {
                Some(error("already taken").with_label(locate(first), "it is taken here"))
            }
            None => None,
        });
    };
    let first_id = |id: &str| {
        definition
            .resource_named(id)
            .map(|first| definition.resources[first].id_node().span)
    };
    for (index, resource) in definition.resources.iter().enumerate() {
        let is_repeated = definition.resource_named(resource.id) != Some(index);
        report(
            "id",
            resource.id,
            resource.id_node().span,
            first_id(resource.id).filter(|_| is_repeated),
        );
        let mut seen = FxHashMap::default();
        for variable in &resource.variables {
            let taken = seen
                .insert(&variable.key, variable.key_span)
                .or_else(|| first_id(&variable.key));
            report("variable", &variable.key, variable.key_span, taken);
        }
    }
}

pub(super) fn is_well_formed(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_alphanumeric())
}
