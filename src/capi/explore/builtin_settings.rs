//! The parts of `builtin` that a Cluster chooses, such as its version, and the values to try there.

use std::collections::BTreeSet;

use super::values::EXAMPLE;
use crate::capi::model::{Class, builtins};
use crate::value::{Path, Step, Value};
use crate::yaml::Node;

/// The Kubernetes version of a generated Cluster, unless its class lists versions.
const DEFAULT_VERSION: &str = "v1.34.0";

/// How many versions are tried.
const MAX_VERSIONS: usize = 24;

pub fn version_path() -> Path {
    Path::from_keys([builtins::NAME, "cluster", "topology", "version"])
}

/// Whether `path` is one of the builtins that hold the Kubernetes version.
pub fn is_version(path: &Path) -> bool {
    setting_for(path) == Some(version_path())
}

/// The key under which a candidate stores its choice for a builtin, if a Cluster can choose it.
///
/// The versions of the Cluster and of all its groups share one key.
pub fn setting_for(path: &Path) -> Option<Path> {
    let keys: Vec<&str> = path.iter().map(Step::key).collect::<Option<_>>()?;
    match keys[..] {
        [builtins::NAME, "cluster", "topology", "version"] | [builtins::NAME, _, "version"] => {
            Some(version_path())
        }
        [builtins::NAME, "cluster", "name" | "namespace"]
        | [builtins::NAME, _, "replicas" | "topologyName"]
        | [builtins::NAME, _, "metadata", "labels" | "annotations", _] => Some(path.clone()),
        _ => None,
    }
}

/// The value that the minimal Cluster has for a key from [`setting_for`].
pub fn default_value(class: &Class, setting: &Path) -> Option<Value> {
    // The minimal Cluster has no labels or annotations of its own.
    if setting.get(2).and_then(Step::key) == Some("metadata") {
        return None;
    }
    let value = match setting.last()?.key()? {
        "version" => listed_versions(class)
            .pop()
            .unwrap_or(DEFAULT_VERSION)
            .into(),
        "replicas" => Value::Int(1),
        "name" => EXAMPLE.into(),
        "namespace" => class.document.namespace().unwrap_or("default").into(),
        "topologyName" => "workers-1".into(),
        _ => return None,
    };
    Some(value)
}

/// The versions below, at and above each Kubernetes version that `texts` mention, newest first.
pub fn versions_around<'a>(class: &Class, texts: impl Iterator<Item = &'a str>) -> Vec<Value> {
    let is_separator = |character: char| !character.is_ascii_digit() && character != '.';
    let mut versions = BTreeSet::new();
    for word in texts.flat_map(|text| text.split(is_separator)) {
        let Some((minor, patch)) = minor_and_patch(word) else {
            continue;
        };
        let below = if patch > 0 {
            (minor, patch - 1)
        } else {
            (minor - 1, 0)
        };
        versions.extend([below, (minor, patch), (minor + 1, 0)]);
    }

    // A class that lists its versions accepts no others.
    let listed = listed_versions(class);
    if !versions.is_empty() && !listed.is_empty() {
        let newest = listed.into_iter().rev().take(MAX_VERSIONS);
        return newest.map(Value::from).collect();
    }
    let newest = versions.into_iter().rev().take(MAX_VERSIONS);
    newest
        .map(|(minor, patch)| format!("v1.{minor}.{patch}").into())
        .collect()
}

/// Reads `1.30` or `1.30.2`, as found in a version constraint. The minor version is at least 1.
fn minor_and_patch(word: &str) -> Option<(u32, u32)> {
    let mut numbers = word.split('.').map(|number| number.parse::<u16>().ok());
    let major = numbers.next()??;
    let minor = numbers.next()??;
    let patch = numbers.next().flatten().unwrap_or(0);
    (major == 1 && minor > 0).then_some((minor.into(), patch.into()))
}

fn listed_versions(class: &Class) -> Vec<&str> {
    let items = class
        .document
        .root
        .items_at(&["spec", "kubernetesVersions"]);
    items.iter().filter_map(Node::as_str).collect()
}
