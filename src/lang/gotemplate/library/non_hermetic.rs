//! Sprig's functions that use the clock, the environment or random numbers.
//!
//! They parse if the options allow them, but they never run.

use crate::lang::gotemplate::call::{Call, CallResult};
use crate::lang::gotemplate::runtime::FunctionError;

functions! { FUNCTIONS:
    ["now"]() -> Time = unavailable;
    ["date"](String, Any) -> String = unavailable;
    ["dateInZone", "date_in_zone"](String, Any, String) -> String = unavailable;
    ["dateModify", "date_modify"](String, Time) -> Time = unavailable;
    ["htmlDate"](Any) -> String = unavailable;
    ["htmlDateInZone"](Any, String) -> String = unavailable;
    ["randAlpha", "randAlphaNum", "randAscii", "randNumeric"](Int) -> String = unavailable;
    ["randBytes"](Int) -> String = unavailable;
    ["uuidv4"]() -> String = unavailable;
    ["env", "expandenv", "getHostByName"](String) -> String = unavailable;
}

fn unavailable<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    Err(call.error(FunctionError::NotHermetic))
}
