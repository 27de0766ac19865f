//! Converts Cluster API's own kinds between v1beta1 and v1beta2.
//!
//! It follows the `conversion.go` of each API group. The table of moved fields is in `moves`.

use std::sync::LazyLock;

pub use super::moves::ValueChange;
use super::moves::{self, SectionRow};
use super::release::Version;
use super::tables::KINDS;
use crate::lang::duration;
use crate::value::{Path, Step, Value};

const NANOSECONDS_PER_SECOND: i64 = 1_000_000_000;

/// The fields that move inside the objects at one path.
pub struct Section {
    /// The path from the root of the object. `*` stands for each item of a list.
    pub within: Vec<&'static str>,
    pub moves: Vec<Move>,
}

/// One field that has another path or another form in v1beta2. Paths are relative to its section.
pub struct Move {
    /// The path in v1beta1.
    pub old: Vec<&'static str>,
    /// The path in v1beta2, which is empty if the field was dropped.
    pub new: Vec<&'static str>,
    pub change: ValueChange,
}

impl Section {
    fn from_row(base: &'static str, row: &SectionRow) -> Section {
        let mut moves = Vec::new();
        for field in row.moves.iter().copied().flatten() {
            moves.push(Move {
                old: split_keys(field.old),
                new: split_keys(field.new),
                change: field.change,
            });
        }
        Section {
            within: [split_keys(base), split_keys(row.within)].concat(),
            moves,
        }
    }

    /// Returns `parent` in its v1beta2 form, or `None` if none of its fields moves.
    fn upgrade(&self, parent: &Value) -> Option<Value> {
        let is_present = |field: &Move| parent.at(&field.old).is_some();
        let first = self.moves.iter().position(is_present)?;

        let mut converted = parent.clone();
        for field in self.moves.iter().skip(first) {
            if let Some(value) = take_non_null(&mut converted, &field.old)
                && field.change != ValueChange::Dropped
            {
                converted.set_at(&field.new, value_to_v1beta2(value, field.change));
            }
        }
        Some(converted)
    }

    /// Returns `parent` in its v1beta1 form.
    fn downgrade(&self, parent: &Value) -> Value {
        let mut converted = parent.clone();
        for field in self.moves.iter().rev() {
            if field.change != ValueChange::Dropped
                && let Some(value) = take_non_null(&mut converted, &field.new)
            {
                converted.set_at(&field.old, value_to_v1beta1(value, field.change));
            }
        }
        converted
    }
}

fn split_keys(path: &'static str) -> Vec<&'static str> {
    path.split('.').filter(|key| !key.is_empty()).collect()
}

/// Removes a field and returns its value. A null counts as absent, as it does in Go's types.
fn take_non_null(parent: &mut Value, keys: &[&str]) -> Option<Value> {
    parent.take_at(keys).filter(|value| !value.is_null())
}

/// Returns the sections of a kind, in the order in which they convert v1beta1 to v1beta2.
pub fn sections(kind: &str) -> &'static [Section] {
    static BY_KIND: LazyLock<[Vec<Section>; KINDS.len()]> =
        LazyLock::new(|| KINDS.map(|(kind, _group)| read_sections(kind)));

    match KINDS.iter().position(|(name, _group)| *name == kind) {
        Some(position) => &BY_KIND[position],
        None => &[],
    }
}

fn read_sections(kind: &str) -> Vec<Section> {
    let mut sections = Vec::new();
    for (base, rows) in moves::of_kind(kind) {
        sections.extend(rows.iter().map(|row| Section::from_row(base, row)));
    }
    sections
}

/// Moves the fields of an object to where version `to` has them. The caller sets `apiVersion`.
pub fn convert(kind: &str, object: &mut Value, to: Version) {
    match to {
        Version::V1beta2 => {
            for section in sections(kind) {
                replace_objects(object, &section.within, &|parent| section.upgrade(parent));
            }
        }
        Version::V1beta1 => {
            for section in sections(kind).iter().rev() {
                let downgrade = |parent: &Value| Some(section.downgrade(parent));
                replace_objects(object, &section.within, &downgrade);
            }
        }
    }
}

/// Returns the v1beta2 form of an object that is written in `version`.
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub fn as_v1beta2(kind: &str, object: &Value, version: Version) -> Value {
    let mut object = object.clone();
    if version == Version::V1beta1 {
        convert(kind, &mut object, Version::V1beta2);
    }
    object
}

/// Gives the replacement for an object, or `None` to keep the object.
type Replace<'a> = &'a dyn Fn(&Value) -> Option<Value>;

/// Replaces each object at `path`. Everything else stays shared with the original value.
fn replace_objects(value: &mut Value, path: &[&str], replace: Replace) {
    if let Some(new) = with_objects_replaced(value, path, replace) {
        *value = new;
    }
}

/// Returns a copy of `value` with the objects at `path` replaced, or `None` if nothing changes.
fn with_objects_replaced(value: &Value, path: &[&str], replace: Replace) -> Option<Value> {
    match path {
        [] if value.as_map().is_some() => replace(value),
        [] => None,
        ["*", rest @ ..] => {
            let items = value.as_list()?;
            let mut copy = None;
            for (index, item) in items.iter().enumerate() {
                if let Some(new) = with_objects_replaced(item, rest, replace) {
                    copy.get_or_insert_with(|| items.to_vec())[index] = new;
                }
            }
            copy.map(Value::list)
        }
        [key, rest @ ..] => {
            let new = with_objects_replaced(value.get(key)?, rest, replace)?;
            let mut copy = value.clone();
            copy.set_at(&[key], new);
            Some(copy)
        }
    }
}

