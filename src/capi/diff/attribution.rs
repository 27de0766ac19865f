//! Finds the patch operation, or else the line of the template, that a changed field comes from.

use super::fields::Field;
use super::object_change::ClusterObject;
use super::sides::Sides;
use crate::capi::api::{Version, conversion};
use crate::capi::model::{Class, StoredTemplate};
use crate::capi::topology::{Item, Write, json_patch};
use crate::text::Location;
use crate::value::{Path, Pointer, Step, Text, Value};

/// Where a field comes from on one side.
struct Origin<'a> {
    class: &'a Class,
    stored: &'a StoredTemplate,
    /// The path of the field in the template, as patches see it.
    pointer: Pointer,
    /// The last write to the field.
    write: Option<&'a Write>,
}

/// Fills in the `patch`, `file` and `line` of a field.
pub fn attribute(field: &mut Field, objects: Sides<ClusterObject>) {
    let Some(origin) = best_origin(field, objects) else {
        return;
    };
    if let Some(write) = origin.write {
        let patch = origin.class.operations[write.operation].patch;
        field.patch = Some(origin.class.patches[patch].name.to_string());
    }
    if let Some(location) = origin.location() {
        field.file = Some(location.file.to_string());
        field.line = Some(location.line);
    }
}

/// Prefers a patch to a template, and then the new side to the old one.
fn best_origin<'a>(field: &Field, objects: Sides<ClusterObject<'a>>) -> Option<Origin<'a>> {
    let is_patched = |origin: &Origin| origin.write.is_some();

    let new = Origin::find(objects.new, &field.path, field.new.as_ref());
    if new.as_ref().is_some_and(is_patched) {
        return new;
    }
    let old = Origin::find(objects.old, &field.path, field.old.as_ref());
    if old.as_ref().is_some_and(is_patched) {
        return old;
    }
    new.or(old)
}

impl<'a> Origin<'a> {
    /// Returns `None` if this side lacks the field, or the object does not come from a template.
    fn find(object: ClusterObject<'a>, pointer: &str, value: Option<&Value>) -> Option<Origin<'a>> {
        let value = value?;
        let class = object.class();
        let item = object.item()?;
        let template = object.template()?;
        let stored = template.stored.as_ref()?;

        let mut steps = Vec::new();
        if class.is_instantiated(template) {
            steps.push(Step::Key("spec".into()));
            steps.push(Step::Key("template".into()));
        }
        steps.extend(Pointer::parse(pointer).iter().map(step_of));
        let mut path = Path(steps);

        // Objects are compared as v1beta2, but patches see the version that the class names.
        if stored.kubeadm_version == Some(Version::V1beta1) {
            let kind = &template.kind;
            let converted = conversion::as_v1beta2(kind, item.object.as_ref()?, Version::V1beta1);
            path = conversion::written_path(kind, Version::V1beta1, &converted, &path);
        }

        let pointer = Pointer::from_path(&path);
        let mut write = None;
        if matches!(path.last(), Some(Step::Index(_))) {
            write = write_of_list_item(item, &pointer, value);
        }
        Some(Origin {
            class,
            stored,
            write: write.or_else(|| last_write(item, &pointer)),
            pointer,
        })
    }

    fn location(&self) -> Option<Location> {
        if let Some(write) = self.write {
            let operation = &self.class.operations[write.operation];
            return Some(self.class.locate(operation.path.span));
        }
        json_patch::get(&self.stored.object, &self.pointer)?;
        Some(self.stored.location_of(&self.pointer))
    }
}

fn step_of(segment: &Text) -> Step {
    match segment.parse() {
        Ok(index) => Step::Index(index),
        Err(_) => Step::Key(segment.clone()),
    }
}

/// A later insertion can move an item of a list, so its write is found by its value.
fn write_of_list_item<'a>(item: &'a Item, pointer: &Pointer, value: &Value) -> Option<&'a Write> {
    let (_, list) = pointer.split_last()?;
    item.writes.iter().rfind(|write| {
        write.value.as_ref() == Some(value)
            && write.pointer.len() == pointer.len()
            && write.pointer.starts_with(list)
    })
}

/// The last write to a field, to one of its parents or to one of its children.
fn last_write<'a>(item: &'a Item, pointer: &Pointer) -> Option<&'a Write> {
    let mut writes = item.writes.iter();
    writes.rfind(|write| pointer.starts_with(&write.pointer) || write.pointer.starts_with(pointer))
}
