//! Sprig's base64 and base32.
//!
//! For bad input, sprig returns the text of Go's error as the result. That text names a position,
//! so the decoders here are our own and report the same one.

use data_encoding::{BASE32, BASE64, Encoding};

use crate::lang::gotemplate::call::{Call, CallResult};
use crate::lang::gotemplate::text;

functions! { FUNCTIONS:
    ["b64enc"](String) -> String = |call| encode(call, &BASE64);
    ["b32enc"](String) -> String = |call| encode(call, &BASE32);
    ["b64dec"](String) -> String = |call| decode(call, "base64", decode_base64);
    ["b32dec"](String) -> String = |call| decode(call, "base32", decode_base32);
}

/// Input that cannot be decoded, with the position that Go reports for it.
pub struct CorruptAt(usize);

type DecodeResult = Result<Vec<u8>, CorruptAt>;

fn encode<'a>(call: &Call<'_, 'a>, encoding: &Encoding) -> CallResult<'a> {
    call.new_string(encoding.encode(&text::to_bytes(call.text(0))))
}

fn decode<'a>(
    call: &Call<'_, 'a>,
    name: &str,
    decoder: fn(&[u8]) -> DecodeResult,
) -> CallResult<'a> {
    let encoded = call.text(0);
    call.charge(encoded.len() / 4)?;

    match decoder(&text::to_bytes(encoded)) {
        Ok(bytes) => call.new_string_from_bytes(&bytes),
        Err(CorruptAt(position)) => {
            call.new_string(format!("illegal {name} data at input byte {position}"))
        }
    }
}

fn is_line_break(byte: u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// Packs digits into bytes. Any bits that are left over are dropped, even if they are not zero.
fn pack(digits: &[u8], bits_per_digit: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut buffer = 0_u32;
    let mut buffered_bits = 0;

    for digit in digits {
        buffer = buffer << bits_per_digit | u32::from(*digit);
        buffered_bits += bits_per_digit;

        if buffered_bits >= 8 {
            buffered_bits -= 8;
            bytes.push((buffer >> buffered_bits) as u8);
        }
    }
    bytes
}

fn base64_digit(byte: u8) -> Option<u8> {
    match byte {
        b'A'..=b'Z' => Some(byte - b'A'),
        b'a'..=b'z' => Some(byte - b'a' + 26),
        b'0'..=b'9' => Some(byte - b'0' + 52),
        b'+' => Some(62),
        b'/' => Some(63),
        _ => None,
    }
}

/// Decodes base64, which comes in groups of four digits.
pub fn decode_base64(text: &[u8]) -> DecodeResult {
    // Go skips line breaks, but counts them in the position of an error.
    let mut input = text
        .iter()
        .copied()
        .enumerate()
        .filter(|(_, byte)| !is_line_break(*byte));
    let mut digits = Vec::new();

    while let Some((position, byte)) = input.next() {
        if let Some(digit) = base64_digit(byte) {
            digits.push(digit);
            continue;
        }

        // Only padding is allowed here: `==` after two digits of a group, or `=` after three.
        let digits_in_group = digits.len() % 4;
        if byte != b'=' || digits_in_group < 2 {
            return Err(CorruptAt(position));
        }
        if digits_in_group == 2 {
            match input.next() {
                Some((_, b'=')) => {}
                Some((position, _)) => return Err(CorruptAt(position - 1)),
                None => return Err(CorruptAt(text.len())),
            }
        }

        // Nothing may follow the padding.
        return match input.next() {
            Some((position, _)) => Err(CorruptAt(position)),
            None => Ok(pack(&digits, 6)),
        };
    }

    match digits.len() % 4 {
        0 => Ok(pack(&digits, 6)),
        unpadded => Err(CorruptAt(text.len() - unpadded)),
    }
}

fn base32_digit(byte: u8) -> Option<u8> {
    match byte {
        b'A'..=b'Z' => Some(byte - b'A'),
        b'2'..=b'7' => Some(byte - b'2' + 26),
        _ => None,
    }
}

/// Decodes base32, which comes in groups of eight digits.
fn decode_base32(text: &[u8]) -> DecodeResult {
    // Here Go removes line breaks first, so they do not count in the position of an error.
    let text: Vec<u8> = text
        .iter()
        .copied()
        .filter(|byte| !is_line_break(*byte))
        .collect();
    let mut digits = Vec::new();

    for (position, &byte) in text.iter().enumerate() {
        if let Some(digit) = base32_digit(byte) {
            digits.push(digit);
            continue;
        }

        // Only padding is allowed here, after at least two digits of the last group.
        let digits_in_group = position % 8;
        let rest = &text[position + 1..];
        if byte != b'=' || digits_in_group < 2 || rest.len() >= 8 {
            return Err(CorruptAt(position));
        }

        let Some(padding) = rest.get(..7 - digits_in_group) else {
            return Err(CorruptAt(text.len()));
        };
        if let Some(offset) = padding.iter().position(|byte| *byte != b'=') {
            return Err(CorruptAt(position + offset));
        }

        // No number of bytes is encoded as three or six digits.
        if matches!(digits_in_group, 3 | 6) {
            return Err(CorruptAt(position));
        }
        return Ok(pack(&digits, 5));
    }

    match digits.len() % 8 {
        0 => Ok(pack(&digits, 5)),
        unpadded => Err(CorruptAt(text.len() - unpadded)),
    }
}
