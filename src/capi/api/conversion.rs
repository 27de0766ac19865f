//! Converts Cluster API's own kinds between v1beta1 and v1beta2. It follows the `conversion.go` of each API group.

use std::sync::LazyLock;

use super::Version;
pub use super::moves::Change;
use super::{moves, tables};
use crate::lang::gotemplate::duration;
use crate::value::{Path, Step, Value};

const SECOND: i64 = 1_000_000_000;

/// Where the fields of the objects at one path go.
pub struct Section {
    /// From the top of the object. `*` is each item of a list.
    pub within: Vec<&'static str>,
    pub moves: Vec<Move>,
}

pub struct Move {
    pub old: Vec<&'static str>,
    pub new: Vec<&'static str>,
    pub change: Change,
}

/// In the order in which they lead from v1beta1 to v1beta2.
pub fn sections(kind: &str) -> &'static [Section] {
    static ALL: LazyLock<[Vec<Section>; tables::KINDS.len()]> = LazyLock::new(|| {
        let keys = |path: &'static str| {
            path.split('.')
                .filter(|key| !key.is_empty())
                .collect::<Vec<_>>()
        };
        let section = |base, &(within, lists): &moves::Section| Section {
            within: [keys(base), keys(within)].concat(),
            moves: lists
                .concat()
                .into_iter()
                .map(|(old, new, change)| Move {
                    old: keys(old),
                    new: keys(new),
                    change,
                })
                .collect(),
        };
        tables::KINDS.map(|(kind, _)| {
            moves::of(kind)
                .iter()
                .flat_map(|(base, own)| own.iter().map(|it| section(base, it)))
                .collect()
        })
    });
    tables::KINDS
        .iter()
        .position(|known| known.0 == kind)
        .map_or(&[], |position| &ALL[position])
}

/// Moves the fields of an object from one version to the other. Its `apiVersion` is left to the caller.
pub fn convert(kind: &str, object: &mut Value, to: Version) {
    let sections = sections(kind);
    if to == Version::V1beta2 {
        for section in sections {
            change_each(object, &section.within, &|holder| {
                let mut moves = section
                    .moves
                    .iter()
                    .skip_while(|it| holder.at(&it.old).is_none())
                    .peekable();
                let mut moved = moves.peek().map(|_| holder.clone())?;
                moves.for_each(|it| {
                    relocate(&mut moved, &it.old, &it.new, |value| {
                        upgraded(value, it.change)
                    })
                });
                Some(moved)
            });
        }
        return;
    }
    for section in sections.iter().rev() {
        change_each(object, &section.within, &|holder| {
            let mut moved = holder.clone();
            for it in section
                .moves
                .iter()
                .rev()
                .filter(|it| it.change != Change::Dropped)
            {
                relocate(&mut moved, &it.new, &it.old, |value| {
                    downgraded(value, it.change)
                });
            }
            Some(moved)
        });
    }
}

/// The object with the fields of v1beta2, whichever version it is written in.
pub fn as_v1beta2(kind: &str, object: &Value, version: Version) -> Value {
    let mut object = object.clone();
    if version == Version::V1beta1 {
        convert(kind, &mut object, Version::V1beta2);
    }
    object
}

fn relocate(holder: &mut Value, from: &[&str], to: &[&str], change: impl Fn(Value) -> Value) {
    if let Some(value) = holder
        .take_at(from)
        .filter(|value| !value.is_null() && !to.is_empty())
    {
        holder.set_at(to, change(value));
    }
}

/// Replaces each object at a path with what `change` makes of it, if anything. What is not replaced stays shared.
fn change_each(value: &mut Value, path: &[&str], change: &dyn Fn(&Value) -> Option<Value>) {
    fn changed(
        value: &Value,
        path: &[&str],
        change: &dyn Fn(&Value) -> Option<Value>,
    ) -> Option<Value> {
        match path {
            [] => value.as_map().and_then(|_| change(value)),
            ["*", rest @ ..] => {
                let items = value.as_list()?;
                let new: Vec<_> = items
                    .iter()
                    .map(|item| changed(item, rest, change))
                    .collect();
                let is_changed = new.iter().any(Option::is_some);
                is_changed.then(|| {
                    Value::list(
                        new.into_iter()
                            .zip(items)
                            .map(|(new, old)| new.unwrap_or(old.clone())),
                    )
                })
            }
            [key, rest @ ..] => {
                let (inner, mut outer) = (changed(value.get(key)?, rest, change)?, value.clone());
                outer.set_at(&[key], inner);
                Some(outer)
            }
        }
    }
    if let Some(new) = changed(value, path, change) {
        *value = new;
    }
}

