//! The parser. It refuses what Go refuses, and nesting deeper than [`limits::DEPTH`].

mod lexer;
mod nodes;
mod number;
mod pipeline;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::ast::{Definition, Template};
use super::error::{Error, ErrorKind, cite};
use super::{library, strconv};
use crate::limits;
use crate::text::Span;
use crate::value::Text;
use lexer::{Kind, Lexer, Token};

/// The default is Go's own functions and sprig's hermetic ones, between `{{` and `}}`.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The left and right delimiter. An empty one stands for the usual one.
    pub delimiters: (String, String),
    /// Also accept the sprig functions that read the clock, the environment or chance. They parse but do not run.
    pub non_hermetic: bool,
    /// Only Go's own functions, with its `slice`, which takes a string too.
    pub without_sprig: bool,
    /// Further function names that parse but do not run.
    pub extra_functions: Vec<String>,
}

impl Options {
    /// Every function that a template may name, sorted.
    pub fn function_names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = library::functions(self.non_hermetic)
            .map(|function| function.name)
            .collect();
        names.extend(self.extra_functions.iter().map(String::as_str));
        names.sort_unstable();
        names.dedup();
        names
    }
}

pub fn parse(text: &str, options: &Options) -> Result<Template, Error> {
    let (left, right) = &options.delimiters;
    let mut lexer = Lexer::new(
        text,
        if left.is_empty() { "{{" } else { left },
        if right.is_empty() { "}}" } else { right },
    );
    let mut parser = Parser {
        source: text,
        options,
        next: lexer.token()?,
        lexer,
        depth: 0,
        scope: Declarations::default(),
        definitions: BTreeMap::new(),
        mutates: false,
    };
    let root = parser.root()?;
    Ok(Template {
        root,
        definitions: parser.definitions.into_values().collect(),
        mutates: parser.mutates,
    })
}

struct Parser<'a> {
    source: &'a str,
    options: &'a Options,
    lexer: Lexer<'a>,
    next: Token,
    depth: usize,
    scope: Declarations<'a>,
    definitions: BTreeMap<Text, Definition>,
    mutates: bool,
}

/// What a template body may refer to. A definition starts with an empty one.
#[derive(Default)]
struct Declarations<'a> {
    variables: FxHashSet<&'a str>,
    /// The same names, in the order of their first declaration.
    declared: Vec<&'a str>,
    in_range: bool,
}

impl<'a> Declarations<'a> {
    fn declare(&mut self, name: &'a str) {
        if self.variables.insert(name) {
            self.declared.push(name);
        }
    }

    fn forget_since(&mut self, mark: usize) {
        for name in self.declared.drain(mark..) {
            self.variables.remove(name);
        }
    }
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Result<Token, Error> {
        Ok(std::mem::replace(&mut self.next, self.lexer.token()?))
    }

    fn text(&self, token: Token) -> &'a str {
        &self.source[token.span.range()]
    }

    fn at_word(&self, word: &str) -> bool {
        self.next.kind == Kind::Word && self.text(self.next) == word
    }

    fn unexpected(&self, wanted: &str) -> Error {
        Error::syntax(
            self.next.span,
            format!("expected {wanted}, found {}", cite(self.text(self.next))),
        )
    }

    fn close(&mut self) -> Result<Span, Error> {
        if self.next.kind != Kind::Close {
            return Err(self.unexpected("the end of the action"));
        }
        Ok(self.advance()?.span)
    }

    fn string(&self, token: Token) -> Result<Text, Error> {
        let invalid = || {
            Error::syntax(
                token.span,
                "the string has a backslash escape that Go does not know",
            )
        };
        strconv::unquote(self.text(token))
            .map(Text::from)
            .ok_or_else(invalid)
    }

    fn nested<T>(
        &mut self,
        span: Span,
        parse: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.depth == limits::DEPTH {
            let message = format!("the template nests more than {} levels deep", limits::DEPTH);
            return Err(Error::new(ErrorKind::Limit, span, message));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }
}
