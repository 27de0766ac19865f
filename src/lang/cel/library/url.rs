//! Kubernetes' URL library, which follows Go's `net/url`.

use std::collections::BTreeMap;
use std::sync::Arc;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::lang::cel::budget::Budget;
use crate::lang::cel::outcome::{Outcome, unparsable};
use crate::lang::cel::value::{CelValue, MapKey};

/// The characters that `getEscapedPath` encodes, besides those outside ASCII.
const ESCAPED_IN_PATH: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

const FORBIDDEN_IN_AUTHORITY: [char; 7] = [' ', '\\', '^', '`', '{', '|', '}'];

pub(super) fn call(name: &str, operands: &[CelValue], _: &mut Budget) -> Outcome<Option<CelValue>> {
    match (name, operands) {
        ("isURL", [CelValue::Str(text)]) => Ok(Some(CelValue::Bool(Url::parse(text).is_some()))),
        ("url", [CelValue::Str(text)]) => match Url::parse(text) {
            Some(_) => Ok(Some(CelValue::Url(text.clone()))),
            None => Err(unparsable("a URL", text)),
        },
        (_, [CelValue::Url(text)]) => Ok(Url::parse(text).and_then(|url| url.get(name))),
        _ => Ok(None),
    }
}

/// The parts of an absolute URL or an absolute path. A part that is absent is empty.
#[derive(Default)]
pub struct Url<'a> {
    scheme: &'a str,
    /// The host name with its port.
    host: &'a str,
    /// The host name without its port, and without the brackets of an IPv6 address.
    hostname: &'a str,
    port: &'a str,
    path: &'a str,
    query: &'a str,
}

impl<'a> Url<'a> {
    /// Accepts what Go's `url.ParseRequestURI` does.
    pub fn parse(text: &'a str) -> Option<Url<'a>> {
        if text.contains(|c: char| c.is_ascii_control()) {
            return None;
        }

        let (scheme, rest) = match text.split_once(':') {
            Some((scheme, rest)) if is_scheme(scheme) => (scheme, rest),
            _ => ("", text),
        };
        let without_fragment = rest.split('#').next()?;
        let (rest, query) = without_fragment
            .split_once('?')
            .unwrap_or((without_fragment, ""));
        let mut url = Url {
            scheme,
            query,
            ..Url::default()
        };

        // Without a path, Go accepts only an opaque URL such as `mailto:a@b`, and `*`.
        if !rest.starts_with('/') {
            let is_valid = !scheme.is_empty() || text == "*";
            return is_valid.then_some(url);
        }

        url.path = rest;
        if !scheme.is_empty()
            && let Some(rest) = rest.strip_prefix("//")
        {
            let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            url.set_authority(authority)?;
            url.path = path;
        }
        has_valid_escapes(url.path).then_some(url)
    }

    /// Reads `user@hostname:port`. Returns `None` if it is not valid.
    fn set_authority(&mut self, authority: &'a str) -> Option<()> {
        if authority.contains(FORBIDDEN_IN_AUTHORITY) {
            return None;
        }

        let host = authority.rsplit('@').next()?;
        let (hostname, port) = match host.rsplit_once(':') {
            // The colons in `[::1]` are part of the address.
            Some(parts) if !host.ends_with(']') => parts,
            _ => (host, ""),
        };
        if !port.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }

        self.host = host;
        self.hostname = hostname.trim_start_matches('[').trim_end_matches(']');
        self.port = port;
        Some(())
    }

    /// Calls a method such as `getHost`. Returns `None` if there is no such method.
    fn get(&self, method: &str) -> Option<CelValue> {
        let part = match method {
            "getScheme" => CelValue::text(self.scheme.to_ascii_lowercase()),
            "getHost" => CelValue::text(self.host),
            "getHostname" => CelValue::text(self.hostname),
            "getPort" => CelValue::text(self.port),
            "getEscapedPath" => {
                CelValue::text(utf8_percent_encode(self.path, ESCAPED_IN_PATH).to_string())
            }
            "getQuery" => self.query_parameters(),
            _ => return None,
        };
        Some(part)
    }

    /// Returns a map from the name of each parameter to the list of its values.
    fn query_parameters(&self) -> CelValue {
        let mut parameters: BTreeMap<String, Vec<CelValue>> = BTreeMap::new();
        for pair in self.query.split('&') {
            // Go drops a pair that holds a semicolon.
            if pair.is_empty() || pair.contains(';') {
                continue;
            }
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            let values = parameters.entry(decode_query(name)).or_default();
            values.push(CelValue::text(decode_query(value)));
        }

        let entries = parameters
            .into_iter()
            .map(|(name, values)| (MapKey::Str(name.into()), CelValue::List(values.into())));
        CelValue::Map(Arc::new(entries.collect()))
    }
}

fn is_scheme(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '-' | '.');
    text.starts_with(|c: char| c.is_ascii_alphabetic()) && text.chars().all(is_allowed)
}

/// Whether two hexadecimal digits follow each `%`.
fn has_valid_escapes(path: &str) -> bool {
    path.split('%').skip(1).all(|after| match after.as_bytes() {
        [high, low, ..] => high.is_ascii_hexdigit() && low.is_ascii_hexdigit(),
        _ => false,
    })
}

fn decode_query(text: &str) -> String {
    let with_spaces = text.replace('+', " ");
    let decoded = percent_decode_str(&with_spaces);
    decoded.decode_utf8_lossy().into_owned()
}
