//! Finds reads whose first name is not defined anywhere in the definition.

use super::context::{Check, Context};
use super::example::example;
use super::shell_variable::escaping_help;
use crate::finding::{Diagnostic, Rule};
use crate::kro::definition::{Definition, Reference, Target};

pub const CHECK: Check = Check::new(&RULE, check);

const RULE: Rule = Rule {
    id: "kro-name-undefined",
    on_by_default: true,
    summary: "An expression uses a name that is not defined.",
    explanation: "\
        kro rejects the definition, so this is an error. The available names are `schema`, the \
        ids of the resources and `forEach` variables. There are no global variables: read a \
        shared object through an `externalRef`. kro treats a shell variable such as `${HOME}` \
        as CEL, unless it is written `${\"${HOME}\"}` or `$HOME`.",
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

fn check(context: &Context, findings: &mut Vec<Diagnostic>) {
    for &reference in &context.reads {
        if reference.target == Target::Undefined
            && reference.is_written(0)
            && !is_part_of_malformed_id(context.definition, reference)
        {
            findings.push(report(context, reference));
        }
    }
}

fn report(context: &Context, reference: Reference) -> Diagnostic {
    let definition = context.definition;
    let name = reference.name();
    let message = format!("`{name}` is not defined");
    let finding = RULE.error(definition.locate_step(reference, 0), message);

    if let Some(help) = escaping_help(reference.expression.text) {
        return finding.with_help(help);
    }
    if reference.read.names_a_type() {
        let help = "kro does not define type names; compare with a call such as `type(\"\")`";
        return finding.with_help(help);
    }
    if name == "spec" || name == "metadata" {
        return finding.with_help(format!("did you mean `schema.{name}`?"));
    }

    let owner = definition.owner_of(reference.field);
    let variables = owner.into_iter().flat_map(|owner| &owner.variables);
    let visible_names = ["schema"]
        .into_iter()
        .chain(variables.map(|variable| variable.key.as_str()))
        .chain(definition.resources.iter().map(|resource| resource.id));
    finding.with_nearest(name, context.candidates(visible_names))
}

/// Returns whether the name is a part of an id with a hyphen. CEL parses the id `front-page` as a
/// subtraction, and it is the id that has to change.
fn is_part_of_malformed_id(definition: &Definition, reference: Reference) -> bool {
    let ends_word = |character: char| !character.is_alphanumeric() && !"-_".contains(character);
    let mut words = reference.expression.text.split(ends_word);
    words.any(|word| {
        word.split('-').any(|part| part == reference.name())
            && definition.resource_named(word).is_some()
    })
}
