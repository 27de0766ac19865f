//! The functions for truth, defaults and types, and `fail`.

use crate::lang::gotemplate::call::{Call, CallResult};
use crate::lang::gotemplate::runtime::{GoValue, RuntimeError};
use crate::lang::gotemplate::text;

functions! { FUNCTIONS:
    ["and", "or"](Any, ..Any) -> Any = deciding_argument;
    ["not", "empty"](Any) -> Bool = |call| Ok(GoValue::Bool(!call.argument(0).is_true()));
    ["default"](Any, ..Any) -> Any = default;
    ["coalesce"](..Any) -> Any = |call| Ok(first_true(call).unwrap_or(GoValue::Nil));
    ["any"](..Any) -> Bool = |call| Ok(GoValue::Bool(first_true(call).is_some()));
    ["all"](..Any) -> Bool = all;
    ["ternary"](Any, Any, Bool) -> Any = ternary;
    ["typeOf"](Any) -> String = |call| Ok(GoValue::Str(call.argument(0).go_type()));
    ["typeIs"](String, Any) -> Bool = type_is;
    ["typeIsLike"](String, Any) -> Bool = type_is_like;
    ["kindOf"](Any) -> String = |call| Ok(GoValue::Str(call.argument(0).go_kind()));
    ["kindIs"](String, Any) -> Bool = kind_is;
    ["fail"](String) -> String = fail;
}

/// The evaluator stops at the argument that decides an `and` or an `or`, so that one is the last.
fn deciding_argument<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    Ok(call.arguments.last().copied().unwrap_or(GoValue::Nil))
}

fn default<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    // `false` and `0` count as empty, so they are replaced too.
    let given = call.argument(1);
    if given.is_true() {
        Ok(given)
    } else {
        Ok(call.argument(0))
    }
}

fn first_true<'a>(call: &Call<'_, 'a>) -> Option<GoValue<'a>> {
    call.arguments.iter().copied().find(|value| value.is_true())
}

fn all<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    Ok(GoValue::Bool(
        call.arguments.iter().all(|value| value.is_true()),
    ))
}

fn ternary<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let condition = call.argument(2);
    if condition.is_true() {
        Ok(call.argument(0))
    } else {
        Ok(call.argument(1))
    }
}

fn type_is<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    Ok(GoValue::Bool(call.text(0) == call.argument(1).go_type()))
}

/// Like `typeIs`, but also accepts a pointer to the type.
fn type_is_like<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let expected = call.text(0);
    let actual = call.argument(1).go_type();
    Ok(GoValue::Bool(
        expected == actual || expected == actual.trim_start_matches('*'),
    ))
}

fn kind_is<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    Ok(GoValue::Bool(call.text(0) == call.argument(1).go_kind()))
}

fn fail<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let message = text::into_lossy(call.text(0).to_owned());
    Err(RuntimeError::Fail { message }.into())
}
