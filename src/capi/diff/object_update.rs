//! Finds why the controller cannot update an object that it has created.

use super::field_rules::changed_fields;
use super::object_change::{ClusterObject, ObjectChange};
use super::provider_facts;
use super::result::{Effect, Notice};
use super::sides::Sides;
use crate::capi::api::kubeadm;
use crate::capi::model::{PlaceKind, TemplateRef, TemplateRole};
use crate::schema::{Violation, ViolationKind};
use crate::value::Value;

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

    let mut notices = Vec::new();
    for cause in causes(change, template) {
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

/// What the webhooks and the CRD reject, as clauses that start with a field.
fn causes(change: &ObjectChange, template: &TemplateRef) -> Vec<String> {
    let new = change.objects.new;
    if change.is_kubeadm() {
        // The webhook of KubeadmConfig, which a MachinePool has, allows every change.
        if !kubeadm::is_control_plane(new.kind()) {
            return Vec::new();
        }
        let objects = change.objects.map(|side| &side.object.value);
        let errors = kubeadm::validate_control_plane_update(objects.old, objects.new);
        return errors.into_iter().map(|error| error.message).collect();
    }

    // The provider's facts repeat some rules of its CRD, for when that is not among the inputs.
    let causes = crd_errors(template, change.values.as_ref());
    if !causes.is_empty() {
        return causes;
    }
    let rules = provider_facts::immutable_fields(new.api_version(), new.kind());
    if rules.is_empty() {
        return Vec::new();
    }
    let specs = change.objects.map(ClusterObject::defaulted_spec);
    let paths = changed_fields(rules, specs.as_ref().map(Some)).certain;
    let kind = new.kind();
    let describe = |path| format!("`spec.{path}` of an existing {kind} cannot be changed");
    paths.into_iter().map(describe).collect()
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
