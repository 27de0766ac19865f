//! Kubernetes' `format` library.

use super::{network, time};
use crate::lang::cel::eval::Outcome;
use crate::lang::cel::{Budget, Val};
use crate::text::names;

pub(super) fn call(name: &str, operands: &[Val], _: &mut Budget) -> Outcome<Option<Val>> {
    let named = |name: &str| holds(name, "").map(|_| Val::Format(name.into()));
    Ok(match (name, operands) {
        ("format.named", [Val::Str(name)]) => Some(Val::optional(named(name))),
        (_, []) => name.strip_prefix("format.").and_then(named),
        ("validate", [Val::Format(format), Val::Str(text)]) => {
            let complaints =
                || Val::List([Val::text(format!("it is not in the format {format}"))].into());
            holds(format, text).map(|is_valid| Val::optional((!is_valid).then(complaints)))
        }
        _ => None,
    })
}

/// `None` for a format that does not exist.
fn holds(format: &str, text: &str) -> Option<bool> {
    // A prefix may end in a dash, since a random part follows it.
    if let Some(whole) = format
        .strip_suffix("Prefix")
        .filter(|whole| whole.starts_with("dns"))
    {
        return holds(
            whole,
            &text
                .strip_suffix('-')
                .filter(|rest| !rest.is_empty())
                .map_or(text.to_owned(), |rest| format!("{rest}a")),
        );
    }
    let is_label = text.len() <= 63 && !text.contains('.') && names::is_subdomain(text);
    let digits = text.replace('-', "");
    Some(match format {
        "dns1123Label" => is_label,
        "dns1035Label" => is_label && text.starts_with(|first: char| first.is_ascii_lowercase()),
        "dns1123Subdomain" => names::is_subdomain(text),
        "qualifiedName" => names::is_qualified(text),
        "labelValue" => names::is_label_value(text),
        "uri" => network::Url::parse(text).is_some(),
        "uuid" => digits.len() == 32 && digits.bytes().all(|byte| byte.is_ascii_hexdigit()),
        "byte" => data_encoding::BASE64.decode(text.as_bytes()).is_ok(),
        "date" => time::date(text).is_some(),
        "datetime" => time::timestamp(text).is_some(),
        _ => return None,
    })
}
