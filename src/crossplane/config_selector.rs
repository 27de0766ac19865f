//! Decides which EnvironmentConfigs a step asks for, in an entry of `environmentConfigs` or in a
//! requirement.

use super::body::Body;
use super::kinds::{self, ENVIRONMENT_CONFIG, GROUP, NAMESPACED_CONFIG_GROUP};
use crate::value::{Text, placeholder};
use crate::yaml::Node;

/// A step's request for EnvironmentConfigs.
pub struct ConfigSelector {
    group: Text,
    namespace: Option<Text>,
    /// The name that is asked for. Without one, the labels decide.
    name: Option<Text>,
    labels: Vec<Label>,
}

/// A label that a selector asks for.
struct Label {
    key: Text,
    /// `None` if the value comes from the XR, and so may be anything.
    value: Option<Text>,
    /// Whether the label is left out of the selector when the XR lacks its field.
    may_be_dropped: bool,
}

/// Returns the namespace that an entry of `environmentConfigs` names.
pub fn namespace_of(entry: &Node) -> Option<&str> {
    entry
        .str_at(&["namespace"])
        .or(entry.str_at(&["ref", "namespace"]))
        .or(entry.str_at(&["selector", "namespace"]))
        .filter(|namespace| !namespace.is_empty())
}

impl ConfigSelector {
    /// Reads an entry of `environmentConfigs`.
    pub fn of_entry(entry: &Node) -> ConfigSelector {
        let group = entry.str_at(&["apiVersion"]).map_or(GROUP, kinds::group_of);
        let mut selector = ConfigSelector {
            group: group.into(),
            namespace: namespace_of(entry).map(Text::from),
            name: None,
            labels: Vec::new(),
        };

        if entry.str_at(&["type"]) == Some("Selector") {
            let labels = entry.items_at(&["selector", "matchLabels"]);
            selector.labels = labels.iter().map(Label::of_entry).collect();
        } else {
            selector.name = entry.str_at(&["ref", "name"]).map(Text::from);
        }
        selector
    }

    /// Reads a requirement of a step or of an `ExtraResources`, which has the name of its object
    /// under `name_key`. Returns `None` unless it asks for an EnvironmentConfig.
    pub fn of_requirement(requirement: &Body, name_key: &str) -> Option<ConfigSelector> {
        if requirement.literal(&["kind"])? != ENVIRONMENT_CONFIG {
            return None;
        }
        let mut selector = ConfigSelector {
            group: kinds::group_of(requirement.literal(&["apiVersion"])?).into(),
            namespace: requirement.literal(&["namespace"]).cloned(),
            name: requirement.literal(&[name_key]).cloned(),
            labels: Vec::new(),
        };

        if requirement.at(&[name_key]).is_none()
            && let Some(labels) = requirement.at(&["matchLabels"])
        {
            for (key, value) in labels.fields() {
                selector.labels.push(Label {
                    key: key.clone(),
                    value: value.literal(&[]).cloned(),
                    may_be_dropped: false,
                });
            }
        }
        Some(selector)
    }

    /// Returns whether a config with this API group and metadata is selected for some XR.
    pub fn selects(&self, group: &str, metadata: &Body) -> bool {
        if self.group != group {
            return false;
        }
        if group == NAMESPACED_CONFIG_GROUP
            && let Some(wanted) = &self.namespace
            && let Some(actual) = metadata.literal(&["namespace"])
            && !placeholder::may_equal(wanted, actual)
        {
            return false;
        }
        if let Some(name) = &self.name {
            return metadata.literal(&["name"]) == Some(name);
        }

        // A selector whose labels are all dropped selects nothing, so at least one must match.
        let mut labels = self.labels.iter();
        self.labels.iter().any(|label| label.may_match(metadata))
            && labels.all(|label| label.may_match(metadata) || label.may_be_dropped)
    }
}

impl Label {
    /// Reads an item of `selector.matchLabels`.
    fn of_entry(label: &Node) -> Label {
        let key = label.str_at(&["key"]).unwrap_or_default().into();
        if label.str_at(&["type"]) == Some("Value") {
            return Label {
                key,
                value: Some(label.str_at(&["value"]).unwrap_or_default().into()),
                may_be_dropped: false,
            };
        }
        Label {
            key,
            value: None,
            may_be_dropped: label.str_at(&["fromFieldPathPolicy"]) == Some("Optional"),
        }
    }

    fn may_match(&self, metadata: &Body) -> bool {
        let Some(actual) = metadata.at(&["labels", &self.key]) else {
            return false;
        };
        match (&self.value, actual.literal(&[])) {
            (Some(wanted), Some(actual)) => wanted == actual,
            _ => true,
        }
    }
}
