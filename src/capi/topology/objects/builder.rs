//! What all objects of one machine group, or of the infrastructure cluster, are built from.

use super::group_settings::GroupSettings;
use crate::capi::api::Version;
use crate::capi::api::conversion::{self, ValueChange};
use crate::capi::model::{Class, Cluster, Place, TemplateRef};
use crate::capi::topology::builtin::Builtins;
use crate::capi::topology::context::{Holder, Topology};
use crate::value::Value;

/// The API version in which objects of Cluster API's own kinds are stored.
pub const CORE_API_VERSION: &str = "cluster.x-k8s.io/v1beta2";

/// The inputs for building the objects on one place of a Cluster.
pub struct Builder<'a> {
    pub class: &'a Class,
    pub cluster: &'a Cluster<'a>,
    pub place: &'a Place,
    pub builtins: &'a Builtins<'a>,
    pub settings: GroupSettings<'a>,
    /// The needed fields of the group's builtin: `name`, `infrastructureRef`, `metadata`.
    pub builtin: Value,
}

impl<'a> Builder<'a> {
    /// `in_cluster` is the group's entry in the topology. `is_needed` picks its builtin's fields.
    pub fn new(
        topology: Topology<'a>,
        builtins: &'a Builtins<'a>,
        holder: Holder,
        in_cluster: &'a Value,
        is_needed: impl Fn(&str) -> bool,
    ) -> Builder<'a> {
        let class = topology.class;
        Builder {
            class,
            cluster: topology.cluster,
            place: &class.places[holder.place],
            builtins,
            settings: GroupSettings {
                in_cluster,
                in_class: class.settings_of(holder.place),
            },
            builtin: match holder.group {
                Some(group) => builtins.group_fields(holder.place, group, is_needed),
                None => Value::Null,
            },
        }
    }

    pub fn namespace(&self) -> Value {
        self.cluster
            .document
            .namespace()
            .unwrap_or("default")
            .into()
    }

    /// The name of the group's MachineDeployment, MachinePool or control plane.
    pub fn group_object_name(&self) -> Value {
        self.builtin.get("name").cloned().unwrap_or_default()
    }

    /// The name of a worker group's bootstrap and infrastructure objects.
    pub fn worker_template_name(&self) -> Option<Value> {
        self.builtin.at(&["infrastructureRef", "name"]).cloned()
    }

    /// The kind of the object that the controller creates for a template: either an instance of
    /// the template, or a copy of it.
    pub fn created_kind<'b>(&self, template: &'b TemplateRef) -> &'b str {
        if self.class.is_instantiated(template) {
            template.kind.trim_end_matches("Template")
        } else {
            &template.kind
        }
    }

    /// Assembles an object in the Cluster's namespace. A null `spec` is left out.
    pub fn object(
        &self,
        api_version: &str,
        kind: &str,
        name: Value,
        mut metadata: Value,
        spec: Value,
    ) -> Value {
        metadata.set_at(&["name"], name);
        metadata.set_at(&["namespace"], self.namespace());

        let mut object = Value::map([
            ("apiVersion", api_version.into()),
            ("kind", kind.into()),
            ("metadata", metadata),
        ]);
        if !spec.is_null() {
            object.set_at(&["spec"], spec);
        }
        object
    }
}

/// A reference, without a name, to an object of a template's kind. The v1beta1 contract has
/// `apiVersion` in a reference, and v1beta2 has `apiGroup`.
pub fn reference_to(template: &TemplateRef, contract: Version) -> Value {
    let reference = Value::map([
        ("apiVersion", (*template.api_version).into()),
        ("kind", (*template.kind).into()),
    ]);
    match contract {
        Version::V1beta1 => reference,
        Version::V1beta2 => conversion::value_to_v1beta2(reference, ValueChange::ObjectRef),
    }
}

/// Sets a field if there is a value for it.
pub fn set_if_some(object: &mut Value, keys: &[&str], value: Option<Value>) {
    if let Some(value) = value {
        object.set_at(keys, value);
    }
}

/// Sets a field unless it already has a value, as a defaulting webhook does.
pub fn set_default(object: &mut Value, keys: &[&str], default: Value) {
    if object.at(keys).is_none() {
        object.set_at(keys, default);
    }
}
