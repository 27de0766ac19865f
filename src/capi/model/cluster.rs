//! The topology of a Cluster: its class, its machine groups and its variable values.

use std::cell::OnceCell;
use std::iter;

use super::fields::FieldReader;
use super::place::PlaceKind;
use super::written::ValidatedObject;
use crate::capi::api::webhooks::GroupKind;
use crate::capi::api::{Field, Release, names, webhooks};
use crate::input::Document;
use crate::text::Span;
use crate::value::TextMode;
use crate::yaml::Node;

/// The API group of Cluster and ClusterClass.
pub const API_GROUP: &str = "cluster.x-k8s.io";

/// A Cluster that uses a class. It borrows from its document, because a fleet has very many.
pub struct Cluster<'a> {
    pub document: &'a Document,
    /// `spec.topology`.
    pub topology: &'a Node,
    /// Empty if the name is missing or malformed.
    pub class_name: &'a str,
    pub class_span: Span,
    /// The namespace in the reference to the class, or else the Cluster's own.
    pub class_namespace: Option<&'a str>,
    /// The top-level values.
    pub variables: Vec<VariableValue<'a>>,
    /// The control plane, even if the topology does not mention it, and then the workers.
    pub groups: Vec<MachineGroup<'a>>,
    validated: OnceCell<ValidatedObject>,
    /// The placeholders that stand for a whole list or object, or for the name of a variable.
    pub opaque_placeholders: Vec<Span>,
    /// Whether a part is malformed or replaced by a placeholder, so that the Cluster may set more
    /// values than are listed here.
    pub is_incomplete: bool,
}

/// An entry of `variables` or of `overrides`.
pub struct VariableValue<'a> {
    pub name: &'a str,
    pub name_span: Span,
    pub value: Option<&'a Node>,
}

impl From<PlaceKind> for GroupKind {
    /// The infrastructure cluster is no machine group, and has no more checks than a control plane.
    fn from(kind: PlaceKind) -> GroupKind {
        match kind {
            PlaceKind::MachineDeployment => GroupKind::MachineDeployment,
            PlaceKind::MachinePool => GroupKind::MachinePool,
            PlaceKind::ControlPlane | PlaceKind::InfrastructureCluster => GroupKind::ControlPlane,
        }
    }
}

/// A machine group: the control plane, a MachineDeployment or a MachinePool.
pub struct MachineGroup<'a> {
    pub kind: PlaceKind,
    /// Empty for the control plane.
    pub name: &'a str,
    /// The worker class. Empty for the control plane.
    pub class: &'a str,
    /// `None` for a control plane that the topology does not mention.
    pub node: Option<&'a Node>,
    pub overrides: Vec<VariableValue<'a>>,
}

impl<'a> Cluster<'a> {
    /// Returns `None` for a Cluster of another project, and for a Cluster that uses no class.
    pub fn read(document: &'a Document) -> Option<Cluster<'a>> {
        if document.group() != API_GROUP {
            return None;
        }
        let topology = document.root.at(&["spec", "topology"])?;

        let mut fields = FieldReader::default();
        fields.check_type(topology, topology.is_map());
        let class = ClassReference::read(document, topology, &mut fields);
        fields.required_string(topology, "version");
        let variables = read_values(topology, "variables", &mut fields);
        let groups = read_groups(topology, &mut fields);

        let explicit_namespace = class.namespace.filter(|namespace| !namespace.is_empty());
        Some(Cluster {
            document,
            topology,
            class_name: class.name.and_then(Node::as_str).unwrap_or_default(),
            class_span: class.name.unwrap_or(topology).span,
            class_namespace: explicit_namespace.or(document.namespace()),
            variables,
            groups,
            validated: OnceCell::new(),
            is_incomplete: fields.is_incomplete(),
            opaque_placeholders: fields.opaque_placeholders,
        })
    }

    pub fn text_mode(&self) -> TextMode {
        self.document.text_mode()
    }

    pub fn name(&self) -> &'a str {
        self.document.name()
    }

    /// Returns the Cluster as validated against its CRD. Validation runs on first use.
    pub fn validated(&self) -> &ValidatedObject {
        self.validated
            .get_or_init(|| ValidatedObject::of_cluster(self.document, None))
    }

    /// Validates the Cluster against the CRD of a release, unless it has been validated already.
    pub fn validate_for(&self, release: Option<Release>) {
        self.validated
            .get_or_init(|| ValidatedObject::of_cluster(self.document, release));
    }

