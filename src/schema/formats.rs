//! The values of `format` that Kubernetes validates.
//!
//! Where Kubernetes' exact test is intricate, ours accepts more, so that it gives no false errors.

use std::net::Ipv6Addr;
use std::sync::LazyLock;

use regex::Regex;

use crate::lang::cel::library::time;
use crate::lang::cel::library::url::Url;

/// A format of strings.
pub(super) struct Format {
    /// The name without dashes, which Kubernetes ignores in the names of formats.
    pub name: &'static str,
    /// What a message calls a valid string.
    pub noun: &'static str,
    /// A valid string, for generated values.
    pub sample: &'static str,
    pub is_valid: fn(&str) -> bool,
}

pub(super) const FORMATS: &[Format] = &[
    Format {
        name: "bsonobjectid",
        noun: "a BSON object id",
        sample: "0123456789abcdef01234567",
        is_valid: |text| is_hex(text, 24),
    },
    Format {
        name: "byte",
        noun: "base64 text",
        sample: "ZXhhbXBsZQ==",
        is_valid: is_base64,
    },
    Format {
        name: "cidr",
        noun: "a CIDR",
        sample: "192.0.2.0/24",
        is_valid: is_cidr,
    },
    Format {
        name: "creditcard",
        noun: "a card number",
        sample: "4111111111111111",
        is_valid: |text| (13..=16).contains(&count_digits(text)),
    },
    Format {
        name: "date",
        noun: "a date",
        sample: "2024-01-02",
        is_valid: |text| time::parse_start_of_day(text).is_some(),
    },
    Format {
        name: "datetime",
        noun: "a date and time",
        sample: "2024-01-02T03:04:05Z",
        is_valid: |text| time::parse_timestamp(text).is_some(),
    },
    Format {
        name: "duration",
        noun: "a duration",
        sample: "1m",
        is_valid: is_duration,
    },
    Format {
        name: "email",
        noun: "an email address",
        sample: "user@example.com",
        is_valid: is_email,
    },
    Format {
        name: "hexcolor",
        noun: "a hexadecimal color",
        sample: "#336699",
        is_valid: is_hex_color,
    },
    Format {
        name: "hostname",
        noun: "a host name",
        sample: "example.com",
        is_valid: is_hostname,
    },
    Format {
        name: "ipv4",
        noun: "an IPv4 address",
        sample: "192.0.2.1",
        is_valid: is_ip_with_dots,
    },
    Format {
        name: "ipv6",
        noun: "an IPv6 address",
        sample: "2001:db8::1",
        is_valid: is_ipv6,
    },
    Format {
        name: "isbn",
        noun: "an ISBN",
        sample: "9780306406157",
        is_valid: |text| is_isbn10(text) || is_isbn13(text),
    },
    Format {
        name: "isbn10",
        noun: "an ISBN",
        sample: "0306406152",
        is_valid: is_isbn10,
    },
    Format {
        name: "isbn13",
        noun: "an ISBN",
        sample: "9780306406157",
        is_valid: is_isbn13,
    },
    Format {
        name: "k8slongname",
        noun: "a DNS subdomain",
        sample: "example",
        is_valid: |text| text.len() <= 253 && text.split('.').all(is_label),
    },
    Format {
        name: "k8sshortname",
        noun: "a DNS label",
        sample: "example",
        is_valid: |text| text.len() <= 63 && is_label(text),
    },
    Format {
        name: "mac",
        noun: "a MAC address",
        sample: "02:00:00:00:00:01",
        is_valid: is_mac,
    },
    Format {
        name: "rgbcolor",
        noun: "an RGB color",
        sample: "rgb(1,2,3)",
        is_valid: |text| text.starts_with("rgb(") && text.ends_with(')'),
    },
    Format {
        name: "ssn",
        noun: "a social security number",
        sample: "123-45-6789",
        is_valid: |text| count_digits(text) == 9,
    },
    Format {
        name: "uri",
        noun: "a URI",
        sample: "https://example.com",
        is_valid: |text| Url::parse(text).is_some(),
    },
    Format {
        name: "uuid",
        noun: "a UUID",
        sample: "00000000-0000-4000-8000-000000000001",
        is_valid: |text| is_uuid(text, ""),
    },
    Format {
        name: "uuid3",
        noun: "a version 3 UUID",
        sample: "00000000-0000-3000-8000-000000000001",
        is_valid: |text| is_uuid(text, "3"),
    },
    Format {
        name: "uuid4",
        noun: "a version 4 UUID",
        sample: "00000000-0000-4000-8000-000000000001",
        is_valid: |text| is_uuid(text, "4"),
    },
    Format {
        name: "uuid5",
        noun: "a version 5 UUID",
        sample: "00000000-0000-5000-8000-000000000001",
        is_valid: |text| is_uuid(text, "5"),
    },
];

