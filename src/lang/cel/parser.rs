//! Tokens to a tree, by precedence climbing.

use super::ast::{Element, Expr, Kind, Operator};
use super::lexer::{self, Token};
use super::{Val, names};
use crate::limits;
use crate::text::Span;
use crate::value::Text;

/// Also bounds how deeply the values that an expression builds can nest.
const MAX_TOKENS: usize = 10_000;

/// From the loosest to the tightest.
const PRECEDENCE: [&[(&str, Operator)]; 5] = [
    &[("||", Operator::Or)],
    &[("&&", Operator::And)],
    &[
        ("==", Operator::Equal),
        ("!=", Operator::NotEqual),
        ("<", Operator::Less),
        ("<=", Operator::LessOrEqual),
        (">", Operator::Greater),
        (">=", Operator::GreaterOrEqual),
        ("in", Operator::In),
    ],
    &[("+", Operator::Add), ("-", Operator::Subtract)],
    &[
        ("*", Operator::Multiply),
        ("/", Operator::Divide),
        ("%", Operator::Remainder),
    ],
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
    /// The expression is beyond our limits, and may well be valid.
    pub too_large: bool,
}

impl SyntaxError {
    pub(super) fn new(span: Span, message: impl Into<String>) -> SyntaxError {
        SyntaxError {
            span,
            message: message.into(),
            too_large: false,
        }
    }

    fn too_large(span: Span) -> SyntaxError {
        SyntaxError {
            span,
            message: "it is too long or nests too deeply".to_owned(),
            too_large: true,
        }
    }
}

type Parsed<T = Expr> = Result<T, SyntaxError>;

pub fn parse(text: &str) -> Parsed {
    let tokens = lexer::tokens(text)?;
    let whole = Span::new(0, text.len());
    if tokens.len() > MAX_TOKENS {
        return Err(SyntaxError::too_large(whole));
    }
    let mut parser = Parser {
        text,
        tokens,
        position: 0,
        depth: 0,
    };
    let expression = parser.expression()?;
    match parser.peek() {
        Token::End if is_deeper(&expression, limits::DEPTH) => Err(SyntaxError::too_large(whole)),
        Token::End => Ok(expression),
        _ => Err(parser.expected("an operator")),
    }
}

/// Chains of operators grow the tree without making the parser recurse.
fn is_deeper(expression: &Expr, levels: usize) -> bool {
    levels == 0
        || expression
            .children()
            .into_iter()
            .any(|child| is_deeper(child, levels - 1))
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token, Span)>,
    position: usize,
    depth: usize,
}