    /// Reuses the validation of another Cluster if both have the same text.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn reuse_validation_of(&self, other: &Cluster) {
        let has_same_text = self.document.source.text == other.document.source.text
            && self.document.root.span == other.document.root.span;
        if has_same_text {
            self.validated.get_or_init(|| ValidatedObject {
                document: self.document.clone(),
                ..other.validated().clone()
            });
        }
    }

    /// Returns the v1beta2 form of each entry of `groups`.
    pub fn group_settings(&self) -> Vec<Field<'_>> {
        Cluster::groups_in(&Field::without_path(
            &self.validated().v1beta2,
            self.text_mode(),
        ))
    }

    /// Returns the machine groups of a Cluster in its v1beta2 form, in the order of `groups`.
    pub fn groups_in<'v>(converted: &Field<'v>) -> Vec<Field<'v>> {
        // As in `groups`, the control plane is always first, and a malformed worker is left out.
        webhooks::machine_groups(&converted.at("spec.topology"))
            .into_iter()
            .enumerate()
            .filter(|(position, group)| *position == 0 || group.value.as_map().is_some())
            .map(|(_, group)| group)
            .collect()
    }

    /// Returns the major, minor and patch version of Kubernetes, if they are known.
    pub fn kubernetes_version(&self) -> Option<[u64; 3]> {
        names::parse_kubernetes_version(self.topology.str_at(&["version"])?)
    }

    /// Returns the minor version of Kubernetes, if it is known.
    pub fn minor_version(&self) -> Option<u64> {
        match self.kubernetes_version()? {
            [1, minor, _patch] => Some(minor),
            _ => None,
        }
    }

    /// Returns the top-level values, and then the overrides of each group.
    pub fn value_lists(&self) -> impl Iterator<Item = &[VariableValue<'a>]> {
        let overrides = self.groups.iter().map(|group| group.overrides.as_slice());
        iter::once(self.variables.as_slice()).chain(overrides)
    }
}

impl<'a> MachineGroup<'a> {
    fn control_plane(topology: &'a Node, fields: &mut FieldReader) -> MachineGroup<'a> {
        let node = fields.object(topology, "controlPlane");
        MachineGroup {
            kind: PlaceKind::ControlPlane,
            name: "",
            class: "",
            node,
            overrides: node
                .map(|node| read_overrides(node, fields))
                .unwrap_or_default(),
        }
    }

    fn worker(kind: PlaceKind, node: &'a Node, fields: &mut FieldReader) -> MachineGroup<'a> {
        let name = fields.required_string(node, "name");
        let class = fields.required_string(node, "class");
        MachineGroup {
            kind,
            name: name.and_then(Node::as_str).unwrap_or_default(),
            class: class.and_then(Node::as_str).unwrap_or_default(),
            node: Some(node),
            overrides: read_overrides(node, fields),
        }
    }

    /// Names the group in a message: "the control plane", "MachineDeployment `web`".
    pub fn title(&self) -> String {
        if self.kind.is_worker() {
            format!("{} `{}`", self.kind.title(), self.name)
        } else {
            format!("the {}", self.kind.title())
        }
    }

    /// Identifies the group within its Cluster: `controlPlane`, `machineDeployment/web`.
    pub fn target(&self) -> String {
        if self.kind.is_worker() {
            format!("{}/{}", self.kind.name(), self.name)
        } else {
            self.kind.name().to_owned()
        }
    }

    /// Returns the span of one of the group's fields, or of the group if it lacks that field.
    pub fn span_of(&self, field: &str) -> Span {
        match self.node {
            Some(node) => node.get(field).unwrap_or(node).span,
            None => Span::default(),
        }
    }
}

/// `classRef` in v1beta2, or `class` and `classNamespace` in v1beta1.
#[derive(Default)]
struct ClassReference<'a> {
    name: Option<&'a Node>,
    namespace: Option<&'a str>,
}

impl<'a> ClassReference<'a> {
    /// Accepts the fields of either version, so that a Cluster that mixes them up is still checked.
    fn read(cluster: &Document, topology: &'a Node, fields: &mut FieldReader) -> Self {
        if let Some(reference) = fields.object(topology, "classRef") {
            return ClassReference {
                name: fields.required_string(reference, "name"),
                namespace: reference.str_at(&["namespace"]),
            };
        }
        if topology.get("class").is_none() && cluster.api_version().ends_with("v1beta2") {
            fields.require(topology, "classRef");
            return ClassReference::default();
        }
        ClassReference {
            name: fields.required_string(topology, "class"),
            namespace: topology.str_at(&["classNamespace"]),
        }
    }
}

fn read_groups<'a>(topology: &'a Node, fields: &mut FieldReader) -> Vec<MachineGroup<'a>> {
    let mut groups = vec![MachineGroup::control_plane(topology, fields)];
    if let Some(workers) = fields.object(topology, "workers") {
        for kind in PlaceKind::WORKERS {
            for node in fields.objects(workers, kind.list_field()) {
                groups.push(MachineGroup::worker(kind, node, fields));
            }
        }
    }
    groups
}

fn read_overrides<'a>(group: &'a Node, fields: &mut FieldReader) -> Vec<VariableValue<'a>> {
    match fields.object(group, "variables") {
        Some(variables) => read_values(variables, "overrides", fields),
        None => Vec::new(),
    }
}

fn read_values<'a>(
    parent: &'a Node,
    key: &str,
    fields: &mut FieldReader,
) -> Vec<VariableValue<'a>> {
    let entries = fields.objects(parent, key);
    let mut values = Vec::with_capacity(entries.len());
    for entry in entries {
        let Some(name) = fields.required_string(entry, "name") else {
            continue;
        };
        // An entry whose name is a placeholder may set any variable.
        if name.is_unknown() {
            fields.opaque_placeholders.push(name.span);
        }
        values.push(VariableValue {
            name: name.as_str().unwrap_or_default(),
            name_span: name.span,
            value: entry.get("value"),
        });
    }
    values
}
