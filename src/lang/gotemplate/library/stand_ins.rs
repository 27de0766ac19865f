//! The functions that sprig calls hermetic although they give a different result on each run.
//!
//! Each returns a *stand-in*, which is a fixed result of the right form, and leaves a note.

use std::net::IpAddr;

use super::encoding::decode_base64;
use crate::lang::gotemplate::call::{Call, CallResult};
use crate::lang::gotemplate::runtime::{
    Certificate, ElementType, FunctionError, GoValue, RuntimeResult,
};
use crate::lang::gotemplate::text;

functions! { FUNCTIONS:
    ["randInt"](Int, Int) -> Int = random_int;
    ["shuffle"](String) -> String = shuffle;
    ["ago"](Any) -> String = |call| stand_in(call, "0s");
    ["bcrypt"](String) -> String = |call| stand_in(call, PASSWORD_HASH);
    ["htpasswd"](String, String) -> String = htpasswd;
    ["genPrivateKey"](String) -> String = private_key;
    ["genCA"](String, Int) -> Certificate = |call| certificate(call, None);
    ["genCAWithKey"](String, Int, String) -> Certificate =
        |call| certificate(call, Some(call.text(2)));
    ["genSelfSignedCert"](String, Any, Any, Int) -> Certificate =
        |call| host_certificate(call, None);
    ["genSelfSignedCertWithKey"](String, Any, Any, Int, String) -> Certificate =
        |call| host_certificate(call, Some(call.text(4)));
    ["genSignedCert"](String, Any, Any, Int, Certificate) -> Certificate =
        |call| host_certificate(call, None);
    ["genSignedCertWithKey"](String, Any, Any, Int, Certificate, String) -> Certificate =
        |call| host_certificate(call, Some(call.text(5)));
    // This one only repackages its arguments, so it leaves no note.
    ["buildCustomCert"](String, String) -> Certificate = custom_certificate;
}

const PASSWORD_HASH: &str = "$2a$10$STAND.IN.NOT.A.REAL.HASH.............................";

fn stand_in<'a>(call: &Call<'_, 'a>, text: &str) -> CallResult<'a> {
    call.note_stand_in();
    call.new_string(text)
}

fn random_int<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let min = call.int(0);
    let max = call.int(1);
    if max.wrapping_sub(min) <= 0 {
        return Err(call.error(FunctionError::EmptyRandomRange));
    }

    call.note_stand_in();
    Ok(GoValue::Int(min))
}

fn shuffle<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    // The original order is one of the possible results.
    stand_in(call, &text::into_lossy(call.text(0).to_owned()))
}

fn htpasswd<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let user = call.text(0);

    // Sprig returns this error as the result.
    if user.contains(':') {
        return call.new_string(format!("invalid username: {user}"));
    }
    stand_in(call, &format!("{user}:{PASSWORD_HASH}"))
}

fn stand_in_pem(label: &str) -> String {
    format!("-----BEGIN {label}-----\nSTAND+IN+NOT+REAL+AA\n-----END {label}-----\n")
}

fn private_key<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let label = match call.text(0) {
        "" | "rsa" => "RSA PRIVATE KEY",
        "dsa" => "DSA PRIVATE KEY",
        "ecdsa" => "EC PRIVATE KEY",
        "ed25519" => "PRIVATE KEY",
        // Sprig returns this error as the result.
        other => return call.new_string(format!("Unknown type {other}")),
    };
    stand_in(call, &stand_in_pem(label))
}

/// Copies PEM text into the arena, or fails if it lacks the lines that begin and end it.
///
/// The contents are not checked, so that one stand-in can be passed to the next function.
fn alloc_pem<'a>(call: &Call<'_, 'a>, text: &str, label: &'static str) -> RuntimeResult<&'a str> {
    let looks_like_pem = text.contains("-----BEGIN ")
        && text.contains("-----END ")
        && text.contains(&format!("{label}-----"));

    if !looks_like_pem {
        return Err(call.error(FunctionError::InvalidPem { label }));
    }
    call.alloc_text(text)
}

/// Makes a certificate with the given private key, or with a stand-in for one.
fn certificate<'a>(call: &Call<'_, 'a>, key: Option<&str>) -> CallResult<'a> {
    let key = match key {
        Some(key) => alloc_pem(call, key, "PRIVATE KEY")?,
        None => call.alloc_text(&stand_in_pem("RSA PRIVATE KEY"))?,
    };
    let cert = call.alloc_text(&stand_in_pem("CERTIFICATE"))?;

    call.note_stand_in();
    call.alloc(Certificate { cert, key })
        .map(GoValue::Certificate)
}

/// Makes a certificate for the IP addresses and DNS names in the second and third arguments.
fn host_certificate<'a>(call: &Call<'_, 'a>, key: Option<&str>) -> CallResult<'a> {
    let addresses = strings_in(call, call.argument(1))?;
    strings_in(call, call.argument(2))?;

    if addresses
        .iter()
        .any(|address| address.parse::<IpAddr>().is_err())
    {
        return Err(call.error(FunctionError::InvalidIpAddress));
    }
    certificate(call, key)
}

/// Returns the items of a list, or fails unless it is nil or a `[]interface{}` of strings.
fn strings_in<'a>(call: &Call, value: GoValue<'a>) -> RuntimeResult<Vec<&'a str>> {
    let list = match value {
        GoValue::Missing | GoValue::Nil => return Ok(Vec::new()),
        // Go rejects a `[]string` here, such as the result of `splitList`.
        GoValue::List(list) if list.element_type() == ElementType::Any => list,
        _ => return Err(call.wrong_type("a list made by `list` or taken from the data", value)),
    };
    call.charge(list.len())?;

    let mut strings = Vec::new();
    for item in list.iter() {
        let Some(text) = item.as_str() else {
            return Err(call.wrong_type("a string as an address or a name", item));
        };
        strings.push(text);
    }
    Ok(strings)
}

fn custom_certificate<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let cert = decode_pem(call, call.text(0), "CERTIFICATE")?;
    let key = decode_pem(call, call.text(1), "PRIVATE KEY")?;
    call.alloc(Certificate { cert, key })
        .map(GoValue::Certificate)
}

fn decode_pem<'a>(
    call: &Call<'_, 'a>,
    base64: &str,
    label: &'static str,
) -> RuntimeResult<&'a str> {
    let Ok(bytes) = decode_base64(base64.as_bytes()) else {
        return Err(call.error(FunctionError::InvalidBase64));
    };
    alloc_pem(call, &text::from_bytes(&bytes), label)
}
