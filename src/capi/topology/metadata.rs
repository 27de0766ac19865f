//! The labels and annotations that the controller gives to the objects of a Cluster.

use crate::capi::model::{PlaceKind, TemplateRef};
use crate::value::{Map, Text, Value};

pub const CLUSTER_NAME_LABEL: &str = "cluster.x-k8s.io/cluster-name";
pub const OWNED_LABEL: &str = "topology.cluster.x-k8s.io/owned";

/// The keys that the controller never copies from one object to another.
const NEVER_COPIED: [&str; 2] = [
    "kubectl.kubernetes.io/last-applied-configuration",
    "cluster.x-k8s.io/conversion-data",
];

/// Builds the `metadata` of an object from several sources. A later source overrides earlier ones.
#[derive(Default)]
pub struct Metadata {
    labels: Vec<(Text, Value)>,
    annotations: Vec<(Text, Value)>,
}

impl Metadata {
    /// Adds the labels and annotations of another `metadata`, if there is one.
    pub fn inherit(mut self, metadata: Option<&Value>) -> Metadata {
        self.labels.extend(entries(metadata, "labels"));
        self.annotations.extend(entries(metadata, "annotations"));
        self
    }

    /// Adds the label that names a worker group. Other kinds of place have none.
    pub fn group_label(mut self, kind: PlaceKind, group: Option<&str>) -> Metadata {
        if let Some(key) = group_label_key(kind)
            && let Some(group) = group
        {
            self.labels.push((Text::from_static_str(key), group.into()));
        }
        self
    }

    pub fn annotation(mut self, key: &'static str, value: &str) -> Metadata {
        self.annotations
            .push((Text::from_static_str(key), value.into()));
        self
    }

    /// Adds the annotations that say which template an object was created from.
    pub fn cloned_from(self, template: &TemplateRef) -> Metadata {
        let api_group = template.api_version.split('/').next().unwrap_or_default();
        let group_kind = format!("{}.{api_group}", template.kind);
        self.annotation("cluster.x-k8s.io/cloned-from-groupkind", &group_kind)
            .annotation("cluster.x-k8s.io/cloned-from-name", &template.name)
    }

    /// The finished `metadata`, with the labels that mark the object as part of the Cluster.
    pub fn build(mut self, cluster_name: &str) -> Value {
        self.labels.push((
            Text::from_static_str(CLUSTER_NAME_LABEL),
            cluster_name.into(),
        ));
        self.labels
            .push((Text::from_static_str(OWNED_LABEL), "".into()));

        let mut metadata = Map::new();
        let annotations = merge(self.annotations);
        if annotations.is_truthy() {
            metadata.insert("annotations", annotations);
        }
        metadata.insert("labels", merge(self.labels));
        metadata.into()
    }
}

/// The key of the label that holds the name of a worker group.
pub fn group_label_key(kind: PlaceKind) -> Option<&'static str> {
    match kind {
        PlaceKind::MachineDeployment => Some("topology.cluster.x-k8s.io/deployment-name"),
        PlaceKind::MachinePool => Some("topology.cluster.x-k8s.io/pool-name"),
        _ => None,
    }
}

fn entries(metadata: Option<&Value>, field: &str) -> impl Iterator<Item = (Text, Value)> {
    let map = metadata.and_then(|metadata| metadata.get(field)?.as_map());
    map.into_iter()
        .flat_map(Map::iter)
        .map(|(key, value)| (key.clone(), value.clone()))
}

/// Of several entries with the same key, the last one is kept.
fn merge(entries: Vec<(Text, Value)>) -> Value {
    let mut map: Map = entries.into_iter().collect();
    for key in NEVER_COPIED {
        map.remove(key);
    }
    map.into()
}