/// Converts the value of one field to its v1beta2 form.
///
/// A value that does not have the v1beta1 form, such as a placeholder, is returned unchanged.
pub fn value_to_v1beta2(value: Value, change: ValueChange) -> Value {
    match (change, &value) {
        (ValueChange::Seconds, Value::Str(text)) => match duration::parse(text) {
            Some(nanoseconds) => {
                // The v1beta2 fields are `int32`.
                let seconds = nanoseconds / NANOSECONDS_PER_SECOND;
                Value::Int(seconds.min(i32::MAX.into()))
            }
            None => value,
        },
        (ValueChange::Flags, Value::Map(flags)) => {
            Value::list(flags.iter().map(|(name, value)| {
                Value::map([("name", Value::Str(name.clone())), ("value", value.clone())])
            }))
        }
        (ValueChange::TemplateRef, Value::Map(_)) => {
            only_keys(&value, &["apiVersion", "kind", "name"])
        }
        (ValueChange::ObjectRef, Value::Map(_)) => {
            let mut reference = only_keys(&value, &["kind", "name"]);
            if let Some(api_version) = value.get("apiVersion").and_then(Value::as_str)
                && let Some((group, _version)) = api_version.split_once('/')
            {
                reference.set_at(&["apiGroup"], group.into());
            }
            reference
        }
        _ => value,
    }
}

fn only_keys(object: &Value, keys: &[&str]) -> Value {
    let entries = keys
        .iter()
        .filter_map(|key| Some((*key, object.get(key)?.clone())));
    Value::map(entries)
}

/// Converts the value of one field to its v1beta1 form.
pub fn value_to_v1beta1(value: Value, change: ValueChange) -> Value {
    match (change, &value) {
        (ValueChange::Seconds, Value::Int(seconds)) => {
            duration::format(seconds.saturating_mul(NANOSECONDS_PER_SECOND)).into()
        }
        (ValueChange::Flags, Value::List(flags)) => Value::map(flags.iter().filter_map(|flag| {
            let name = flag.get("name")?.as_str()?;
            Some((name, flag.get("value")?.clone()))
        })),
        _ => value,
    }
}

/// Returns the path that a field has in version `to`, and the last change that its value goes
/// through on the way. The path is empty if the field is dropped.
pub fn convert_path(to: Version, kind: &str, path: &Path) -> (Path, ValueChange) {
    let mut moves = Vec::new();
    for section in sections(kind) {
        moves.extend(section.moves.iter().map(|field| (&section.within, field)));
    }
    if to == Version::V1beta1 {
        moves.retain(|(_, field)| field.change != ValueChange::Dropped);
        moves.reverse();
    }

    let mut path = path.clone();
    let mut last_change = ValueChange::None;
    for (within, field) in moves {
        let (source, target) = match to {
            Version::V1beta1 => (&field.new, &field.old),
            Version::V1beta2 => (&field.old, &field.new),
        };
        let start = within.len();
        if !starts_with_keys(&path, within) || !starts_with_keys(&path[start..], source) {
            continue;
        }
        if field.change == ValueChange::Dropped {
            return (Path::default(), ValueChange::Dropped);
        }

        let target_steps = target.iter().map(|key| Step::Key((*key).into()));
        path.0.splice(start..start + source.len(), target_steps);
        if field.change != ValueChange::None {
            last_change = field.change;
        }
    }
    (path, last_change)
}

/// Whether `steps` starts with `keys`, in which `*` matches any step.
fn starts_with_keys(steps: &[Step], keys: &[&str]) -> bool {
    let matches = |(step, key): (&Step, &&str)| *key == "*" || step.key() == Some(key);
    steps.len() >= keys.len() && steps.iter().zip(keys).all(matches)
}

/// Maps a path in `converted`, the v1beta2 form of an object, back to the object as it was written
/// in `version`.
pub fn written_path(kind: &str, version: Version, converted: &Value, path: &Path) -> Path {
    if version == Version::V1beta2 {
        return path.clone();
    }

    let (mut written, change) = convert_path(Version::V1beta1, kind, path);
    // Flags are a list in v1beta2 and a map in v1beta1, so `[2].value` becomes the flag's name.
    if change == ValueChange::Flags
        && let Some(index_step) = path.iter().rposition(|step| step.key().is_none())
    {
        let steps_from_index = path.len() - index_step;
        written.0.truncate(written.len() - steps_from_index);

        let flag = path.prefix(index_step + 1).lookup(converted);
        if let Some(name) = flag.and_then(|flag| flag.get("name")?.as_str()) {
            written.0.push(Step::Key(name.into()));
        }
    }
    written
}

/// Returns the v1beta1 keys of a v1beta2 field that moves as a whole, and how its value changes.
/// Keys are relative to `spec`.
pub fn keys_in_v1beta1(kind: &str, keys: &[&'static str]) -> (Vec<&'static str>, ValueChange) {
    for section in sections(kind) {
        // Every section starts at `spec`.
        let below_spec = &section.within[1..];
        let Some(rest) = keys.strip_prefix(below_spec) else {
            continue;
        };
        if let Some(field) = section.moves.iter().find(|field| field.new == rest) {
            return ([below_spec, &field.old].concat(), field.change);
        }
    }
    (keys.to_vec(), ValueChange::None)
}
