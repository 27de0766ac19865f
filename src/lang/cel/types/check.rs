//! Infers the type of each part of an expression, as cel-go does.

use super::annotations::Annotations;
use super::cel_type::{Shape, Type};
use super::error::{TypeError, TypeErrorKind};
use super::literals::LiteralCheck;
use super::{cost, overloads};
use crate::lang::cel::ast::{Conditional, Element, Expr, ExprKind, Macro, MacroKind, Operator};
use crate::lang::cel::names;
use crate::lang::cel::signatures::{self, Dialect, Signatures};
use crate::lang::cel::value::CelValue;
use crate::text::{Span, wording};
use crate::value::Text;

/// The functions and the variables that an expression can use.
pub struct Environment<'a> {
    pub dialect: Dialect,
    /// Returns the type of a variable, or `None` if it is not declared.
    pub variable: &'a dyn Fn(&str) -> Option<Type>,
}

/// The result of type checking one expression.
#[derive(Default)]
pub struct TypeCheck {
    /// The type of the whole expression.
    pub result_type: Type,
    /// The most that one run may cost. It is zero unless the expression is a valid schema rule.
    pub cost: u64,
    /// The first error. Its message follows a subject: "calls `a`, which does not exist".
    pub error: Option<TypeError>,
}

/// Type checks an expression.
///
/// In kro's dialect, names and fields that do not exist are not errors here. The rules on reads
/// report them, because they know more about them.
pub fn check(expression: &Expr, environment: &Environment) -> TypeCheck {
    let mut checker = Checker {
        environment,
        locals: Vec::new(),
        annotations: Annotations::default(),
        first_error: None,
        is_in_format_call: false,
        has_seen_macro: false,
    };
    let result = checker.check(expression);

    let mut cost = 0;
    if checker.is_schema_rule()
        && checker.first_error.is_none()
        && let Some(self_type) = (environment.variable)("self")
    {
        cost = cost::estimate(expression, &checker.annotations, &self_type);
    }

    TypeCheck {
        result_type: result,
        cost,
        error: checker.first_error,
    }
}

struct Checker<'a> {
    environment: &'a Environment<'a>,
    /// The variables of the enclosing macros, the innermost last.
    locals: Vec<(Text, Type)>,
    annotations: Annotations,
    first_error: Option<TypeError>,
    /// Whether the walk is inside a call of `format`. Only there may a literal mix types.
    is_in_format_call: bool,
    /// From the first macro on, cel-go compares numbers of different types in any environment.
    has_seen_macro: bool,
}

