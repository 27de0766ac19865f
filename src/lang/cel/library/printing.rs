//! Values as text: `string()`, `format` and `strings.quote`.

use super::time;
use crate::lang::cel::eval::Outcome;
use crate::lang::cel::{Budget, Stop, Val};
use crate::lang::gotemplate::quote;

pub(super) fn call(name: &str, operands: &[Val], budget: &mut Budget) -> Outcome<Option<Val>> {
    Ok(Some(Val::text(match (name, operands) {
        ("string", [Val::Ip(address)]) => address.to_string(),
        ("string", [Val::Cidr(address, bits)]) => format!("{address}/{bits}"),
        ("string", [Val::List(_) | Val::Set(_) | Val::Map(_) | Val::Null | Val::Type(_)]) => {
            return Ok(None);
        }
        ("string", [value]) => plain(value, budget)?,
        ("strings.quote", [Val::Str(text)]) => {
            format!("\"{}\"", text.chars().map(escaped).collect::<String>())
        }
        ("format", [Val::Str(template), Val::List(values) | Val::Set(values)]) => {
            format(template, values, budget)?
        }
        _ => return Ok(None),
    })))
}

pub enum Piece<'a> {
    Text(&'a str),
    Clause {
        verb: char,
        precision: Option<usize>,
    },
}

impl Piece<'_> {
    pub fn verb(&self) -> Option<char> {
        if let Piece::Clause { verb, .. } = self {
            Some(*verb)
        } else {
            None
        }
    }
}

/// `None` when it is no valid format.
pub fn pieces(mut rest: &str) -> Option<Vec<Piece<'_>>> {
    let mut pieces = Vec::new();
    while let Some((before, clause)) = rest.split_once('%') {
        let (precision, clause) = match clause.strip_prefix('.') {
            Some(digits) => {
                let (digits, clause) = digits.split_at(digits.find(|c: char| !c.is_ascii_digit())?);
                (Some(digits.parse().ok()?), clause)
            }
            None => (None, clause),
        };
        let own = match clause.chars().next()? {
            '%' if precision.is_none() => Piece::Text("%"),
            verb @ ('s' | 'd' | 'f' | 'e' | 'b' | 'o' | 'x' | 'X') => {
                Piece::Clause { verb, precision }
            }
            _ => return None,
        };
        pieces.extend([Piece::Text(before), own]);
        rest = &clause[1..];
    }
    pieces.push(Piece::Text(rest));
    Some(pieces)
}

fn format(template: &str, values: &[Val], budget: &mut Budget) -> Outcome<String> {
    let (mut result, mut values) = (String::new(), values.iter());
    for piece in pieces(template).ok_or_else(|| Stop::failed("its format is not valid"))? {
        result += &match piece {
            Piece::Text(text) => text.to_owned(),
            Piece::Clause { verb, precision } => {
                let value = values
                    .next()
                    .ok_or_else(|| Stop::failed("its format lacks a value"))?;
                let precision = precision.unwrap_or(6);
                budget.spend(precision.saturating_add(value.weight()))?;
                clause(verb, precision, &value.clone().known()?, budget)?
            }
        };
    }
    Ok(result)
}

fn clause(verb: char, precision: usize, value: &Val, budget: &mut Budget) -> Outcome<String> {
    let in_base = |sign: &str, number: u64| match verb {
        'b' => format!("{sign}{number:b}"),
        'o' => format!("{sign}{number:o}"),
        'd' => format!("{sign}{number}"),
        _ => format!("{sign}{number:x}"),
    };
    let text = match (verb, value) {
        ('s', _) => plain(value, budget)?,
        ('f' | 'e', Val::Double(number)) => localised(verb, precision, *number),
        ('f' | 'e', Val::Int(0)) => localised(verb, precision, 0.0),
        ('f' | 'e', Val::Str(word))
            if ["NaN", "Infinity", "-Infinity"].contains(&word.as_str()) =>
        {
            localised(verb, precision, word.parse().unwrap_or(f64::NAN))
        }
        ('f' | 'e', _) => return Err(Stop::mismatch("`format`")),
        (_, Val::Int(number)) => in_base(if *number < 0 { "-" } else { "" }, number.unsigned_abs()),
        (_, Val::Uint(number)) => in_base("", *number),
        ('b', Val::Bool(flag)) => u8::from(*flag).to_string(),
        ('x' | 'X', Val::Str(text)) => data_encoding::HEXLOWER.encode(text.as_bytes()),
        ('x' | 'X', Val::Bytes(bytes)) => data_encoding::HEXLOWER.encode(bytes),
        _ => return Err(Stop::mismatch("`format`")),
    };
    Ok(if verb == 'X' {
        text.to_uppercase()
    } else {
        text
    })
}

