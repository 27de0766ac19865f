//! Gives each part of an expression its type, as cel-go does.

use rustc_hash::FxHashMap;

use super::functions::{self, Dialect, Overload};
use super::{Shape, Type, cost, literals};
use crate::lang::cel::ast::{Element, Expr, Kind, Operator};
use crate::lang::cel::{Val, names};
use crate::text::{Span, wording};
use crate::value::Text;

pub struct Environment<'a> {
    pub dialect: Dialect,
    /// `None` for a name that is not declared.
    pub variable: &'a dyn Fn(&str) -> Option<Type>,
}

#[derive(Default)]
pub struct Checked {
    pub result: Type,
    /// The most that one run may cost, for the rule of a schema.
    pub cost: u64,
    /// The first one. Its message is a predicate, such as "calls `a`, which does not exist".
    pub fault: Option<(Span, String)>,
}

/// In kro's dialect, names and fields that do not exist are left to the rules on reads, which know more about them.
pub fn check(expression: &Expr, environment: &Environment) -> Checked {
    let mut checker = Checker {
        environment,
        locals: Vec::new(),
        notes: Notes::default(),
        fault: None,
        in_format: false,
        is_past_macro: false,
    };
    let result = checker.walk(expression);
    let root =
        (environment.variable)("self").filter(|_| checker.is_strict() && checker.fault.is_none());
    let cost = root.map_or(0, |root| cost::estimate(expression, &checker.notes, &root));
    Checked {
        result,
        cost,
        fault: checker.fault,
    }
}

/// What the checker has found for each part of one expression.
#[derive(Default)]
pub(super) struct Notes {
    types: FxHashMap<*const Expr, Type>,
    overloads: FxHashMap<*const Expr, Vec<&'static Overload>>,
}

impl Notes {
    pub fn type_of(&self, part: &Expr) -> Type {
        self.types
            .get(&std::ptr::from_ref(part))
            .cloned()
            .unwrap_or_default()
    }

    /// Those that fit a call or an operator.
    pub fn overloads(&self, part: &Expr) -> &[&'static Overload] {
        self.overloads
            .get(&std::ptr::from_ref(part))
            .map_or(&[], Vec::as_slice)
    }
}

struct Checker<'a> {
    environment: &'a Environment<'a>,
    locals: Vec<(Text, Type)>,
    notes: Notes,
    fault: Option<(Span, String)>,
    /// Only the list that `format` takes may mix types.
    in_format: bool,
    /// From the first macro on, cel-go compares numbers of different types in any environment.
    is_past_macro: bool,
}

