//! Base64 and base32. For bad input sprig returns Go's error text as the result, so its position matters.

use data_encoding::{BASE32, BASE64};

use crate::lang::gotemplate::runtime::{Call, Datum, Outcome};
use crate::lang::gotemplate::text;

functions! { FUNCTIONS:
    ["b64enc"](String) -> String = |call| call.string(BASE64.encode(&text::to_bytes(call.text(0))));
    ["b32enc"](String) -> String = |call| call.string(BASE32.encode(&text::to_bytes(call.text(0))));
    ["b64dec"](String) -> String = |call| decode(call, "base64", decode_base64);
    ["b32dec"](String) -> String = |call| decode(call, "base32", decode_base32);
}

/// The bytes, or the position that Go blames.
type Decoded = Result<Vec<u8>, usize>;

fn decode<'a>(
    call: &Call<'_, 'a>,
    encoding: &str,
    decode: fn(&[u8]) -> Decoded,
) -> Outcome<Datum<'a>> {
    call.charge(call.text(0).len() / 4)?;
    match decode(&text::to_bytes(call.text(0))) {
        Ok(bytes) => call.string_of_bytes(&bytes),
        Err(position) => call.string(format!("illegal {encoding} data at input byte {position}")),
    }
}

fn is_line_break(byte: u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// Packs digits of `width` bits into bytes. Bits left over are dropped, whatever they are.
fn pack(digits: &[u8], width: u32) -> Vec<u8> {
    let (mut bytes, mut bits, mut count) = (Vec::new(), 0u32, 0);
    for digit in digits {
        (bits, count) = (bits << width | u32::from(*digit), count + width);
        if count >= 8 {
            count -= 8;
            bytes.push((bits >> count) as u8);
        }
    }
    bytes
}

pub fn decode_base64(text: &[u8]) -> Decoded {
    let mut digits = Vec::new();
    let mut input = text
        .iter()
        .copied()
        .enumerate()
        .filter(|(_, byte)| !is_line_break(*byte));
    while let Some((position, byte)) = input.next() {
        digits.push(match byte {
            b'A'..=b'Z' => byte - b'A',
            b'a'..=b'z' => byte - b'a' + 26,
            b'0'..=b'9' => byte - b'0' + 52,
            b'+' => 62,
            b'/' => 63,
            b'=' if digits.len() % 4 >= 2 => {
                if digits.len() % 4 == 2 {
                    let (position, second) = input.next().ok_or(text.len())?;
                    if second != b'=' {
                        return Err(position - 1);
                    }
                }
                return input
                    .next()
                    .map_or_else(|| Ok(pack(&digits, 6)), |(position, _)| Err(position));
            }
            _ => return Err(position),
        });
    }
    if digits.len() % 4 == 0 {
        Ok(pack(&digits, 6))
    } else {
        Err(text.len() - digits.len() % 4)
    }
}

fn decode_base32(text: &[u8]) -> Decoded {
    let text: Vec<u8> = text
        .iter()
        .copied()
        .filter(|byte| !is_line_break(*byte))
        .collect();
    let mut digits = Vec::new();
    for (position, byte) in text.iter().copied().enumerate() {
        let (filled, rest) = (position % 8, &text[position + 1..]);
        digits.push(match byte {
            b'A'..=b'Z' => byte - b'A',
            b'2'..=b'7' => byte - b'2' + 26,
            b'=' if filled >= 2 && rest.len() < 8 => {
                let padding = rest.get(..7 - filled).ok_or(text.len())?;
                return match padding.iter().position(|byte| *byte != b'=') {
                    Some(offset) => Err(position + offset),
                    None if matches!(filled, 3 | 6) => Err(position),
                    None => Ok(pack(&digits, 5)),
                };
            }
            _ => return Err(position),
        });
    }
    if digits.len() % 8 == 0 {
        Ok(pack(&digits, 5))
    } else {
        Err(text.len() - digits.len() % 8)
    }
}
