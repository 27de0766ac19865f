//! The value of the variable `builtin`, as Cluster API's `patches/variables/variables.go` sets it.

use std::cell::OnceCell;

use super::metadata::Metadata;
use super::{naming, patched_metadata};
use crate::capi::model::{
    Class, Cluster, MachineGroup, Place, PlaceId, PlaceKind, TemplateRef, TemplateRole,
};
use crate::value::{Map, Path, Text, Value};
use crate::yaml::Node;

/// Stands for the uid that the API server gives a Cluster.
const UID: &str = "00000000-0000-0000-0000-000000000000";

const CONTROL_PLANE_FIELDS: &[&str] =
    &["machineTemplate", "metadata", "name", "replicas", "version"];
const WORKER_FIELDS: &[&str] = &[
    "bootstrap",
    "class",
    "infrastructureRef",
    "metadata",
    "name",
    "replicas",
    "topologyName",
    "version",
];

/// Annotations on a worker group that only steer the controller, and are not passed on.
const UPGRADE_ANNOTATIONS: [&str; 2] = [
    "topology.cluster.x-k8s.io/defer-upgrade",
    "topology.cluster.x-k8s.io/hold-upgrade-sequence",
];

/// Computes the builtins of one Cluster.
pub struct Builtins<'a> {
    class: &'a Class,
    cluster: &'a Cluster<'a>,
    /// The Kubernetes version, with its leading `v`.
    pub version: Value,
    /// `builtin.cluster`, which all templates share.
    cluster_section: OnceCell<Value>,
    /// The same without `metadata`, which is the costly part and is seldom read.
    cluster_section_without_metadata: OnceCell<Value>,
}

impl<'a> Builtins<'a> {
    pub fn new(class: &'a Class, cluster: &'a Cluster<'a>) -> Builtins<'a> {
        // The defaulting webhook adds a missing `v`.
        let written = cluster.topology.str_at(&["version"]).unwrap_or_default();
        let version = if written.starts_with(|first: char| first.is_ascii_digit()) {
            format!("v{written}").into()
        } else {
            written.into()
        };
        Builtins {
            class,
            cluster,
            version,
            cluster_section: OnceCell::new(),
            cluster_section_without_metadata: OnceCell::new(),
        }
    }

    /// `builtin` as the templates of a place and group see it. To save time, the parts that none of
    /// `read_paths` leads to are left out.
    pub fn for_place(&self, place: PlaceId, group: Option<usize>, read_paths: &[Path]) -> Value {
        let is_read = |keys: &[&str]| {
            read_paths.iter().any(|path| {
                let below_builtin = path.iter().skip(1);
                below_builtin
                    .zip(keys)
                    .all(|(step, key)| step.key() == Some(key))
            })
        };

        let mut builtin = Map::new();
        if is_read(&["cluster", "metadata"]) {
            builtin.insert("cluster", self.of_cluster().clone());
        } else if is_read(&["cluster"]) {
            builtin.insert("cluster", self.of_cluster_without_metadata().clone());
        }

        let section = self.class.places[place].kind.name();
        if let Some(group) = group
            && is_read(&[section])
        {
            let fields = self.group_fields(place, group, |field| is_read(&[section, field]));
            builtin.insert(Text::from_static_str(section), fields);
        }
        builtin.into()
    }

    /// The value of `builtin.cluster`.
    pub fn of_cluster(&self) -> &Value {
        self.cluster_section.get_or_init(|| {
            let written = self
                .cluster
                .document
                .root
                .get("metadata")
                .map(Node::to_value);
            let metadata = Metadata::default()
                .inherit(written.as_ref())
                .annotation("topology.internal.cluster.x-k8s.io/upgrade-step", "")
                .build(self.cluster.name());

            let mut section = self.of_cluster_without_metadata().clone();
            section.set_at(&["metadata"], metadata);
            section
        })
    }

    fn of_cluster_without_metadata(&self) -> &Value {
        self.cluster_section_without_metadata.get_or_init(|| {
            let document = self.cluster.document;
            let namespace = document.namespace().unwrap_or("default");
            let uid = document.root.str_at(&["metadata", "uid"]).unwrap_or(UID);

            let mut section = Value::map([
                ("name", self.cluster.name().into()),
                ("namespace", namespace.into()),
                ("topology", self.topology_section(namespace)),
                ("uid", uid.into()),
            ]);
            if let Some(network) = self.network_section() {
                section.set_at(&["network"], network);
            }
            section
        })
    }

    fn topology_section(&self, cluster_namespace: &str) -> Value {
        let name = Value::from(self.cluster.class_name);
        let namespace = Value::from(self.cluster.class_namespace.unwrap_or(cluster_namespace));
        Value::map([
            ("class", name.clone()),
            ("classNamespace", namespace.clone()),
            (
                "classRef",
                Value::map([("name", name), ("namespace", namespace)]),
            ),
            ("version", self.version.clone()),
        ])
    }

    /// `builtin.cluster.network`, which has only the fields that the Cluster sets.
    fn network_section(&self) -> Option<Value> {
        let written = self.cluster.document.root.at(&["spec", "clusterNetwork"])?;
        let fields = [
            ("pods", written.at(&["pods", "cidrBlocks"])),
            ("serviceDomain", written.get("serviceDomain")),
            ("services", written.at(&["services", "cidrBlocks"])),
        ];

        let mut network = Map::new();
        for (key, node) in fields {
            if let Some(value) = node.map(Node::to_value).filter(Value::is_truthy) {
                network.insert(key, value);
            }
        }
        Some(Value::from(network)).filter(Value::is_truthy)
    }

    /// The value of `builtin.controlPlane`, `builtin.machineDeployment` or `builtin.machinePool`.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn of_group(&self, place: PlaceId, group: usize) -> Value {
        self.group_fields(place, group, |_| true)
    }