impl Checker<'_> {
    /// Records an error, and returns `dyn` so that checking can go on.
    fn fail(&mut self, span: Span, kind: TypeErrorKind) -> Type {
        self.first_error.get_or_insert(kind.at(span));
        Type::default()
    }

    fn is_schema_rule(&self) -> bool {
        self.environment.dialect == Dialect::Schema
    }

    fn variable(&self, name: &str) -> Option<Type> {
        match self.locals.iter().rfind(|(local, _)| local == name) {
            Some((_, local_type)) => Some(local_type.clone()),
            None => (self.environment.variable)(name),
        }
    }

    /// Infers the type of an expression, and records it.
    fn check(&mut self, expression: &Expr) -> Type {
        let inferred = self.infer(expression);
        self.annotations.set_type(expression, inferred.clone());
        inferred
    }

    fn infer(&mut self, expression: &Expr) -> Type {
        let span = expression.span;
        match &expression.kind {
            ExprKind::Literal(value) => literal_type(value),
            ExprKind::Name(name) => self.check_name(name, span),
            ExprKind::Field { operand, name, .. } if self.is_qualified_type(operand, name) => {
                Type::default()
            }
            ExprKind::Field {
                operand,
                name,
                name_span,
                optional,
            } => {
                let operand = self.check(operand);
                select(&operand, *optional, |container| {
                    self.field_type(container, name, *name_span)
                })
            }
            ExprKind::Index {
                operand,
                index,
                optional,
            } => {
                let operand = self.check(operand);
                let index = self.check(index);
                select(&operand, *optional, |container| {
                    self.item_type(container, index, span)
                })
            }
            ExprKind::Has(tested) => {
                self.check(tested);
                Type::simple("bool")
            }
            ExprKind::Call {
                target,
                name,
                arguments,
            } => self.check_call(expression, target.as_deref(), name, arguments),
            ExprKind::Macro(call) => self.check_macro(call, span),
            ExprKind::List(items) => Type::list(self.check_elements(items.iter(), span)),
            ExprKind::Map(entries) => self.check_map(entries, span),
            ExprKind::Message(values) => {
                for value in values {
                    self.check(value);
                }
                Type::default()
            }
            ExprKind::Not(operand) => self.check_condition(operand),
            ExprKind::Negate(operand) => self.check_overloads(expression, "negation", &[operand]),
            ExprKind::Binary(Operator::And | Operator::Or, left, right) => {
                self.check_condition(left);
                self.check_condition(right)
            }
            ExprKind::Binary(operator, left, right) => {
                self.check_overloads(expression, operator.symbol(), &[left, right])
            }
            ExprKind::Conditional(conditional) => self.check_conditional(conditional, span),
        }
    }

    fn check_name(&mut self, name: &Text, span: Span) -> Type {
        if let Some(declared) = self.variable(name) {
            return declared;
        }
        if names::type_named(name).is_some() {
            return Type::simple("type");
        }
        if self.is_schema_rule() {
            let name = name.clone();
            return self.fail(span, TypeErrorKind::UndeclaredVariable { name });
        }
        Type::default()
    }

    /// Whether `operand.name` starts a type's name, such as `net.IP` or `google.protobuf.Duration`.
    fn is_qualified_type(&self, operand: &Expr, name: &str) -> bool {
        let Some(package) = operand.as_name() else {
            return false;
        };
        names::is_in_package(package, name) && self.variable(package).is_none()
    }

    /// Checks an expression that must be a boolean.
    fn check_condition(&mut self, expression: &Expr) -> Type {
        let found = self.check(expression);
        if !found.may_be("bool") {
            self.fail(expression.span, TypeErrorKind::NotBoolean { found });
        }
        Type::simple("bool")
    }

    fn check_conditional(&mut self, conditional: &Conditional, span: Span) -> Type {
        self.check_condition(&conditional.condition);
        let then = self.check(&conditional.then);
        let otherwise = self.check(&conditional.otherwise);
        match then.unify(&otherwise) {
            Some(unified) => unified,
            None => self.fail(span, TypeErrorKind::MixedBranches { then, otherwise }),
        }
    }

    fn field_type(&mut self, container: &Type, name: &Text, span: Span) -> Type {
        let declared = match &container.shape {
            Shape::Dyn => Some(Type::default()),
            Shape::Map { .. } => container.element().cloned(),
            Shape::Object(fields) => fields
                .field(name)
                .or_else(|| fields.field(&names::unescape(name))),
            Shape::Simple("condition") => {
                if !names::CONDITION_FIELDS.contains(&name.as_str()) {
                    let name = name.clone();
                    return self.fail(span, TypeErrorKind::UnknownConditionField { name });
                }
                Some(Type::simple("string"))
            }
            _ => None,
        };

        if declared.is_none() && self.is_schema_rule() {
            let name = name.clone();
            return self.fail(span, TypeErrorKind::UndeclaredField { name });
        }
        declared.unwrap_or_default()
    }

    fn item_type(&mut self, container: &Type, index: Type, span: Span) -> Type {
        let is_valid_index = match container.key() {
            Some(key) => key.unify(&index).is_some(),
            None => index.may_be("int"),
        };
        match container.element() {
            Some(element) if is_valid_index => element.clone(),
            None if container.is_dyn() => Type::default(),
            _ => {
                let container = container.clone();
                self.fail(span, TypeErrorKind::InvalidIndex { container, index })
            }
        }
    }

    fn check_map(&mut self, entries: &[(Expr, Element)], span: Span) -> Type {
        let key_types: Vec<Type> = entries.iter().map(|(key, _)| self.check(key)).collect();
        let key = self.common_type(&key_types, span);
        let value = self.check_elements(entries.iter().map(|(_, element)| element), span);
        Type::map(key, value)
    }

    /// Checks the items of a list literal or the values of a map literal, and returns their type.
    fn check_elements<'e>(
        &mut self,
        elements: impl Iterator<Item = &'e Element>,
        span: Span,
    ) -> Type {
        let mut types = Vec::new();
        for element in elements {
            let mut found = self.check(&element.value);
            if element.optional && !found.is_dyn() {
                found = match &found.shape {
                    Shape::Optional(inner) => Type::clone(inner),
                    _ => self.fail(span, TypeErrorKind::NotOptional { found }),
                };
            }
            types.push(found);
        }
        self.common_type(&types, span)
    }

    /// Returns the type that the elements of a literal share.
    fn common_type(&mut self, types: &[Type], span: Span) -> Type {
        // Kubernetes requires the elements of a literal to have one type, and kro does not.
        let must_match = self.is_schema_rule() && !self.is_in_format_call;
        let mixed = |first: &Type, second: &Type| TypeErrorKind::MixedLiteral {
            first: first.clone(),
            second: second.clone(),
        };

        // A literal is the one place where `dyn` does not fit everything.
        let is_simple = |element: &&Type| matches!(element.shape, Shape::Simple(_));
        if must_match
            && let Some(dynamic) = types.iter().find(|element| element.is_surely_dyn)
            && let Some(simple) = types.iter().find(is_simple)
        {
            return self.fail(span, mixed(dynamic, simple));
        }

        let mut common = types.first().cloned().unwrap_or_default();
        for next in types.iter().skip(1) {
            common = match common.unify(next) {
                Some(unified) => unified,
                None if must_match => self.fail(span, mixed(&common, next)),
                None => Type::default(),
            };
        }
        common
    }

    fn check_call(
        &mut self,
        call: &Expr,
        target: Option<&Expr>,
        name: &str,
        arguments: &[Expr],
    ) -> Type {
        let mut operands = Vec::new();
        let function = match target {
            None => name.to_owned(),
            Some(target) if let Some(qualified) = self.library_function(target, name) => qualified,
            Some(receiver) => {
                operands.push(receiver);
                format!(".{name}")
            }
        };
        operands.extend(arguments);

        let was_in_format_call = self.is_in_format_call;
        self.is_in_format_call |= function == ".format";
        let result = self.check_overloads(call, &function, &operands);
        self.is_in_format_call = was_in_format_call;

        let literals = LiteralCheck {
            annotations: &self.annotations,
            dialect: self.environment.dialect,
        };
        if let Err(error) = literals.check_call(call, &function, &operands) {
            self.fail(error.span, error.kind);
        }
        result
    }

    /// Returns the full name of the function if `target` is a library's prefix, not a receiver.
    fn library_function(&self, target: &Expr, name: &str) -> Option<String> {
        let prefix = target.as_name()?;
        let qualified = format!("{prefix}.{name}");
        let signatures = signatures::of_dialect(self.environment.dialect);
        let is_library = signatures.contains_key(qualified.as_str())
            || (names::is_library(prefix) && self.variable(prefix).is_none());
        is_library.then_some(qualified)
    }

    /// Checks the operands of a function or an operator, and finds the overloads that match them.
    fn check_overloads(&mut self, call: &Expr, function: &str, operands: &[&Expr]) -> Type {
        let operands: Vec<Type> = operands.iter().map(|operand| self.check(operand)).collect();

        // Only the dialect of schemas declares the comparisons between different number types.
        let dialect = if self.has_seen_macro && function.starts_with(['<', '>']) {
            Dialect::Schema
        } else {
            self.environment.dialect
        };
        let signatures = signatures::of_dialect(dialect);
        let Some(candidates) = signatures.get(function) else {
            return self.fail(call.span, unknown_function(function, signatures));
        };

        let resolution = overloads::resolve(candidates, &operands);
        self.annotations.set_overloads(call, resolution.matching);
        if let Some(result) = resolution.result {
            return result;
        }
        let name = function.trim_start_matches('.').into();
        let error = TypeErrorKind::NoMatchingOverload { name, operands };
        self.fail(call.span, error)
    }

    fn check_macro(&mut self, call: &Macro, span: Span) -> Type {
        let source = self.check(&call.source);
        self.has_seen_macro = true;
        if call.kind == MacroKind::Bind && self.is_schema_rule() {
            return self.fail(span, TypeErrorKind::BindInSchema);
        }

        let variable_types = variable_types(call, &source).unwrap_or_else(|| {
            let error = TypeErrorKind::InvalidMacroSource {
                name: call.name.clone(),
                found: source,
            };
            vec![self.fail(span, error); call.variables.len()]
        });
        let first_variable = variable_types.first().cloned().unwrap_or_default();

        let outer_count = self.locals.len();
        let variables = call.variables.iter().cloned().zip(variable_types);
        self.locals.extend(variables);
        let mut body = Type::default();
        if let Some((last, filters)) = call.body.split_last() {
            for filter in filters {
                self.check_condition(filter);
            }
            body = if call.kind.takes_predicate() {
                self.check_condition(last)
            } else {
                self.check(last)
            };
        }
        self.locals.truncate(outer_count);

        macro_result(call, first_variable, body).unwrap_or_else(|error| self.fail(span, error))
    }
}

