//! Finds why the controller cannot update an object that it has created.

use super::object_change::ObjectChange;
use super::result::{Effect, Notice};
use super::sides::Sides;
use crate::capi::model::{PlaceKind, TemplateRef, TemplateRole};
use crate::schema::{Violation, ViolationKind};
use crate::value::Value;

/// The fields of `clusterConfiguration` that an existing KubeadmControlPlane cannot change.
const IMMUTABLE_KUBEADM_FIELDS: [&str; 3] = [
    "certificatesDir",
    "caCertificateValidityPeriodDays",
    "controlPlaneEndpoint",
];

/// A breaking notice for each reason why the update fails.
pub fn errors(change: &ObjectChange) -> Vec<Notice> {
    let new = change.objects.new;
    let class = new.class();
    let Some(template) = new.template() else {
        return Vec::new();
    };

    if !change.is_same_kind() {
        return Vec::from_iter(kind_error(change, template));
    }
    // A template that is replaced instead of updated can change in any way.
    let is_comparable = change.is_same_version() || change.is_kubeadm();
    if !class.is_instantiated(template) || !is_comparable || change.fields.is_empty() {
        return Vec::new();
    }

    let objects = change.values.as_ref();
    let causes = if change.is_kubeadm() {
        kubeadm_errors(objects)
    } else {
        crd_errors(template, objects)
    };

    let mut notices = Vec::new();
    for cause in causes {
        let title = new.edit(Effect::InPlace, Vec::new()).template;
        let message = format!("`{title}` is updated in place, but {cause}");
        notices.push(Notice::breaking(class.locate(template.name.span), message));
    }
    notices
}

fn kind_error(change: &ObjectChange, template: &TemplateRef) -> Option<Notice> {
    let class = change.objects.new.class();
    let place = &class.places[template.place];

    let is_allowed_or_reported = if template.role == TemplateRole::Bootstrap {
        // A MachineDeployment gets a new bootstrap template, which can be of any kind.
        place.kind == PlaceKind::MachineDeployment
    } else {
        // Within one place, the comparison of the classes reports the change.
        let old_place = change.objects.old.group_place();
        old_place.is_none_or(|old_place| old_place.name == place.name)
    };
    if is_allowed_or_reported {
        return None;
    }

    let target = &change.objects.new.object.target;
    let message = format!("the kind of the existing `{target}` cannot be changed");
    Some(Notice::breaking(class.locate(template.kind.span), message))
}

/// What the webhook of KubeadmControlPlane rejects, as clauses that start with a field.
fn kubeadm_errors(objects: Sides<&Value>) -> Vec<String> {
    let setting = |keys: &[&str]| {
        objects.map(|object| {
            let config = object.at(&["spec", "kubeadmConfigSpec", "clusterConfiguration"])?;
            config.at(keys)
        })
    };

    let mut errors = Vec::new();
    for key in IMMUTABLE_KUBEADM_FIELDS {
        if setting(&[key]).differ() {
            errors.push(format!("`clusterConfiguration.{key}` cannot be changed"));
        }
    }

    let is_external = setting(&["etcd", "external"]).map(|external| external.is_some());
    if is_external.differ() {
        errors.push("`clusterConfiguration.etcd` cannot switch between local and external".into());
    }
    errors
}

/// What the rules of a CRD reject, as clauses that start with a field.
fn crd_errors(template: &TemplateRef, objects: Sides<&Value>) -> Vec<String> {
    let mut violations = Vec::new();
    if let Some(crd) = template.instance_crd() {
        violations = crd.validate_update(objects.old, objects.new);
    } else if let Some(crd) = template.crd() {
        // The template's CRD usually has the same rules, under `spec.template`.
        let templates = objects
            .map(|object| Value::map([("spec", Value::map([("template", object.clone())]))]));
        violations = crd.validate_update(&templates.old, &templates.new);
        // A rule on all of `spec.template.spec` is about the template, and not about the object.
        violations.retain(|violation| violation.path.len() > 3);
    }
    certain(violations).map(describe).collect()
}

/// Leaves out the rules that could not be evaluated.
pub fn certain(violations: Vec<Violation>) -> impl Iterator<Item = Violation> {
    let violations = violations.into_iter();
    violations.filter(|violation| violation.kind != ViolationKind::NotChecked)
}

pub fn describe(violation: Violation) -> String {
    format!("`{}` {}", violation.path, violation.message)
}
