use super::Context;
use crate::finding::{Diagnostic, Rule};
use crate::kro::expression::{Expression, Field, Slot};
use crate::kro::fit::{self, Demand};
use crate::kro::model::{Definition, Resource, Target};
use crate::kro::template;
use crate::lang::cel;
use crate::lang::cel::types::{self, Checked, Dialect, Environment, Type};
use crate::schema::cel_types::Typing;
use crate::schema::{Schema, Type as Kind};
use crate::text::Span;
use crate::value::Path;
use crate::yaml::Node;

pub const RULE: Rule = Rule {
    id: "kro-type-mismatch",
    on_by_default: true,
    summary: "An expression does not type-check, or a value has a type that its place does not take.",
    explanation: "\
        kro refuses the definition, so this is an error. The pieces of a value that mixes text and expressions are \
        joined with `+`, so each must be a string. A condition must be a boolean, and a `forEach` entry a list. A \
        value must fit the field that it fills: by the CRD if that is among the inputs, and always in metadata, \
        ConfigMaps and Secrets. Types compare by structure, and one that is not known fits everywhere.",
    example: example!(
        r#"
     spec:
       size: integer | default=1
   resources:
     - id: page
       template:
         apiVersion: v1
         kind: ConfigMap
         metadata: {name: page}
         data:
-          size: ${schema.spec.size}Gi
+          size: ${string(schema.spec.size)}Gi
"#
    ),
};

const TYPING: Typing = Typing {
    dialect: Dialect::Kro,
    assumed_bound: None,
};

pub(super) fn check(context: &Context, found: &mut Vec<Diagnostic>) {
    check_expressions(context, found);
    for (resource, schema) in context.definition.resources.iter().zip(&context.schemas) {
        let Some(body) = resource.body.filter(|_| !resource.is_external) else {
            continue;
        };
        template::walk(
            body,
            schema,
            &mut Path::default(),
            &mut |node, schema, path| {
                // The parts that every template has are `kro-resource-invalid`'s.
                let is_head = path.len() <= 1
                    && matches!(path.root(), None | Some("apiVersion" | "kind" | "metadata"));
                if let Some(wanted) = unmet_by_literal(node, schema).filter(|_| !is_head) {
                    let location = context.definition.document.locate(body.span_of(path));
                    found.push(RULE.error(
                        location,
                        format!("`{path}` takes {wanted}, but this is {}", node.type_name()),
                    ));
                }
            },
        );
    }
}

/// What the field takes, if a value that is written out is something else.
fn unmet_by_literal(node: &Node, schema: &Schema) -> Option<&'static str> {
    if node.is_null() || node.as_str().is_some_and(|text| text.contains("${")) {
        return None;
    }
    let fits = |kind: Kind| match node.scalar() {
        Some(value) => kind.admits(value),
        None => {
            kind == Kind::Unknown
                || kind
                    == if node.is_list() {
                        Kind::Array
                    } else {
                        Kind::Object
                    }
        }
    };
    if schema.is_int_or_string() {
        return (!fits(Kind::Integer) && !fits(Kind::String)).then_some("an integer or a string");
    }
    (!fits(schema.kind)).then(|| schema.kind.noun())
}

fn check_expressions(context: &Context, found: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    let instance = TYPING.of(&context.instance);
    let objects: Vec<Type> = context
        .schemas
        .iter()
        .map(|schema| TYPING.of(schema))
        .collect();
    let global = |name: &str| match definition.resource_named(name) {
        _ if name == "schema" => Some(instance.clone()),
        _ if name == "runtime" => Some(Type::simple("runtime")),
        Some(index) if definition.resources[index].is_list => {
            Some(Type::list(objects[index].clone()))
        }
        index => index.map(|index| objects[index].clone()),
    };
    let mut locals: Vec<(usize, &str, Type)> = Vec::new();
    for field in &definition.fields {
        locals.retain(|(owner, ..)| Some(*owner) == field.owner);
        let variable =
            |name: &str| match (locals.iter().find(|(_, own, _)| *own == name), field.owner) {
                (Some((.., item)), _) if field.slot == Slot::Template => Some(item.clone()),
                (_, Some(owner)) if name == "each" => Some(objects[owner].clone()),
                _ => global(name),
            };
        let environment = Environment {
            dialect: Dialect::Kro,
            variable: &variable,
        };
        let typed = |it: &Expression| {
            it.tree
                .as_ref()
                .map(|tree| types::check(tree, &environment))
                .unwrap_or_default()
        };
        let checked: Vec<Checked> = field.expressions.iter().map(typed).collect();
        let earlier = found.len();
        for (expression, Checked { result, fault, .. }) in field.expressions.iter().zip(&checked) {
            if let Some((span, message)) = fault {
                found.push(RULE.error(
                    definition.locate_within(field, expression, *span),
                    format!("the expression {message}"),
                ));
            } else if let Some(demand) = demand_of_slot(context, field, result, &checked) {
                found.push(mismatch(definition, (field, expression), result, demand));
            }
        }
        if let Some((expression, first)) = field
            .expressions
            .first()
            .zip(checked.first())
            .filter(|_| found.len() == earlier && !field.is_broken())
        {
            let demand = match (sum(field, &checked), field.owner) {
                (None, _) => Some(Demand::new(
                    "kro adds the next expression to it, which `+` does not take",
                )),
                (Some(sum), Some(owner)) => {
                    demand_of_field(&definition.resources[owner], &objects[owner], field, &sum)
                }
                _ => None,
            };
            found
                .extend(demand.map(|demand| {
                    mismatch(definition, (field, expression), &first.result, demand)
                }));
        }
        if let Some((owner, checked)) = field
            .owner
            .zip(checked.first())
            .filter(|_| field.slot == Slot::ForEach)
        {
            let entry = definition.resources[owner]
                .variables
                .iter()
                .find(|entry| std::ptr::eq(&entry.value, field.node));
            locals.extend(entry.map(|entry| {
                (
                    owner,
                    &*entry.key,
                    checked.result.item().cloned().unwrap_or_default(),
                )
            }));
        }
    }
}

