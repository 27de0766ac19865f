//! Builds the syntax tree from the lexer's tokens, by recursive descent and precedence climbing.

use super::ast::{Conditional, Element, Expr, ExprId, ExprKind, Macro, MacroKind, Operator};
use super::lexer::{self, Token};
use super::names;
use super::syntax_error::{SyntaxError, SyntaxProblem};
use super::value::CelValue;
use crate::limits;
use crate::text::Span;
use crate::value::Text;

/// The most tokens in an expression. This also limits how deeply the values that it builds nest.
const MAX_TOKENS: usize = 10_000;

/// The binary operators by level of precedence, from the loosest to the tightest.
const PRECEDENCE: [&[Operator]; 5] = [
    &[Operator::Or],
    &[Operator::And],
    &[
        Operator::Equal,
        Operator::NotEqual,
        Operator::Less,
        Operator::LessOrEqual,
        Operator::Greater,
        Operator::GreaterOrEqual,
        Operator::In,
    ],
    &[Operator::Add, Operator::Subtract],
    &[Operator::Multiply, Operator::Divide, Operator::Remainder],
];

type ParseResult<T = Expr> = Result<T, SyntaxError>;

/// Parses one whole expression. The spans in the result are offsets into `text`.
pub fn parse(text: &str) -> ParseResult {
    let tokens = lexer::tokenize(text)?;
    let whole_text = Span::new(0, text.len());
    if tokens.len() > MAX_TOKENS {
        return Err(SyntaxProblem::TooLarge.at(whole_text));
    }

    let mut parser = Parser {
        text,
        tokens,
        position: 0,
        depth: 0,
        node_count: 0,
    };
    let expression = parser.expression()?;
    if !matches!(parser.peek(), Token::End) {
        return Err(parser.expected("an operator"));
    }

    // A chain such as `a + b + c` deepens the tree without making the parser recurse.
    if is_deeper_than(&expression, limits::DEPTH) {
        return Err(SyntaxProblem::TooLarge.at(whole_text));
    }
    Ok(expression)
}

fn is_deeper_than(expression: &Expr, levels: usize) -> bool {
    if levels == 0 {
        return true;
    }
    let mut children = expression.children().into_iter();
    children.any(|child| is_deeper_than(child, levels - 1))
}

/// A cursor over the tokens, with one method for each rule of the grammar.
struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token, Span)>,
    /// The index of the next token.
    position: usize,
    /// How many calls of [`Parser::expression`] are in progress.
    depth: usize,
    /// How many nodes have been made, which is also the id of the next one.
    node_count: usize,
}

