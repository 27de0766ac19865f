//! A Cluster's topology. It borrows from its document, because a fleet has very many.

use std::cell::OnceCell;

use super::fields::Fields;
use super::{PlaceKind, Written};
use crate::capi::api::{Field, names, webhooks};
use crate::input::Document;
use crate::text::Span;
use crate::yaml::Node;

pub struct Cluster<'a> {
    pub document: &'a Document,
    pub topology: &'a Node,
    pub class_name: &'a str,
    pub class_span: Span,
    pub class_namespace: Option<&'a str>,
    pub variables: Vec<VariableValue<'a>>,
    /// The control plane, whether it is written or not, and then the workers.
    pub groups: Vec<Group<'a>>,
    written: OnceCell<Written>,
    /// The placeholders that stand for a whole list or object, or for the name of a variable.
    pub hidden: Vec<Span>,
    /// Whether a part is malformed or behind a placeholder, so that there may be more values than are in sight.
    pub incomplete: bool,
}

/// A value for a variable.
pub struct VariableValue<'a> {
    pub name: &'a str,
    pub name_span: Span,
    pub value: Option<&'a Node>,
}

/// A machine group.
pub struct Group<'a> {
    pub kind: PlaceKind,
    /// Empty for the control plane, like `class`.
    pub name: &'a str,
    pub class: &'a str,
    pub node: Option<&'a Node>,
    pub overrides: Vec<VariableValue<'a>>,
}

impl<'a> Cluster<'a> {
    /// `None` for another project's Cluster, and for one that uses no class.
    pub fn read(document: &'a Document) -> Option<Cluster<'a>> {
        if document.group() != super::GROUP {
            return None;
        }
        let topology = document.root.at(&["spec", "topology"])?;
        let mut fields = Fields::default();
        fields.object(document.root.get("spec")?, "topology");
        let (holder, name, namespace) = match fields.object(topology, "classRef") {
            Some(reference) => (reference, "name", "namespace"),
            None if topology.get("class").is_none()
                && document.api_version().ends_with("v1beta2") =>
            {
                (topology, "classRef", "")
            }
            None => (topology, "class", "classNamespace"),
        };
        if topology.is_map() {
            fields.require(holder, name);
            fields.require(topology, "version");
            fields.string(topology, "version");
        }
        let class = holder
            .get(name)
            .filter(|_| name != "classRef")
            .and_then(|_| fields.string(holder, name));
        let variables = read_values(topology, "variables", &mut fields);
        let control_plane = fields.object(topology, "controlPlane");
        let mut groups = vec![read_group(
            PlaceKind::ControlPlane,
            control_plane,
            &mut fields,
        )];
        if let Some(workers) = fields.object(topology, "workers") {
            for kind in PlaceKind::WORKERS {
                for node in fields.objects(workers, kind.list_field()) {
                    groups.push(read_group(kind, Some(node), &mut fields));
                }
            }
        }
        Some(Cluster {
            document,
            topology,
            class_name: class.and_then(Node::as_str).unwrap_or_default(),
            class_span: class.unwrap_or(topology).span,
            class_namespace: holder
                .str_at(&[namespace])
                .filter(|it| !it.is_empty())
                .or(document.namespace()),
            variables,
            groups,
            incomplete: fields.is_incomplete(),
            written: OnceCell::new(),
            hidden: fields.hidden,
        })
    }

    pub fn name(&self) -> &'a str {
        self.document.name()
    }

    /// The releases agree on a Cluster's fields.
    pub fn written(&self) -> &Written {
        self.written
            .get_or_init(|| Written::of_cluster(self.document))
    }

    /// Takes over what is known of another Cluster, if that has the same text.
    pub fn share_written(&self, other: &Cluster) {
        if self.document.source.text == other.document.source.text
            && self.document.root.span == other.document.root.span
        {
            self.written.get_or_init(|| Written {
                document: self.document.clone(),
                ..other.written().clone()
            });
        }
    }

    /// Each of `groups`, with the fields of v1beta2.
    pub fn group_settings(&self) -> Vec<Field<'_>> {
        Cluster::groups_in(&Field::bare(&self.written().converted))
    }

    pub fn groups_in<'v>(converted: &Field<'v>) -> Vec<Field<'v>> {
        let mut settings = webhooks::groups(&converted.at("spec.topology"));
        let mut position = 0..;
        settings.retain(|group| position.next() == Some(0) || group.value.as_map().is_some());
        settings
    }

    /// The minor version of Kubernetes, if it is known.
    pub fn minor_version(&self) -> Option<u64> {
        let [major, minor, _] = names::kubernetes_version(self.topology.str_at(&["version"])?)?;
        (major == 1).then_some(minor)
    }

    /// The top-level values and each group's overrides.
    pub fn value_lists(&self) -> impl Iterator<Item = &[VariableValue<'a>]> {
        std::iter::once(&self.variables[..])
            .chain(self.groups.iter().map(|group| &group.overrides[..]))
    }
}

impl Group<'_> {
    /// For messages: "the control plane", "MachineDeployment `web`".
    pub fn title(&self) -> String {
        match self.kind.is_worker() {
            true => format!("{} `{}`", self.kind.title(), self.name),
            false => format!("the {}", self.kind.title()),
        }
    }

    /// `controlPlane`, `machineDeployment/web`.
    pub fn target(&self) -> String {
        if self.kind.is_worker() {
            format!("{}/{}", self.kind.name(), self.name)
        } else {
            self.kind.name().to_owned()
        }
    }

    pub fn span_of(&self, field: &str) -> Span {
        self.node
            .map(|node| node.get(field).unwrap_or(node).span)
            .unwrap_or_default()
    }
}

fn read_group<'a>(kind: PlaceKind, node: Option<&'a Node>, fields: &mut Fields) -> Group<'a> {
    let mut group = Group {
        kind,
        name: "",
        class: "",
        node,
        overrides: Vec::new(),
    };
    let Some(node) = node else { return group };
    if kind.is_worker() {
        let mut text = |field| {
            fields
                .required_string(node, field)
                .and_then(Node::as_str)
                .unwrap_or_default()
        };
        (group.name, group.class) = (text("name"), text("class"));
    }
    if let Some(variables) = fields.object(node, "variables") {
        group.overrides = read_values(variables, "overrides", fields);
    }
    group
}

fn read_values<'a>(
    parent: &'a Node,
    field: &'static str,
    fields: &mut Fields,
) -> Vec<VariableValue<'a>> {
    let nodes = fields.objects(parent, field);
    let mut settings = Vec::with_capacity(nodes.len());
    for node in nodes {
        if let Some(name) = fields.required_string(node, "name") {
            // It may set any variable.
            if name.is_unknown() {
                fields.hidden.push(name.span);
            }
            let value = node.get("value");
            settings.push(VariableValue {
                name: name.as_str().unwrap_or_default(),
                name_span: name.span,
                value,
            });
        }
    }
    settings
}
