//! Splits a URL into its components, as Go's `url.Parse` does.

use std::net::Ipv6Addr;

use super::escape::{Component, escape, unescape, unescape_only};

/// A parsed URL: `scheme://userinfo@host/path?query#fragment`, or `scheme:opaque?query#fragment`.
///
/// The host, the path and the fragment are unescaped, and the other components are not.
#[derive(Default)]
pub struct Url<'t> {
    pub scheme: String,
    pub opaque: &'t str,
    pub userinfo: String,
    /// The host includes the port.
    pub host: String,
    pub path: String,
    pub query: &'t str,
    pub fragment: String,
}

impl Url<'_> {
    pub fn parse(text: &str) -> Option<Url<'_>> {
        let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
        if text.starts_with(':') || text.contains(|character: char| character.is_ascii_control()) {
            return None;
        }

        let (scheme, rest) = match text.split_once(':') {
            Some((scheme, rest)) if is_scheme(scheme) => (scheme, rest),
            _ => ("", text),
        };
        let (mut rest, query) = rest.split_once('?').unwrap_or((rest, ""));

        let mut url = Url {
            scheme: scheme.to_ascii_lowercase(),
            query,
            fragment: unescape(fragment)?,
            ..Url::default()
        };

        // Without a slash after the scheme, as in `mailto:me`, the rest has no structure.
        if !scheme.is_empty() && !rest.starts_with('/') {
            url.opaque = rest;
            return Some(url);
        }
        if first_segment_has_colon(rest) {
            return None;
        }

        // Without a scheme, `///a` is a path and not an empty host.
        if let Some(after_slashes) = rest.strip_prefix("//")
            && (!scheme.is_empty() || !after_slashes.starts_with('/'))
        {
            let path_start = after_slashes.find('/').unwrap_or(after_slashes.len());
            let (authority, path) = after_slashes.split_at(path_start);
            let (userinfo, host) = authority.rsplit_once('@').unwrap_or(("", authority));

            url.userinfo = parse_userinfo(userinfo)?;
            url.host = parse_host(host)?;
            rest = path;
        }

        url.path = unescape(rest)?;
        Some(url)
    }

    /// Returns the host without its port, and without the brackets of an IPv6 address.
    pub fn hostname(&self) -> &str {
        let name = match self.host.rsplit_once(':') {
            Some((name, port)) if is_port(port) => name,
            _ => &self.host,
        };

        let address = name
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'));
        address.unwrap_or(name)
    }
}

fn is_scheme(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte);
    text.starts_with(|first: char| first.is_ascii_alphabetic()) && text.bytes().all(is_allowed)
}

/// Go accepts any number of digits as a port, including none.
fn is_port(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Returns whether a relative path could be mistaken for a scheme and the text after it.
pub fn first_segment_has_colon(path: &str) -> bool {
    let (first_segment, _) = path.split_once('/').unwrap_or((path, ""));
    first_segment.contains(':')
}

/// Checks `user` or `user:password`, and returns it escaped the way that Go writes it.
fn parse_userinfo(text: &str) -> Option<String> {
    let is_allowed = |byte| Component::Userinfo.allows(byte) || b":!'()*%@".contains(&byte);
    if !text.bytes().all(is_allowed) {
        return None;
    }

    let mut parts = Vec::new();
    for part in text.splitn(2, ':') {
        parts.push(escape(&unescape(part)?, Component::Userinfo));
    }
    Some(parts.join(":"))
}

/// Checks a host with its optional port, and returns it unescaped.
fn parse_host(text: &str) -> Option<String> {
    let is_allowed = |byte: u8| !byte.is_ascii() || byte == b'%' || Component::Host.allows(byte);
    if !text.bytes().all(is_allowed) {
        return None;
    }
    if text.contains('[') {
        return parse_ipv6_host(text);
    }

    if let Some((_, port)) = text.rsplit_once(':')
        && !is_port(port)
    {
        return None;
    }

    // In a name, the only ASCII character that may be escaped is `%` itself.
    unescape_only(text, |byte| !byte.is_ascii() || byte == b'%')
}

/// Checks a host such as `[fe80::1%25eth0]:443`, where `%25` starts the zone.
fn parse_ipv6_host(text: &str) -> Option<String> {
    let (literal, port) = text.strip_prefix('[')?.rsplit_once(']')?;
    let has_valid_port = port.is_empty() || port.strip_prefix(':').is_some_and(is_port);
    if !has_valid_port || literal.contains('[') {
        return None;
    }

    let (address, zone) = literal.split_at(literal.find("%25").unwrap_or(literal.len()));
    let zone = unescape_only(zone, |byte| {
        matches!(byte, b'%' | b' ') || Component::Host.allows(byte)
    })?;

    let has_empty_zone = zone == "%";
    if has_empty_zone || address.parse::<Ipv6Addr>().is_err() {
        return None;
    }
    Some(format!("[{address}{zone}]{port}"))
}
