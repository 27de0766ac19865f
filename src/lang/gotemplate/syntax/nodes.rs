//! Parses text, actions and control structures.

use std::mem;

use super::error::SyntaxError;
use super::lexer::{Token, TokenKind};
use super::parser::Parser;
use crate::lang::gotemplate::ast::{Arm, Conditional, Definition, Include, Node, NodeKind, Range};
use crate::lang::gotemplate::error::{Error, Excerpt};
use crate::text::Span;
use crate::value::Text;

impl Parser<'_> {
    /// Parses the whole template.
    pub fn parse_root(&mut self) -> Result<Vec<Node>, Error> {
        let nodes = self.parse_nodes()?;

        if self.next.kind != TokenKind::Eof {
            let keyword = self.excerpt(self.next);
            return Err(SyntaxError::UnmatchedKeyword { keyword }.at(self.next.span));
        }
        Ok(nodes)
    }

    /// Parses nodes until the text ends, or until the word `else` or `end` is next.
    fn parse_nodes(&mut self) -> Result<Vec<Node>, Error> {
        let mut nodes = Vec::new();

        while self.next.kind != TokenKind::Eof {
            // Between actions, a token is either text or a left delimiter.
            let token = self.advance()?;

            if token.kind == TokenKind::Text {
                let kind = NodeKind::Text(self.text(token).into());
                nodes.push(Node {
                    span: token.span,
                    kind,
                });
            } else if self.is_at_word("else") || self.is_at_word("end") {
                break;
            } else if self.is_at_word("define") {
                self.parse_define()?;
            } else {
                let kind = self.parse_action()?;
                let span = token.span.to(self.expect_close()?);
                nodes.push(Node { span, kind });
            }
        }
        Ok(nodes)
    }

    /// Parses an action or a whole control structure, and leaves its last right delimiter next.
    fn parse_action(&mut self) -> Result<NodeKind, Error> {
        match self.text(self.next) {
            "if" => self.parse_conditional().map(NodeKind::If),
            "with" => self.parse_conditional().map(NodeKind::With),
            "range" => self.parse_range().map(NodeKind::Range),
            "template" | "block" => self.parse_include().map(NodeKind::Include),
            "break" => self.parse_loop_control(NodeKind::Break),
            "continue" => self.parse_loop_control(NodeKind::Continue),
            _ => self.parse_pipeline().map(NodeKind::Action),
        }
    }

    fn parse_loop_control(&mut self, kind: NodeKind) -> Result<NodeKind, Error> {
        if !self.scope.in_range {
            let keyword = self.excerpt(self.next);
            return Err(SyntaxError::OutsideRange { keyword }.at(self.next.span));
        }
        self.advance()?;
        Ok(kind)
    }

    /// Parses from the right delimiter of the action that opens a body, up to its `else` or `end`.
    fn parse_body(&mut self, keyword: Token) -> Result<Vec<Node>, Error> {
        self.expect_close()?;
        let nodes = self.nested(keyword.span, Self::parse_nodes)?;

        if self.next.kind == TokenKind::Eof {
            let error = SyntaxError::MissingEnd {
                keyword: self.excerpt(keyword),
            };
            return Err(error.at(keyword.span));
        }
        Ok(nodes)
    }

    fn expect_end(&mut self) -> Result<(), Error> {
        if !self.eat_word("end")? {
            return Err(self.unexpected("`end`"));
        }
        Ok(())
    }

    fn parse_conditional(&mut self) -> Result<Conditional, Error> {
        let keyword = self.advance()?;
        let outer_variables = self.scope.variable_count();

        // The arms form a flat list, so a long chain of `else if` does not count as nesting.
        let mut arms = Vec::new();
        let mut otherwise = Vec::new();
        loop {
            let pipeline = self.parse_pipeline()?;
            let body = self.parse_body(keyword)?;
            arms.push(Arm { pipeline, body });

            if !self.eat_word("else")? {
                break;
            }
            // An `if` continues only with `else if`, and a `with` only with `else with`.
            if !self.eat_word(self.text(keyword))? {
                otherwise = self.parse_body(keyword)?;
                break;
            }
        }

        self.expect_end()?;
        self.scope.truncate(outer_variables);
        Ok(Conditional { arms, otherwise })
    }

    fn parse_range(&mut self) -> Result<Range, Error> {
        let keyword = self.advance()?;
        let outer_variables = self.scope.variable_count();
        let pipeline = self.parse_range_pipeline()?;

        // The `else` is not part of the loop, so `break` is not allowed there.
        let was_in_range = self.scope.in_range;
        self.scope.in_range = true;
        let body = self.parse_body(keyword)?;
        self.scope.in_range = was_in_range;

        let mut otherwise = Vec::new();
        if self.eat_word("else")? {
            otherwise = self.parse_body(keyword)?;
        }

        self.expect_end()?;
        self.scope.truncate(outer_variables);
        Ok(Range {
            pipeline,
            body,
            otherwise,
        })
    }

    fn parse_template_name(&mut self) -> Result<(Text, Span), Error> {
        if self.next.kind != TokenKind::String {
            return Err(self.unexpected("a template name in quotes"));
        }

        let name = self.unquote(self.next)?;
        let span = self.advance()?.span;
        Ok((name, span))
    }

    /// Parses `template`, or `block`, which both defines a template and calls it.
    fn parse_include(&mut self) -> Result<Include, Error> {
        let keyword = self.advance()?;
        let is_block = self.text(keyword) == "block";
        let (name, name_span) = self.parse_template_name()?;

        // Only `template` may leave out its argument.
        let mut argument = None;
        if is_block || self.next.kind != TokenKind::Close {
            argument = Some(self.parse_pipeline()?);
        }

        if is_block {
            self.parse_definition(keyword, name.clone(), name_span)?;
        }
        Ok(Include {
            name,
            name_span,
            argument,
        })
    }

    fn parse_define(&mut self) -> Result<(), Error> {
        if self.depth > 0 {
            return Err(SyntaxError::NestedDefine.at(self.next.span));
        }

        let keyword = self.advance()?;
        let (name, name_span) = self.parse_template_name()?;
        self.parse_definition(keyword, name, name_span)?;
        self.expect_close()?;
        Ok(())
    }

    /// Parses the body of a `define` or a `block`, and stores it under its name.
    fn parse_definition(
        &mut self,
        keyword: Token,
        name: Text,
        name_span: Span,
    ) -> Result<(), Error> {
        // A definition cannot see the variables around it.
        let outer_scope = mem::take(&mut self.scope);
        let body = self.parse_body(keyword)?;
        self.scope = outer_scope;
        self.expect_end()?;

        // Go allows a name to be defined again as long as one of the two bodies is blank.
        let earlier = self.definitions.get(&name);
        if earlier.is_none_or(|earlier| is_blank(&earlier.body)) {
            self.definitions
                .insert(name.clone(), Definition { name, body });
        } else if !is_blank(&body) {
            let name = Excerpt::new(&name);
            return Err(SyntaxError::DuplicateDefinition { name }.at(name_span));
        }
        Ok(())
    }
}

fn is_blank(body: &[Node]) -> bool {
    body.iter()
        .all(|node| matches!(&node.kind, NodeKind::Text(text) if text.trim().is_empty()))
}
