use super::Context;
use crate::finding::{Diagnostic, Rule};
use crate::kro::model::Target;

pub const RULE: Rule = Rule {
    id: "kro-name-undefined",
    on_by_default: true,
    summary: "An expression uses a name that nothing defines.",
    explanation: "\
        kro refuses the definition, so this is an error. The names are `schema`, the ids of the resources and \
        `forEach` variables. There are no globals: read a shared object through an `externalRef`. A shell variable \
        such as `${HOME}` is taken for CEL, unless it is written `${\"${HOME}\"}` or `$HOME`.",
    example: example!(
        r#"
     spec:
       title: string | default=Home
   resources:
     - id: page
       template:
         apiVersion: v1
         kind: ConfigMap
         metadata: {name: page}
         data:
-          title: ${shema.spec.title}
+          title: ${schema.spec.title}
"#
    ),
};

pub(super) fn check(context: &Context, found: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    for &reference in context
        .reads
        .iter()
        .filter(|it| it.target == Target::Undefined && it.is_written(0))
    {
        let name = reference.read.path.root().unwrap_or_default();
        if is_part_of_malformed_id(context, name, reference.expression.text) {
            continue;
        }
        let finding = RULE.error(
            definition.locate_step(reference, 0),
            format!("nothing is named `{name}`"),
        );
        let owner = reference
            .field
            .owner
            .map(|owner| &definition.resources[owner]);
        let variables = owner
            .into_iter()
            .flat_map(|owner| &owner.variables)
            .map(|variable| variable.key.as_str());
        let ids = definition.resources.iter().map(|resource| resource.id);
        found.push(match super::literal_help(reference.expression.text) {
            Some(help) => finding.with_help(help),
            None if reference.read.names_a_type() => finding.with_help(
                "kro does not know the names of types; compare with one such as `type(\"\")`",
            ),
            None if name == "spec" || name == "metadata" => {
                finding.with_help(format!("did you mean `schema.{name}`?"))
            }
            None => finding.with_nearest(
                name,
                context.candidates(["schema"].into_iter().chain(variables).chain(ids)),
            ),
        });
    }
}

/// CEL takes the id `front-page` for a subtraction. The id is what has to change.
fn is_part_of_malformed_id(context: &Context, name: &str, expression: &str) -> bool {
    let mut words = expression.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_');
    words.any(|word| {
        word.split('-').any(|part| part == name)
            && context.definition.resource_named(word).is_some()
    })
}
