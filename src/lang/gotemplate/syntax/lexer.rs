//! Splits a template into tokens. Comments and trim markers are handled here, and leave no token.

use super::error::SyntaxError;
use super::number;
use crate::lang::gotemplate::ast::Number;
use crate::lang::gotemplate::error::{Error, Excerpt};
use crate::lang::gotemplate::text;
use crate::text::Span;

const SPACES: [char; 4] = [' ', '\t', '\r', '\n'];

/// A trim marker is a `-` and one space, as in `{{- ` and ` -}}`.
const TRIM_MARKER_LENGTH: usize = 2;

const COMMENT_OPEN: &str = "/*";
const COMMENT_CLOSE: &str = "*/";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    /// Text outside any action.
    Text,
    /// The left delimiter, which is usually `{{`.
    Open,
    /// The right delimiter, which is usually `}}`.
    Close,
    /// A keyword, `true`, `false`, `nil` or the name of a function.
    Word,
    Dot,
    /// `.name`
    Field,
    /// `$name`
    Variable,
    Number(Number),
    String,
    /// `:=`
    Declare,
    /// `=`
    Assign,
    Comma,
    Pipe,
    LeftParen,
    RightParen,
    Eof,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
    /// Whether white space comes before it, which tells `.a .b` from `.a.b`.
    pub after_space: bool,
}

impl Token {
    fn outside_action(kind: TokenKind, span: Span) -> Token {
        Token {
            kind,
            span,
            after_space: false,
        }
    }
}

/// A position in a template. It is cheap to copy, which is how the parser looks further ahead.
#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    source: &'a str,
    left_delimiter: &'a str,
    right_delimiter: &'a str,
    position: usize,
    /// The left delimiter of the action being read, or `None` between actions.
    open_action: Option<Span>,
}

impl<'a> Lexer<'a> {
    /// Makes a lexer. An empty delimiter means the default one.
    pub fn new(source: &'a str, left: &'a str, right: &'a str) -> Lexer<'a> {
        Lexer {
            source,
            left_delimiter: if left.is_empty() { "{{" } else { left },
            right_delimiter: if right.is_empty() { "}}" } else { right },
            position: 0,
            open_action: None,
        }
    }

    pub fn next_token(&mut self) -> Result<Token, Error> {
        match self.open_action {
            Some(open) => self.lex_inside_action(open),
            None => self.lex_outside_action(),
        }
    }

    fn rest(&self) -> &'a str {
        &self.source[self.position..]
    }

    fn span_from(&self, start: usize) -> Span {
        Span::new(start, self.position)
    }

    /// Consumes the next character if it is one of these ASCII ones, and returns whether it was.
    fn eat_any(&mut self, characters: &str) -> bool {
        let is_next = self.rest().starts_with(|next| characters.contains(next));
        if is_next {
            self.position += 1;
        }
        is_next
    }

    fn eat_while(&mut self, predicate: impl Fn(char) -> bool) {
        self.position = self.source.len() - self.rest().trim_start_matches(predicate).len();
    }

    fn lex_outside_action(&mut self) -> Result<Token, Error> {
        // The loop repeats only after a comment.
        loop {
            let start = self.position;
            if self.rest().is_empty() {
                return Ok(Token::outside_action(TokenKind::Eof, self.span_from(start)));
            }
            let Some((mut text, after)) = self.rest().split_once(self.left_delimiter) else {
                self.position = self.source.len();
                return Ok(Token::outside_action(
                    TokenKind::Text,
                    self.span_from(start),
                ));
            };
            self.position += text.len();

            // The space is required, because `{{-3}}` is a negative number.
            let trims = after
                .strip_prefix('-')
                .is_some_and(|rest| rest.starts_with(SPACES));
            if trims {
                text = text.trim_end_matches(SPACES);
            }
            if !text.is_empty() {
                let span = Span::new(start, start + text.len());
                return Ok(Token::outside_action(TokenKind::Text, span));
            }

            let open = Span::new(self.position, self.position + self.left_delimiter.len());
            self.position += self.left_delimiter.len();
            if trims {
                self.position += TRIM_MARKER_LENGTH;
            }

            if !self.rest().starts_with(COMMENT_OPEN) {
                self.open_action = Some(open);
                return Ok(Token::outside_action(TokenKind::Open, open));
            }
            self.skip_comment(open)?;
        }
    }

    /// Consumes a comment, and the right delimiter that must follow it.
    fn skip_comment(&mut self, open: Span) -> Result<(), Error> {
        self.position += COMMENT_OPEN.len();
        let Some(length) = self.rest().find(COMMENT_CLOSE) else {
            return Err(SyntaxError::UnclosedComment.at(open));
        };

        let close_start = self.position + length;
        self.position = close_start + COMMENT_CLOSE.len();

        if self.eat_right_delimiter().is_none() {
            let delimiter = Excerpt::new(self.right_delimiter);
            return Err(SyntaxError::TextAfterComment { delimiter }.at(self.span_from(close_start)));
        }
        Ok(())
    }

    /// Consumes the right delimiter if it is next, and the white space that it trims.
    fn eat_right_delimiter(&mut self) -> Option<Span> {
        let after_marker = self
            .rest()
            .strip_prefix(SPACES)
            .and_then(|rest| rest.strip_prefix('-'));
        let trims = after_marker.is_some_and(|rest| rest.starts_with(self.right_delimiter));

        if trims {
            self.position += TRIM_MARKER_LENGTH;
        } else if !self.rest().starts_with(self.right_delimiter) {
            return None;
        }

        let span = Span::new(self.position, self.position + self.right_delimiter.len());
        self.position += self.right_delimiter.len();
        if trims {
            self.eat_while(|character| SPACES.contains(&character));
        }

        self.open_action = None;
        Some(span)
    }

