//! URLs as Go's `net/url` reads and writes them, which is far from the way browsers do.

use std::net::Ipv6Addr;

use crate::lang::gotemplate::error::cite;
use crate::lang::gotemplate::runtime::{Call, Datum, Outcome};
use crate::lang::gotemplate::text;

functions! { FUNCTIONS:
    ["urlParse"](String) -> Map = parse;
    ["urlJoin"](Map) -> String = join;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    User,
    Host,
    Path,
    Query,
    Fragment,
}

impl Part {
    fn allows(self, byte: u8) -> bool {
        let marks: &[u8] = match self {
            Part::User => b"$&+,;=",
            Part::Host => b"!$&'()*+,;=:[]<>\"",
            Part::Path => b"$&+,/:;=@",
            Part::Query => b"",
            Part::Fragment => b"$&+,/:;=?@!()*",
        };
        byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) || marks.contains(&byte)
    }
}

pub fn escape(text: &str, part: Part) -> String {
    let mut escaped = String::with_capacity(text.len());
    for &byte in text::to_bytes(text).iter() {
        match byte {
            _ if part.allows(byte) => escaped.push(byte.into()),
            b' ' if part == Part::Query => escaped.push('+'),
            _ => {
                escaped.push('%');
                data_encoding::HEXUPPER.encode_append(&[byte], &mut escaped);
            }
        }
    }
    escaped
}

/// `may_escape` tells which bytes may be written with a `%`.
fn unescape_some(text: &str, may_escape: fn(u8) -> bool) -> Option<String> {
    let mut pieces = text.split('%');
    let mut bytes = text::to_bytes(pieces.next()?).into_owned();
    for piece in pieces {
        let (digits, rest) = piece
            .split_at_checked(2)
            .filter(|(digits, _)| !digits.starts_with('+'))?;
        bytes.push(
            u8::from_str_radix(digits, 16)
                .ok()
                .filter(|byte| may_escape(*byte))?,
        );
        bytes.extend_from_slice(&text::to_bytes(rest));
    }
    Some(text::from_bytes(&bytes).into_owned())
}

fn unescape(text: &str) -> Option<String> {
    unescape_some(text, |_| true)
}

#[derive(Default)]
struct Url<'t> {
    scheme: String,
    opaque: &'t str,
    /// In its escaped form.
    user: String,
    host: String,
    path: String,
    query: &'t str,
    fragment: String,
}

impl Url<'_> {
    fn parse(text: &str) -> Option<Url<'_>> {
        let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
        if text.starts_with(':') || text.contains(|character: char| character.is_ascii_control()) {
            return None;
        }
        let (scheme, rest) = text
            .split_once(':')
            .filter(|(scheme, _)| is_scheme(scheme))
            .unwrap_or(("", text));
        let (mut rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let mut url = Url {
            scheme: scheme.to_ascii_lowercase(),
            query,
            fragment: unescape(fragment)?,
            ..Url::default()
        };
        if !scheme.is_empty() && !rest.starts_with('/') {
            return Some(Url {
                opaque: rest,
                ..url
            });
        }
        if first_segment_has_colon(rest) {
            return None;
        }
        if let Some(after) = rest
            .strip_prefix("//")
            .filter(|after| !scheme.is_empty() || !after.starts_with('/'))
        {
            let authority;
            (authority, rest) = after.split_at(after.find('/').unwrap_or(after.len()));
            let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
            (url.user, url.host) = (parse_user(user)?, parse_host(host)?);
        }
        Some(Url {
            path: unescape(rest)?,
            ..url
        })
    }

    fn hostname(&self) -> &str {
        let name = self
            .host
            .rsplit_once(':')
            .filter(|(_, port)| is_port(port))
            .map_or(&*self.host, |(name, _)| name);
        name.strip_prefix('[')
            .and_then(|name| name.strip_suffix(']'))
            .unwrap_or(name)
    }
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
}