/// A value that does not have the old form, a placeholder for one, stays as it is.
pub fn upgraded(value: Value, change: Change) -> Value {
    let part = |key: &'static str| Some((key, value.get(key)?.clone()));
    match (change, &value) {
        (Change::Seconds, Value::Str(text)) => match duration::parse(text) {
            Some(time) => Value::Int((time / SECOND).min(i32::MAX.into())),
            None => value,
        },
        (Change::Flags, Value::Map(flags)) => {
            let flag = |(name, value): (&crate::value::Text, &Value)| {
                Value::map([("name", Value::Str(name.clone())), ("value", value.clone())])
            };
            Value::list(flags.iter().map(flag))
        }
        (Change::TemplateRef, Value::Map(_)) => {
            Value::map(["apiVersion", "kind", "name"].into_iter().filter_map(part))
        }
        (Change::ObjectRef, Value::Map(_)) => {
            let group = value
                .get("apiVersion")
                .and_then(|it| Some(("apiGroup", it.as_str()?.split_once('/')?.0.into())));
            Value::map(["kind", "name"].into_iter().filter_map(part).chain(group))
        }
        _ => value,
    }
}

pub fn downgraded(value: Value, change: Change) -> Value {
    match (change, &value) {
        (Change::Seconds, Value::Int(seconds)) => {
            duration::format(seconds.saturating_mul(SECOND)).into()
        }
        (Change::Flags, Value::List(flags)) => Value::map(
            flags
                .iter()
                .filter_map(|flag| Some((flag.get("name")?.as_str()?, flag.get("value")?.clone()))),
        ),
        _ => value,
    }
}

/// Where a field is in the other version, and the last change that it goes through. The path is empty if it is gone.
pub fn path_in(to: Version, kind: &str, path: &Path) -> (Path, Change) {
    let fits = |steps: &[Step], keys: &[&str]| {
        steps.len() >= keys.len()
            && steps
                .iter()
                .zip(keys)
                .all(|(step, key)| *key == "*" || step.key() == Some(key))
    };
    let mut moves: Vec<_> = sections(kind)
        .iter()
        .flat_map(|it| it.moves.iter().map(|own| (&it.within, own)))
        .collect();
    if to == Version::V1beta1 {
        moves.retain(|(_, it)| it.change != Change::Dropped);
        moves.reverse();
    }
    let (mut path, mut change) = (path.clone(), Change::None);
    for (within, it) in moves {
        let (from, to) = if to == Version::V1beta2 {
            (&it.old, &it.new)
        } else {
            (&it.new, &it.old)
        };
        if fits(&path, within) && fits(&path[within.len()..], from) {
            if it.change == Change::Dropped {
                return (Path::default(), Change::Dropped);
            }
            path.0.splice(
                within.len()..within.len() + from.len(),
                to.iter().map(|key| Step::Key((*key).into())),
            );
            change = if it.change == Change::None {
                change
            } else {
                it.change
            };
        }
    }
    (path, change)
}

/// Where a field of the v1beta2 form of an object is in the object as it was written.
pub fn written_path(kind: &str, version: Version, converted: &Value, path: &Path) -> Path {
    if version == Version::V1beta2 {
        return path.clone();
    }
    let (mut old, change) = path_in(Version::V1beta1, kind, path);
    if let Some(item) = path
        .iter()
        .rposition(|step| step.key().is_none())
        .filter(|_| change == Change::Flags)
    {
        let name = path
            .prefix(item + 1)
            .lookup(converted)
            .and_then(|flag| flag.get("name")?.as_str());
        old.0.truncate(old.len() - (path.len() - item));
        old.0.extend(name.map(|name| Step::Key(name.into())));
    }
    old
}

/// The keys under `spec` that a field has in v1beta1, if it moves as a whole, and how its value changes.
pub fn keys_in_v1beta1(kind: &str, keys: &[&'static str]) -> (Vec<&'static str>, Change) {
    for Section { within, moves } in sections(kind) {
        if let Some(found) = moves
            .iter()
            .find(|it| keys.strip_prefix(&within[1..]) == Some(&it.new))
        {
            return ([&within[1..], &found.old].concat(), found.change);
        }
    }
    (keys.to_vec(), Change::None)
}