impl Checker<'_> {
    fn fail(&mut self, span: Span, message: String) -> Type {
        self.fault.get_or_insert((span, message));
        Type::default()
    }

    fn is_strict(&self) -> bool {
        self.environment.dialect == Dialect::Schema
    }

    fn variable(&self, name: &str) -> Option<Type> {
        self.locals
            .iter()
            .rfind(|(own, _)| own == name)
            .map(|(_, it)| it.clone())
            .or_else(|| (self.environment.variable)(name))
    }

    fn walk(&mut self, expression: &Expr) -> Type {
        let found = self.type_of(expression);
        self.notes.types.insert(expression, found.clone());
        found
    }

    fn type_of(&mut self, expression: &Expr) -> Type {
        let span = expression.span;
        match &expression.kind {
            Kind::Literal(value) => literal(value),
            Kind::Name(name) => match self.variable(name) {
                Some(known) => known,
                None if names::type_named(name).is_some() => Type::simple("type"),
                None if self.is_strict() => self.fail(
                    span,
                    format!("reads `{name:.60}`, but has only `self` and `oldSelf`"),
                ),
                None => Type::default(),
            },
            Kind::Field { .. } if self.names_a_type(expression) => Type::default(),
            Kind::Field {
                operand,
                name,
                name_span,
                optional,
            } => {
                let holder = self.walk(operand);
                self.step(&holder, *optional, |it, holder| {
                    it.field(holder, name, *name_span)
                })
            }
            Kind::Has(tested) => {
                self.walk(tested);
                Type::simple("bool")
            }
            Kind::Index {
                operand,
                index,
                optional,
            } => {
                let (holder, key) = (self.walk(operand), self.walk(index));
                self.step(&holder, *optional, |it, holder| it.item(holder, &key, span))
            }
            Kind::Call {
                target,
                name,
                arguments,
            } => self.call(expression, target.as_deref(), name, arguments),
            Kind::Macro {
                source,
                name,
                variables,
                body,
            } => self.expand(span, source, name, (variables, body)),
            Kind::List(items) => Type::list(self.elements(span, items.iter())),
            Kind::Map(entries) => {
                let keys = entries.iter().map(|(key, _)| self.walk(key)).collect();
                Type::map(
                    self.common(span, keys),
                    self.elements(span, entries.iter().map(|(_, it)| it)),
                )
            }
            Kind::Message(values) => {
                values.iter().for_each(|value| drop(self.walk(value)));
                Type::default()
            }
            Kind::Not(operand) => self.condition(operand),
            Kind::Negate(operand) => self.apply(expression, "negation", &[operand]),
            Kind::Binary(Operator::And | Operator::Or, left, right) => {
                self.condition(left);
                self.condition(right)
            }
            Kind::Binary(operator, left, right) => {
                self.apply(expression, symbol(*operator), &[left, right])
            }
            Kind::Conditional(parts) => {
                self.condition(&parts[0]);
                let (then, otherwise) = (self.walk(&parts[1]), self.walk(&parts[2]));
                let message =
                    || format!("gives `{then}` in one arm of `? :` and `{otherwise}` in the other");
                then.joined(&otherwise)
                    .unwrap_or_else(|| self.fail(span, message()))
            }
        }
    }

    /// Such as `net.IP` or `google.protobuf.Duration`.
    fn names_a_type(&self, expression: &Expr) -> bool {
        let Kind::Field { operand, name, .. } = &expression.kind else {
            return false;
        };
        let is_package = |package: &Text| {
            names::is_in_package(package, name) && self.variable(package).is_none()
        };
        operand.as_name().is_some_and(is_package)
    }

    fn condition(&mut self, expression: &Expr) -> Type {
        let found = self.walk(expression);
        if !found.may_be("bool") {
            self.fail(
                expression.span,
                format!("has `{found}` where it needs a boolean"),
            );
        }
        Type::simple("bool")
    }

    /// After one optional step, all that follow are optional.
    fn step(
        &mut self,
        holder: &Type,
        optional: bool,
        inner: impl FnOnce(&mut Self, &Type) -> Type,
    ) -> Type {
        match &holder.shape {
            Shape::Optional(value) => Type::optional(inner(self, value)),
            _ if optional => Type::optional(inner(self, holder)),
            _ => inner(self, holder),
        }
    }

    fn field(&mut self, holder: &Type, name: &str, span: Span) -> Type {
        let found = match &holder.shape {
            Shape::Dyn => Some(Type::default()),
            Shape::Map(parts) => Some(parts[1].clone()),
            Shape::Object(fields) => fields
                .field(name)
                .or_else(|| fields.field(&names::unescape(name))),
            Shape::Simple("condition") if names::CONDITION_FIELDS.contains(&name) => {
                Some(Type::simple("string"))
            }
            Shape::Simple("condition") => Some(self.fail(
                span,
                format!("reads `{name:.60}`, which a condition does not have"),
            )),
            _ => None,
        };
        match found {
            None if self.is_strict() => self.fail(
                span,
                format!("reads `{name:.60}`, which the schema does not declare"),
            ),
            found => found.unwrap_or_default(),
        }
    }

    fn item(&mut self, holder: &Type, key: &Type, span: Span) -> Type {
        match &holder.shape {
            Shape::List(item) if key.may_be("int") => (**item).clone(),
            Shape::Map(parts) if parts[0].joined(key).is_some() => parts[1].clone(),
            Shape::Dyn => Type::default(),
            _ => self.fail(span, format!("indexes `{holder}` with `{key}`")),
        }
    }

    fn elements<'e>(&mut self, span: Span, elements: impl Iterator<Item = &'e Element>) -> Type {
        let each = elements.map(
            |element| match (self.walk(&element.value), element.optional) {
                (
                    Type {
                        shape: Shape::Optional(inner),
                        ..
                    },
                    true,
                ) => (*inner).clone(),
                (found, true) if !found.is_dyn() => self.fail(
                    span,
                    format!("has `?` before `{found}`, which is no optional"),
                ),
                (found, _) => found,
            },
        );
        let all = each.collect();
        self.common(span, all)
    }

    fn common(&mut self, span: Span, all: Vec<Type>) -> Type {
        let must_match = self.is_strict() && !self.in_format;
        // A literal is the one place where `dyn` does not fit everything.
        if must_match
            && all.iter().any(|it| it.is_surely_dyn)
            && let Some(other) = all.iter().find(|it| matches!(it.shape, Shape::Simple(_)))
        {
            return self.fail(span, format!("mixes `dyn` and `{other}` in one literal"));
        }
        let mut common = all.first().cloned().unwrap_or_default();
        for next in all.iter().skip(1) {
            common = match common.joined(next) {
                None if must_match => self.fail(
                    span,
                    format!("mixes `{common}` and `{next}` in one literal"),
                ),
                joined => joined.unwrap_or_default(),
            };
        }
        common
    }

    fn call(&mut self, call: &Expr, target: Option<&Expr>, name: &str, arguments: &[Expr]) -> Type {
        let table = functions::table(self.environment.dialect);
        let qualified = target
            .and_then(Expr::as_name)
            .map(|prefix| (prefix, format!("{prefix}.{name}")));
        let is_library = |(prefix, whole): &(&Text, String)| {
            table.contains_key(&**whole)
                || (names::is_library(prefix) && self.variable(prefix).is_none())
        };
        let (name, receiver) = match qualified.filter(is_library) {
            Some((_, whole)) => (whole, None),
            None => (
                if target.is_some() {
                    format!(".{name}")
                } else {
                    name.to_owned()
                },
                target,
            ),
        };
        let operands: Vec<&Expr> = receiver.into_iter().chain(arguments).collect();
        let outer = self.in_format;
        self.in_format |= name == ".format";
        let result = self.apply(call, &name, &operands);
        self.in_format = outer;
        if let Some((span, what)) = literals::fault(
            (call, &name, &operands),
            &self.notes,
            self.environment.dialect,
        ) {
            self.fail(span, format!("has {what}"));
        }
        result
    }

    fn apply(&mut self, call: &Expr, name: &str, operands: &[&Expr]) -> Type {
        let types: Vec<Type> = operands.iter().map(|operand| self.walk(operand)).collect();
        let dialect = if self.is_past_macro && name.starts_with(['<', '>']) {
            Dialect::Schema
        } else {
            self.environment.dialect
        };
        let (table, shown) = (functions::table(dialect), name.trim_start_matches('.'));
        let Some(overloads) = table.get(name) else {
            let known = table
                .keys()
                .filter(|key| key.starts_with('.') == name.starts_with('.'))
                .map(|key| key.trim_start_matches('.'));
            let hint = wording::nearest(shown, known)
                .map(|near| format!(" (the nearest is `{near}`)"))
                .unwrap_or_default();
            return self.fail(
                call.span,
                format!("calls `{shown:.60}`, which does not exist here{hint}"),
            );
        };
        let fitting = overloads
            .iter()
            .filter_map(|overload| Some((overload, overload.result_for(&types)?)));
        let (fitting, results): (Vec<_>, Vec<Type>) = fitting.unzip();
        self.notes.overloads.insert(call, fitting);
        let result = results
            .into_iter()
            .reduce(|first, other| first.joined(&other).unwrap_or_default());
        let message = || {
            format!(
                "applies `{shown}` to {}, which it does not take",
                wording::list(&types)
            )
        };
        result.unwrap_or_else(|| self.fail(call.span, message()))
    }

    fn expand(
        &mut self,
        span: Span,
        source: &Expr,
        name: &str,
        (variables, body): (&[Text], &[Expr]),
    ) -> Type {
        let range = self.walk(source);
        self.is_past_macro = true;
        let refusal = || format!("applies `{name}` to `{range}`, which it does not take");
        let bound = match (name, &range.shape, variables.len()) {
            ("bind", ..) if self.is_strict() => {
                return self.fail(
                    span,
                    "calls `cel.bind`, which the rules of a schema do not have".to_owned(),
                );
            }
            ("bind", ..) => vec![range.clone()],
            (_, Shape::Dyn, count) => vec![Type::default(); count],
            ("optMap" | "optFlatMap", Shape::Optional(inner), _) => vec![(**inner).clone()],
            ("optMap" | "optFlatMap", ..) => vec![self.fail(span, refusal())],
            (_, Shape::List(item), 1) => vec![(**item).clone()],
            (_, Shape::List(item), _) => vec![Type::simple("int"), (**item).clone()],
            (_, Shape::Map(parts), _) => parts.to_vec(),
            _ => vec![self.fail(span, refusal()); variables.len()],
        };
        let (outer, first) = (
            self.locals.len(),
            bound.first().cloned().unwrap_or_default(),
        );
        self.locals.extend(variables.iter().cloned().zip(bound));
        let is_test = matches!(
            name,
            "all" | "exists" | "exists_one" | "existsOne" | "filter"
        );
        let (tests, mapping) = body.split_at(body.len().saturating_sub(usize::from(!is_test)));
        tests.iter().for_each(|test| drop(self.condition(test)));
        let mapped = mapping.first().map(|it| self.walk(it)).unwrap_or_default();
        self.locals.truncate(outer);
        match (name, &mapped.shape) {
            ("all" | "exists" | "exists_one" | "existsOne", _) => Type::simple("bool"),
            ("sortBy", _) if !functions::is_ordered(&mapped) => {
                self.fail(span, format!("sorts by `{mapped}`, which has no order"))
            }
            ("filter" | "sortBy", _) => Type::list(first),
            ("map" | "transformList", _) => Type::list(mapped),
            ("transformMap", _) => Type::map(first, mapped),
            ("optMap", _) => Type::optional(mapped),
            ("bind", _)
            | ("optFlatMap", Shape::Optional(_) | Shape::Dyn)
            | ("transformMapEntry", Shape::Map(_)) => mapped,
            ("transformMapEntry", Shape::Dyn) => Type::map(Type::default(), Type::default()),
            _ => self.fail(
                span,
                format!("gives `{name}` a body of type `{mapped}`, which it does not take"),
            ),
        }
    }
}

fn literal(value: &Val) -> Type {
    match value {
        Val::Null => Type::simple("null"),
        Val::Bool(_) => Type::simple("bool"),
        Val::Int(_) => Type::simple("int"),
        Val::Uint(_) => Type::simple("uint"),
        Val::Double(_) => Type::simple("double"),
        Val::Str(_) => Type::simple("string"),
        Val::Bytes(_) => Type::simple("bytes"),
        _ => Type::default(),
    }
}

fn symbol(operator: Operator) -> &'static str {
    match operator {
        Operator::Or => "||",
        Operator::And => "&&",
        Operator::Equal => "==",
        Operator::NotEqual => "!=",
        Operator::Less => "<",
        Operator::LessOrEqual => "<=",
        Operator::Greater => ">",
        Operator::GreaterOrEqual => ">=",
        Operator::In => "in",
        Operator::Add => "+",
        Operator::Subtract => "-",
        Operator::Multiply => "*",
        Operator::Divide => "/",
        Operator::Remainder => "%",
    }
}