    fn lex_inside_action(&mut self, open: Span) -> Result<Token, Error> {
        // Spaces are skipped one at a time, because the last may be the start of a trim marker.
        let mut after_space = false;
        loop {
            if let Some(span) = self.eat_right_delimiter() {
                let kind = TokenKind::Close;
                return Ok(Token {
                    kind,
                    span,
                    after_space,
                });
            }
            if !self.eat_any(" \t\r\n") {
                break;
            }
            after_space = true;
        }

        let start = self.position;
        let Some(first) = self.rest().chars().next() else {
            let delimiter = Excerpt::new(self.right_delimiter);
            return Err(SyntaxError::UnclosedAction { delimiter }.at(open));
        };
        self.position += first.len_utf8();

        let kind = self.lex_rest_of_token(start, first)?;
        let span = self.span_from(start);
        Ok(Token {
            kind,
            span,
            after_space,
        })
    }

    /// Consumes the rest of the token whose `first` character, at `start`, has been consumed.
    fn lex_rest_of_token(&mut self, start: usize, first: char) -> Result<TokenKind, Error> {
        let kind = match first {
            '=' => TokenKind::Assign,
            ':' if self.eat_any("=") => TokenKind::Declare,
            ',' => TokenKind::Comma,
            '|' => TokenKind::Pipe,
            '(' => TokenKind::LeftParen,
            ')' => TokenKind::RightParen,
            '"' | '`' => {
                self.eat_quoted(start, first)?;
                TokenKind::String
            }
            '\'' => TokenKind::Number(self.lex_character(start)?),
            '$' => {
                self.eat_name()?;
                TokenKind::Variable
            }
            '.' if !self.rest().starts_with(|next: char| next.is_ascii_digit()) => {
                self.eat_name()?;
                if self.position == start + 1 {
                    TokenKind::Dot
                } else {
                    TokenKind::Field
                }
            }
            '.' | '+' | '-' | '0'..='9' => TokenKind::Number(self.lex_number(start)?),
            _ if text::is_word(first) => {
                self.eat_name()?;
                TokenKind::Word
            }
            character => {
                let error = SyntaxError::UnexpectedCharacter { character };
                return Err(error.at(self.span_from(start)));
            }
        };
        Ok(kind)
    }

    /// Consumes the rest of a name, and checks that what follows may end one.
    fn eat_name(&mut self) -> Result<(), Error> {
        self.eat_while(text::is_word);

        let Some(next) = self.rest().chars().next() else {
            return Ok(());
        };
        if " \t\r\n.,|:()".contains(next) || self.rest().starts_with(self.right_delimiter) {
            return Ok(());
        }

        let error = match next {
            '-' => SyntaxError::DashInName,
            character => SyntaxError::UnexpectedCharacter { character },
        };
        Err(error.at(Span::new(self.position, self.position + next.len_utf8())))
    }

    /// Consumes the rest of a literal, including its closing quote.
    fn eat_quoted(&mut self, start: usize, quote: char) -> Result<(), Error> {
        // Only a raw string may span lines, and it has no escapes.
        let is_raw = quote == '`';
        let mut is_escaped = false;

        for (offset, character) in self.rest().char_indices() {
            if character == '\n' && !is_raw {
                break;
            }
            if character == quote && !is_escaped {
                self.position += offset + 1;
                return Ok(());
            }
            is_escaped = character == '\\' && !is_raw && !is_escaped;
        }
        Err(SyntaxError::UnclosedQuote.at(self.span_from(start)))
    }

    fn lex_character(&mut self, start: usize) -> Result<Number, Error> {
        self.eat_quoted(start, '\'')?;

        let span = self.span_from(start);
        number::parse_character(&self.source[span.range()])
            .ok_or_else(|| SyntaxError::InvalidCharacterLiteral.at(span))
    }

    fn lex_number(&mut self, start: usize) -> Result<Number, Error> {
        self.position = start;
        self.eat_numeral();
        let first = &self.source[start..self.position];

        // A sign with no space before it starts the second half of a complex number, as in `1+2i`.
        let number = if self.rest().starts_with(['+', '-']) {
            let second_start = self.position;
            self.eat_numeral();
            number::parse_complex(first, &self.source[second_start..self.position])
        } else {
            number::parse(first)
        };

        if let Some(number) = number
            && !self.rest().starts_with(text::is_word)
        {
            return Ok(number);
        }

        // The error covers any letters that are attached, as in `10px`.
        self.eat_while(text::is_word);
        let span = self.span_from(start);
        let literal = Excerpt::new(&self.source[span.range()]);
        Err(SyntaxError::InvalidNumber { literal }.at(span))
    }

    /// Consumes whatever looks like a number. Whether it is one is decided when it is parsed.
    fn eat_numeral(&mut self) {
        self.eat_any("+-");
        let radix = self.eat_radix_prefix();

        self.eat_digits(radix);
        if self.eat_any(".") {
            self.eat_digits(radix);
        }

        let exponent_letters = match radix {
            10 => "eE",
            16 => "pP",
            _ => "",
        };
        if self.eat_any(exponent_letters) {
            self.eat_any("+-");
            self.eat_digits(10);
        }
        self.eat_any("i");
    }

    fn eat_radix_prefix(&mut self) -> u32 {
        if !self.eat_any("0") {
            10
        } else if self.eat_any("xX") {
            16
        } else if self.eat_any("oO") {
            8
        } else if self.eat_any("bB") {
            2
        } else {
            10
        }
    }

    fn eat_digits(&mut self, radix: u32) {
        self.eat_while(|character| character == '_' || character.is_digit(radix));
    }
}
