//! Compares the patches, templates and settings of a class, and names the places that each affects.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::class_api::template_of;
use super::fields::differences;
use super::group::{PAUSED, has_annotation};
use super::normalize::comparable;
use super::result::Notice;
use super::sides::Sides;
use super::template_update;
use crate::capi::model::{Class, Patch, TemplateRef};
use crate::text::{Location, wording};
use crate::value::{Value, placeholder};

/// The fields of a class's `spec` that are compared entry by entry.
const COMPARED_SEPARATELY: [&str; 5] = [
    "patches",
    "variables",
    "workers",
    "infrastructure",
    "controlPlane",
];

pub fn compare(classes: Sides<&Class>) -> Vec<Notice> {
    let location = classes.new.document.location();
    let mut notices = compare_patches(classes);

    let settings = classes.map(general_settings);
    let message = "the settings of the class have changed".to_owned();
    notices.extend(if_changed(settings.as_ref(), location.clone(), message));
    compare_places(classes, &mut notices);
    notices.extend(rejected_edits(classes));

    let is_paused = classes.map(|class| has_annotation(&class.document, PAUSED));
    if is_paused.old && !is_paused.new {
        let message = "the class is no longer paused";
        notices.push(Notice::harmless(location.clone(), message));
    }

    let names = classes.map(Class::name);
    if !placeholder::always_equal(names.old, names.new) {
        let message = format!("the class replaces `{}`", names.old);
        notices.push(Notice::harmless(location, message));
    }
    notices
}

/// A notice with the fields in which two values differ, if there are any.
fn if_changed(values: Sides<&Value>, location: Location, message: String) -> Option<Notice> {
    let fields = differences(values.old, values.new);
    if fields.is_empty() {
        return None;
    }
    Some(Notice {
        fields,
        ..Notice::harmless(location, message)
    })
}

fn general_settings(class: &Class) -> Value {
    let spec = class.validated.v1beta2.get("spec");
    let mut settings = spec.cloned().unwrap_or_default();
    for key in COMPARED_SEPARATELY {
        settings.take_at(&[key]);
    }
    settings
}

fn compare_places(classes: Sides<&Class>, notices: &mut Vec<Notice>) {
    let mut seen_templates = BTreeSet::new();
    for (new_id, place) in classes.new.places.iter_enumerated() {
        let Some(old_id) = classes.old.place_id(place.kind, &place.class) else {
            continue;
        };

        let settings = Sides {
            old: classes.old.settings_of(old_id),
            new: classes.new.settings_of(new_id),
        };
        let location = match classes.new.templates.get(place.templates.start) {
            Some(template) => classes.new.locate(template.span),
            None => classes.new.document.location(),
        };
        let message = format!("the settings of `{}` have changed", place.name);
        notices.extend(if_changed(settings, location, message));

        for new in &classes.new.templates[place.templates.clone()] {
            let Some(old) = template_of(classes.old, &classes.old.places[old_id], new.role) else {
                continue;
            };
            // Several places can share a template.
            if seen_templates.insert((identity(old), identity(new))) {
                let templates = Sides { old, new };
                notices.extend(missing_template(classes.new, templates));
                notices.extend(compare_templates(classes.new, templates));
            }
        }
    }
}

/// The kind and the name of a template.
fn identity(template: &TemplateRef) -> (&str, &str) {
    (&template.kind, &template.name)
}

fn title(template: &TemplateRef) -> String {
    format!("template `{}/{}`", template.kind, template.name)
}

fn compare_templates(new_class: &Class, templates: Sides<&TemplateRef>) -> Option<Notice> {
    let stored = templates.map(|template| template.stored.as_ref()).both()?;
    let objects = stored.map(|stored| comparable(&stored.object));

    let references = new_class.templates.iter();
    let references = references.filter(|other| identity(other) == identity(templates.new));
    let message = format!(
        "{}, which applies to {}, has changed",
        title(templates.new),
        place_names(new_class, references)
    );
    let location = stored.new.validated.document.location();
    if_changed(objects.as_ref(), location, message)
}

