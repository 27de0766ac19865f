use super::Context;
use crate::finding::{Diagnostic, Rule};
use crate::kro::expression::Slot;
use crate::kro::model::Target;
use crate::lang::cel::{Expr, Kind};

pub const RULE: Rule = Rule {
    id: "kro-name-out-of-scope",
    on_by_default: true,
    summary: "An expression uses a name that is not visible in its field.",
    explanation: "\
        kro refuses the definition, so this is an error. `readyWhen` sees only the resource's own id, or only `each` \
        when the resource has `forEach`. A `forEach` variable exists only in the template of its resource, and \
        `runtime` only in `status.conditions`. `omit()` can drop any field of a template but its name.",
    example: example!(
        r#"
     spec:
       title: string | default=Home
   resources:
     - id: page
       readyWhen:
-        - ${page.data.title == schema.spec.title}
+        - ${page.data.title != ""}
       template:
         apiVersion: v1
         kind: ConfigMap
         metadata: {name: page}
         data:
           title: ${schema.spec.title}
"#
    ),
};

pub(super) fn check(context: &Context, found: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    for &reference in context
        .mentions
        .iter()
        .filter(|it| it.target == Target::Hidden && it.is_written(0))
    {
        let (field, name) = (
            reference.field,
            reference.read.path.root().unwrap_or_default(),
        );
        let owner = field.owner.map(|owner| &definition.resources[owner]);
        let place = owner
            .map(|owner| format!(" of `{}`", owner.id))
            .unwrap_or_default();
        let message = format!("`{name}` is not visible in `{}`{place}", field.slot.key());
        let finding = RULE.error(definition.locate_step(reference, 0), message);
        let declared = definition.resources.iter().find_map(|resource| {
            resource
                .variables
                .iter()
                .find(|variable| variable.key == name)
                .map(|variable| (resource.id, variable))
        });
        found.push(
            match (owner.filter(|_| field.slot == Slot::ReadyWhen), declared) {
                (Some(owner), _) => {
                    let visible = if owner.variables.is_empty() {
                        owner.id
                    } else {
                        "each"
                    };
                    finding.with_help(format!("only `{visible}` is visible there"))
                }
                (_, Some((id, variable))) => {
                    let label = format!("it exists only in the template of `{id}`");
                    finding.with_label(definition.document.locate(variable.key_span), label)
                }
                _ if name == "each" => {
                    finding.with_help("it exists only in `readyWhen` of a resource with `forEach`")
                }
                _ => finding.with_help("it exists only in `status.conditions`"),
            },
        );
    }
    let is_omit =
        |part: &Expr| matches!(&part.kind, Kind::Call { target: None, name, .. } if name == "omit");
    for field in definition
        .fields
        .iter()
        .filter(|field| field.trees().any(|tree| tree.any(&is_omit)))
    {
        let name = field
            .owner
            .and_then(|owner| definition.resources[owner].body?.at(&["metadata", "name"]));
        if name.is_some_and(|name| std::ptr::eq(name, field.node)) {
            found.push(RULE.error(
                definition.locate(field.node),
                "`omit()` cannot drop the name of a resource",
            ));
        } else if !matches!(field.slot, Slot::Template | Slot::ExternalRef) {
            let message = format!(
                "`omit()` works in a template, and not in `{}`",
                field.slot.key()
            );
            found.push(RULE.error(definition.locate(field.node), message));
        }
    }
}