/// Kubernetes prints in American English, with commas between the thousands. It takes the precision of `%e` for a width.
fn localised(verb: char, precision: usize, number: f64) -> String {
    let sign = if number < 0.0 { "-" } else { "" };
    let mut text = match verb {
        _ if number.is_nan() => "NaN".to_owned(),
        _ if number.is_infinite() => "∞".to_owned(),
        'f' => format!("{:.*}", precision.min(u8::MAX.into()), number.abs()),
        _ => {
            let (digits, exponent) = scientific(&format!("{:.6e}", number.abs()));
            let raised = |c: char| {
                c.to_digit(10)
                    .and_then(|it| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(it as usize))
            };
            let power: String = format!("{:02}", exponent.abs())
                .chars()
                .filter_map(raised)
                .collect();
            format!("{digits}×10{}{power}", if exponent < 0 { "⁻" } else { "" })
        }
    };
    let whole = text.bytes().take_while(u8::is_ascii_digit).count();
    (1..whole)
        .rev()
        .filter(|at| (whole - at) % 3 == 0)
        .for_each(|at| text.insert(at, ','));
    let padding = if verb == 'e' {
        precision.saturating_sub(sign.len() + text.chars().count())
    } else {
        0
    };
    format!("{}{sign}{text}", " ".repeat(padding))
}

fn scientific(text: &str) -> (String, i32) {
    let (digits, exponent) = text.split_once('e').unwrap_or((text, ""));
    (digits.to_owned(), exponent.parse().unwrap_or(0))
}

/// As Go's `%g`.
fn shortest(number: f64) -> String {
    match scientific(&format!("{number:e}")) {
        _ if number.is_infinite() => (if number < 0.0 { "-Inf" } else { "+Inf" }).to_owned(),
        (_, -4..6) => number.to_string(),
        (digits, exponent) => format!("{digits}e{exponent:+03}"),
    }
}

fn plain(value: &Val, budget: &mut Budget) -> Outcome<String> {
    budget.spend(1 + value.weight())?;
    Ok(match value {
        Val::Null => "null".to_owned(),
        Val::Bool(flag) => flag.to_string(),
        Val::Int(number) => number.to_string(),
        Val::Uint(number) => number.to_string(),
        Val::Double(number) => shortest(*number),
        Val::Str(text) => text.to_string(),
        Val::Bytes(bytes) => str::from_utf8(bytes)
            .map_err(|_| Stop::failed("its bytes are not UTF-8"))?
            .to_owned(),
        Val::Type(name) => (*name).to_owned(),
        Val::Duration(length) => format!("{}s", time::seconds(*length)),
        Val::Timestamp(moment, offset) => time::written(*moment, *offset),
        Val::List(items) | Val::Set(items) => {
            format!(
                "[{}]",
                items
                    .iter()
                    .map(|item| nested(item, budget))
                    .collect::<Outcome<Vec<_>>>()?
                    .join(", ")
            )
        }
        Val::Map(map) => {
            let entries = map
                .iter()
                .map(|(key, value)| Ok([nested(&key.to_val(), budget)?, nested(value, budget)?]));
            let mut entries = entries.collect::<Outcome<Vec<_>>>()?;
            entries.sort();
            format!(
                "{{{}}}",
                entries
                    .iter()
                    .map(|entry| entry.join(":"))
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }
        Val::Unknown => return Err(Stop::Unknown),
        _ => return Err(Stop::mismatch("printing")),
    })
}

/// Within a list or a map, a value is written as in an expression.
fn nested(value: &Val, budget: &mut Budget) -> Outcome<String> {
    let text = plain(value, budget)?;
    Ok(match value {
        Val::Double(number) if number.is_finite() => format!("{number:.6}"),
        Val::Str(_) | Val::Double(_) => quote(&text),
        Val::Bytes(_) => format!("b{}", quote(&text)),
        Val::Duration(_) => format!("duration({})", quote(&text)),
        Val::Timestamp(..) => format!("timestamp({})", quote(&text)),
        _ => text,
    })
}

fn escaped(character: char) -> String {
    match "\x07\x08\x0c\n\r\t\x0b\\\"".find(character) {
        Some(position) => format!("\\{}", &"abfnrtv\\\""[position..=position]),
        None => character.to_string(),
    }
}