impl Parser<'_> {
    fn peek(&self) -> &Token {
        self.tokens
            .get(self.position)
            .map_or(&Token::End, |(token, _)| token)
    }

    /// The next token's span, or the last one's at the end.
    fn here(&self) -> Span {
        self.tokens
            .get(self.position)
            .or(self.tokens.last())
            .map(|(_, span)| *span)
            .unwrap_or_default()
    }

    fn is_at(&self, wanted: &str) -> bool {
        match self.peek() {
            Token::Symbol(symbol) => *symbol == wanted,
            Token::Word(word) => word == wanted,
            _ => false,
        }
    }

    fn take(&mut self, wanted: &str) -> bool {
        let found = self.is_at(wanted);
        self.position += usize::from(found);
        found
    }

    fn require(&mut self, wanted: &str) -> Parsed<()> {
        if self.take(wanted) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{wanted}`")))
        }
    }

    fn expected(&self, wanted: &str) -> SyntaxError {
        let found = match self.peek() {
            Token::End => "the end".to_owned(),
            Token::Literal(Val::Str(_) | Val::Bytes(_)) => "a string".to_owned(),
            _ => format!("`{}`", &self.text[self.here().range()]),
        };
        SyntaxError::new(self.here(), format!("expected {wanted}, but found {found}"))
    }

    /// A node that reaches from `start` to the last token taken.
    fn node(&self, start: Span, kind: Kind) -> Expr {
        let end = self
            .tokens
            .get(self.position.saturating_sub(1))
            .map_or(start, |(_, span)| *span);
        Expr {
            span: start.to(end),
            kind,
        }
    }

    fn expression(&mut self) -> Parsed {
        if self.depth >= limits::DEPTH {
            return Err(SyntaxError::too_large(self.here()));
        }
        self.depth += 1;
        let mut result = self.binary(0)?;
        if self.take("?") {
            let (start, then) = (result.span, self.binary(0)?);
            self.require(":")?;
            let otherwise = self.expression()?;
            result = self.node(
                start,
                Kind::Conditional(Box::new([result, then, otherwise])),
            );
        }
        self.depth -= 1;
        Ok(result)
    }

    fn binary(&mut self, loosest: usize) -> Parsed {
        let mut left = self.unary()?;
        while let Some((level, operator)) = self.operator(loosest) {
            self.position += 1;
            let right = self.binary(level + 1)?;
            left = self.node(
                left.span,
                Kind::Binary(operator, Box::new(left), Box::new(right)),
            );
        }
        Ok(left)
    }

    fn operator(&self, loosest: usize) -> Option<(usize, Operator)> {
        PRECEDENCE
            .iter()
            .enumerate()
            .skip(loosest)
            .find_map(|(level, operators)| {
                operators
                    .iter()
                    .find(|(symbol, _)| self.is_at(symbol))
                    .map(|(_, operator)| (level, *operator))
            })
    }

    fn unary(&mut self) -> Parsed {
        let start = self.here();
        let symbol = if self.is_at("!") { "!" } else { "-" };
        let mut applies = false;
        while !self.is_at_negative_number() && self.take(symbol) {
            applies = !applies;
        }
        let operand = self.member()?;
        Ok(match (applies, symbol) {
            (false, _) => operand,
            (true, "!") => self.node(start, Kind::Not(Box::new(operand))),
            (true, _) => self.node(start, Kind::Negate(Box::new(operand))),
        })
    }

    fn is_at_negative_number(&self) -> bool {
        let next = self.tokens.get(self.position + 1);
        self.is_at("-")
            && matches!(
                next,
                Some((Token::Integer(_) | Token::Literal(Val::Double(_)), _))
            )
    }

    fn member(&mut self) -> Parsed {
        let mut operand = self.primary()?;
        loop {
            let start = operand.span;
            let kind = if self.take(".") {
                let optional = self.take("?");
                let name_span = self.here();
                let name = self.field_name()?;
                if !optional && self.take("(") {
                    method(operand, name, self.sequence(")", Self::expression)?)?
                } else {
                    Kind::Field {
                        operand: Box::new(operand),
                        name,
                        name_span,
                        optional,
                    }
                }
            } else if self.take("[") {
                let Element { value, optional } = self.element()?;
                self.require("]")?;
                Kind::Index {
                    operand: Box::new(operand),
                    index: Box::new(value),
                    optional,
                }
            } else if matches!(operand.kind, Kind::Name(_) | Kind::Field { .. }) && self.take("{") {
                Kind::Message(self.sequence("}", Self::message_field)?)
            } else {
                return Ok(operand);
            };
            operand = self.node(start, kind);
        }
    }

    fn field_name(&mut self) -> Parsed<Text> {
        let (Token::Word(name) | Token::QuotedWord(name)) = self.peek().clone() else {
            return Err(self.expected("a field name"));
        };
        self.position += 1;
        Ok(name)
    }

    fn message_field(&mut self) -> Parsed {
        self.take("?");
        self.field_name()?;
        self.require(":")?;
        self.expression()
    }

    fn element(&mut self) -> Parsed<Element> {
        Ok(Element {
            optional: self.take("?"),
            value: self.expression()?,
        })
    }

    fn map_entry(&mut self) -> Parsed<(Expr, Element)> {
        let Element {
            value: key,
            optional,
        } = self.element()?;
        self.require(":")?;
        Ok((
            key,
            Element {
                value: self.expression()?,
                optional,
            },
        ))
    }

    fn sequence<T>(&mut self, close: &str, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.take(close) {
            items.push(item(self)?);
            if !self.take(",") {
                self.require(close)?;
                break;
            }
        }
        Ok(items)
    }

    fn primary(&mut self) -> Parsed {
        let start = self.here();
        let negative = self.is_at_negative_number();
        // A leading dot only says that the name is global.
        self.position += usize::from(negative || self.is_at("."));
        let token = self.peek().clone();
        if matches!(&token, Token::End | Token::QuotedWord(_))
            || matches!(&token, Token::Symbol(symbol) if !["(", "[", "{"].contains(symbol))
        {
            return Err(self.expected("a value"));
        }
        self.position += 1;
        let kind = match token {
            Token::Integer(size) => {
                let number = i64::try_from(if negative {
                    -i128::from(size)
                } else {
                    i128::from(size)
                });
                Kind::Literal(Val::Int(
                    number.map_err(|_| SyntaxError::new(start, "the number is too large"))?,
                ))
            }
            Token::Literal(Val::Double(size)) if negative => Kind::Literal(Val::Double(-size)),
            Token::Literal(value) => Kind::Literal(value),
            Token::Word(word) => self.word(word, start)?,
            Token::Symbol("[") => Kind::List(self.sequence("]", Self::element)?),
            Token::Symbol("{") => Kind::Map(self.sequence("}", Self::map_entry)?),
            _ => {
                let inner = self.expression()?;
                self.require(")")?;
                inner.kind
            }
        };
        Ok(self.node(start, kind))
    }

    fn word(&mut self, name: Text, span: Span) -> Parsed<Kind> {
        match name.as_str() {
            "true" | "false" => return Ok(Kind::Literal(Val::Bool(name == "true"))),
            "null" => return Ok(Kind::Literal(Val::Null)),
            _ if names::is_reserved(&name) => {
                return Err(SyntaxError::new(
                    span,
                    format!("`{name}` is a reserved word"),
                ));
            }
            _ if !self.take("(") => return Ok(Kind::Name(name)),
            _ => {}
        }
        let mut arguments = self.sequence(")", Self::expression)?;
        let tests_presence = name == "has" && arguments.len() == 1;
        match arguments.pop_if(|_| tests_presence) {
            Some(
                field @ Expr {
                    kind: Kind::Field { .. },
                    ..
                },
            ) => Ok(Kind::Has(Box::new(field))),
            Some(other) => Err(SyntaxError::new(
                other.span,
                "`has` takes a field, as in `has(a.b)`",
            )),
            None => Ok(Kind::Call {
                target: None,
                name,
                arguments,
            }),
        }
    }
}

/// A call with a receiver, or the macro that looks like one.
fn method(target: Expr, name: Text, mut arguments: Vec<Expr>) -> Parsed<Kind> {
    let variable_count = match (name.as_str(), arguments.len()) {
        ("bind", 3) if target.as_name().is_some_and(|prefix| prefix == "cel") => 1,
        ("all" | "exists" | "exists_one" | "existsOne", count @ (2 | 3)) => count - 1,
        ("map", 2 | 3) | ("filter" | "sortBy" | "optMap" | "optFlatMap", 2) => 1,
        ("transformList" | "transformMap" | "transformMapEntry", 3 | 4) => 2,
        _ => {
            return Ok(Kind::Call {
                target: Some(Box::new(target)),
                name,
                arguments,
            });
        }
    };
    let variable = |argument: Expr| {
        let wrong = || {
            SyntaxError::new(
                argument.span,
                format!("`{name}` needs the name of a variable here"),
            )
        };
        argument.as_name().cloned().ok_or_else(wrong)
    };
    let variables = arguments
        .drain(..variable_count)
        .map(variable)
        .collect::<Parsed<_>>()?;
    let source = if name == "bind" {
        arguments.remove(0)
    } else {
        target
    };
    Ok(Kind::Macro {
        source: Box::new(source),
        name,
        variables,
        body: arguments,
    })
}