/// Returns the type of one step into `operand`, which `find` takes.
///
/// After one optional step, as in `a.?b.c`, all the steps that follow are optional.
fn select(operand: &Type, optional: bool, find: impl FnOnce(&Type) -> Type) -> Type {
    match &operand.shape {
        Shape::Optional(inner) => Type::optional(find(inner)),
        _ if optional => Type::optional(find(operand)),
        _ => find(operand),
    }
}

/// Returns the types of a macro's variables, or `None` if the macro does not accept the source.
fn variable_types(call: &Macro, source: &Type) -> Option<Vec<Type>> {
    if call.kind == MacroKind::Bind {
        return Some(vec![source.clone()]);
    }
    let types = match &source.shape {
        Shape::Dyn => vec![Type::default(); call.variables.len()],
        Shape::Optional(inner) if call.kind.takes_optional() => vec![Type::clone(inner)],
        _ if call.kind.takes_optional() => return None,
        Shape::List(item) if call.variables.len() == 1 => vec![Type::clone(item)],
        Shape::List(item) => vec![Type::simple("int"), Type::clone(item)],
        Shape::Map { key, value } => vec![Type::clone(key), Type::clone(value)],
        _ => return None,
    };
    Some(types)
}

/// Returns the type of a macro, from the types of its first variable and of its last argument.
fn macro_result(call: &Macro, first_variable: Type, body: Type) -> Result<Type, TypeErrorKind> {
    let result = match (call.kind, &body.shape) {
        (MacroKind::All | MacroKind::Exists | MacroKind::ExistsOne, _) => Type::simple("bool"),
        (MacroKind::SortBy, _) if !body.may_be_ordered() => {
            return Err(TypeErrorKind::UnorderedSortKey { key: body });
        }
        (MacroKind::Filter | MacroKind::SortBy, _) => Type::list(first_variable),
        (MacroKind::Map, _) => Type::list(body),
        (MacroKind::TransformMap, _) => Type::map(first_variable, body),
        (MacroKind::OptMap, _) => Type::optional(body),
        (MacroKind::Bind, _)
        | (MacroKind::OptFlatMap, Shape::Optional(_) | Shape::Dyn)
        | (MacroKind::TransformMapEntry, Shape::Map { .. }) => body,
        (MacroKind::TransformMapEntry, Shape::Dyn) => Type::map(Type::default(), Type::default()),
        (MacroKind::OptFlatMap | MacroKind::TransformMapEntry, _) => {
            return Err(TypeErrorKind::InvalidMacroBody {
                name: call.name.clone(),
                found: body,
            });
        }
    };
    Ok(result)
}

/// The error for a function that does not exist. It suggests a method only for a method.
fn unknown_function(function: &str, signatures: &'static Signatures) -> TypeErrorKind {
    let is_method = function.starts_with('.');
    let name = function.trim_start_matches('.');
    let candidates = signatures
        .keys()
        .filter(|known| known.starts_with('.') == is_method)
        .map(|known| known.trim_start_matches('.'));
    TypeErrorKind::UnknownFunction {
        name: name.into(),
        nearest: wording::nearest(name, candidates),
    }
}

fn literal_type(value: &CelValue) -> Type {
    match value {
        CelValue::Null => Type::simple("null"),
        CelValue::Bool(_) => Type::simple("bool"),
        CelValue::Int(_) => Type::simple("int"),
        CelValue::Uint(_) => Type::simple("uint"),
        CelValue::Double(_) => Type::simple("double"),
        CelValue::Str(_) => Type::simple("string"),
        CelValue::Bytes(_) => Type::simple("bytes"),
        _ => Type::default(),
    }
}
