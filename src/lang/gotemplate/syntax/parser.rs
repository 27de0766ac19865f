//! The state of the parser, and the steps that all of its rules use.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::error::SyntaxError;
use super::lexer::{Lexer, Token, TokenKind};
use super::options::Options;
use crate::lang::gotemplate::ast::Definition;
use crate::lang::gotemplate::error::{Error, Excerpt};
use crate::lang::gotemplate::strconv;
use crate::limits;
use crate::text::Span;
use crate::value::Text;

/// A recursive descent parser that looks one token ahead.
pub struct Parser<'a> {
    pub source: &'a str,
    pub options: &'a Options,
    pub lexer: Lexer<'a>,
    /// The first token that has not been consumed.
    pub next: Token,
    /// How many bodies and parentheses are open.
    pub depth: usize,
    pub scope: Scope<'a>,
    pub definitions: BTreeMap<Text, Definition>,
    /// Whether a function that changes a map in place has been seen.
    pub mutates: bool,
}

/// What the body being parsed may refer to. Each definition starts with an empty scope.
#[derive(Default)]
pub struct Scope<'a> {
    variables: FxHashSet<&'a str>,
    /// The same names, in the order of their first declaration.
    declaration_order: Vec<&'a str>,
    /// Whether `break` and `continue` are allowed.
    pub in_range: bool,
}

impl<'a> Scope<'a> {
    pub fn declare(&mut self, name: &'a str) {
        if self.variables.insert(name) {
            self.declaration_order.push(name);
        }
    }

    pub fn is_declared(&self, name: &str) -> bool {
        name == "$" || self.variables.contains(name)
    }

    pub fn variable_count(&self) -> usize {
        self.declaration_order.len()
    }

    /// Forgets all but the first `count` variables, at the end of a control structure.
    pub fn truncate(&mut self, count: usize) {
        for name in self.declaration_order.drain(count..) {
            self.variables.remove(name);
        }
    }
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a str, options: &'a Options) -> Result<Parser<'a>, Error> {
        let (left, right) = &options.delimiters;
        let mut lexer = Lexer::new(source, left, right);
        let next = lexer.next_token()?;

        Ok(Parser {
            source,
            options,
            lexer,
            next,
            depth: 0,
            scope: Scope::default(),
            definitions: BTreeMap::new(),
            mutates: false,
        })
    }

    /// Consumes the next token, and returns it.
    pub fn advance(&mut self) -> Result<Token, Error> {
        let token = self.next;
        self.next = self.lexer.next_token()?;
        Ok(token)
    }

    pub fn text(&self, token: Token) -> &'a str {
        &self.source[token.span.range()]
    }

    pub fn excerpt(&self, token: Token) -> Excerpt {
        Excerpt::new(self.text(token))
    }

    pub fn is_at_word(&self, word: &str) -> bool {
        self.next.kind == TokenKind::Word && self.text(self.next) == word
    }

    /// Consumes `word` if it is next, and returns whether it was.
    pub fn eat_word(&mut self, word: &str) -> Result<bool, Error> {
        if !self.is_at_word(word) {
            return Ok(false);
        }
        self.advance()?;
        Ok(true)
    }

    /// Returns the error for a next token that is not what was `expected`.
    pub fn unexpected(&self, expected: &'static str) -> Error {
        let found = self.excerpt(self.next);
        SyntaxError::UnexpectedToken { expected, found }.at(self.next.span)
    }

    /// Consumes the right delimiter, and returns its span.
    pub fn expect_close(&mut self) -> Result<Span, Error> {
        if self.next.kind != TokenKind::Close {
            return Err(self.unexpected("the end of the action"));
        }
        Ok(self.advance()?.span)
    }

    /// Returns the value of a string token.
    pub fn unquote(&self, token: Token) -> Result<Text, Error> {
        match strconv::unquote(self.text(token)) {
            Some(value) => Ok(value.into()),
            None => Err(SyntaxError::InvalidEscape.at(token.span)),
        }
    }

    /// Runs `parse` one level deeper, or fails before the recursion can overflow the stack.
    pub fn nested<T>(
        &mut self,
        span: Span,
        parse: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.depth == limits::DEPTH {
            return Err(SyntaxError::TooDeep {
                limit: limits::DEPTH,
            }
            .at(span));
        }

        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }
}
