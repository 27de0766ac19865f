//! Text, actions and control structures.

use super::Parser;
use super::lexer::{Kind, Token};
use crate::lang::gotemplate::ast::{Arm, Conditional, Definition, Include, Node, NodeKind, Range};
use crate::lang::gotemplate::error::{Error, cite};
use crate::text::Span;
use crate::value::Text;

impl Parser<'_> {
    pub(super) fn root(&mut self) -> Result<Vec<Node>, Error> {
        let nodes = self.nodes()?;
        if self.next.kind == Kind::Eof {
            return Ok(nodes);
        }
        let message = format!(
            "{} belongs to no `if`, `with` or `range`",
            cite(self.text(self.next))
        );
        Err(Error::syntax(self.next.span, message))
    }

    /// Stops at the end of the text, or with the word `else` or `end` next.
    fn nodes(&mut self) -> Result<Vec<Node>, Error> {
        let mut nodes = Vec::new();
        while self.next.kind != Kind::Eof {
            let token = self.advance()?;
            if token.kind == Kind::Text {
                nodes.push(Node {
                    span: token.span,
                    kind: NodeKind::Text(self.text(token).into()),
                });
            } else if self.at_word("else") || self.at_word("end") {
                break;
            } else if self.at_word("define") {
                self.define()?;
            } else {
                let kind = self.action()?;
                nodes.push(Node {
                    span: token.span.to(self.close()?),
                    kind,
                });
            }
        }
        Ok(nodes)
    }

    /// Reads up to the last closing delimiter of the node.
    fn action(&mut self) -> Result<NodeKind, Error> {
        let keyword = self.next;
        match self.text(keyword) {
            "if" => self.conditional().map(NodeKind::If),
            "with" => self.conditional().map(NodeKind::With),
            "range" => self.range().map(NodeKind::Range),
            "template" | "block" => self.include().map(NodeKind::Include),
            word @ ("break" | "continue") if !self.scope.in_range => Err(Error::syntax(
                keyword.span,
                format!("`{word}` is outside any `range`"),
            )),
            "break" => self.advance().map(|_| NodeKind::Break),
            "continue" => self.advance().map(|_| NodeKind::Continue),
            _ => self.pipeline().map(NodeKind::Action),
        }
    }

    /// From the closing delimiter of the action that opens a body to its `else` or `end`.
    fn body(&mut self, keyword: Token) -> Result<Vec<Node>, Error> {
        self.close()?;
        let nodes = self.nested(keyword.span, Self::nodes)?;
        if self.next.kind == Kind::Eof {
            return Err(Error::syntax(
                keyword.span,
                format!("{} has no `end`", cite(self.text(keyword))),
            ));
        }
        Ok(nodes)
    }

    fn take_word(&mut self, word: &str) -> Result<bool, Error> {
        if self.at_word(word) {
            self.advance().map(|_| true)
        } else {
            Ok(false)
        }
    }

    fn end(&mut self) -> Result<(), Error> {
        if self.take_word("end")? {
            Ok(())
        } else {
            Err(self.unexpected("`end`"))
        }
    }

    fn conditional(&mut self) -> Result<Conditional, Error> {
        let keyword = self.advance()?;
        let mark = self.scope.declared.len();
        let mut arms = Vec::new();
        let otherwise = loop {
            arms.push(Arm {
                pipeline: self.pipeline()?,
                body: self.body(keyword)?,
            });
            if !self.take_word("else")? {
                break Vec::new();
            }
            if !self.take_word(self.text(keyword))? {
                break self.body(keyword)?;
            }
        };
        self.end()?;
        self.scope.forget_since(mark);
        Ok(Conditional { arms, otherwise })
    }

    fn range(&mut self) -> Result<Range, Error> {
        let keyword = self.advance()?;
        let mark = self.scope.declared.len();
        let pipeline = self.range_pipeline()?;
        let was_in_range = std::mem::replace(&mut self.scope.in_range, true);
        let body = self.body(keyword)?;
        self.scope.in_range = was_in_range;
        let otherwise = if self.take_word("else")? {
            self.body(keyword)?
        } else {
            Vec::new()
        };
        self.end()?;
        self.scope.forget_since(mark);
        Ok(Range {
            pipeline,
            body,
            otherwise,
        })
    }

    fn template_name(&mut self) -> Result<(Text, Span), Error> {
        if self.next.kind != Kind::String {
            return Err(self.unexpected("a template name in quotes"));
        }
        Ok((self.string(self.next)?, self.advance()?.span))
    }

    fn include(&mut self) -> Result<Include, Error> {
        let keyword = self.advance()?;
        let is_block = self.text(keyword) == "block";
        let (name, name_span) = self.template_name()?;
        let argument = if is_block || self.next.kind != Kind::Close {
            Some(self.pipeline()?)
        } else {
            None
        };
        if is_block {
            self.definition(keyword, name.clone(), name_span)?;
        }
        Ok(Include {
            name,
            name_span,
            argument,
        })
    }

    fn define(&mut self) -> Result<(), Error> {
        if self.depth > 0 {
            return Err(Error::syntax(
                self.next.span,
                "`define` is allowed only at the top level",
            ));
        }
        let keyword = self.advance()?;
        let (name, name_span) = self.template_name()?;
        self.definition(keyword, name, name_span)?;
        self.close().map(drop)
    }

    fn definition(&mut self, keyword: Token, name: Text, name_span: Span) -> Result<(), Error> {
        let outer = std::mem::take(&mut self.scope);
        let body = self.body(keyword)?;
        self.scope = outer;
        self.end()?;
        if self
            .definitions
            .get(&name)
            .is_none_or(|earlier| is_blank(&earlier.body))
        {
            self.definitions
                .insert(name.clone(), Definition { name, body });
        } else if !is_blank(&body) {
            return Err(Error::syntax(
                name_span,
                format!("template {} is defined twice", cite(&name)),
            ));
        }
        Ok(())
    }
}

fn is_blank(body: &[Node]) -> bool {
    body.iter()
        .all(|node| matches!(&node.kind, NodeKind::Text(text) if text.trim().is_empty()))
}
