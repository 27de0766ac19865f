//! The parts of `builtin` that a Cluster chooses, such as its version, and the values that are worth a try there.

use std::collections::BTreeSet;

use crate::capi::model::{Class, builtins};
use crate::value::{Path, Value};

/// Used when the class lists no versions of its own.
const VERSION: &str = "v1.34.0";
const MAX_VERSIONS: usize = 24;

pub fn version_path() -> Path {
    Path::of_keys([builtins::NAME, "cluster", "topology", "version"])
}

/// The path under which a made-up Cluster keeps its choice for this one, if it has a choice. All versions are one.
pub fn settable(path: &Path) -> Option<Path> {
    let keys: Vec<&str> = path.iter().map(|step| step.key()).collect::<Option<_>>()?;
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

fn listed_versions(class: &Class) -> Vec<&str> {
    class
        .document
        .root
        .items_at(&["spec", "kubernetesVersions"])
        .iter()
        .filter_map(|it| it.as_str())
        .collect()
}

/// What the minimal Cluster has at a settable path.
pub fn usual(class: &Class, path: &Path) -> Option<Value> {
    match path.last()?.key()? {
        _ if path.len() == 5 => None,
        "version" => Some(
            listed_versions(class)
                .last()
                .copied()
                .unwrap_or(VERSION)
                .into(),
        ),
        "replicas" => Some(Value::Int(1)),
        "name" => Some("example".into()),
        "namespace" => Some(class.document.namespace().unwrap_or("default").into()),
        _ => Some("workers-1".into()),
    }
}

/// A version on each side of every Kubernetes version that some texts name. A class that lists its versions takes no others.
pub fn versions_around<'a>(class: &Class, texts: impl Iterator<Item = &'a str>) -> Vec<Value> {
    let mut found = BTreeSet::new();
    for word in texts.flat_map(|text| text.split(|c: char| !c.is_ascii_digit() && c != '.')) {
        let mut numbers = word
            .split('.')
            .map(|number| number.parse::<u16>().ok().map(u32::from));
        if let (Some(Some(1)), Some(Some(minor @ 1..))) = (numbers.next(), numbers.next()) {
            let patch = numbers.next().flatten().unwrap_or(0);
            found.extend([
                if patch > 0 {
                    (minor, patch - 1)
                } else {
                    (minor - 1, 0)
                },
                (minor, patch),
                (minor + 1, 0),
            ]);
        }
    }
    let listed = listed_versions(class);
    if !found.is_empty() && !listed.is_empty() {
        return listed
            .into_iter()
            .rev()
            .take(MAX_VERSIONS)
            .map(Value::from)
            .collect();
    }
    found
        .into_iter()
        .rev()
        .take(MAX_VERSIONS)
        .map(|(minor, patch)| format!("v1.{minor}.{patch}").into())
        .collect()
}
