//! Sprig's functions for JSON, which follow Go's `encoding/json`.
//!
//! Sprig ignores an error unless the function's name starts with `must`, or it is `toRawJson`.

mod decode;
mod encode;

use crate::lang::gotemplate::call::{Call, CallResult};
use crate::lang::gotemplate::runtime::{FunctionError, GoValue};
use decode::decode;
use encode::{Style, encode};

functions! { FUNCTIONS:
    ["toJson"](Any) -> String = |call| encode_or_empty(call, Style::Compact);
    ["toPrettyJson"](Any) -> String = |call| encode_or_empty(call, Style::Pretty);
    ["mustToJson"](Any) -> String = |call| must_encode(call, Style::Compact);
    ["mustToPrettyJson"](Any) -> String = |call| must_encode(call, Style::Pretty);
    ["toRawJson", "mustToRawJson"](Any) -> String = |call| must_encode(call, Style::Raw);
    ["fromJson"](String) -> Any = |call| Ok(decode(call)?.unwrap_or(GoValue::Nil));
    ["mustFromJson"](String) -> Any = must_decode;
}

fn encode_or_empty<'a>(call: &Call<'_, 'a>, style: Style) -> CallResult<'a> {
    let json = encode(call, call.argument(0), style)?;
    Ok(json.unwrap_or(GoValue::Str("")))
}

fn must_encode<'a>(call: &Call<'_, 'a>, style: Style) -> CallResult<'a> {
    let json = encode(call, call.argument(0), style)?;
    json.ok_or_else(|| call.error(FunctionError::NotEncodableAsJson))
}

fn must_decode<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    decode(call)?.ok_or_else(|| call.error(FunctionError::InvalidJson))
}
