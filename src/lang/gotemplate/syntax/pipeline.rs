//! Parses pipelines, commands and operands.

use super::error::SyntaxError;
use super::lexer::{Token, TokenKind};
use super::parser::Parser;
use crate::lang::gotemplate::ast::{Command, Field, Operand, Pipeline, Term, Variable};
use crate::lang::gotemplate::error::{Error, Excerpt};
use crate::lang::gotemplate::function::Function;
use crate::lang::gotemplate::library;

const KEYWORDS: [&str; 10] = [
    "block", "break", "continue", "define", "else", "end", "if", "range", "template", "with",
];

impl Parser<'_> {
    pub fn parse_pipeline(&mut self) -> Result<Pipeline, Error> {
        self.parse_pipeline_after(Vec::new())
    }

    /// Parses the pipeline of a `range`, which is the only one that may have two variables.
    pub fn parse_range_pipeline(&mut self) -> Result<Pipeline, Error> {
        if self.peek_after_variable()? != Some(TokenKind::Comma) {
            return self.parse_pipeline();
        }

        let key = self.parse_declaration()?;
        if self.next.kind != TokenKind::Variable {
            return Err(self.unexpected("a second variable"));
        }
        self.parse_pipeline_after(vec![key])
    }

    /// If a variable is next, returns the kind of the token that follows it.
    fn peek_after_variable(&self) -> Result<Option<TokenKind>, Error> {
        if self.next.kind != TokenKind::Variable {
            return Ok(None);
        }

        let mut lookahead = self.lexer;
        Ok(Some(lookahead.next_token()?.kind))
    }

    /// Consumes a variable and the `,`, `=` or `:=` after it.
    fn parse_declaration(&mut self) -> Result<Variable, Error> {
        let token = self.advance()?;
        self.advance()?;

        // Even `=` declares the name, because Go checks its target only when the template runs.
        self.scope.declare(self.text(token));
        Ok(self.variable(token))
    }

    /// Parses the rest of a pipeline, after the `variables` that have already been read.
    fn parse_pipeline_after(&mut self, mut variables: Vec<Variable>) -> Result<Pipeline, Error> {
        let mut span = match variables.first() {
            Some(variable) => variable.span,
            None => self.next.span,
        };

        let operator = self.peek_after_variable()?;
        match operator {
            Some(TokenKind::Assign | TokenKind::Declare) => {
                variables.push(self.parse_declaration()?)
            }
            Some(TokenKind::Comma) => return Err(SyntaxError::TooManyVariables.at(self.next.span)),
            _ => {}
        }

        let mut commands = Vec::with_capacity(1);
        loop {
            let command = self.parse_command()?;
            if !commands.is_empty() && is_constant(&command.head) {
                let operand = Excerpt::new(&self.source[command.head.span.range()]);
                return Err(SyntaxError::PipeIntoConstant { operand }.at(command.head.span));
            }
            span = span.to(command.span);
            commands.push(command);

            // Go allows a `|` with nothing after it.
            if self.next.kind == TokenKind::Pipe {
                self.advance()?;
            }
            if self.is_at_end_of_pipeline() {
                break;
            }
        }

        Ok(Pipeline {
            span,
            variables,
            is_assignment: operator == Some(TokenKind::Assign),
            commands,
        })
    }

    fn is_at_end_of_pipeline(&self) -> bool {
        matches!(self.next.kind, TokenKind::Close | TokenKind::RightParen)
    }

    fn parse_command(&mut self) -> Result<Command, Error> {
        let head = self.parse_operand()?;
        let mut span = head.span;

        let mut arguments = Vec::new();
        while self.next.kind != TokenKind::Pipe && !self.is_at_end_of_pipeline() {
            if !self.next.after_space {
                return Err(self.unexpected("a space between arguments"));
            }
            let argument = self.parse_operand()?;
            span = span.to(argument.span);
            arguments.push(argument);
        }
        Ok(Command {
            span,
            head,
            arguments,
        })
    }

    fn parse_operand(&mut self) -> Result<Operand, Error> {
        let first = self.next;
        let term = match first.kind {
            TokenKind::LeftParen => self.parse_parenthesized()?,
            _ => self.term_for(first)?,
        };

        // This is the term's only token, or its closing parenthesis.
        let last = self.advance()?;
        let mut operand = Operand {
            span: first.span.to(last.span),
            term,
            fields: Vec::new(),
        };

        // In `.a`, one token is both the dot and its first field.
        if first.kind == TokenKind::Field {
            operand.fields.push(self.field(first));
        }

        while self.next.kind == TokenKind::Field && !self.next.after_space {
            if is_constant(&operand) {
                let operand = self.excerpt(first);
                return Err(SyntaxError::FieldOfConstant { operand }.at(self.next.span));
            }
            let token = self.advance()?;
            operand.span = operand.span.to(token.span);
            operand.fields.push(self.field(token));
        }
        Ok(operand)
    }

    /// Parses a pipeline in parentheses, and leaves the closing parenthesis next.
    fn parse_parenthesized(&mut self) -> Result<Term, Error> {
        let open = self.advance()?.span;
        let pipeline = self.nested(open, Self::parse_pipeline)?;

        if self.next.kind != TokenKind::RightParen {
            return Err(SyntaxError::UnclosedParenthesis.at(open));
        }
        Ok(Term::Pipeline(Box::new(pipeline)))
    }

    fn field(&self, token: Token) -> Field {
        Field {
            name: self.text(token).trim_start_matches('.').into(),
            span: token.span,
        }
    }

    fn variable(&self, token: Token) -> Variable {
        Variable {
            name: self.text(token).into(),
            span: token.span,
        }
    }

    /// Returns the term that a single token stands for.
    fn term_for(&mut self, token: Token) -> Result<Term, Error> {
        match (token.kind, self.text(token)) {
            (TokenKind::Dot | TokenKind::Field, _) => Ok(Term::Dot),
            (TokenKind::Number(number), _) => Ok(Term::Number(number)),
            (TokenKind::String, _) => self.unquote(token).map(Term::String),
            (TokenKind::Variable, name) if self.scope.is_declared(name) => {
                Ok(Term::Variable(self.variable(token)))
            }
            (TokenKind::Variable, name) => {
                Err(SyntaxError::UndefinedVariable { name: name.into() }.at(token.span))
            }
            (TokenKind::Word, "nil") => Ok(Term::Nil),
            (TokenKind::Word, "true") => Ok(Term::Bool(true)),
            (TokenKind::Word, "false") => Ok(Term::Bool(false)),
            (TokenKind::Word, word) if !KEYWORDS.contains(&word) => self.function_term(token),
            _ => Err(self.unexpected("a value")),
        }
    }

    fn function_term(&mut self, token: Token) -> Result<Term, Error> {
        let name = self.text(token);

        // An extra function replaces any of the library's that has the same name.
        if self
            .options
            .extra_functions
            .iter()
            .any(|extra| extra == name)
        {
            return Ok(Term::ExtraFunction(name.into()));
        }

        let function = self
            .find_function(name)
            .map_err(|error| error.at(token.span))?;
        self.mutates |= library::mutates(name);
        Ok(Term::Function(function))
    }

    fn find_function(&self, name: &str) -> Result<&'static Function, SyntaxError> {
        if self.options.without_sprig {
            return library::find_builtin(name)
                .ok_or_else(|| SyntaxError::NotBuiltinFunction { name: name.into() });
        }
        if let Some(function) = library::find_hermetic(name) {
            return Ok(function);
        }

        match library::non_hermetic().find(|function| function.name == name) {
            Some(function) if self.options.non_hermetic => Ok(function),
            Some(_) => Err(SyntaxError::NonHermeticFunction { name: name.into() }),
            None => Err(SyntaxError::UndefinedFunction { name: name.into() }),
        }
    }
}

/// Returns whether an operand can be neither called nor followed by a field.
///
/// Go counts a bare dot among these.
fn is_constant(operand: &Operand) -> bool {
    operand.fields.is_empty()
        && matches!(
            operand.term,
            Term::Dot | Term::Nil | Term::Bool(_) | Term::Number(_) | Term::String(_)
        )
}
