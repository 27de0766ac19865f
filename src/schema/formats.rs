//! The string formats that Kubernetes checks. Where its exact test is intricate, ours accepts more.

use std::net::Ipv6Addr;
use std::sync::LazyLock;

use regex::Regex;

use crate::lang::cel::library::{time, url};

pub(super) struct Format {
    /// Without dashes, which Kubernetes ignores in the names of formats.
    pub name: &'static str,
    pub noun: &'static str,
    pub sample: &'static str,
    pub test: fn(&str) -> bool,
}

const fn format(
    name: &'static str,
    noun: &'static str,
    sample: &'static str,
    test: fn(&str) -> bool,
) -> Format {
    Format {
        name,
        noun,
        sample,
        test,
    }
}

pub(super) const FORMATS: &[Format] = &[
    format(
        "bsonobjectid",
        "a BSON object id",
        "0123456789abcdef01234567",
        |text| is_hex(text, 24),
    ),
    format("byte", "base64 text", "ZXhhbXBsZQ==", is_base64),
    format("cidr", "a CIDR", "192.0.2.0/24", is_cidr),
    format("creditcard", "a card number", "4111111111111111", |text| {
        (13..=16).contains(&digits(text))
    }),
    format("date", "a date", "2024-01-02", |text| {
        time::date(text).is_some()
    }),
    format(
        "datetime",
        "a date and time",
        "2024-01-02T03:04:05Z",
        |text| time::timestamp(text).is_some(),
    ),
    format("duration", "a duration", "1m", is_duration),
    format("email", "an email address", "user@example.com", is_email),
    format("hexcolor", "a hexadecimal colour", "#336699", is_hex_colour),
    format("hostname", "a host name", "example.com", is_hostname),
    format("ipv4", "an IPv4 address", "192.0.2.1", |text| {
        text.contains('.') && (is_ipv4(text) || is_ipv6(text))
    }),
    format("ipv6", "an IPv6 address", "2001:db8::1", is_ipv6),
    format("isbn", "an ISBN", "9780306406157", |text| {
        matches!(digits(text), 9 | 10 | 13)
    }),
    format("isbn10", "an ISBN", "0306406152", |text| {
        matches!(digits(text), 9 | 10)
    }),
    format("isbn13", "an ISBN", "9780306406157", |text| {
        digits(text) == 13
    }),
    format("k8slongname", "a DNS subdomain", "example", |text| {
        text.len() <= 253 && text.split('.').all(is_label)
    }),
    format("k8sshortname", "a DNS label", "example", |text| {
        text.len() <= 63 && is_label(text)
    }),
    format("mac", "a MAC address", "02:00:00:00:00:01", is_mac),
    format("rgbcolor", "an RGB colour", "rgb(1,2,3)", |text| {
        text.starts_with("rgb(") && text.ends_with(')')
    }),
    format("ssn", "a social security number", "123-45-6789", |text| {
        digits(text) == 9
    }),
    format("uri", "a URI", "https://example.com", |text| {
        url::Url::parse(text).is_some()
    }),
    format(
        "uuid",
        "a UUID",
        "00000000-0000-4000-8000-000000000001",
        |text| is_uuid(text, ""),
    ),
    format(
        "uuid3",
        "a version 3 UUID",
        "00000000-0000-3000-8000-000000000001",
        |text| is_uuid(text, "3"),
    ),
    format(
        "uuid4",
        "a version 4 UUID",
        "00000000-0000-4000-8000-000000000001",
        |text| is_uuid(text, "4"),
    ),
    format(
        "uuid5",
        "a version 5 UUID",
        "00000000-0000-5000-8000-000000000001",
        |text| is_uuid(text, "5"),
    ),
];

pub(super) fn named(name: &str) -> Option<&'static Format> {
    let name = name.replace('-', "");
    FORMATS.iter().find(|format| format.name == name)
}

fn digits(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_hex_colour(text: &str) -> bool {
    [3, 6]
        .into_iter()
        .any(|length| is_hex(text.strip_prefix('#').unwrap_or(text), length))
}

fn is_uuid(text: &str, version: &str) -> bool {
    let bare = text.replace('-', "");
    is_hex(&bare, 32) && bare[12..].starts_with(version)
}

fn is_mac(text: &str) -> bool {
    let groups = |separator: char, width| text.split(separator).all(|group| is_hex(group, width));
    let length = text.bytes().filter(u8::is_ascii_hexdigit).count();
    matches!(length, 12 | 16 | 40)
        && (groups(':', 2) || groups('-', 2) || groups('.', 4) || length == text.len())
}

pub(super) fn decode_base64(text: &str) -> Option<Vec<u8>> {
    data_encoding::BASE64.decode(text.as_bytes()).ok()
}

fn is_base64(text: &str) -> bool {
    let bare = text.trim_end_matches('=');
    text.len().is_multiple_of(4)
        && text.len() - bare.len() <= 2
        && bare
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte))
}

fn is_decimal(text: &str, most: u32) -> bool {
    digits(text) == text.len() && text.parse::<u32>().is_ok_and(|number| number <= most)
}

/// Leading zeros are allowed, as they were in older Go.
fn is_ipv4(text: &str) -> bool {
    text.split('.').count() == 4 && text.split('.').all(|part| is_decimal(part, 255))
}

fn is_ipv6(text: &str) -> bool {
    text.parse::<Ipv6Addr>().is_ok()
}

fn is_cidr(text: &str) -> bool {
    text.split_once('/').is_some_and(|(address, bits)| {
        (is_ipv4(address) && is_decimal(bits, 32)) || (is_ipv6(address) && is_decimal(bits, 128))
    })
}

/// Besides Go's syntax, Kubernetes takes any text with a number before a unit, such as `3 days`.
fn is_duration(text: &str) -> bool {
    let is_unit = |after: &str| {
        after
            .trim_start()
            .to_lowercase()
            .starts_with(['n', 'u', 'µ', 'm', 's', 'h', 'd', 'w'])
    };
    time::duration(text).is_some()
        || text
            .split(|c: char| c.is_ascii_digit())
            .skip(1)
            .any(is_unit)
}

fn is_email(text: &str) -> bool {
    text.rsplit_once('@')
        .is_some_and(|(user, domain)| !user.is_empty() && !domain.is_empty())
}

/// One label with a dash in second place at most, or several of which the last has only letters.
fn is_hostname(text: &str) -> bool {
    static HOST: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let sign = r"[0-9\p{S}\p{L}]";
        Regex::new(&format!(
            r"^({sign}-?{sign}*|({sign}([-{sign}]*{sign})?\.)+\p{{L}}{{2,}})$"
        ))
        .ok()
    });
    text.len() <= 255
        && text.split('.').all(|part| part.len() <= 63)
        && HOST.iter().all(|host| host.is_match(text))
}

fn is_label(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    !text.is_empty() && text.trim_matches('-') == text && text.chars().all(is_allowed)
}
