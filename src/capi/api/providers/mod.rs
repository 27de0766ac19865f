//! What varscope knows about the kinds of providers without seeing their CRDs.
//!
//! The schemas are in `schema::builtin`. This module makes a [`Crd`] of one, and adds what the
//! provider's defaulting webhook writes into a template.

use std::sync::LazyLock;

use super::crd::Crd;
use crate::schema::builtin;
use crate::value::{Step, Value};
use crate::yaml;

/// The defaults of each webhook, by API version and then by kind.
static WEBHOOK_DEFAULTS: LazyLock<Value> =
    LazyLock::new(|| yaml::parse_output(include_str!("webhook_defaults.yaml")).unwrap_or_default());

/// Returns the built-in CRD of a provider's kind.
pub fn builtin_crd(api_version: &str, kind: &str) -> Option<Crd> {
    let builtin = builtin::find(api_version, kind)?;
    if builtin.is_kubernetes() {
        return None;
    }
    Some(Crd::from_table(builtin))
}

/// Returns a template that holds only what its provider's webhook adds, if that is known.
pub fn webhook_defaults(api_version: &str, kind: &str) -> Option<Value> {
    let spec = WEBHOOK_DEFAULTS.at(&[api_version, kind])?.clone();
    let template = Value::map([("template", Value::map([("spec", spec)]))]);
    Some(Value::map([("spec", template)]))
}

/// Returns another version of a provider's kind that declares the field at `path`.
pub fn other_version_with(api_version: &str, kind: &str, path: &[Step]) -> Option<&'static str> {
    let (group, own_version) = api_version.split_once('/')?;
    for other in builtin::named(kind) {
        if let Some((other_group, version)) = other.api_version.split_once('/')
            && other_group == group
            && version != own_version
            && matches!(other.schema().resolve(path), Ok(Some(_)))
        {
            return Some(version);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::{WEBHOOK_DEFAULTS, builtin_crd, webhook_defaults};
    use crate::value::TextMode;

    #[test]
    fn each_default_is_a_field_of_its_kind() {
        for (api_version, kinds) in WEBHOOK_DEFAULTS.as_map().unwrap().iter() {
            for kind in kinds.as_map().unwrap().keys() {
                let mut defaults = webhook_defaults(api_version, kind).unwrap();
                let unknown = builtin_crd(api_version, kind)
                    .unwrap()
                    .prune(&mut defaults, TextMode::Literal);
                assert!(unknown.is_empty(), "{api_version} {kind}: {unknown:?}");
            }
        }
    }
}
