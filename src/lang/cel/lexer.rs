//! Splits the text of an expression into tokens for the parser.

use super::syntax_error::{SyntaxError, SyntaxProblem};
use super::value::CelValue;
use crate::text::Span;
use crate::value::Text;

/// Operators and punctuation. A symbol comes before any shorter one that it starts with.
const SYMBOLS: [&str; 24] = [
    "&&", "||", "==", "!=", "<=", ">=", "<", ">", "!", "+", "-", "*", "/", "%", "?", ":", ".", ",",
    "(", ")", "[", "]", "{", "}",
];

/// What may precede a quote, in either case: `r` for a raw string and `b` for bytes.
const STRING_PREFIXES: [&str; 5] = ["", "r", "b", "br", "rb"];

/// The smallest unit of syntax.
#[derive(Clone, Debug)]
pub(super) enum Token {
    /// An identifier or a keyword.
    Word(Text),
    /// A field name in backticks.
    QuotedWord(Text),
    /// An integer without its sign. The parser checks the range, which depends on the sign.
    Integer(u64),
    Literal(CelValue),
    Symbol(&'static str),
    /// What the parser sees after the last token.
    End,
}

/// The token at the start of a text, and its length in bytes.
type Lexed = Result<(Token, usize), SyntaxProblem>;

/// Returns the tokens of `text` with their spans, skipping white space and comments.
pub(super) fn tokenize(text: &str) -> Result<Vec<(Token, Span)>, SyntaxError> {
    let mut tokens = Vec::new();
    let mut offset = 0;
    while let Some(first) = text[offset..].chars().next() {
        let rest = &text[offset..];
        if first.is_ascii_whitespace() {
            offset += 1;
        } else if rest.starts_with("//") {
            offset += rest.find('\n').unwrap_or(rest.len());
        } else {
            let first_span = Span::new(offset, offset + first.len_utf8());
            let (token, length) =
                lex_token(rest, first).map_err(|problem| problem.at(first_span))?;
            tokens.push((token, Span::new(offset, offset + length)));
            offset += length;
        }
    }
    Ok(tokens)
}

/// Counts the bytes at the start of `text` that pass `test`.
fn count_leading(text: &str, test: impl Fn(&u8) -> bool) -> usize {
    text.bytes().take_while(test).count()
}

fn lex_token(text: &str, first: char) -> Lexed {
    let word_length = count_leading(text, |byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    let (word, after_word) = text.split_at(word_length);

    let is_word = |prefix: &&str| word.eq_ignore_ascii_case(prefix);
    if after_word.starts_with(['"', '\'']) && STRING_PREFIXES.iter().any(is_word) {
        return lex_string(text, word);
    }

    // A double may start with its dot, as in `.5`.
    let without_dot = text.strip_prefix('.').unwrap_or(text);
    if without_dot.starts_with(|c: char| c.is_ascii_digit()) {
        return lex_number(text);
    }

    if !word.is_empty() {
        return Ok((Token::Word(word.into()), word.len()));
    }
    if let Some(rest) = text.strip_prefix('`')
        && let Some((name, _)) = rest.split_once('`')
    {
        return Ok((Token::QuotedWord(name.into()), name.len() + 2));
    }
    match SYMBOLS.into_iter().find(|symbol| text.starts_with(symbol)) {
        Some(symbol) => Ok((Token::Symbol(symbol), symbol.len())),
        None => Err(SyntaxProblem::UnexpectedCharacter(first)),
    }
}

fn lex_number(text: &str) -> Lexed {
    if let Some(rest) = text.strip_prefix("0x") {
        let digits = &rest[..count_leading(rest, u8::is_ascii_hexdigit)];
        if !digits.is_empty() {
            return lex_integer(text, digits, 16, "0x".len() + digits.len());
        }
    }

    let digits_at = |offset: usize| count_leading(&text[offset..], u8::is_ascii_digit);
    let integer_end = digits_at(0);
    let mut end = integer_end;

    // Without digits after it, a dot or an `e` belongs to the next token.
    if text[end..].starts_with('.') && digits_at(end + 1) > 0 {
        end += 1 + digits_at(end + 1);
    }
    if text[end..].starts_with(['e', 'E']) {
        let has_sign = text[end + 1..].starts_with(['+', '-']);
        let exponent_start = end + 1 + usize::from(has_sign);
        if digits_at(exponent_start) > 0 {
            end = exponent_start + digits_at(exponent_start);
        }
    }

    let number = &text[..end];
    if end == integer_end {
        return lex_integer(text, number, 10, end);
    }
    let double = number.parse().map_err(|_| SyntaxProblem::NumberTooLarge)?;
    Ok((Token::Literal(CelValue::Double(double)), end))
}

/// Makes the token for an integer whose digits end at `end`. A `u` after them makes it unsigned.
fn lex_integer(text: &str, digits: &str, radix: u32, end: usize) -> Lexed {
    let number = u64::from_str_radix(digits, radix).map_err(|_| SyntaxProblem::NumberTooLarge)?;
    if text[end..].starts_with(['u', 'U']) {
        Ok((Token::Literal(CelValue::Uint(number)), end + 1))
    } else {
        Ok((Token::Integer(number), end))
    }
}

/// Reads a string or bytes literal. `text` starts with `prefix`, and a quote follows that.
fn lex_string(text: &str, prefix: &str) -> Lexed {
    let is_raw = prefix.contains(['r', 'R']);
    let is_bytes = prefix.contains(['b', 'B']);
    let quoted = &text[prefix.len()..];
    let is_multiline = quoted.starts_with("'''") || quoted.starts_with("\"\"\"");
    let (quote, mut rest) = quoted.split_at(if is_multiline { 3 } else { 1 });

    let mut bytes = Vec::new();
    while !rest.starts_with(quote) {
        let next = rest.chars().next().ok_or(SyntaxProblem::UnclosedString)?;
        if !is_multiline && matches!(next, '\n' | '\r') {
            return Err(SyntaxProblem::UnclosedString);
        }

        let is_escape = next == '\\' && !is_raw;
        let (character, length) = if is_escape {
            lex_escape(&rest[1..]).ok_or(SyntaxProblem::InvalidEscape)?
        } else {
            (next, next.len_utf8())
        };
        match u8::try_from(character) {
            // `\xff` is one byte in a bytes literal, and the character U+00FF in a string.
            Ok(byte) if is_bytes && is_escape => bytes.push(byte),
            _ => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
        rest = &rest[length..];
    }

    let value = if is_bytes {
        CelValue::Bytes(bytes.into())
    } else {
        CelValue::text(String::from_utf8_lossy(&bytes))
    };
    Ok((Token::Literal(value), text.len() - rest.len() + quote.len()))
}

/// Reads the text after a backslash. Returns the character that it stands for, and the length of
/// the escape with its backslash.
fn lex_escape(text: &str) -> Option<(char, usize)> {
    let code_point = |start: usize, end: usize, radix: u32| {
        let code = u32::from_str_radix(text.get(start..end)?, radix).ok()?;
        Some((char::from_u32(code)?, end + 1))
    };
    let character = match text.chars().next()? {
        'x' | 'X' => return code_point(1, 3, 16),
        'u' => return code_point(1, 5, 16),
        'U' => return code_point(1, 9, 16),
        '0'..='3' => return code_point(0, 3, 8),
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        itself @ ('\\' | '?' | '"' | '\'' | '`') => itself,
        _ => return None,
    };
    Some((character, 2))
}
