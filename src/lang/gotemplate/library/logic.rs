//! Truth, defaults, questions about types, and `fail`.

use crate::lang::gotemplate::runtime::{Call, Datum, Fault, Outcome};
use crate::lang::gotemplate::{ErrorKind, text};

functions! { FUNCTIONS:
    // The evaluator stops at the argument that decides.
    ["and", "or"](Any, ..Any) -> Any = |call| Ok(call.any(call.arguments.len() - 1));
    ["not", "empty"](Any) -> Bool = |call| Ok(Datum::Bool(!call.any(0).is_true()));
    ["default"](Any, ..Any) -> Any = |call| Ok(call.any(usize::from(call.any(1).is_true())));
    ["coalesce"](..Any) -> Any = |call| Ok(first_true(call).unwrap_or(Datum::Nil));
    ["any"](..Any) -> Bool = |call| Ok(Datum::Bool(first_true(call).is_some()));
    ["all"](..Any) -> Bool = |call| Ok(Datum::Bool(call.arguments.iter().all(|value| value.is_true())));
    ["ternary"](Any, Any, Bool) -> Any = |call| Ok(call.any(usize::from(!call.any(2).is_true())));
    ["typeOf"](Any) -> String = |call| Ok(Datum::Str(call.any(0).go_type()));
    ["typeIs"](String, Any) -> Bool = |call| Ok(Datum::Bool(call.text(0) == call.any(1).go_type()));
    ["typeIsLike"](String, Any) -> Bool = type_is_like;
    ["kindOf"](Any) -> String = |call| Ok(Datum::Str(call.any(0).go_kind()));
    ["kindIs"](String, Any) -> Bool = |call| Ok(Datum::Bool(call.text(0) == call.any(1).go_kind()));
    ["fail"](String) -> String = |call| Err(Fault::new(ErrorKind::Fail, text::finish(call.text(0).to_owned())));
}

fn first_true<'a>(call: &Call<'_, 'a>) -> Option<Datum<'a>> {
    call.arguments.iter().copied().find(|value| value.is_true())
}

fn type_is_like<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let actual = call.any(1).go_type();
    Ok(Datum::Bool(
        call.text(0) == actual || call.text(0) == actual.trim_start_matches('*'),
    ))
}
