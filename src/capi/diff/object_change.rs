//! An object that the controller creates, and the change to it between the two sides.

use super::fields::{Field, differences};
use super::normalize::{api_group, comparable, string_field};
use super::result::Effect;
use super::sides::Sides;
use super::state::Rendered;
use crate::capi::model::{Class, Place, TemplateRef, TemplateRole};
use crate::capi::topology::Item;
use crate::capi::topology::objects::Object;
use crate::value::Value;

/// What happens to one object of one Cluster.
#[derive(Clone)]
pub struct Edit {
    /// The place and the role of the object. It is the same for all groups of a worker class.
    pub template: String,
    /// The object's name within its Cluster, such as `machineDeployment/web/bootstrap`.
    pub target: String,
    /// The target of the object's machine group. It is empty for the infrastructure cluster.
    pub group: String,
    pub place: String,
    pub effect: Effect,
    pub fields: Vec<Field>,
}

/// An object that the controller creates, with the Cluster that it belongs to.
#[derive(Clone, Copy)]
pub struct ClusterObject<'a> {
    pub rendered: Rendered<'a>,
    pub object: &'a Object,
}

impl<'a> ClusterObject<'a> {
    pub fn class(self) -> &'a Class {
        self.rendered.topology.class
    }

    /// The patched template that the object is created from, if it is created from one.
    pub fn item(self) -> Option<&'a Item> {
        self.rendered.rendering.items.get(self.object.item?)
    }

    pub fn template(self) -> Option<&'a TemplateRef> {
        self.class().templates.get(self.item()?.template)
    }

    /// The place of the object's machine group. The infrastructure cluster has no group.
    pub fn group_place(self) -> Option<&'a Place> {
        let place = self.rendered.topology.values.groups[self.object.group?].place?;
        Some(&self.class().places[place])
    }

    pub fn api_version(self) -> &'a str {
        string_field(&self.object.value, "apiVersion")
    }

    pub fn kind(self) -> &'a str {
        string_field(&self.object.value, "kind")
    }

    pub fn is_health_check(self) -> bool {
        self.object.item.is_none() && self.kind() == "MachineHealthCheck"
    }

    /// Whether the object is a MachineDeployment or a MachinePool.
    pub fn is_worker_group(self) -> bool {
        self.object.item.is_none() && !self.is_health_check()
    }

    /// Whether the object's template is not in the inputs, or a patch fails on it.
    pub fn is_incomplete(self) -> bool {
        if self.item().is_some_and(|item| item.object.is_none()) {
            return true;
        }
        let mut problems = self.rendered.rendering.problems.iter();
        problems.any(|problem| Some(problem.item) == self.object.item && problem.kind.is_fatal())
    }

    pub fn edit(self, effect: Effect, fields: Vec<Field>) -> Edit {
        let target = self.object.target.clone();
        let group = match self.object.group {
            Some(index) => self.rendered.topology.cluster.groups[index].target(),
            None => String::new(),
        };
        let place = self.group_place().map_or("", |place| &place.name);
        let role = target.strip_prefix(&group).unwrap_or_default();
        Edit {
            template: format!("{place}{role}"),
            place: place.to_owned(),
            target,
            group,
            effect,
            fields,
        }
    }

    /// Whether the object is a MachineDeployment, a MachinePool or the control plane.
    fn has_replicas(self) -> bool {
        match self.template() {
            Some(template) => template.role == TemplateRole::Main && self.object.group.is_some(),
            None => self.is_worker_group(),
        }
    }

    /// The object's `spec`, with the defaults of its CRD.
    pub fn defaulted_spec(self) -> Value {
        let crd = self.template().and_then(|template| {
            if self.class().is_instantiated(template) {
                template.instance_crd()
            } else {
                template.crd()
            }
        });

        let mut object = self.object.value.clone();
        if let Some(crd) = crd {
            crd.apply_defaults(&mut object);
        }
        object.get("spec").cloned().unwrap_or_default()
    }
}

/// The two versions of an object that both sides have.
pub struct ObjectChange<'a> {
    pub objects: Sides<ClusterObject<'a>>,
    /// The objects in their [`comparable`] form.
    pub values: Sides<Value>,
    pub fields: Vec<Field>,
}

impl<'a> ObjectChange<'a> {
    pub fn new(objects: Sides<ClusterObject<'a>>) -> ObjectChange<'a> {
        let mut values = objects.map(|side| comparable(&side.object.value));
        // The new size of a group depends on its old size, so `replicas` compares that field.
        if objects.new.has_replicas() {
            values.old.take_at(&["spec", "replicas"]);
            values.new.take_at(&["spec", "replicas"]);
        }

        let mut fields = differences(&values.old, &values.new);
        // An existing object keeps its name, so the references to it stay as they are.
        if objects.new.is_worker_group() {
            fields.retain(|field| !field.path.ends_with("Ref/name"));
        }
        ObjectChange {
            objects,
            values,
            fields,
        }
    }

    /// Whether the path of any changed field starts with `prefix`.
    pub fn touches(&self, prefix: &str) -> bool {
        let mut fields = self.fields.iter();
        fields.any(|field| field.path.starts_with(prefix))
    }

    /// Whether the only changes to the `spec` add or remove a field that has its default value.
    pub fn changes_only_defaults(&self) -> bool {
        let is_replaced = |field: &Field| field.old.is_some() && field.new.is_some();
        !self.fields.iter().any(is_replaced)
            && self.is_same_version()
            && !self.is_kubeadm()
            && !self.objects.map(ClusterObject::defaulted_spec).differ()
    }

    /// Whether the API group and the kind stay the same.
    pub fn is_same_kind(&self) -> bool {
        let kind_of = |side: ClusterObject<'a>| (api_group(side.api_version()), side.kind());
        !self.objects.map(kind_of).differ()
    }

    pub fn is_same_version(&self) -> bool {
        !self.objects.map(ClusterObject::api_version).differ()
    }

    /// Whether both sides have the same kubeadm kind. Its versions are converted to one.
    pub fn is_kubeadm(&self) -> bool {
        let template = self.objects.new.template();
        let stored = template.and_then(|template| template.stored.as_ref());
        stored.is_some_and(|stored| stored.kubeadm_version.is_some()) && self.is_same_kind()
    }
}
