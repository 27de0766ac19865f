//! Functions that sprig calls hermetic although each run gives another result. Each leaves a note.

use super::encoding::decode_base64;
use crate::lang::gotemplate::runtime::{Call, Certificate, Datum, Outcome};
use crate::lang::gotemplate::text;

functions! { FUNCTIONS:
    ["randInt"](Int, Int) -> Int = random_int;
    ["shuffle"](String) -> String = |call| stand_in(call, &text::finish(call.text(0).to_owned()));
    ["ago"](Any) -> String = |call| stand_in(call, "0s");
    ["bcrypt"](String) -> String = |call| stand_in(call, PASSWORD_HASH);
    ["htpasswd"](String, String) -> String = htpasswd;
    ["genPrivateKey"](String) -> String = private_key;
    ["genCA"](String, Int) -> Certificate = |call| certificate(call, None);
    ["genCAWithKey"](String, Int, String) -> Certificate = |call| certificate(call, Some(call.text(2)));
    ["genSelfSignedCert"](String, Any, Any, Int) -> Certificate = |call| host_certificate(call, None);
    ["genSelfSignedCertWithKey"](String, Any, Any, Int, String) -> Certificate =
        |call| host_certificate(call, Some(call.text(4)));
    ["genSignedCert"](String, Any, Any, Int, Certificate) -> Certificate = |call| host_certificate(call, None);
    ["genSignedCertWithKey"](String, Any, Any, Int, Certificate, String) -> Certificate =
        |call| host_certificate(call, Some(call.text(5)));
    ["buildCustomCert"](String, String) -> Certificate = custom_certificate;
}

const PASSWORD_HASH: &str = "$2a$10$STAND.IN.NOT.A.REAL.HASH.............................";

fn stand_in<'a>(call: &Call<'_, 'a>, text: &str) -> Outcome<Datum<'a>> {
    call.note_stand_in();
    call.string(text)
}

fn random_int<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    if call.int(1).wrapping_sub(call.int(0)) <= 0 {
        return Err(call.fault("needs a first bound below the second"));
    }
    call.note_stand_in();
    Ok(call.any(0))
}

fn htpasswd<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    match call.text(0) {
        user if user.contains(':') => call.string(format!("invalid username: {user}")),
        user => stand_in(call, &format!("{user}:{PASSWORD_HASH}")),
    }
}

fn pem(label: &str) -> String {
    format!("-----BEGIN {label}-----\nSTAND+IN+NOT+REAL+AA\n-----END {label}-----\n")
}

fn private_key<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let label = match call.text(0) {
        "" | "rsa" => "RSA PRIVATE KEY",
        "dsa" => "DSA PRIVATE KEY",
        "ecdsa" => "EC PRIVATE KEY",
        "ed25519" => "PRIVATE KEY",
        other => return call.string(format!("Unknown type {other}")),
    };
    stand_in(call, &pem(label))
}

/// Only the frame is checked, so that one stand-in can be passed to the next function.
fn framed<'a>(call: &Call<'_, 'a>, text: &str, label: &str) -> Outcome<&'a str> {
    if !(text.contains("-----BEGIN ")
        && text.contains("-----END ")
        && text.contains(&format!("{label}-----")))
    {
        return Err(call.fault(format!("needs a {} in PEM form", label.to_lowercase())));
    }
    call.keep_text(text)
}

fn certificate<'a>(call: &Call<'_, 'a>, key: Option<&str>) -> Outcome<Datum<'a>> {
    let key = framed(call, key.unwrap_or(&pem("RSA PRIVATE KEY")), "PRIVATE KEY")?;
    call.note_stand_in();
    call.keep(Certificate {
        cert: call.keep_text(&pem("CERTIFICATE"))?,
        key,
    })
    .map(Datum::Certificate)
}

fn host_certificate<'a>(call: &Call<'_, 'a>, key: Option<&str>) -> Outcome<Datum<'a>> {
    for index in [1, 2] {
        if !call.any(index).is_nil() && call.any(index).go_type() != "[]interface {}" {
            return Err(call.needs(
                "a list made by `list` or taken from the data",
                call.any(index),
            ));
        }
        call.charge(call.list(index).len())?;
        if let Some(item) = call.list(index).iter().find(|item| item.as_str().is_none()) {
            return Err(call.needs("a string as an address or a name", item));
        }
    }
    if call
        .list(1)
        .iter()
        .filter_map(Datum::as_str)
        .any(|address| address.parse::<std::net::IpAddr>().is_err())
    {
        return Err(call.fault("gets an IP address that is not valid"));
    }
    certificate(call, key)
}

fn custom_certificate<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let part = |index, label| {
        let bytes = decode_base64(call.text(index).as_bytes())
            .map_err(|_| call.fault("needs base64 text"))?;
        framed(call, &text::from_bytes(&bytes), label)
    };
    call.keep(Certificate {
        cert: part(0, "CERTIFICATE")?,
        key: part(1, "PRIVATE KEY")?,
    })
    .map(Datum::Certificate)
}