fn is_port(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn first_segment_has_colon(path: &str) -> bool {
    path.split('/')
        .next()
        .is_some_and(|segment| segment.contains(':'))
}

fn parse_user(text: &str) -> Option<String> {
    if !text
        .bytes()
        .all(|byte| Part::User.allows(byte) || b":!'()*%@".contains(&byte))
    {
        return None;
    }
    let parts: Option<Vec<_>> = text
        .splitn(2, ':')
        .map(|part| Some(escape(&unescape(part)?, Part::User)))
        .collect();
    Some(parts?.join(":"))
}

fn parse_host(text: &str) -> Option<String> {
    if !text
        .bytes()
        .all(|byte| !byte.is_ascii() || byte == b'%' || Part::Host.allows(byte))
    {
        return None;
    }
    let unescape_name = |name| unescape_some(name, |byte| !byte.is_ascii() || byte == b'%');
    let Some(bracket) = text.rfind('[') else {
        return unescape_name(text)
            .filter(|_| text.rsplit_once(':').is_none_or(|(_, port)| is_port(port)));
    };
    let (literal, port) = text[bracket + 1..]
        .rsplit_once(']')
        .filter(|_| bracket == 0)?;
    let (address, zone) = literal.split_at(literal.find("%25").unwrap_or(literal.len()));
    let zone = unescape_some(zone, |byte| {
        matches!(byte, b'%' | b' ') || Part::Host.allows(byte)
    })?;
    let is_valid = address.parse::<Ipv6Addr>().is_ok() && zone != "%";
    (is_valid && (port.is_empty() || port.strip_prefix(':').is_some_and(is_port)))
        .then(|| format!("[{address}{zone}]{port}"))
}

fn parse<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    call.charge(call.text(0).len())?;
    let url = Url::parse(call.text(0))
        .ok_or_else(|| call.fault(format!("cannot read {} as a URL", cite(call.text(0)))))?;
    let parts = [
        ("scheme", &*url.scheme),
        ("opaque", url.opaque),
        ("userinfo", &url.user),
        ("host", &url.host),
        ("hostname", url.hostname()),
        ("path", &url.path),
        ("query", url.query),
        ("fragment", &url.fragment),
    ];
    call.new_map(
        parts
            .into_iter()
            .map(|(key, part)| Ok((key, call.string(part)?)))
            .collect::<Outcome<Vec<_>>>()?,
    )
}

fn join<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let part = |key: &str| match call.map(0).get(key).unwrap_or(Datum::Str("")) {
        Datum::Str(text) => call.charge(1 + text.len()).map(|()| text),
        other => Err(call.needs(&format!("a string under `{key}`"), other)),
    };
    let (scheme, opaque, host, path) = (
        part("scheme")?,
        part("opaque")?,
        part("host")?,
        part("path")?,
    );
    let user = match part("userinfo")? {
        "" => String::new(),
        user => {
            let probe = format!("scheme://{user}@host");
            let parsed = Url::parse(&probe)
                .ok_or_else(|| call.fault("cannot read the `userinfo`"))?
                .user;
            if parsed.is_empty() {
                parsed
            } else {
                parsed + "@"
            }
        }
    };
    let mut url = if scheme.is_empty() {
        String::new()
    } else {
        format!("{scheme}:")
    };
    url.push_str(opaque);
    if opaque.is_empty() {
        if !host.is_empty() || !user.is_empty() || (!scheme.is_empty() && !path.is_empty()) {
            url.extend(["//", &user, &escape(host, Part::Host)]);
        }
        if !host.is_empty() && !path.is_empty() && !path.starts_with('/') {
            url.push('/');
        } else if url.is_empty() && first_segment_has_colon(path) {
            url.push_str("./");
        }
        url.push_str(&if path == "*" {
            path.to_owned()
        } else {
            escape(path, Part::Path)
        });
    }
    for (mark, text) in [
        ("?", part("query")?),
        ("#", &escape(part("fragment")?, Part::Fragment)),
    ] {
        if !text.is_empty() {
            url.extend([mark, text]);
        }
    }
    call.string(url)
}
