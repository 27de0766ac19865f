//! Finds why the API server rejects an edit to a template that it has stored.

use super::field_rules::changed_fields;
use super::fields::differences;
use super::normalize::{comparable, with_kubeadm_defaults};
use super::object_update::{certain, describe};
use super::provider_facts;
use super::sides::Sides;
use crate::capi::api::{Version, kubeadm};
use crate::capi::model::{StoredTemplate, TemplateRef};
use crate::value::Value;

/// The first reason why the edit is rejected, as a clause that starts with a field.
pub fn error(templates: Sides<&TemplateRef>) -> Option<String> {
    let stored = templates.map(|template| template.stored.as_ref()).both()?;

    if stored.new.kubeadm_version.is_some() && kubeadm::is_control_plane(&templates.new.kind) {
        let specs = stored.map(defaulted_control_plane_spec);
        if differences(&specs.old, &specs.new).is_empty() {
            return None;
        }
        return Some("`spec.template.spec` cannot be changed".to_owned());
    }

    // How a provider converts between its API versions is not known.
    if templates.map(|template| &*template.api_version).differ() {
        return None;
    }
    crd_error(stored).or_else(|| webhook_error(stored))
}

fn webhook_error(stored: Sides<&StoredTemplate>) -> Option<String> {
    let documents = stored.map(|stored| &stored.validated.document);
    if documents.map(|document| document.api_version()).differ() {
        return None;
    }
    let rules = provider_facts::immutable_fields(documents.new.api_version(), documents.new.kind());

    // `StoredTemplate::object` will not do, because its defaults depend on the class's patches.
    let objects = stored.map(|stored| {
        let mut object = stored.validated.document.root.to_value();
        if let Some(crd) = &stored.validated.crd {
            crd.apply_defaults(&mut object);
        }
        object
    });
    let specs = objects
        .as_ref()
        .map(|object| object.at(&["spec", "template", "spec"]));
    let path = changed_fields(rules, specs).certain.pop_first()?;
    Some(format!("`spec.template.spec.{path}` cannot be changed"))
}

fn crd_error(stored: Sides<&StoredTemplate>) -> Option<String> {
    let crd = stored.new.crd.as_ref()?;
    let violations = crd.validate_update(&stored.old.object, &stored.new.object);
    certain(violations).next().map(describe)
}

/// The webhook of KubeadmControlPlaneTemplate applies defaults to both sides before it compares.
fn defaulted_control_plane_spec(template: &StoredTemplate) -> Value {
    let mut spec = comparable(&template.object)
        .take_at(&["spec", "template", "spec"])
        .unwrap_or_default();
    let config = with_kubeadm_defaults(spec.get("kubeadmConfigSpec"));
    spec.set_at(&["kubeadmConfigSpec"], config);
    kubeadm::default_control_plane(&mut spec, Version::V1beta2);
    spec
}
