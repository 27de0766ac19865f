//! Reads a numeric constant, and finds the types that it can have.

use crate::lang::gotemplate::ast::{Constant, Number};
use crate::lang::gotemplate::strconv;

/// Parses a character constant such as `'a'`, which is an integer.
pub fn parse_character(literal: &str) -> Option<Number> {
    let code = strconv::unquote_char(literal)?;
    Some(from_integer(code.into()))
}

/// Parses the two halves of a complex constant, such as `1` and `+2i`.
pub fn parse_complex(real: &str, imaginary: &str) -> Option<Number> {
    let real = strconv::parse_float(real)?;
    let imaginary = strconv::parse_float(imaginary.strip_suffix('i')?)?;
    Some(from_complex(real, imaginary))
}

/// Parses an integer, a float or an imaginary number.
pub fn parse(literal: &str) -> Option<Number> {
    if let Some(imaginary) = literal.strip_suffix('i') {
        return Some(from_complex(0.0, strconv::parse_float(imaginary)?));
    }

    if let Some(integer) = strconv::parse_int(literal) {
        let mut number = from_integer(integer);
        if looks_like_float(literal) {
            number.constant = Constant::Float(integer as f64);
        }
        return Some(number);
    }

    if let Some(unsigned) = strconv::parse_unsigned(literal) {
        return Some(Number {
            constant: Constant::TooLarge,
            as_int: None,
            as_float: Some(unsigned as f64),
        });
    }

    // An integer that overflows is an error, and does not become a float.
    if !looks_like_float(literal) {
        return None;
    }

    let float = strconv::parse_float(literal)?;
    Some(Number {
        constant: Constant::Float(float),
        as_int: to_exact_integer(float),
        as_float: Some(float),
    })
}

/// Go decides by the letters alone, so the `e` of a signed hexadecimal integer makes it a float.
fn looks_like_float(literal: &str) -> bool {
    if literal.starts_with("0x") || literal.starts_with("0X") {
        return literal.contains(['p', 'P']);
    }
    literal.contains(['.', 'e', 'E', 'p', 'P'])
}

fn from_integer(integer: i64) -> Number {
    Number {
        constant: Constant::Int(integer),
        as_int: Some(integer),
        as_float: Some(integer as f64),
    }
}

fn from_complex(real: f64, imaginary: f64) -> Number {
    let as_float = (imaginary == 0.0).then_some(real);
    Number {
        constant: Constant::Complex(real, imaginary),
        as_int: as_float.and_then(to_exact_integer),
        as_float,
    }
}

fn to_exact_integer(float: f64) -> Option<i64> {
    let min = i64::MIN as f64;
    if float.fract() != 0.0 || !(min..-min).contains(&float) {
        return None;
    }
    Some(float as i64)
}
