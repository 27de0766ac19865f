//! Type-checks expressions, and compares each value's type with what its field expects.

use std::ptr;

use super::context::{Check, Context};
use super::example::example;
use crate::finding::{Diagnostic, Rule};
use crate::kro::compatibility::{self, Mismatch, is_open_object, type_at, unwrap_optional};
use crate::kro::definition::Target;
use crate::kro::expression::{Expression, Field, Section};
use crate::kro::template;
use crate::lang::cel::ExprKind;
use crate::lang::cel::types::{self, Dialect, Environment, Type, TypeCheck};
use crate::schema::cel_types::CelTypeConverter;
use crate::schema::{Schema, SchemaType};
use crate::text::Span;
use crate::value::Path;
use crate::yaml::Node;

pub const CHECK: Check = Check::new(&RULE, check);

const RULE: Rule = Rule {
    id: "kro-type-mismatch",
    on_by_default: true,
    summary: "An expression does not type-check, or a value has the wrong type for its field.",
    explanation: "\
        kro rejects the definition, so this is an error. When a value mixes text and \
        expressions, kro joins the pieces with `+`, so each must be a string. A condition must \
        be a boolean, and a `forEach` entry must be a list. A value must match the type of the \
        field that it sets. varscope knows that type from the CRD if it is among the inputs, \
        and from built-in schemas for Kubernetes and the common Cluster API providers. Types \
        are compared by structure, and an unknown type is accepted everywhere.",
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

const TYPING: CelTypeConverter = CelTypeConverter {
    dialect: Dialect::Kro,
    assumed_limit: None,
};

/// The CEL types of the fields that are written as strings in YAML.
const TEXT_TYPES: [&str; 4] = ["string", "bytes", "timestamp", "duration"];

fn check(context: &Context, findings: &mut Vec<Diagnostic>) {
    let definition = context.definition;

    let mut checker = TypeChecker::new(context);
    for field in &definition.fields {
        findings.extend(checker.check_field(field));
    }

    for (resource, resource_type) in definition.resources.iter().zip(&context.resource_types) {
        if let Some(body) = resource.template() {
            check_literals(context, body, &resource_type.schema, findings);
        }
    }
}

/// Checks the values of a template that hold no expression.
fn check_literals(context: &Context, body: &Node, schema: &Schema, findings: &mut Vec<Diagnostic>) {
    template::walk(
        body,
        schema,
        &mut Path::default(),
        &mut |node, schema, path| {
            // `kro-resource-invalid` checks the parts that every template has.
            let is_common_part = path.len() <= 1
                && matches!(
                    path.first_key(),
                    None | Some("apiVersion" | "kind" | "metadata")
                );
            if !is_common_part && let Some(expected) = expected_instead_of(node, schema) {
                let location = context.definition.document.locate(body.span_of(path));
                let message = format!(
                    "`{path}` expects {expected}, but this is {}",
                    node.type_name()
                );
                findings.push(RULE.error(location, message));
            }
        },
    );
}

/// Describes the type that a schema expects, if `node` is a literal of another type.
fn expected_instead_of(node: &Node, schema: &Schema) -> Option<&'static str> {
    if node.is_null() || node.as_str().is_some_and(|text| text.contains("${")) {
        return None;
    }
    if schema.is_int_or_string() {
        let is_valid = has_type(node, SchemaType::Integer) || has_type(node, SchemaType::String);
        return (!is_valid).then_some("an integer or a string");
    }
    (!has_type(node, schema.kind)).then(|| schema.kind.noun())
}

fn has_type(node: &Node, expected: SchemaType) -> bool {
    if let Some(value) = node.scalar() {
        return expected.accepts(value);
    }
    match expected {
        SchemaType::Unknown => true,
        SchemaType::Array => node.is_list(),
        SchemaType::Object => !node.is_list(),
        _ => false,
    }
}

/// Checks the fields of a definition in their order, and keeps track of the names in scope.
struct TypeChecker<'a> {
    context: &'a Context<'a>,
    instance: Type,
    /// The type of one object of each resource, by the resource's index.
    objects: Vec<Type>,
    /// The `forEach` variables of the resource that is being checked.
    variables: Vec<Variable<'a>>,
}

struct Variable<'a> {
    owner: usize,
    name: &'a str,
    item_type: Type,
}

