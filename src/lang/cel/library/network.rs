//! URLs, addresses and networks.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::not_a;
use crate::lang::cel::eval::Outcome;
use crate::lang::cel::value::Key;
use crate::lang::cel::{Budget, Val};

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

pub(super) fn call(name: &str, operands: &[Val], _: &mut Budget) -> Outcome<Option<Val>> {
    let address = |text: &str| parse_ip(text).ok_or_else(|| not_a("an IP address", text));
    let network = |text: &str| parse_cidr(text).ok_or_else(|| not_a("a CIDR", text));
    Ok(Some(match (name, operands) {
        ("isURL", [Val::Str(text)]) => Val::Bool(Url::parse(text).is_some()),
        ("url", [Val::Str(text)]) => Url::parse(text)
            .map(|_| Val::Url(text.clone()))
            .ok_or_else(|| not_a("a URL", text))?,
        (_, [Val::Url(text)]) => return Ok(Url::parse(text).and_then(|url| url.part(name))),
        ("isIP", [Val::Str(text)]) => Val::Bool(parse_ip(text).is_some()),
        ("ip", [Val::Str(text)]) => Val::Ip(address(text)?),
        ("ip.isCanonical", [Val::Str(text)]) => Val::Bool(address(text)?.to_string() == *text),
        ("family", [Val::Ip(address)]) => Val::Int(if address.is_ipv4() { 4 } else { 6 }),
        (_, [Val::Ip(address)]) => return Ok(is_of_kind(*address, name).map(Val::Bool)),
        ("isCIDR", [Val::Str(text)]) => Val::Bool(parse_cidr(text).is_some()),
        ("cidr", [Val::Str(text)]) => {
            network(text).map(|(address, bits)| Val::Cidr(address, bits))?
        }
        ("ip", [Val::Cidr(address, _)]) => Val::Ip(*address),
        ("masked", [Val::Cidr(address, bits)]) => Val::Cidr(masked(*address, *bits), *bits),
        ("prefixLength", [Val::Cidr(_, bits)]) => Val::Int((*bits).into()),
        ("containsIP" | "containsCIDR", [Val::Cidr(outer, bits), inner]) => {
            let (inner, inner_bits) = match inner {
                Val::Ip(address) => (*address, u8::MAX),
                Val::Cidr(address, bits) => (*address, *bits),
                Val::Str(text) if name == "containsIP" => (address(text)?, u8::MAX),
                Val::Str(text) => network(text)?,
                _ => return Ok(None),
            };
            Val::Bool(inner_bits >= *bits && masked(inner, *bits) == masked(*outer, *bits))
        }
        _ => return Ok(None),
    }))
}

/// Kubernetes refuses an IPv4 address written as IPv6.
fn parse_ip(text: &str) -> Option<IpAddr> {
    text.parse()
        .ok()
        .filter(|address: &IpAddr| address.to_canonical() == *address)
}

fn parse_cidr(text: &str) -> Option<(IpAddr, u8)> {
    let (address, written) = text.split_once('/')?;
    let (address, bits) = (parse_ip(address)?, written.parse::<u8>().ok()?);
    (bits <= if address.is_ipv4() { 32 } else { 128 } && bits.to_string() == written)
        .then_some((address, bits))
}

fn masked(address: IpAddr, bits: u8) -> IpAddr {
    match address {
        IpAddr::V4(it) => IpAddr::V4((it.to_bits() & !u32::MAX.unbounded_shr(bits.into())).into()),
        IpAddr::V6(it) => IpAddr::V6((it.to_bits() & !u128::MAX.unbounded_shr(bits.into())).into()),
    }
}

fn is_of_kind(address: IpAddr, test: &str) -> Option<bool> {
    let (link_local, link_multicast, broadcast) = match address {
        IpAddr::V4(it) => (
            it.is_link_local(),
            it.octets()[..3] == [224, 0, 0],
            it.is_broadcast(),
        ),
        IpAddr::V6(it) => (
            it.is_unicast_link_local(),
            it.segments()[0] & 0xff0f == 0xff02,
            false,
        ),
    };
    Some(match test {
        "isUnspecified" => address.is_unspecified(),
        "isLoopback" => address.is_loopback(),
        "isLinkLocalUnicast" => link_local,
        "isLinkLocalMulticast" => link_multicast,
        "isGlobalUnicast" => {
            !(address.is_unspecified()
                || address.is_loopback()
                || address.is_multicast()
                || link_local
                || broadcast)
        }
        _ => return None,
    })
}

/// What Go's `url.ParseRequestURI` takes: an absolute URL or an absolute path.
#[derive(Default)]
pub struct Url<'a> {
    scheme: &'a str,
    host: &'a str,
    hostname: &'a str,
    port: &'a str,
    path: &'a str,
    query: &'a str,
}

impl<'a> Url<'a> {
    pub fn parse(text: &'a str) -> Option<Url<'a>> {
        if text.contains(|c: char| c.is_ascii_control()) {
            return None;
        }
        let is_scheme = |scheme: &str| {
            scheme.starts_with(|c: char| c.is_ascii_alphabetic())
                && scheme
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
        };
        let (scheme, rest) = text
            .split_once(':')
            .filter(|(scheme, _)| is_scheme(scheme))
            .unwrap_or(("", text));
        let rest = rest.split('#').next()?;
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        if !rest.starts_with('/') {
            return (!scheme.is_empty() || text == "*").then_some(Url {
                scheme,
                query,
                ..Url::default()
            });
        }
        let (authority, path) = match rest.strip_prefix("//").filter(|_| !scheme.is_empty()) {
            Some(rest) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
            None => ("", rest),
        };
        let host = authority.rsplit('@').next()?;
        let (hostname, port) = host
            .rsplit_once(':')
            .filter(|_| !host.ends_with(']'))
            .unwrap_or((host, ""));
        let is_escape =
            |after: &str| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
        let valid = port.bytes().all(|byte| byte.is_ascii_digit())
            && !authority.contains([' ', '\\', '^', '`', '{', '|', '}'])
            && path.split('%').skip(1).all(is_escape);
        let hostname = hostname.trim_start_matches('[').trim_end_matches(']');
        valid.then_some(Url {
            scheme,
            host,
            hostname,
            port,
            path,
            query,
        })
    }

    fn part(&self, getter: &str) -> Option<Val> {
        Some(match getter {
            "getScheme" => Val::text(self.scheme.to_ascii_lowercase()),
            "getHost" => Val::text(self.host),
            "getHostname" => Val::text(self.hostname),
            "getPort" => Val::text(self.port),
            "getEscapedPath" => {
                Val::text(utf8_percent_encode(self.path, ESCAPED_IN_PATH).to_string())
            }
            "getQuery" => self.parameters(),
            _ => return None,
        })
    }

    fn parameters(&self) -> Val {
        let decoded = |text: &str| {
            percent_decode_str(&text.replace('+', " "))
                .decode_utf8_lossy()
                .into_owned()
        };
        let mut all: BTreeMap<String, Vec<Val>> = BTreeMap::new();
        // Go drops a pair that holds a semicolon.
        for pair in self
            .query
            .split('&')
            .filter(|pair| !pair.is_empty() && !pair.contains(';'))
        {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            all.entry(decoded(name))
                .or_default()
                .push(Val::text(decoded(value)));
        }
        let entries = all
            .into_iter()
            .map(|(name, values)| (Key::Str(name.into()), Val::List(values.into())));
        Val::Map(Arc::new(entries.collect()))
    }
}
