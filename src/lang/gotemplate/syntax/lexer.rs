//! Cuts a template into tokens. Comments and trim markers end here.

use super::number;
use crate::lang::gotemplate::ast::Number;
use crate::lang::gotemplate::error::{Error, cite};
use crate::lang::gotemplate::text;
use crate::text::Span;

const SPACES: [char; 4] = [' ', '\t', '\r', '\n'];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Text,
    Open,
    Close,
    /// A keyword, `true`, `false`, `nil` or the name of a function.
    Word,
    Dot,
    Field,
    Variable,
    Number(Number),
    String,
    Declare,
    Assign,
    Comma,
    Pipe,
    LeftParen,
    RightParen,
    Eof,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
    /// Whether white space parts it from the token before.
    pub spaced: bool,
}

/// Cheap to copy, which is how the parser looks further ahead.
#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    source: &'a str,
    left: &'a str,
    right: &'a str,
    position: usize,
    /// The opening delimiter of the action being read.
    action: Option<Span>,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a str, left: &'a str, right: &'a str) -> Lexer<'a> {
        Lexer {
            source,
            left,
            right,
            position: 0,
            action: None,
        }
    }

    pub fn token(&mut self) -> Result<Token, Error> {
        match self.action {
            Some(open) => self.inside_action(open),
            None => self.outside_action(),
        }
    }

    fn rest(&self) -> &'a str {
        &self.source[self.position..]
    }

    fn since(&self, start: usize) -> Span {
        Span::new(start, self.position)
    }

    fn eat(&mut self, any_of: &str) -> bool {
        let found = self
            .rest()
            .starts_with(|character| any_of.contains(character));
        self.position += usize::from(found);
        found
    }

    fn eat_while(&mut self, wanted: impl Fn(char) -> bool) {
        self.position = self.source.len() - self.rest().trim_start_matches(wanted).len();
    }

    fn outside_action(&mut self) -> Result<Token, Error> {
        let token = |kind, span| {
            Ok(Token {
                kind,
                span,
                spaced: false,
            })
        };
        loop {
            let start = self.position;
            let Some((before, after)) = self.rest().split_once(self.left) else {
                self.position = self.source.len();
                return token(
                    if start == self.position {
                        Kind::Eof
                    } else {
                        Kind::Text
                    },
                    self.since(start),
                );
            };
            let trims = after
                .strip_prefix('-')
                .is_some_and(|after| after.starts_with(SPACES));
            let kept = if trims {
                before.trim_end_matches(SPACES)
            } else {
                before
            };
            self.position += before.len();
            if !kept.is_empty() {
                return token(Kind::Text, Span::new(start, start + kept.len()));
            }
            let open = Span::new(self.position, self.position + self.left.len());
            self.position += self.left.len() + if trims { 2 } else { 0 };
            if !self.rest().starts_with("/*") {
                self.action = Some(open);
                return token(Kind::Open, open);
            }
            self.comment(open)?;
        }
    }

    fn comment(&mut self, open: Span) -> Result<(), Error> {
        let length = self.rest()[2..]
            .find("*/")
            .ok_or_else(|| Error::syntax(open, "the comment is never closed"))?;
        self.position += length + 4;
        let end = self.since(self.position - 2);
        let closed = self.close().map(drop);
        closed.ok_or_else(|| {
            Error::syntax(
                end,
                format!("{} must come directly after `*/`", cite(self.right)),
            )
        })
    }

    /// Takes the closing delimiter, if it is next, and the white space that it trims.
    fn close(&mut self) -> Option<Span> {
        let after_marker = self
            .rest()
            .strip_prefix(SPACES)
            .and_then(|rest| rest.strip_prefix('-'));
        let trims = after_marker.is_some_and(|rest| rest.starts_with(self.right));
        if !trims && !self.rest().starts_with(self.right) {
            return None;
        }
        self.position += self.right.len() + if trims { 2 } else { 0 };
        let span = self.since(self.position - self.right.len());
        if trims {
            self.eat_while(|character| SPACES.contains(&character));
        }
        self.action = None;
        Some(span)
    }

    fn inside_action(&mut self, open: Span) -> Result<Token, Error> {
        let mut spaced = false;
        loop {
            if let Some(span) = self.close() {
                return Ok(Token {
                    kind: Kind::Close,
                    span,
                    spaced,
                });
            }
            if !self.eat(" \t\r\n") {
                break;
            }
            spaced = true;
        }
        let start = self.position;
        let Some(first) = self.rest().chars().next() else {
            return Err(Error::syntax(
                open,
                format!("the action is never closed with {}", cite(self.right)),
            ));
        };
        self.position += first.len_utf8();
        let kind = match first {
            '=' => Kind::Assign,
            ':' if self.eat("=") => Kind::Declare,
            ',' => Kind::Comma,
            '|' => Kind::Pipe,
            '(' => Kind::LeftParen,
            ')' => Kind::RightParen,
            '"' | '`' => self.quoted(start, first).map(|()| Kind::String)?,
            '\'' => self.character(start)?,
            '$' => self.name().map(|()| Kind::Variable)?,
            '.' if !self.rest().starts_with(|next: char| next.is_ascii_digit()) => {
                self.name()?;
                if self.position == start + 1 {
                    Kind::Dot
                } else {
                    Kind::Field
                }
            }
            '.' | '+' | '-' | '0'..='9' => self.number(start)?,
            _ if text::is_word(first) => self.name().map(|()| Kind::Word)?,
            _ => return Err(self.stray(start, first)),
        };
        Ok(Token {
            kind,
            span: self.since(start),
            spaced,
        })
    }

    fn stray(&self, start: usize, character: char) -> Error {
        let span = Span::new(start, start + character.len_utf8());
        Error::syntax(
            span,
            format!("unexpected `{}` in an action", character.escape_debug()),
        )
    }

    fn name(&mut self) -> Result<(), Error> {
        self.eat_while(text::is_word);
        match self.rest().chars().next() {
            Some(next)
                if !" \t\r\n.,|:()".contains(next) && !self.rest().starts_with(self.right) =>
            {
                let mut error = self.stray(self.position, next);
                if next == '-' {
                    error.message = "a name cannot hold `-`; read such a key with `index`".into();
                }
                Err(error)
            }
            _ => Ok(()),
        }
    }

    fn quoted(&mut self, start: usize, quote: char) -> Result<(), Error> {
        let raw = quote == '`';
        let mut escaped = false;
        for (offset, character) in self
            .rest()
            .char_indices()
            .take_while(|(_, character)| raw || *character != '\n')
        {
            if character == quote && !escaped {
                self.position += offset + 1;
                return Ok(());
            }
            escaped = !raw && !escaped && character == '\\';
        }
        Err(Error::syntax(
            self.since(start),
            "the quote is never closed",
        ))
    }

    fn character(&mut self, start: usize) -> Result<Kind, Error> {
        self.quoted(start, '\'')?;
        let message = "single quotes hold one character; a string takes double quotes";
        let number = number::character(&self.source[start..self.position]);
        number
            .map(Kind::Number)
            .ok_or_else(|| Error::syntax(self.since(start), message))
    }

    fn number(&mut self, start: usize) -> Result<Kind, Error> {
        self.position = start;
        self.numeral();
        let split = self.position - start;
        let is_complex = self.rest().starts_with(['+', '-']);
        if is_complex {
            self.numeral();
        }
        let end = self.position;
        self.eat_while(text::is_word);
        let literal = &self.source[start..self.position];
        let number = if is_complex {
            number::complex(literal, split)
        } else {
            number::plain(literal)
        };
        let invalid = || {
            Error::syntax(
                self.since(start),
                format!("{} is not a valid number", cite(literal)),
            )
        };
        number
            .filter(|_| end == self.position)
            .map(Kind::Number)
            .ok_or_else(invalid)
    }

    fn numeral(&mut self) {
        self.eat("+-");
        let prefixes = [("xX", 16, "pP"), ("oO", 8, ""), ("bB", 2, "")];
        let prefix = if self.eat("0") {
            prefixes.into_iter().find(|(letters, ..)| self.eat(letters))
        } else {
            None
        };
        let (_, radix, exponent) = prefix.unwrap_or(("", 10, "eE"));
        let digit = |radix| move |character: char| character == '_' || character.is_digit(radix);
        self.eat_while(digit(radix));
        if self.eat(".") {
            self.eat_while(digit(radix));
        }
        if self.eat(exponent) {
            self.eat("+-");
            self.eat_while(digit(10));
        }
        self.eat("i");
    }
}