/// The error for a template that the old side had, and the new side lacks.
fn missing_template(new_class: &Class, templates: Sides<&TemplateRef>) -> Option<Notice> {
    let Sides { old, new } = templates;
    if old.stored.is_none() || new.stored.is_some() {
        return None;
    }
    // If the inputs have none of the class's templates, those are kept somewhere else.
    let has_others = new_class
        .templates
        .iter()
        .any(|other| other.stored.is_some());
    if !has_others && identity(old) != identity(new) {
        return None;
    }
    let message = format!("{} was not found", title(new));
    Some(Notice::breaking(new_class.locate(new.name.span), message))
}

/// The errors for the templates that keep their names, whichever places use them.
fn rejected_edits(classes: Sides<&Class>) -> Vec<Notice> {
    let namespaces = classes.map(|class| class.document.namespace().unwrap_or("default"));
    if namespaces.differ() {
        return Vec::new();
    }
    let mut old_templates = FxHashMap::default();
    for template in &classes.old.templates {
        old_templates.insert(identity(template), template);
    }

    let mut notices = Vec::new();
    for new in &classes.new.templates {
        // With a placeholder in its name, each use of the file creates another template.
        if !placeholder::occurs_in(&new.name)
            && let Some(old) = old_templates.remove(&identity(new))
            && let Some(stored) = &new.stored
            && let Some(cause) = template_update::error(Sides { old, new })
        {
            let title = title(new);
            let message =
                format!("{title} is edited, but {cause}; give the edited template a new name");
            let location = stored.validated.document.location();
            notices.push(Notice::breaking(location, message));
        }
    }
    notices
}

/// Lists the places of some templates for a message.
fn place_names<'a>(class: &Class, templates: impl Iterator<Item = &'a TemplateRef>) -> String {
    let names = templates.map(|template| &class.places[template.place].name);
    wording::list(BTreeSet::from_iter(names))
}

/// Lists the places that a patch writes to, for a message.
fn reach_of(class: &Class, patch: &Patch) -> String {
    if patch.external.is_some() {
        return "any place".to_owned();
    }
    let mut patched = Vec::new();
    for (template, operations) in class.templates.iter().zip(&patch.operations_by_template) {
        if !operations.is_empty() {
            patched.push(template);
        }
    }
    place_names(class, patched.into_iter())
}

/// A patch as v1beta2, without its description.
fn patch_value(class: &Class, index: usize) -> Value {
    let patches = class.validated.v1beta2.at(&["spec", "patches"]);
    let patches = patches.and_then(Value::as_list).unwrap_or_default();
    let mut patch = patches.get(index).cloned().unwrap_or_default();
    patch.take_at(&["description"]);
    patch
}

fn compare_patches(classes: Sides<&Class>) -> Vec<Notice> {
    let mut old_indexes = FxHashMap::default();
    for (index, patch) in classes.old.patches.iter().enumerate() {
        old_indexes.insert(&patch.name.text, index);
    }

    let mut notices = Vec::new();
    // The old indexes of the patches that both sides have, in their new order.
    let mut kept = Vec::new();
    for (new_index, patch) in classes.new.patches.iter().enumerate() {
        let notice = |predicate: &str| {
            let reach = reach_of(classes.new, patch);
            let message = format!(
                "patch `{}`, which applies to {reach}, {predicate}",
                patch.name
            );
            Notice::harmless(classes.new.locate(patch.name.span), message)
        };
        let Some(&old_index) = old_indexes.get(&patch.name.text) else {
            notices.push(notice("is added"));
            continue;
        };

        let old_value = patch_value(classes.old, old_index);
        let fields = differences(&old_value, &patch_value(classes.new, new_index));
        if !fields.is_empty() {
            notices.push(Notice {
                fields,
                ..notice("has changed")
            });
        }
        if kept.last().is_some_and(|&previous| previous > old_index) {
            notices.push(notice("has moved to later in the order of the patches"));
        }
        kept.push(old_index);
    }

    for (index, patch) in classes.old.patches.iter().enumerate() {
        if !kept.contains(&index) {
            let reach = reach_of(classes.old, patch);
            let message = format!(
                "patch `{}`, which applied to {reach}, is removed",
                patch.name
            );
            let location = classes.old.locate(patch.name.span);
            notices.push(Notice::harmless(location, message));
        }
    }
    notices
}