/// Finds a format by the name that a schema gives.
pub(super) fn named(name: &str) -> Option<&'static Format> {
    let name = name.replace('-', "");
    FORMATS.iter().find(|format| format.name == name)
}

fn count_digits(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

/// The last of the ten characters may be an `X`.
fn is_isbn10(text: &str) -> bool {
    matches!(count_digits(text), 9 | 10)
}

fn is_isbn13(text: &str) -> bool {
    count_digits(text) == 13
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_hex_color(text: &str) -> bool {
    let digits = text.strip_prefix('#').unwrap_or(text);
    is_hex(digits, 3) || is_hex(digits, 6)
}

/// An empty `version` accepts a UUID of any version.
fn is_uuid(text: &str, version: &str) -> bool {
    let digits = text.replace('-', "");
    is_hex(&digits, 32) && digits[12..].starts_with(version)
}

/// Go accepts addresses of 6, 8 and 20 bytes.
fn is_mac(text: &str) -> bool {
    let digit_count = text.bytes().filter(u8::is_ascii_hexdigit).count();
    if !matches!(digit_count, 12 | 16 | 40) {
        return false;
    }
    let has_groups =
        |separator: char, width: usize| text.split(separator).all(|group| is_hex(group, width));
    has_groups(':', 2) || has_groups('-', 2) || has_groups('.', 4) || digit_count == text.len()
}

fn is_base64(text: &str) -> bool {
    let unpadded = text.trim_end_matches('=');
    let padding = text.len() - unpadded.len();
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    text.len().is_multiple_of(4) && padding <= 2 && unpadded.bytes().all(is_allowed)
}

fn is_decimal_up_to(text: &str, max: u32) -> bool {
    count_digits(text) == text.len() && text.parse::<u32>().is_ok_and(|number| number <= max)
}

/// The format `ipv4` accepts any address that has a dot, even `::ffff:1.2.3.4`.
fn is_ip_with_dots(text: &str) -> bool {
    text.contains('.') && (is_ipv4(text) || is_ipv6(text))
}

/// Leading zeros are allowed, as they were in older versions of Go.
fn is_ipv4(text: &str) -> bool {
    text.split('.').count() == 4 && text.split('.').all(|part| is_decimal_up_to(part, 255))
}

fn is_ipv6(text: &str) -> bool {
    text.parse::<Ipv6Addr>().is_ok()
}

fn is_cidr(text: &str) -> bool {
    let Some((address, prefix_length)) = text.split_once('/') else {
        return false;
    };
    (is_ipv4(address) && is_decimal_up_to(prefix_length, 32))
        || (is_ipv6(address) && is_decimal_up_to(prefix_length, 128))
}

/// Besides Go's syntax, Kubernetes accepts any text with a number before a unit, such as `3 days`.
fn is_duration(text: &str) -> bool {
    if time::parse_duration(text).is_some() {
        return true;
    }
    let mut after_digits = text.split(|c: char| c.is_ascii_digit()).skip(1);
    after_digits.any(|rest| {
        let unit = rest.trim_start().to_lowercase();
        unit.starts_with(['n', 'u', 'µ', 'm', 's', 'h', 'd', 'w'])
    })
}

/// Kubernetes uses Go's `mail.ParseAddress`, which accepts one address, bare or after a name.
fn is_email(text: &str) -> bool {
    let text = text.trim();
    let address = match text
        .strip_suffix('>')
        .and_then(|rest| rest.rsplit_once('<'))
    {
        Some((_name, address)) => address,
        None => text,
    };
    let Some((user, domain)) = address.rsplit_once('@') else {
        return false;
    };
    if user.is_empty() || domain.is_empty() {
        return false;
    }

    // Quotes, comments, IP literals and groups can hold any character, so they are accepted.
    let has_special_part = address.contains(['"', '(', '[']) || address.ends_with(';');
    let is_plain = |part: &str| !part.contains([' ', ',', ':', ';', '<', '>', '@', '\\']);
    has_special_part || (is_plain(user) && is_plain(domain.trim_start()))
}

/// Kubernetes accepts one label, in which only the second character may be a dash. It also accepts
/// several labels, of which the last has only letters.
fn is_hostname(text: &str) -> bool {
    static HOSTNAME: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let symbol = r"[0-9\p{S}\p{L}]";
        let single_label = format!("{symbol}-?{symbol}*");
        let several_labels = format!(r"({symbol}([-{symbol}]*{symbol})?\.)+\p{{L}}{{2,}}");
        Regex::new(&format!("^({single_label}|{several_labels})$")).ok()
    });
    text.len() <= 255
        && text.split('.').all(|label| label.len() <= 63)
        && HOSTNAME.as_ref().is_none_or(|regex| regex.is_match(text))
}

/// Whether the text is a DNS label, whatever its length.
fn is_label(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    !text.is_empty() && text.trim_matches('-') == text && text.chars().all(is_allowed)
}
