//! The types that a numeric constant can take.

use crate::lang::gotemplate::ast::{Constant, Number};
use crate::lang::gotemplate::strconv;

pub fn character(literal: &str) -> Option<Number> {
    strconv::unquote_char(literal).map(|code| integer(code.into()))
}

/// `1+2i`, where the second part starts at `split`.
pub fn complex(literal: &str, split: usize) -> Option<Number> {
    let (real, imaginary) = literal.strip_suffix('i')?.split_at_checked(split)?;
    Some(from_parts(
        strconv::parse_float(real)?,
        strconv::parse_float(imaginary)?,
    ))
}

pub fn plain(literal: &str) -> Option<Number> {
    if let Some(imaginary) = literal.strip_suffix('i') {
        return Some(from_parts(0.0, strconv::parse_float(imaginary)?));
    }
    // Go decides by the letters alone, so the `e` of a signed hexadecimal integer makes it a float.
    let is_hex_int =
        (literal.starts_with("0x") || literal.starts_with("0X")) && !literal.contains(['p', 'P']);
    let looks_float = literal.contains(['.', 'e', 'E', 'p', 'P']) && !is_hex_int;
    if let Some(int) = strconv::parse_int(literal) {
        let constant = if looks_float {
            Constant::Float(int as f64)
        } else {
            Constant::Int(int)
        };
        return Some(Number {
            constant,
            ..integer(int)
        });
    }
    if let Some(unsigned) = strconv::parse_unsigned(literal) {
        return Some(Number {
            constant: Constant::TooLarge,
            as_int: None,
            as_float: Some(unsigned as f64),
        });
    }
    let float = strconv::parse_float(literal).filter(|_| looks_float)?;
    Some(Number {
        constant: Constant::Float(float),
        as_int: whole(float),
        as_float: Some(float),
    })
}

fn integer(int: i64) -> Number {
    Number {
        constant: Constant::Int(int),
        as_int: Some(int),
        as_float: Some(int as f64),
    }
}

fn from_parts(real: f64, imaginary: f64) -> Number {
    let as_float = (imaginary == 0.0).then_some(real);
    Number {
        constant: Constant::Complex(real, imaginary),
        as_int: as_float.and_then(whole),
        as_float,
    }
}

fn whole(float: f64) -> Option<i64> {
    (float.fract() == 0.0 && (i64::MIN as f64..-(i64::MIN as f64)).contains(&float))
        .then_some(float as i64)
}
