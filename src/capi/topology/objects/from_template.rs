//! Builds the object that the controller creates for a patched template.
//!
//! The infrastructure cluster, the control plane and the objects of a MachinePool are instances of
//! their templates. For all other templates, the controller creates a patched copy.

use super::builder::{Builder, set_if_some};
use super::control_plane;
use crate::capi::api::{Release, Version, kubeadm};
use crate::capi::model::{PlaceKind, TemplateRef, TemplateRole};
use crate::capi::topology::item::Item;
use crate::capi::topology::metadata::Metadata;
use crate::capi::topology::{naming, patched_metadata};
use crate::value::Value;

pub fn build(builder: &Builder, item: &Item) -> Value {
    let class = builder.class;
    let template = &class.templates[item.template];
    let stored = template.stored.as_ref();
    let kubeadm_version = stored.and_then(|stored| stored.kubeadm_version);
    let original = stored.map_or(&Value::Null, |stored| &stored.object);
    let patched = item.object.as_ref().unwrap_or(&Value::Null);
    let inner_spec = patched.at(&["spec", "template", "spec"]).cloned();

    let is_instance = class.is_instantiated(template);
    let mut spec;
    if is_instance {
        spec = inner_spec.unwrap_or_default();
    } else {
        spec = original.get("spec").cloned().unwrap_or_default();
        set_if_some(&mut spec, &["template", "spec"], inner_spec);
        if Release::keeps_patched_metadata(class.release) {
            for field in ["labels", "annotations"] {
                let entries = patched.at(&["spec", "template", "metadata", field]);
                set_if_some(
                    &mut spec,
                    &["template", "metadata", field],
                    entries.cloned(),
                );
            }
        }
    }

    match (builder.place.kind, template.role) {
        (PlaceKind::ControlPlane, TemplateRole::Main) => {
            control_plane::complete(builder, &mut spec, kubeadm_version);
        }
        (PlaceKind::InfrastructureCluster, _) => remove_empty_endpoint(&mut spec),
        _ => {}
    }

    let metadata = object_metadata(builder, item);
    let kind = builder.created_kind(template);
    let name = object_name(builder, template);
    let mut object = builder.object(&template.api_version, kind, name, metadata, spec);
    if is_instance
        && let Some(crd) = template.instance_crd()
        && crd.builtin_source().is_none()
    {
        crd.apply_defaults(&mut object);
    }
    match kubeadm_version {
        Some(version) => after_storage(kind, &object, version),
        None => object,
    }
}

/// The labels and annotations of the object, with the changes that the controller keeps.
fn object_metadata(builder: &Builder, item: &Item) -> Value {
    let class = builder.class;
    let template = &class.templates[item.template];
    let mut metadata = builder.builtins.object_metadata(template, item.group);
    if !patched_metadata::is_patchable(class, item.template) {
        return metadata;
    }

    let keys = patched_metadata::keys(class, template);
    if let Some(patched) = item.object.as_ref().and_then(|object| object.at(keys)) {
        patched_metadata::copy(patched, &mut metadata);
    }
    // The controller puts its own labels and annotations back.
    Metadata::default()
        .inherit(Some(&metadata))
        .group_label(builder.place.kind, builder.settings.name())
        .cloned_from(template)
        .build(builder.cluster.name())
}

fn object_name(builder: &Builder, template: &TemplateRef) -> Value {
    let cluster_name = builder.cluster.name();
    match (builder.place.kind, template.role) {
        (PlaceKind::InfrastructureCluster, _) => {
            naming::from_template(builder.place, cluster_name, "")
                .unwrap_or_else(|| naming::for_cluster(cluster_name))
        }
        (_, TemplateRole::Main) => builder.group_object_name(),
        (PlaceKind::ControlPlane, _) => naming::for_cluster(cluster_name),
        _ => builder.worker_template_name().unwrap_or_default(),
    }
}

/// An endpoint that is left empty is for the infrastructure provider to fill in.
fn remove_empty_endpoint(spec: &mut Value) {
    for field in ["host", "port"] {
        let keys = ["controlPlaneEndpoint", field];
        if spec.at(&keys).is_some_and(|value| !value.is_truthy()) {
            spec.take_at(&keys);
        }
    }
}

/// An object of a kubeadm kind as it reads back from the server, which stores it as v1beta2.
fn after_storage(kind: &str, object: &Value, version: Version) -> Value {
    let mut stored = kubeadm::after_storage(kind, object, version, version);
    // Conversion keeps only the API group of a reference, but the server looks up the rest again.
    let reference = ["spec", "machineTemplate", "infrastructureRef"];
    set_if_some(&mut stored, &reference, object.at(&reference).cloned());
    stored
}
