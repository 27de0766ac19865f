//! Sprig's functions for URLs. They follow Go's `net/url`, which differs a lot from browsers.

mod escape;
mod parse;

use crate::lang::gotemplate::call::{Call, CallResult};
use crate::lang::gotemplate::runtime::{FunctionError, GoValue, RuntimeError, RuntimeResult};
pub use escape::{Component, escape};
use parse::{Url, first_segment_has_colon};

functions! { FUNCTIONS:
    ["urlParse"](String) -> Map = parse_to_map;
    ["urlJoin"](Map) -> String = join;
}

fn parse_to_map<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let text = call.text(0);
    call.charge(text.len())?;

    let Some(url) = Url::parse(text) else {
        return Err(call.error(FunctionError::unparsable(text, "a URL")));
    };
    call.new_map(vec![
        ("scheme", call.new_string(&url.scheme)?),
        ("opaque", call.new_string(url.opaque)?),
        ("userinfo", call.new_string(&url.userinfo)?),
        ("host", call.new_string(&url.host)?),
        ("hostname", call.new_string(url.hostname())?),
        ("path", call.new_string(&url.path)?),
        ("query", call.new_string(url.query)?),
        ("fragment", call.new_string(&url.fragment)?),
    ])
}

/// Builds a URL from a map like the one that `urlParse` returns, as Go's `URL.String` does.
fn join<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let scheme = component(call, "scheme")?;
    let opaque = component(call, "opaque")?;
    let host = component(call, "host")?;
    let path = component(call, "path")?;
    let userinfo = normalize_userinfo(call, component(call, "userinfo")?)?;
    let query = component(call, "query")?;
    let fragment = component(call, "fragment")?;

    let mut url = String::new();
    if !scheme.is_empty() {
        url.push_str(scheme);
        url.push(':');
    }

    if opaque.is_empty() {
        // With a scheme and a path, the slashes are written even if there is no host: `file:///a`.
        if !host.is_empty() || !userinfo.is_empty() || (!scheme.is_empty() && !path.is_empty()) {
            url.push_str("//");
            if !userinfo.is_empty() {
                url.push_str(&userinfo);
                url.push('@');
            }
            url.push_str(&escape(host, Component::Host));
        }
        push_path(&mut url, host, path);
    } else {
        url.push_str(opaque);
    }

    if !query.is_empty() {
        url.push('?');
        url.push_str(query);
    }
    if !fragment.is_empty() {
        url.push('#');
        url.push_str(&escape(fragment, Component::Fragment));
    }
    call.new_string(url)
}

fn push_path(url: &mut String, host: &str, path: &str) {
    if !host.is_empty() && !path.is_empty() && !path.starts_with('/') {
        url.push('/');
    } else if url.is_empty() && first_segment_has_colon(path) {
        url.push_str("./");
    }

    // Go leaves a lone `*` unescaped, because it is a request target in HTTP.
    if path == "*" {
        url.push('*');
    } else {
        url.push_str(&escape(path, Component::Path));
    }
}

/// Returns the string under `key` in the map argument, or an empty one if the key is absent.
fn component<'a>(call: &Call<'_, 'a>, key: &'static str) -> RuntimeResult<&'a str> {
    let value = call.map(0).get(key).unwrap_or(GoValue::Str(""));

    let Some(text) = value.as_str() else {
        return Err(Box::new(RuntimeError::EntryNotString {
            function: call.name,
            key,
            found: value.describe(),
        }));
    };
    call.charge(1 + text.len())?;
    Ok(text)
}

/// Checks and escapes the user and password as sprig does, by parsing a URL that contains them.
fn normalize_userinfo(call: &Call, userinfo: &str) -> RuntimeResult<String> {
    if userinfo.is_empty() {
        return Ok(String::new());
    }

    match Url::parse(&format!("scheme://{userinfo}@host")) {
        Some(url) => Ok(url.userinfo),
        None => Err(call.error(FunctionError::InvalidUserinfo)),
    }
}
