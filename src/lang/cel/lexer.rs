//! Text to tokens.

use super::{SyntaxError, Val};
use crate::text::Span;
use crate::value::Text;

#[derive(Clone, Debug)]
pub(super) enum Token {
    Word(Text),
    /// A field name in backticks.
    QuotedWord(Text),
    /// Without its sign, which decides whether it fits.
    Integer(u64),
    Literal(Val),
    Symbol(&'static str),
    End,
}

const SYMBOLS: [&str; 24] = [
    "&&", "||", "==", "!=", "<=", ">=", "<", ">", "!", "+", "-", "*", "/", "%", "?", ":", ".", ",",
    "(", ")", "[", "]", "{", "}",
];

/// A token and its length, or what is wrong with it.
type Lexed = Result<(Token, usize), String>;

pub(super) fn tokens(text: &str) -> Result<Vec<(Token, Span)>, SyntaxError> {
    let mut tokens = Vec::new();
    let mut offset = 0;
    while let Some(first) = text[offset..].chars().next() {
        let rest = &text[offset..];
        if first.is_ascii_whitespace() {
            offset += 1;
        } else if rest.starts_with("//") {
            offset += rest.find('\n').unwrap_or(rest.len());
        } else {
            let here = Span::new(offset, offset + first.len_utf8());
            let (token, length) =
                token(rest, first).map_err(|message| SyntaxError::new(here, message))?;
            tokens.push((token, Span::new(offset, offset + length)));
            offset += length;
        }
    }
    Ok(tokens)
}

fn run(text: &str, test: impl Fn(&u8) -> bool) -> usize {
    text.bytes().take_while(test).count()
}

fn token(text: &str, first: char) -> Lexed {
    let (word, after) = text.split_at(run(text, |byte| {
        byte.is_ascii_alphanumeric() || *byte == b'_'
    }));
    if after.starts_with(['"', '\''])
        && ["", "r", "b", "br", "rb"]
            .iter()
            .any(|it| word.eq_ignore_ascii_case(it))
    {
        return string(text, word);
    }
    if text
        .strip_prefix('.')
        .unwrap_or(text)
        .starts_with(|c: char| c.is_ascii_digit())
    {
        return number(text);
    }
    if !word.is_empty() {
        return Ok((Token::Word(word.into()), word.len()));
    }
    if let Some((name, _)) = text.strip_prefix('`').and_then(|rest| rest.split_once('`')) {
        return Ok((Token::QuotedWord(name.into()), name.len() + 2));
    }
    let symbol = SYMBOLS.into_iter().find(|symbol| text.starts_with(symbol));
    symbol
        .map(|symbol| (Token::Symbol(symbol), symbol.len()))
        .ok_or_else(|| format!("unexpected `{first}`"))
}

fn number(text: &str) -> Lexed {
    let digits = |from: usize| run(&text[from..], u8::is_ascii_digit);
    let hex = text
        .strip_prefix("0x")
        .map_or(0, |rest| run(rest, u8::is_ascii_hexdigit));
    let (start, whole, radix) = if hex > 0 {
        (2, 2 + hex, 16)
    } else {
        (0, digits(0), 10)
    };
    let mut end = whole;
    if hex == 0 && text[end..].starts_with('.') && digits(end + 1) > 0 {
        end += 1 + digits(end + 1);
    }
    if hex == 0 && text[end..].starts_with(['e', 'E']) {
        let exponent = end + 1 + usize::from(text[end + 1..].starts_with(['+', '-']));
        if digits(exponent) > 0 {
            end = exponent + digits(exponent);
        }
    }
    let too_large = || "the number is too large".to_owned();
    if end > whole {
        return Ok((
            Token::Literal(Val::Double(text[..end].parse().map_err(|_| too_large())?)),
            end,
        ));
    }
    let number = u64::from_str_radix(&text[start..end], radix).map_err(|_| too_large())?;
    Ok(match text[end..].starts_with(['u', 'U']) {
        true => (Token::Literal(Val::Uint(number)), end + 1),
        false => (Token::Integer(number), end),
    })
}

fn string(text: &str, prefix: &str) -> Lexed {
    let (raw, is_bytes) = (prefix.contains(['r', 'R']), prefix.contains(['b', 'B']));
    let opened = &text[prefix.len()..];
    let quote = &opened[..if opened.starts_with("'''") || opened.starts_with("\"\"\"") {
        3
    } else {
        1
    }];
    let mut rest = &opened[quote.len()..];
    let mut bytes = Vec::new();
    while !rest.starts_with(quote) {
        let next = rest
            .chars()
            .next()
            .filter(|c| quote.len() == 3 || !matches!(c, '\n' | '\r'));
        let next = next.ok_or("the string is not closed")?;
        let (meant, length) = match next {
            '\\' if !raw => {
                escape(&rest[1..]).ok_or("the string holds an escape that CEL does not have")?
            }
            _ => (next, next.len_utf8()),
        };
        match u8::try_from(meant) {
            Ok(byte) if is_bytes && next == '\\' => bytes.push(byte),
            _ => bytes.extend(meant.encode_utf8(&mut [0; 4]).bytes()),
        }
        rest = &rest[length..];
    }
    let value = if is_bytes {
        Val::Bytes(bytes.into())
    } else {
        Val::text(String::from_utf8_lossy(&bytes))
    };
    Ok((Token::Literal(value), text.len() - rest.len() + quote.len()))
}

/// The character that the text after a backslash stands for, and the length of the whole escape.
fn escape(text: &str) -> Option<(char, usize)> {
    let code = |start: usize, end: usize, radix| {
        Some((
            char::from_u32(u32::from_str_radix(text.get(start..end)?, radix).ok()?)?,
            end + 1,
        ))
    };
    let meant = match text.chars().next()? {
        'x' | 'X' => return code(1, 3, 16),
        'u' => return code(1, 5, 16),
        'U' => return code(1, 9, 16),
        '0'..='3' => return code(0, 3, 8),
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        same @ ('\\' | '?' | '"' | '\'' | '`') => same,
        _ => return None,
    };
    Some((meant, 2))
}
