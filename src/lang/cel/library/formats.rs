//! Kubernetes' `format` library, as in `format.dns1123Label().validate(name)`.

use super::time;
use super::url::Url;
use crate::lang::cel::budget::Budget;
use crate::lang::cel::outcome::Outcome;
use crate::lang::cel::value::CelValue;
use crate::text::names;

pub(super) fn call(name: &str, operands: &[CelValue], _: &mut Budget) -> Outcome<Option<CelValue>> {
    let result = match (name, operands) {
        ("format.named", [CelValue::Str(format)]) => Some(CelValue::optional(named_format(format))),
        (_, []) => name.strip_prefix("format.").and_then(named_format),
        ("validate", [CelValue::Format(format), CelValue::Str(text)]) => validate(format, text),
        _ => None,
    };
    Ok(result)
}

/// Returns the format of this name as a value, if there is one.
fn named_format(name: &str) -> Option<CelValue> {
    let exists = is_valid(name, "").is_some();
    exists.then(|| CelValue::Format(name.into()))
}

/// Returns an empty optional for a valid text, and otherwise an optional list of messages.
fn validate(format: &str, text: &str) -> Option<CelValue> {
    if is_valid(format, text)? {
        return Some(CelValue::Optional(None));
    }
    let message = CelValue::text(format!("it is not in the format {format}"));
    Some(CelValue::optional(Some(CelValue::List([message].into()))))
}

/// Whether `text` is in a format. Returns `None` for a format that does not exist.
fn is_valid(format: &str, text: &str) -> Option<bool> {
    if let Some(base_format) = format.strip_suffix("Prefix")
        && base_format.starts_with("dns")
    {
        // A prefix may end in a dash, since a random part follows it.
        return match text.strip_suffix('-') {
            Some(start) if !start.is_empty() => is_valid(base_format, &format!("{start}a")),
            _ => is_valid(base_format, text),
        };
    }

    let is_valid = match format {
        "dns1123Label" => is_dns_label(text),
        "dns1035Label" => is_dns_label(text) && text.starts_with(|c: char| c.is_ascii_lowercase()),
        "dns1123Subdomain" => names::is_dns_subdomain(text),
        "qualifiedName" => names::is_qualified_name(text),
        "labelValue" => names::is_label_value(text),
        "uri" => Url::parse(text).is_some(),
        "uuid" => is_uuid(text),
        "byte" => data_encoding::BASE64.decode(text.as_bytes()).is_ok(),
        "date" => time::parse_start_of_day(text).is_some(),
        "datetime" => time::parse_timestamp(text).is_some(),
        _ => return None,
    };
    Some(is_valid)
}

fn is_dns_label(text: &str) -> bool {
    text.len() <= 63 && !text.contains('.') && names::is_dns_subdomain(text)
}

fn is_uuid(text: &str) -> bool {
    let digits = text.replace('-', "");
    digits.len() == 32 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}