impl Parser<'_> {
    fn peek(&self) -> &Token {
        match self.tokens.get(self.position) {
            Some((token, _)) => token,
            None => &Token::End,
        }
    }

    /// The span of the next token, or of the last one at the end of the text.
    fn next_span(&self) -> Span {
        let next = self.tokens.get(self.position).or(self.tokens.last());
        next.map(|(_, span)| *span).unwrap_or_default()
    }

    /// Whether the next token is this symbol or word.
    fn is_at(&self, wanted: &str) -> bool {
        match self.peek() {
            Token::Symbol(symbol) => *symbol == wanted,
            Token::Word(word) => word == wanted,
            _ => false,
        }
    }

    /// Consumes the next token if it is this symbol or word, and returns whether it was.
    fn accept(&mut self, wanted: &str) -> bool {
        let is_found = self.is_at(wanted);
        if is_found {
            self.position += 1;
        }
        is_found
    }

    fn require(&mut self, wanted: &str) -> ParseResult<()> {
        if self.accept(wanted) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{wanted}`")))
        }
    }

    /// The error for a next token that is not the expected one.
    fn expected(&self, expected: &str) -> SyntaxError {
        let span = self.next_span();
        let found = match self.peek() {
            Token::End => "the end".to_owned(),
            Token::Literal(CelValue::Str(_) | CelValue::Bytes(_)) => "a string".to_owned(),
            _ => format!("`{}`", &self.text[span.range()]),
        };
        let expected = expected.to_owned();
        SyntaxProblem::UnexpectedToken { expected, found }.at(span)
    }

    /// Makes a node that reaches from `start` to the last token consumed.
    fn node(&mut self, start: Span, kind: ExprKind) -> Expr {
        let last_token = self.tokens.get(self.position.saturating_sub(1));
        let end = last_token.map_or(start, |(_, span)| *span);
        let id = ExprId(self.node_count);
        self.node_count += 1;
        Expr {
            id,
            span: start.to(end),
            kind,
        }
    }

    /// Parses a whole expression, which may be a conditional.
    fn expression(&mut self) -> ParseResult {
        if self.depth >= limits::DEPTH {
            return Err(SyntaxProblem::TooLarge.at(self.next_span()));
        }
        self.depth += 1;

        let mut result = self.binary(0)?;
        if self.accept("?") {
            let start = result.span;
            let then = self.binary(0)?;
            self.require(":")?;
            let otherwise = self.expression()?;
            let conditional = Box::new(Conditional {
                condition: result,
                then,
                otherwise,
            });
            result = self.node(start, ExprKind::Conditional(conditional));
        }

        self.depth -= 1;
        Ok(result)
    }

    /// Parses a chain of the binary operators from `min_level` of [`PRECEDENCE`] on.
    fn binary(&mut self, min_level: usize) -> ParseResult {
        let mut left = self.unary()?;
        while let Some((level, operator)) = self.peek_operator(min_level) {
            self.position += 1;
            let start = left.span;
            let right = self.binary(level + 1)?;
            let kind = ExprKind::Binary(operator, Box::new(left), Box::new(right));
            left = self.node(start, kind);
        }
        Ok(left)
    }

    /// Returns the next token as an operator with its level, if that is at least `min_level`.
    fn peek_operator(&self, min_level: usize) -> Option<(usize, Operator)> {
        for (level, operators) in PRECEDENCE.iter().enumerate().skip(min_level) {
            for operator in *operators {
                if self.is_at(operator.symbol()) {
                    return Some((level, *operator));
                }
            }
        }
        None
    }

    /// Parses an operand with any number of `!` or of `-` before it.
    fn unary(&mut self) -> ParseResult {
        let start = self.next_span();
        let is_not = self.is_at("!");
        let symbol = if is_not { "!" } else { "-" };

        // Two of the same operator cancel out.
        let mut is_odd_count = false;
        while !self.is_at_negative_number() && self.accept(symbol) {
            is_odd_count = !is_odd_count;
        }

        let operand = self.member()?;
        if !is_odd_count {
            return Ok(operand);
        }
        let kind = if is_not {
            ExprKind::Not(Box::new(operand))
        } else {
            ExprKind::Negate(Box::new(operand))
        };
        Ok(self.node(start, kind))
    }

    /// Whether a `-` comes next and is part of a literal. The smallest integer could not be
    /// written as the negation of a positive one.
    fn is_at_negative_number(&self) -> bool {
        let Some((after_sign, _)) = self.tokens.get(self.position + 1) else {
            return false;
        };
        let is_number = matches!(
            after_sign,
            Token::Integer(_) | Token::Literal(CelValue::Double(_))
        );
        is_number && self.is_at("-")
    }

    /// Parses a primary expression and the fields, method calls and indexes after it.
    fn member(&mut self) -> ParseResult {
        let mut operand = self.primary()?;
        loop {
            let start = operand.span;
            let may_name_type = matches!(operand.kind, ExprKind::Name(_) | ExprKind::Field { .. });
            let kind = if self.accept(".") {
                self.field_or_method(operand)?
            } else if self.accept("[") {
                let index = self.element()?;
                self.require("]")?;
                ExprKind::Index {
                    operand: Box::new(operand),
                    index: Box::new(index.value),
                    optional: index.optional,
                }
            } else if may_name_type && self.accept("{") {
                ExprKind::Message(self.sequence("}", Self::message_field)?)
            } else {
                return Ok(operand);
            };
            operand = self.node(start, kind);
        }
    }

    /// Parses what follows the dot after `operand`.
    fn field_or_method(&mut self, operand: Expr) -> ParseResult<ExprKind> {
        let optional = self.accept("?");
        let name_span = self.next_span();
        let name = self.field_name()?;
        if !optional && self.accept("(") {
            let arguments = self.sequence(")", Self::expression)?;
            return method_or_macro(operand, name, arguments);
        }
        Ok(ExprKind::Field {
            operand: Box::new(operand),
            name,
            name_span,
            optional,
        })
    }

    fn field_name(&mut self) -> ParseResult<Text> {
        let (Token::Word(name) | Token::QuotedWord(name)) = self.peek().clone() else {
            return Err(self.expected("a field name"));
        };
        self.position += 1;
        Ok(name)
    }

    /// Parses `field: value` in a message, and returns the value.
    fn message_field(&mut self) -> ParseResult {
        self.accept("?");
        self.field_name()?;
        self.require(":")?;
        self.expression()
    }

    /// Parses an expression that may have `?` before it.
    fn element(&mut self) -> ParseResult<Element> {
        let optional = self.accept("?");
        let value = self.expression()?;
        Ok(Element { value, optional })
    }

    fn map_entry(&mut self) -> ParseResult<(Expr, Element)> {
        // The `?` is written before the key, but it is the value that is optional.
        let optional = self.accept("?");
        let key = self.expression()?;
        self.require(":")?;
        let value = self.expression()?;
        Ok((key, Element { value, optional }))
    }

    /// Parses items separated by commas, and the closing bracket. A trailing comma is allowed.
    fn sequence<T>(
        &mut self,
        closing: &str,
        parse_item: fn(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<Vec<T>> {
        let mut items = Vec::new();
        while !self.accept(closing) {
            items.push(parse_item(self)?);
            if !self.accept(",") {
                self.require(closing)?;
                break;
            }
        }
        Ok(items)
    }

    /// Parses a literal, a name, a global function call or an expression in parentheses.
    fn primary(&mut self) -> ParseResult {
        let start = self.next_span();
        let is_negative = self.is_at_negative_number();
        // A leading dot only says that the name is global.
        if is_negative || self.is_at(".") {
            self.position += 1;
        }

        let token = self.peek().clone();
        let starts_value = match &token {
            Token::End | Token::QuotedWord(_) => false,
            Token::Symbol(symbol) => matches!(*symbol, "(" | "[" | "{"),
            _ => true,
        };
        if !starts_value {
            return Err(self.expected("a value"));
        }
        self.position += 1;

        let kind = match token {
            Token::Integer(magnitude) => {
                let sign = if is_negative { -1 } else { 1 };
                let number = i64::try_from(sign * i128::from(magnitude))
                    .map_err(|_| SyntaxProblem::NumberTooLarge.at(start))?;
                ExprKind::Literal(CelValue::Int(number))
            }
            Token::Literal(CelValue::Double(magnitude)) if is_negative => {
                ExprKind::Literal(CelValue::Double(-magnitude))
            }
            Token::Literal(value) => ExprKind::Literal(value),
            Token::Word(word) => self.name_or_call(word, start)?,
            Token::Symbol("[") => ExprKind::List(self.sequence("]", Self::element)?),
            Token::Symbol("{") => ExprKind::Map(self.sequence("}", Self::map_entry)?),
            // Only `(` is left. Parentheses make no node, and only widen the span.
            _ => {
                let inner = self.expression()?;
                self.require(")")?;
                inner.kind
            }
        };
        Ok(self.node(start, kind))
    }

    /// Parses what starts with a word that has just been consumed.
    fn name_or_call(&mut self, name: Text, span: Span) -> ParseResult<ExprKind> {
        match name.as_str() {
            "true" => return Ok(ExprKind::Literal(CelValue::Bool(true))),
            "false" => return Ok(ExprKind::Literal(CelValue::Bool(false))),
            "null" => return Ok(ExprKind::Literal(CelValue::Null)),
            _ => {}
        }
        if names::is_reserved(&name) {
            let word = name.to_string();
            return Err(SyntaxProblem::ReservedWord { word }.at(span));
        }
        if !self.accept("(") {
            return Ok(ExprKind::Name(name));
        }

        let mut arguments = self.sequence(")", Self::expression)?;
        if name == "has" && arguments.len() == 1 {
            let tested = arguments.remove(0);
            if !matches!(tested.kind, ExprKind::Field { .. }) {
                return Err(SyntaxProblem::HasWithoutField.at(tested.span));
            }
            return Ok(ExprKind::Has(Box::new(tested)));
        }
        Ok(ExprKind::Call {
            target: None,
            name,
            arguments,
        })
    }
}

/// Makes `target.name(arguments)`. It is a macro if its name and number of arguments match one.
fn method_or_macro(target: Expr, name: Text, mut arguments: Vec<Expr>) -> ParseResult<ExprKind> {
    let is_on_cel = target.as_name().is_some_and(|prefix| prefix == "cel");
    let (kind, variable_count) = match (name.as_str(), arguments.len()) {
        ("bind", 3) if is_on_cel => (MacroKind::Bind, 1),
        ("all", count @ (2 | 3)) => (MacroKind::All, count - 1),
        ("exists", count @ (2 | 3)) => (MacroKind::Exists, count - 1),
        ("exists_one" | "existsOne", count @ (2 | 3)) => (MacroKind::ExistsOne, count - 1),
        ("map", 2 | 3) => (MacroKind::Map, 1),
        ("filter", 2) => (MacroKind::Filter, 1),
        ("sortBy", 2) => (MacroKind::SortBy, 1),
        ("optMap", 2) => (MacroKind::OptMap, 1),
        ("optFlatMap", 2) => (MacroKind::OptFlatMap, 1),
        ("transformList", 3 | 4) => (MacroKind::Map, 2),
        ("transformMap", 3 | 4) => (MacroKind::TransformMap, 2),
        ("transformMapEntry", 3 | 4) => (MacroKind::TransformMapEntry, 2),
        _ => {
            return Ok(ExprKind::Call {
                target: Some(Box::new(target)),
                name,
                arguments,
            });
        }
    };

    let mut variables = Vec::new();
    for argument in arguments.drain(..variable_count) {
        let ExprKind::Name(variable) = argument.kind else {
            let macro_name = name.to_string();
            return Err(SyntaxProblem::MacroWithoutVariable { macro_name }.at(argument.span));
        };
        variables.push(variable);
    }

    // The target of `cel.bind` is only a prefix. Its source is the argument after the variable.
    let source = if kind == MacroKind::Bind {
        arguments.remove(0)
    } else {
        target
    };
    Ok(ExprKind::Macro(Macro {
        kind,
        name,
        source: Box::new(source),
        variables,
        body: arguments,
    }))
}
