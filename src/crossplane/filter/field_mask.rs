//! Records which parts of a value some reads depend on, and writes JSON with only those parts.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use crate::lang::Use;
use crate::limits;
use crate::value::Step;

/// The parts of one value that are needed, as a tree of paths.
#[derive(Default)]
pub struct FieldMask {
    /// Whether the whole value is needed.
    is_whole: bool,
    /// Whether a condition tests the value, so that an object must not become empty.
    is_tested: bool,
    /// Whether a loop goes over the value, so that an object must keep all its keys.
    is_ranged: bool,
    children: BTreeMap<Step, FieldMask>,
}

impl FieldMask {
    /// Adds what one read needs.
    pub fn add(&mut self, path: &[Step], usage: Use) {
        let mut mask = self;
        for step in path.iter().take(limits::DEPTH) {
            mask = mask.children.entry(step.clone()).or_default();
        }
        mask.is_whole |= usage.is_whole();
        mask.is_tested |= usage == Use::Tested;
        mask.is_ranged |= usage == Use::Ranged;
    }

    /// Writes the value of the top-level field `name`. It is kept even if nothing in it is needed.
    pub fn write_section(
        &self,
        name: &str,
        raw: &RawValue,
        json: &mut String,
    ) -> serde_json::Result<()> {
        if self.is_whole {
            json.push_str(raw.get());
            return Ok(());
        }
        write_value(&masks_of_child(&[self], &Step::Key(name.into())), raw, json)
    }
}

/// Returns the masks that apply to a child. There can be several, because of computed keys.
fn masks_of_child<'a>(masks: &[&'a FieldMask], step: &Step) -> Vec<&'a FieldMask> {
    let mut child_masks = Vec::new();
    for mask in masks {
        child_masks.extend(mask.children.get(step));
        child_masks.extend(mask.children.get(&Step::Any));
    }
    child_masks
}

/// Writes what any of the masks needs of a value.
fn write_value(masks: &[&FieldMask], raw: &RawValue, json: &mut String) -> serde_json::Result<()> {
    let text = raw.get();
    let is_whole = masks.iter().any(|mask| mask.is_whole);

    if !is_whole && text.starts_with('[') {
        write_list(masks, text, json)
    } else if !is_whole && text.starts_with('{') {
        write_object(masks, text, json)
    } else {
        json.push_str(text);
        Ok(())
    }
}

/// Writes an item or a field. If only its presence matters, its value becomes null.
fn write_child(masks: &[&FieldMask], raw: &RawValue, json: &mut String) -> serde_json::Result<()> {
    if masks.is_empty() {
        json.push_str("null");
        return Ok(());
    }
    write_value(masks, raw, json)
}

/// Writes a list. It keeps its length, so that the items keep their indexes.
fn write_list(masks: &[&FieldMask], text: &str, json: &mut String) -> serde_json::Result<()> {
    let items: Vec<&RawValue> = serde_json::from_str(text)?;

    json.push('[');
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            json.push(',');
        }
        write_child(&masks_of_child(masks, &Step::Index(index)), item, json)?;
    }
    json.push(']');
    Ok(())
}

/// A field of an object, with the masks that apply to it.
struct MaskedField<'a> {
    key: String,
    value: &'a RawValue,
    masks: Vec<&'a FieldMask>,
}

fn write_object(masks: &[&FieldMask], text: &str, json: &mut String) -> serde_json::Result<()> {
    let object: BTreeMap<String, &RawValue> = serde_json::from_str(text)?;
    let mut fields = Vec::new();
    for (key, value) in object {
        let masks = masks_of_child(masks, &Step::Key(key.as_str().into()));
        fields.push(MaskedField { key, value, masks });
    }

    let needs_all_keys = masks.iter().any(|mask| mask.is_ranged);
    if !needs_all_keys {
        let is_tested = masks.iter().any(|mask| mask.is_tested);
        if is_tested && fields.iter().all(|field| field.masks.is_empty()) {
            // An empty object is false in a template, so one key has to stay.
            fields.truncate(1);
        } else {
            fields.retain(|field| !field.masks.is_empty());
        }
    }

    json.push('{');
    for (position, field) in fields.iter().enumerate() {
        if position > 0 {
            json.push(',');
        }
        json.push_str(&serde_json::to_string(&field.key)?);
        json.push(':');
        write_child(&field.masks, field.value, json)?;
    }
    json.push('}');
    Ok(())
}