fn mismatch(
    definition: &Definition,
    (field, expression): (&Field, &Expression),
    result: &Type,
    demand: Demand,
) -> Diagnostic {
    let text = expression
        .text
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    let span = expression
        .tree
        .as_ref()
        .map_or(Span::default(), |tree| tree.span);
    let message = format!("`{text:.80}` is `{result}`, but {}", demand.message);
    demand.help.into_iter().fold(
        RULE.error(definition.locate_within(field, expression, span), message),
        Diagnostic::with_help,
    )
}

/// What an expression lacks for the kind of place in which it stands. `all` are those of its field.
fn demand_of_slot(
    context: &Context,
    field: &Field,
    result: &Type,
    all: &[Checked],
) -> Option<Demand> {
    let is_condition = |it: &Type| it.item().unwrap_or(it).may_be("condition");
    let is_joined =
        field.has_text() || (all.len() > 1 && all.iter().any(|it| it.result.is("string")));
    let demand = match field.slot {
        Slot::Template | Slot::ExternalRef | Slot::Status
            if is_joined && !result.may_be("string") =>
        {
            return Some(Demand::of(
                "only a string can be joined to text",
                result,
                &Type::simple("string"),
            ));
        }
        _ if !field.is_bare() => return None,
        Slot::IncludeWhen | Slot::ReadyWhen if is_surely_dyn(context, field) => {
            "a condition must be known to be a boolean, as with `== true`"
        }
        Slot::IncludeWhen | Slot::ReadyWhen if !fit::present(result).may_be("bool") => {
            "a condition must be a boolean"
        }
        Slot::ForEach if is_surely_dyn(context, field) => {
            "`forEach` must be known to get a list, as from `.map(x, x)`"
        }
        Slot::ForEach if result.item().is_none() && !result.is_dyn() => "`forEach` needs a list",
        Slot::Condition if !is_condition(result) => {
            "it must be a `runtime.newCondition`, or a list of them"
        }
        _ => return None,
    };
    Some(Demand::new(demand))
}

/// Whether a field is only a path into an input of type `object`. To kro too it is then `dyn`, and not merely to us.
fn is_surely_dyn(context: &Context, field: &Field) -> bool {
    let mut references = context
        .definition
        .references_in(std::slice::from_ref(field));
    let (Some(only), None) = (references.next(), references.next()) else {
        return false;
    };
    let path = only.read.path.get(1..).unwrap_or_default();
    let is_open = |depth| {
        context
            .instance
            .resolve(&path[..depth])
            .is_ok_and(|it| it.is_some_and(|it| it.open))
    };
    only.target == Target::Instance
        && field
            .trees()
            .all(|tree| matches!(tree.kind, cel::Kind::Field { .. }) && tree.span == only.read.span)
        && only.read.steps.iter().all(|step| !step.tolerant)
        && (2..path.len()).any(is_open)
}

/// kro joins the pieces of a value with `+`.
fn sum(field: &Field, checked: &[Checked]) -> Option<Type> {
    let mut parts = checked
        .iter()
        .map(|it| it.result.clone())
        .filter(|_| !field.has_text());
    let first = parts.next().unwrap_or_else(|| Type::simple("string"));
    parts.try_fold(first, |sum, next| types::sum(&sum, &next))
}

/// What the whole value lacks for the field of the template that it fills.
fn demand_of_field(
    resource: &Resource,
    object: &Type,
    field: &Field,
    sum: &Type,
) -> Option<Demand> {
    if !matches!(field.slot, Slot::Template | Slot::ExternalRef) {
        return None;
    }
    let path = &field.path;
    let wanted = fit::type_at(object, path)?;
    // Whatever is not one expression alone needs a field that is written as text.
    let is_text = ["string", "bytes", "timestamp", "duration"]
        .iter()
        .any(|name| wanted.is(name));
    let is_schemaless = (1..path.len())
        .any(|depth| fit::type_at(object, &path.prefix(depth)).is_some_and(|it| fit::is_open(&it)));
    let whole = if field.is_bare() || is_text || is_schemaless {
        sum.clone()
    } else {
        Type::simple("string")
    };
    let demand = fit::misfit(&whole, &wanted, path, resource.is_list)?;
    if field.is_bare() || !whole.is("string") {
        return Some(demand);
    }
    Some(Demand {
        message: format!(
            "with more around it the value is text, and {}",
            demand.message
        ),
        ..demand
    })
}
