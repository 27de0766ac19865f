//! The syntax tree. Macros stay as they were written, so that their parts keep their spans.

use super::Val;
use crate::text::Span;
use crate::value::Text;

#[derive(Clone, Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Literal(Val),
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
    /// `has(field)`, which always holds a [`Kind::Field`].
    Has(Box<Expr>),
    Call {
        target: Option<Box<Expr>>,
        name: Text,
        arguments: Vec<Expr>,
    },
    /// `source.name(variables..., body...)`, or `cel.bind(variable, source, body)` under the name `bind`.
    Macro {
        source: Box<Expr>,
        name: Text,
        variables: Vec<Text>,
        body: Vec<Expr>,
    },
    List(Vec<Element>),
    Map(Vec<(Expr, Element)>),
    /// `Type{field: value}`, with its values.
    Message(Vec<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    /// The condition and the two arms.
    Conditional(Box<[Expr; 3]>),
}

/// An item of a list or a value of a map. With `?` before it, it is left out when it is empty.
#[derive(Clone, Debug)]
pub struct Element {
    pub value: Expr,
    pub optional: bool,
}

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

impl Expr {
    pub fn as_name(&self) -> Option<&Text> {
        if let Kind::Name(name) = &self.kind {
            Some(name)
        } else {
            None
        }
    }

    pub fn as_string(&self) -> Option<&Text> {
        if let Kind::Literal(Val::Str(text)) = &self.kind {
            Some(text)
        } else {
            None
        }
    }

    pub fn children(&self) -> Vec<&Expr> {
        match &self.kind {
            Kind::Literal(_) | Kind::Name(_) => Vec::new(),
            Kind::Field { operand, .. }
            | Kind::Has(operand)
            | Kind::Not(operand)
            | Kind::Negate(operand) => {
                vec![operand]
            }
            Kind::Index {
                operand: left,
                index: right,
                ..
            }
            | Kind::Binary(_, left, right) => vec![left, right],
            Kind::Call {
                target, arguments, ..
            } => target.as_deref().into_iter().chain(arguments).collect(),
            Kind::Macro { source, body, .. } => std::iter::once(&**source).chain(body).collect(),
            Kind::List(items) => items.iter().map(|item| &item.value).collect(),
            Kind::Map(entries) => entries
                .iter()
                .flat_map(|(key, entry)| [key, &entry.value])
                .collect(),
            Kind::Message(values) => values.iter().collect(),
            Kind::Conditional(parts) => parts.iter().collect(),
        }
    }

    /// Whether `test` holds for this expression or any inside it.
    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.any(test))
    }
}
