//! Pipelines, commands and operands.

use super::Parser;
use super::lexer::{Kind, Token};
use crate::lang::gotemplate::ast::{Command, Field, Operand, Pipeline, Term, Variable};
use crate::lang::gotemplate::error::{Error, ErrorKind, cite};
use crate::lang::gotemplate::library;

const KEYWORDS: [&str; 10] = [
    "block", "break", "continue", "define", "else", "end", "if", "range", "template", "with",
];

impl Parser<'_> {
    pub(super) fn pipeline(&mut self) -> Result<Pipeline, Error> {
        self.pipeline_after(Vec::new())
    }

    /// Only `range` may name two variables.
    pub(super) fn range_pipeline(&mut self) -> Result<Pipeline, Error> {
        if self.after_variable()? != Some(Kind::Comma) {
            return self.pipeline();
        }
        let key = self.declaration()?;
        if self.next.kind != Kind::Variable {
            return Err(self.unexpected("a second variable"));
        }
        self.pipeline_after(vec![key])
    }

    /// If a variable is next, the kind of the token that follows it.
    fn after_variable(&self) -> Result<Option<Kind>, Error> {
        let mut lexer = self.lexer;
        if self.next.kind == Kind::Variable {
            Ok(Some(lexer.token()?.kind))
        } else {
            Ok(None)
        }
    }

    /// Takes a variable and the `,`, `=` or `:=` after it. Go checks the target of `=` only when it runs.
    fn declaration(&mut self) -> Result<Variable, Error> {
        let token = self.advance()?;
        self.advance()?;
        self.scope.declare(self.text(token));
        Ok(Variable {
            name: self.text(token).into(),
            span: token.span,
        })
    }

    fn pipeline_after(&mut self, mut variables: Vec<Variable>) -> Result<Pipeline, Error> {
        let mut span = variables
            .first()
            .map_or(self.next.span, |variable| variable.span);
        let operator = self.after_variable()?;
        match operator {
            Some(Kind::Assign | Kind::Declare) => variables.push(self.declaration()?),
            Some(Kind::Comma) => {
                return Err(Error::syntax(
                    self.next.span,
                    "too many variables: `range` takes two, all else one",
                ));
            }
            _ => {}
        }
        let mut commands = Vec::with_capacity(1);
        loop {
            let command = self.command()?;
            if !commands.is_empty() && is_constant(&command.head) {
                let message = format!(
                    "cannot pipe into {}",
                    cite(&self.source[command.head.span.range()])
                );
                return Err(Error::syntax(command.head.span, message));
            }
            span = span.to(command.span);
            commands.push(command);
            if self.next.kind == Kind::Pipe {
                self.advance()?;
            }
            if matches!(self.next.kind, Kind::Close | Kind::RightParen) {
                return Ok(Pipeline {
                    span,
                    variables,
                    assigns: operator == Some(Kind::Assign),
                    commands,
                });
            }
        }
    }

    fn command(&mut self) -> Result<Command, Error> {
        let head = self.operand()?;
        let mut arguments: Vec<Operand> = Vec::new();
        while !matches!(self.next.kind, Kind::Close | Kind::RightParen | Kind::Pipe) {
            if !self.next.spaced {
                return Err(self.unexpected("a space between arguments"));
            }
            arguments.push(self.operand()?);
        }
        Ok(Command {
            span: arguments
                .last()
                .map_or(head.span, |last| head.span.to(last.span)),
            head,
            arguments,
        })
    }

    fn operand(&mut self) -> Result<Operand, Error> {
        let first = self.next;
        let term = if first.kind == Kind::LeftParen {
            self.parenthesised()?
        } else {
            self.term(first)?
        };
        let last = self.advance()?;
        let mut operand = Operand {
            span: first.span.to(last.span),
            term,
            fields: Vec::new(),
        };
        if first.kind == Kind::Field {
            operand.fields.push(self.field(first));
        }
        while self.next.kind == Kind::Field && !self.next.spaced {
            if is_constant(&operand) {
                return Err(Error::syntax(
                    self.next.span,
                    format!("a field cannot follow {}", cite(self.text(first))),
                ));
            }
            let token = self.advance()?;
            operand.span = operand.span.to(token.span);
            operand.fields.push(self.field(token));
        }
        Ok(operand)
    }

    fn field(&self, token: Token) -> Field {
        Field {
            name: self.text(token)[1..].into(),
            span: token.span,
        }
    }

    /// Leaves the closing parenthesis next.
    fn parenthesised(&mut self) -> Result<Term, Error> {
        let open = self.advance()?.span;
        let pipeline = self.nested(open, Self::pipeline)?;
        if self.next.kind != Kind::RightParen {
            return Err(Error::syntax(open, "the parenthesis is never closed"));
        }
        Ok(Term::Pipeline(Box::new(pipeline)))
    }

    fn term(&mut self, token: Token) -> Result<Term, Error> {
        let text = self.text(token);
        Ok(match (token.kind, text) {
            (Kind::Dot | Kind::Field, _) => Term::Dot,
            (Kind::Number(number), _) => Term::Number(number),
            (Kind::String, _) => Term::String(self.string(token)?),
            (Kind::Variable, _) if text == "$" || self.scope.variables.contains(text) => {
                Term::Variable(Variable {
                    name: text.into(),
                    span: token.span,
                })
            }
            (Kind::Variable, _) => {
                let message = format!("variable {} is not declared", cite(text));
                return Err(Error::new(
                    ErrorKind::UndefinedVariable(text.into()),
                    token.span,
                    message,
                ));
            }
            (Kind::Word, "nil") => Term::Nil,
            (Kind::Word, "true" | "false") => Term::Bool(text == "true"),
            (Kind::Word, _) if !KEYWORDS.contains(&text) => self.function(token)?,
            _ => return Err(self.unexpected("a value")),
        })
    }

    fn function(&mut self, token: Token) -> Result<Term, Error> {
        let name = self.text(token);
        if self
            .options
            .extra_functions
            .iter()
            .any(|extra| extra == name)
        {
            return Ok(Term::ExtraFunction(name.into()));
        }
        if self.options.without_sprig {
            let message = format!(
                "function {} is not one of Go's own, and sprig's are not available here",
                cite(name)
            );
            let unknown =
                || Error::new(ErrorKind::UnknownFunction(name.into()), token.span, message);
            return library::find_in_go(name)
                .map(Term::Function)
                .ok_or_else(unknown);
        }
        self.mutates |= library::mutates(name);
        library::find(name, self.options.non_hermetic).map(Term::Function).ok_or_else(|| {
            let message = match library::find(name, true) {
                Some(_) => format!("function `{name}` is not available: it is not one of sprig's hermetic functions"),
                None => format!("function {} is not defined", cite(name)),
            };
            Error::new(ErrorKind::UnknownFunction(name.into()), token.span, message)
        })
    }
}

/// Go counts a bare dot among the things that can be neither called nor followed by a field.
fn is_constant(operand: &Operand) -> bool {
    operand.fields.is_empty()
        && matches!(
            operand.term,
            Term::Dot | Term::Nil | Term::Bool(_) | Term::Number(_) | Term::String(_)
        )
}