impl<'a> TypeChecker<'a> {
    fn new(context: &'a Context<'a>) -> TypeChecker<'a> {
        let resources = context.resource_types.iter();
        TypeChecker {
            context,
            instance: TYPING.convert(&context.instance),
            objects: resources
                .map(|resource| TYPING.convert(&resource.schema))
                .collect(),
            variables: Vec::new(),
        }
    }

    fn check_field(&mut self, field: &Field) -> Vec<Diagnostic> {
        self.variables
            .retain(|variable| Some(variable.owner) == field.owner);
        let checked = self.infer_types(field);

        let mut findings = Vec::new();
        for (expression, type_check) in field.expressions.iter().zip(&checked) {
            let result = &type_check.result_type;
            if let Some(error) = &type_check.error {
                let definition = self.context.definition;
                let location = definition.locate_within(field, expression, error.span);
                findings.push(RULE.error(location, format!("the expression {error}")));
            } else if let Some(mismatch) = self.check_section(field, result, &checked) {
                findings.push(self.report(field, expression, result, mismatch));
            }
        }

        let (Some(expression), Some(first)) = (field.expressions.first(), checked.first()) else {
            return findings;
        };
        // The type of the whole value is only known if all its expressions are valid.
        if findings.is_empty()
            && !field.has_syntax_error()
            && let Some(mismatch) = self.check_whole_value(field, &checked)
        {
            findings.push(self.report(field, expression, &first.result_type, mismatch));
        }
        if field.section == Section::ForEach {
            self.declare_variable(field, &first.result_type);
        }
        findings
    }

    /// Type-checks each expression of a field. One that does not parse has the type `dyn`.
    fn infer_types(&self, field: &Field) -> Vec<TypeCheck> {
        let environment = Environment {
            dialect: Dialect::Kro,
            variable: &|name| self.type_of_name(field, name),
        };
        let expressions = field.expressions.iter();
        expressions
            .map(|expression| match &expression.tree {
                Ok(tree) => types::check(tree, &environment),
                Err(_) => TypeCheck::default(),
            })
            .collect()
    }

    fn type_of_name(&self, field: &Field, name: &str) -> Option<Type> {
        if field.section == Section::Template
            && let Some(variable) = self.variables.iter().find(|variable| variable.name == name)
        {
            return Some(variable.item_type.clone());
        }

        match (name, field.owner) {
            ("each", Some(owner)) => Some(self.objects[owner].clone()),
            ("schema", _) => Some(self.instance.clone()),
            ("runtime", _) => Some(Type::simple("runtime")),
            _ => {
                let index = self.context.definition.resource_named(name)?;
                let object = self.objects[index].clone();
                if self.context.definition.resources[index].is_list {
                    Some(Type::list(object))
                } else {
                    Some(object)
                }
            }
        }
    }

    /// Brings into scope the variable of the `forEach` entry whose value is `field`.
    fn declare_variable(&mut self, field: &Field, list_type: &Type) {
        let Some(owner) = field.owner else {
            return;
        };
        let mut entries = self.context.definition.resources[owner].variables.iter();
        if let Some(entry) = entries.find(|entry| ptr::eq(&entry.value, field.node)) {
            self.variables.push(Variable {
                owner,
                name: &entry.key,
                item_type: list_type.item().cloned().unwrap_or_default(),
            });
        }
    }

    /// Checks the type of one expression against what its section needs. `all` are the results of
    /// all the expressions in the field.
    fn check_section(&self, field: &Field, actual: &Type, all: &[TypeCheck]) -> Option<Mismatch> {
        if field.section.is_body() || field.section == Section::Status {
            let has_string = all.iter().any(|checked| checked.result_type.is("string"));
            let is_joined_to_text = field.has_text() || (all.len() > 1 && has_string);
            if !is_joined_to_text || actual.may_be("string") {
                return None;
            }
            let mismatch = Mismatch::new("only a string can be joined to text");
            return Some(mismatch.with_conversion(actual, &Type::simple("string")));
        }

        // `kro-expression-not-bare` reports any text around the expression.
        if !field.is_bare() {
            return None;
        }
        let reason = match field.section {
            Section::IncludeWhen | Section::ReadyWhen if self.is_dyn_for_kro(field) => {
                "a condition must have the static type `bool`, as with `== true`"
            }
            Section::IncludeWhen | Section::ReadyWhen
                if !unwrap_optional(actual).may_be("bool") =>
            {
                "a condition must be a boolean"
            }
            Section::ForEach if self.is_dyn_for_kro(field) => {
                "`forEach` needs the static type of a list, as with `.map(x, x)`"
            }
            Section::ForEach if actual.item().is_none() && !actual.is_dyn() => {
                "`forEach` needs a list"
            }
            Section::Condition if !actual.item().unwrap_or(actual).may_be("condition") => {
                "it must be a `runtime.newCondition`, or a list of them"
            }
            _ => return None,
        };
        Some(Mismatch::new(reason))
    }

    /// Returns whether a field is only a path into an input of type `object`. Its type is then
    /// `dyn` for kro too, and not just unknown to us.
    fn is_dyn_for_kro(&self, field: &Field) -> bool {
        let mut references = self.context.definition.references_in(field);
        let (Some(reference), None) = (references.next(), references.next()) else {
            return false;
        };
        let read = reference.read;

        let is_only_path = field
            .trees()
            .all(|tree| matches!(tree.kind, ExprKind::Field { .. }) && tree.span == read.span);
        let has_optional_step = read.steps.iter().any(|step| step.tolerates_absence);
        if reference.target != Target::Instance || !is_only_path || has_optional_step {
            return false;
        }

        // The first two steps within the instance are `spec` and the name of an input.
        let path = read.path.get(1..).unwrap_or_default();
        (2..path.len()).any(|length| {
            let schema = self.context.instance.resolve(&path[..length]);
            matches!(schema, Ok(Some(schema)) if schema.keeps_unknown_fields)
        })
    }

    /// Checks the type of a whole value against the field of the resource that it fills.
    fn check_whole_value(&self, field: &Field, checked: &[TypeCheck]) -> Option<Mismatch> {
        let Some(mut actual) = joined_type(field, checked) else {
            let reason = "kro joins it to the next expression with `+`, which rejects these types";
            return Some(Mismatch::new(reason));
        };
        if !field.section.is_body() {
            return None;
        }
        let owner = field.owner?;
        let object = &self.objects[owner];
        let path = &field.path;
        let expected = type_at(object, path)?;

        // Anything but a single expression needs a field that is written as text, or has no schema.
        let expects_text = TEXT_TYPES.iter().any(|name| expected.is(name));
        let is_schemaless = (1..path.len()).any(|length| {
            type_at(object, &path.prefix(length)).is_some_and(|parent| is_open_object(&parent))
        });
        if !field.is_bare() && !expects_text && !is_schemaless {
            actual = Type::simple("string");
        }

        let resource = &self.context.definition.resources[owner];
        let mut mismatch = compatibility::compare(&actual, &expected, path, resource)?;
        if !field.is_bare() && actual.is("string") {
            let reason = mismatch.reason;
            mismatch.reason =
                format!("the whole value is a string because it has several parts, and {reason}");
        }
        Some(mismatch)
    }

    fn report(
        &self,
        field: &Field,
        expression: &Expression,
        actual: &Type,
        mismatch: Mismatch,
    ) -> Diagnostic {
        let words: Vec<&str> = expression.text.split_whitespace().collect();
        let text = words.join(" ");
        let message = format!("`{text:.80}` is `{actual}`, but {}", mismatch.reason);

        let span = expression
            .tree
            .as_ref()
            .map_or(Span::default(), |tree| tree.span);
        let location = self
            .context
            .definition
            .locate_within(field, expression, span);
        let finding = RULE.error(location, message);
        match mismatch.help {
            Some(help) => finding.with_help(help),
            None => finding,
        }
    }
}

/// Returns the type of a whole value, whose pieces kro joins with `+`. Returns `None` if `+` does
/// not accept them.
fn joined_type(field: &Field, checked: &[TypeCheck]) -> Option<Type> {
    if field.has_text() {
        return Some(Type::simple("string"));
    }
    let (first, rest) = checked.split_first()?;
    let mut sum = first.result_type.clone();
    for next in rest {
        sum = types::type_of_sum(&sum, &next.result_type)?;
    }
    Some(sum)
}