    /// Like [`Builtins::of_group`], with only the fields for which `is_wanted` is true.
    pub(super) fn group_fields(
        &self,
        place: PlaceId,
        group: usize,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Value {
        let place = &self.class.places[place];
        let group = &self.cluster.groups[group];
        let fields = match place.kind {
            PlaceKind::ControlPlane => CONTROL_PLANE_FIELDS,
            _ => WORKER_FIELDS,
        };

        let mut section = Map::new();
        for field in fields {
            if is_wanted(field)
                && let Some(value) = self.group_field(place, group, field)
            {
                section.insert(Text::from_static_str(field), value);
            }
        }
        section.into()
    }

    fn group_field(&self, place: &Place, group: &MachineGroup, field: &str) -> Option<Value> {
        let cluster_name = self.cluster.name();
        let generated_name = || naming::for_group(place.kind, cluster_name, group.name);
        let reference = || Value::map([("name", generated_name())]);

        match field {
            "bootstrap" => Some(Value::map([("configRef", reference())])),
            "class" => Some(group.class.into()),
            "infrastructureRef" => Some(reference()),
            "machineTemplate" => {
                let mut templates = self.class.templates[place.templates.clone()].iter();
                let has_machines =
                    templates.any(|template| template.role == TemplateRole::Infrastructure);
                has_machines.then(|| Value::map([("infrastructureRef", reference())]))
            }
            "metadata" => Some(self.group_metadata(place, group)),
            "name" => {
                let name = naming::from_template(place, cluster_name, group.name);
                Some(name.unwrap_or_else(generated_name))
            }
            "replicas" => group.node?.get("replicas").map(Node::to_value),
            "topologyName" => Some(group.name.into()),
            "version" => Some(self.version.clone()),
            _ => None,
        }
    }

    /// The labels and annotations of the object that is created for a template, before any patch.
    pub fn object_metadata(&self, template: &TemplateRef, group: Option<usize>) -> Value {
        let place = &self.class.places[template.place];
        let group = group.map(|group| &self.cluster.groups[group]);
        if let Some(control_plane) = group
            && template.role == TemplateRole::Main
        {
            return self.group_metadata(place, control_plane);
        }

        let keys = patched_metadata::keys(self.class, template);
        let stored = template.stored.as_ref();
        Metadata::default()
            .inherit(stored.and_then(|stored| stored.object.at(keys)))
            .group_label(place.kind, group.map(|group| group.name))
            .cloned_from(template)
            .build(self.cluster.name())
    }

    /// The labels and annotations of a group's MachineDeployment, MachinePool or control plane.
    fn group_metadata(&self, place: &Place, group: &MachineGroup) -> Value {
        let in_topology = group
            .node
            .and_then(|node| node.get("metadata"))
            .map(Node::to_value);

        if place.kind.is_worker() {
            let mut metadata = Metadata::default()
                .inherit(Some(&place.metadata))
                .inherit(in_topology.as_ref())
                .group_label(place.kind, Some(group.name))
                .build(self.cluster.name());
            for annotation in UPGRADE_ANNOTATIONS {
                metadata.take_at(&["annotations", annotation]);
            }
            return metadata;
        }

        // The control plane is created from a template, whose metadata has the lowest precedence.
        let Some(template) = self.class.templates[place.templates.clone()].first() else {
            return Value::Null;
        };
        let in_template = template
            .stored
            .as_ref()
            .and_then(|stored| stored.object.at(&["spec", "template", "metadata"]));
        Metadata::default()
            .inherit(in_template)
            .inherit(Some(&place.metadata))
            .inherit(in_topology.as_ref())
            .cloned_from(template)
            .build(self.cluster.name())
    }
}
