//! The values of `builtin` for one Cluster.

use std::cell::OnceCell;

use crate::capi::model::{Class, Cluster, Group, Part, Place, PlaceId, PlaceKind};
use crate::value::{Map, Path, Text, Value};
use crate::yaml::Node;

/// Stands for the random part of a generated name.
const RANDOM: &str = "xxxxx";
/// Stands for the uid that the API server gives a Cluster.
const UID: &str = "00000000-0000-0000-0000-000000000000";
const LONGEST_NAME: usize = 63;

pub struct Builtins<'a> {
    class: &'a Class,
    cluster: &'a Cluster<'a>,
    pub version: Value,
    /// `builtin.cluster` without its `metadata`, and with it.
    shared: [OnceCell<Value>; 2],
}

impl<'a> Builtins<'a> {
    pub fn new(class: &'a Class, cluster: &'a Cluster<'a>) -> Builtins<'a> {
        let version = match cluster.topology.str_at(&["version"]).unwrap_or_default() {
            bare if bare.starts_with(|c: char| c.is_ascii_digit()) => format!("v{bare}").into(),
            version => version.into(),
        };
        Builtins {
            class,
            cluster,
            version,
            shared: Default::default(),
        }
    }

    /// `builtin` as the templates of a group see it. To save time, parts that no path of `read` leads to are left out.
    pub fn merged(&self, place: PlaceId, group: Option<usize>, read: &[Path]) -> Value {
        let is_read = |keys: &[&str]| {
            let leads_there = |path: &Path| {
                path.iter()
                    .skip(1)
                    .zip(keys)
                    .all(|(step, key)| step.key() == Some(key))
            };
            read.iter().any(leads_there)
        };
        let part = self.class.places[place].kind.name();
        let own = group
            .filter(|_| is_read(&[part]))
            .map(|it| self.part_of_group(place, it, |key| is_read(&[part, key])));
        let shared =
            is_read(&["cluster"]).then(|| self.shared(is_read(&["cluster", "metadata"])).clone());
        present([("cluster", shared), (part, own)])
    }

    /// `builtin.cluster`.
    pub fn of_cluster(&self) -> &Value {
        self.shared(true)
    }

    fn shared(&self, has_metadata: bool) -> &Value {
        self.shared[usize::from(has_metadata)].get_or_init(|| self.make_shared(has_metadata))
    }

    fn make_shared(&self, has_metadata: bool) -> Value {
        let root = &self.cluster.document.root;
        let namespace = self.cluster.document.namespace().unwrap_or("default");
        let class = Value::from(self.cluster.class_name);
        let class_namespace = Value::from(self.cluster.class_namespace.unwrap_or(namespace));
        let topology = Value::map([
            ("class", class.clone()),
            ("classNamespace", class_namespace.clone()),
            (
                "classRef",
                Value::map([("name", class), ("namespace", class_namespace)]),
            ),
            ("version", self.version.clone()),
        ]);
        let field = |keys: &[&str]| {
            root.at(&["spec", "clusterNetwork"])?
                .at(keys)
                .map(Node::to_value)
                .filter(Value::is_truthy)
        };
        let network = present([
            ("pods", field(&["pods", "cidrBlocks"])),
            ("serviceDomain", field(&["serviceDomain"])),
            ("services", field(&["services", "cidrBlocks"])),
        ]);
        let metadata = has_metadata.then(|| {
            let step = [("topology.internal.cluster.x-k8s.io/upgrade-step", "")];
            self.metadata(&[root.get("metadata").map(Node::to_value)], &[], &step)
        });
        present([
            ("metadata", metadata),
            ("name", Some(self.cluster.name().into())),
            ("namespace", Some(namespace.into())),
            ("network", Some(network).filter(Value::is_truthy)),
            ("topology", Some(topology)),
            (
                "uid",
                Some(root.str_at(&["metadata", "uid"]).unwrap_or(UID).into()),
            ),
        ])
    }

    /// `builtin.controlPlane`, `builtin.machineDeployment` or `builtin.machinePool`.
    pub fn of_group(&self, place: PlaceId, group: usize) -> Value {
        self.part_of_group(place, group, |_| true)
    }

    pub(super) fn part_of_group(
        &self,
        place: PlaceId,
        group: usize,
        is_read: impl Fn(&str) -> bool,
    ) -> Value {
        let (place, group) = (&self.class.places[place], &self.cluster.groups[group]);
        let generated = || match place.kind.is_worker() {
            true => Value::from(with_random_end(&format!(
                "{}-{}-",
                self.cluster.name(),
                group.name
            ))),
            false => Value::from(with_random_end(&format!("{}-", self.cluster.name()))),
        };
        let named = || Value::map([("name", generated())]);
        let has_machines = || {
            place
                .templates
                .clone()
                .any(|it| self.class.templates[it].part == Part::Infrastructure)
        };
        let value_of = |key: &str| match key {
            "bootstrap" => Some(Value::map([("configRef", named())])),
            "class" => Some(group.class.into()),
            "infrastructureRef" => Some(named()),
            "machineTemplate" => {
                has_machines().then(|| Value::map([("infrastructureRef", named())]))
            }
            "metadata" => Some(self.group_metadata(place, group)),
            "name" => Some(
                self.named_by_template(place, group.name)
                    .unwrap_or_else(generated),
            ),
            "replicas" => group
                .node
                .and_then(|node| node.get(key))
                .map(Node::to_value),
            "topologyName" => Some(group.name.into()),
            _ => Some(self.version.clone()),
        };
        let keys: &[&'static str] = match place.kind {
            PlaceKind::ControlPlane => {
                &["machineTemplate", "metadata", "name", "replicas", "version"]
            }
            _ => &[
                "bootstrap",
                "class",
                "infrastructureRef",
                "metadata",
                "name",
                "replicas",
                "topologyName",
                "version",
            ],
        };
        Value::map(
            keys.iter()
                .filter(|key| is_read(key))
                .filter_map(|key| Some((Text::from_static_str(key), value_of(key)?))),
        )
    }

    pub(super) fn named_by_template(&self, place: &Place, group: &str) -> Option<Value> {
        let template = place.naming.as_ref()?.1.as_ref().ok()?;
        let name = template
            .execute(&Builtins::naming_data(
                place.kind,
                self.cluster.name(),
                group,
            ))
            .ok()?
            .text;
        Some(Builtins::shortened(name).into())
    }

    pub fn shortened(name: String) -> String {
        if name.len() > LONGEST_NAME {
            with_random_end(&name)
        } else {
            name
        }
    }

    /// What a naming template sees.
    pub fn naming_data(kind: PlaceKind, cluster: &str, group: &str) -> Value {
        present([
            ("cluster", Some(Value::map([("name", cluster.into())]))),
            (
                kind.name(),
                kind.is_worker()
                    .then(|| Value::map([("topologyName", group.into())])),
            ),
            ("random", Some(RANDOM.into())),
        ])
    }

    fn group_metadata(&self, place: &Place, group: &Group) -> Value {
        let own = group
            .node
            .and_then(|node| node.get("metadata"))
            .map(Node::to_value);
        if place.kind.is_worker() {
            let label = match place.kind {
                PlaceKind::MachinePool => "topology.cluster.x-k8s.io/pool-name",
                _ => "topology.cluster.x-k8s.io/deployment-name",
            };
            let mut metadata = self.metadata(
                &[Some(place.metadata.clone()), own],
                &[(label, group.name)],
                &[],
            );
            for steering in [
                "topology.cluster.x-k8s.io/defer-upgrade",
                "topology.cluster.x-k8s.io/hold-upgrade-sequence",
            ] {
                metadata.take_at(&["annotations", steering]);
            }
            return metadata;
        }
        let Some(template) = place
            .templates
            .clone()
            .next()
            .map(|template| &self.class.templates[template])
        else {
            return Value::Null;
        };
        let own_metadata = template
            .stored
            .as_ref()
            .and_then(|stored| stored.object.at(&["spec", "template", "metadata"]));
        let group_kind = format!(
            "{}.{}",
            template.kind,
            template.api_version.split('/').next().unwrap_or_default()
        );
        let origin = [
            ("cluster.x-k8s.io/cloned-from-groupkind", &*group_kind),
            ("cluster.x-k8s.io/cloned-from-name", &*template.name),
        ];
        self.metadata(
            &[own_metadata.cloned(), Some(place.metadata.clone()), own],
            &[],
            &origin,
        )
    }

    /// Merges `layers`, the last being the strongest, with the labels and annotations that the controller adds.
    pub(super) fn metadata(
        &self,
        layers: &[Option<Value>],
        labels: &[(&str, &str)],
        annotations: &[(&str, &str)],
    ) -> Value {
        let merged = |field: &str, added: &[(&str, &str)]| {
            let written = layers
                .iter()
                .flatten()
                .filter_map(|layer| layer.get(field)?.as_map())
                .flat_map(Map::iter);
            let added = added
                .iter()
                .map(|(key, value)| (Text::from(*key), Value::from(*value)));
            let mut map: Map = written
                .map(|(key, value)| (key.clone(), value.clone()))
                .chain(added)
                .collect();
            map.remove("kubectl.kubernetes.io/last-applied-configuration");
            map.remove("cluster.x-k8s.io/conversion-data");
            Some(Value::from(map)).filter(Value::is_truthy)
        };
        let owner = [
            ("cluster.x-k8s.io/cluster-name", self.cluster.name()),
            ("topology.cluster.x-k8s.io/owned", ""),
        ];
        present([
            ("annotations", merged("annotations", annotations)),
            ("labels", merged("labels", &[&owner, labels].concat())),
        ])
    }
}

pub(super) fn present<const N: usize>(entries: [(&'static str, Option<Value>); N]) -> Value {
    Value::map(
        entries
            .into_iter()
            .filter_map(|(key, value)| Some((Text::from_static_str(key), value?))),
    )
}

pub(super) fn with_random_end(base: &str) -> String {
    // A placeholder's length says nothing of its value's.
    let kept = if base.contains("${") {
        base.len()
    } else {
        base.floor_char_boundary(LONGEST_NAME - RANDOM.len())
    };
    [&base[..kept], RANDOM].concat()
}
