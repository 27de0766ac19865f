//! Decides which EnvironmentConfigs an entry of `environmentConfigs` selects.

use super::kinds::{self, GROUP, NAMESPACED_CONFIG_GROUP};
use crate::input::Document;
use crate::value::placeholder;
use crate::yaml::Node;

/// Returns the namespace that an entry names.
pub fn namespace_of(entry: &Node) -> Option<&str> {
    entry
        .str_at(&["namespace"])
        .or(entry.str_at(&["ref", "namespace"]))
        .or(entry.str_at(&["selector", "namespace"]))
        .filter(|namespace| !namespace.is_empty())
}

/// Returns whether an entry selects `config` for some XR.
pub fn selects(entry: &Node, config: &Document) -> bool {
    let group = entry.str_at(&["apiVersion"]).map_or(GROUP, kinds::group_of);
    if config.group() != group {
        return false;
    }
    if group == NAMESPACED_CONFIG_GROUP
        && let Some(wanted) = namespace_of(entry)
        && let Some(actual) = config.namespace()
        && !placeholder::may_equal(wanted, actual)
    {
        return false;
    }
    if entry.str_at(&["type"]) != Some("Selector") {
        return entry.str_at(&["ref", "name"]) == Some(config.name());
    }

    // A selector whose labels are all dropped selects nothing, so at least one must match.
    let labels = entry.items_at(&["selector", "matchLabels"]);
    labels.iter().any(|label| may_match(label, config))
        && labels
            .iter()
            .all(|label| may_match(label, config) || may_be_dropped(label))
}

fn may_match(label: &Node, config: &Document) -> bool {
    let Some(key) = label.str_at(&["key"]) else {
        return false;
    };
    let Some(actual) = config.root.at(&["metadata", "labels", key]) else {
        return false;
    };
    // A value that comes from the XR may be anything.
    !has_literal_value(label) || actual.as_str() == label.str_at(&["value"])
}

/// Returns whether a label is left out of the selector when the XR lacks its field.
fn may_be_dropped(label: &Node) -> bool {
    !has_literal_value(label) && label.str_at(&["fromFieldPathPolicy"]) == Some("Optional")
}

fn has_literal_value(label: &Node) -> bool {
    label.str_at(&["type"]) == Some("Value")
}
