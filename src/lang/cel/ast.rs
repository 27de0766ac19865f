//! The syntax tree, which the parser builds and all other parts of CEL read.
//!
//! Macros are not expanded into loops, so that their parts keep their spans.

use super::value::CelValue;
use crate::text::Span;
use crate::value::Text;

/// An expression, or a subexpression of one.
#[derive(Clone, Debug)]
pub struct Expr {
    pub id: ExprId,
    pub span: Span,
    pub kind: ExprKind,
}

/// Identifies a node among those of one syntax tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExprId(pub(super) usize);

/// The form of an expression, with its subexpressions.
#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(CelValue),
    Name(Text),
    /// `operand.name` or `operand.?name`.
    Field {
        operand: Box<Expr>,
        name: Text,
        name_span: Span,
        optional: bool,
    },
    /// `operand[index]` or `operand[?index]`.
    Index {
        operand: Box<Expr>,
        index: Box<Expr>,
        optional: bool,
    },
    /// `has(field)`, which always holds a [`ExprKind::Field`].
    Has(Box<Expr>),
    /// `name(arguments)` or `target.name(arguments)`.
    Call {
        target: Option<Box<Expr>>,
        name: Text,
        arguments: Vec<Expr>,
    },
    Macro(Macro),
    List(Vec<Element>),
    /// A map literal, as pairs of a key and a value.
    Map(Vec<(Expr, Element)>),
    /// `Type{field: value}`, of which only the values are kept.
    Message(Vec<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Conditional(Box<Conditional>),
}

/// `condition ? then : otherwise`.
#[derive(Clone, Debug)]
pub struct Conditional {
    pub condition: Expr,
    pub then: Expr,
    pub otherwise: Expr,
}

/// A call that declares variables: `source.name(variables..., body...)`, or
/// `cel.bind(variable, source, body)`.
#[derive(Clone, Debug)]
pub struct Macro {
    pub kind: MacroKind,
    /// The name as it was written, for messages.
    pub name: Text,
    pub source: Box<Expr>,
    pub variables: Vec<Text>,
    /// The arguments after the variables. If there are two, the first is a filter.
    pub body: Vec<Expr>,
}

/// The macros that Kubernetes and kro have, apart from `has`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MacroKind {
    All,
    Bind,
    Exists,
    /// `exists_one` or `existsOne`.
    ExistsOne,
    Filter,
    /// `map` or `transformList`.
    Map,
    OptFlatMap,
    OptMap,
    SortBy,
    TransformMap,
    TransformMapEntry,
}

impl MacroKind {
    /// Whether the source of the macro is an optional rather than a list or a map.
    pub fn takes_optional(self) -> bool {
        matches!(self, MacroKind::OptMap | MacroKind::OptFlatMap)
    }

    /// Whether the body of the macro is a condition rather than a value to collect.
    pub fn takes_predicate(self) -> bool {
        matches!(
            self,
            MacroKind::All | MacroKind::Exists | MacroKind::ExistsOne | MacroKind::Filter
        )
    }
}

/// An item of a list literal, or a value of a map literal.
#[derive(Clone, Debug)]
pub struct Element {
    pub value: Expr,
    /// Whether `?` precedes it, which leaves it out when it is an empty optional.
    pub optional: bool,
}

/// A binary operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Operator {
    /// The operator as it is written in an expression.
    pub(super) fn symbol(self) -> &'static str {
        match self {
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
}

impl Expr {
    pub fn as_name(&self) -> Option<&Text> {
        match &self.kind {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }

    /// The text, if the expression is a string literal.
    pub fn as_string(&self) -> Option<&Text> {
        match &self.kind {
            ExprKind::Literal(CelValue::Str(text)) => Some(text),
            _ => None,
        }
    }

    /// The direct subexpressions, in the order in which they are written.
    pub fn children(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Literal(_) | ExprKind::Name(_) => Vec::new(),
            ExprKind::Field { operand, .. }
            | ExprKind::Has(operand)
            | ExprKind::Not(operand)
            | ExprKind::Negate(operand) => vec![operand],
            ExprKind::Index { operand, index, .. } => vec![operand, index],
            ExprKind::Binary(_, left, right) => vec![left, right],
            ExprKind::Call {
                target, arguments, ..
            } => target.as_deref().into_iter().chain(arguments).collect(),
            ExprKind::Macro(call) => std::iter::once(&*call.source).chain(&call.body).collect(),
            ExprKind::List(items) => items.iter().map(|item| &item.value).collect(),
            ExprKind::Map(entries) => entries
                .iter()
                .flat_map(|(key, element)| [key, &element.value])
                .collect(),
            ExprKind::Message(values) => values.iter().collect(),
            ExprKind::Conditional(conditional) => {
                vec![
                    &conditional.condition,
                    &conditional.then,
                    &conditional.otherwise,
                ]
            }
        }
    }

    /// Whether `test` holds for this expression or for any expression inside it.
    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.any(test))
    }
}
