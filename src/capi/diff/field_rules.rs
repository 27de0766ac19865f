//! Compares two specs field by field, in the way that a provider's Go code does.
//!
//! A provider compares Go structs after it has applied its defaults, so not every difference
//! between two manifests is one to the provider. A list of [`FieldRule`]s says which are.

use std::collections::{BTreeSet, HashSet};

use super::fields::differences;
use super::sides::Sides;
use crate::value::{Value, placeholder};

/// A dotted path without list indexes, and how the fields under it are compared.
///
/// The empty path stands for all fields. The rule with the longest path applies, and a field that
/// has no rule is ignored.
pub type FieldRule = (&'static str, Check);

/// Which changes to a field count.
#[derive(Clone, Copy)]
pub enum Check {
    Always,
    Never,
    /// Any change after the field has been given a value.
    OnceSet,
    /// A change from one value to another. If the field is unset, the provider may fill it in.
    IfBothSet,
    /// Any change, where an unset field has this value.
    WithDefault(&'static str),
    /// A change to or from this value.
    ToOrFrom(&'static str),
    /// Any change to a list other than of its order.
    InAnyOrder,
    /// Any change, unless a sibling field was unset or had this value.
    UnlessSibling {
        name: &'static str,
        value: &'static str,
    },
}

/// The paths of the changed fields that count.
#[derive(Default)]
pub struct ChangedFields {
    pub certain: BTreeSet<String>,
    /// Those that count or not, depending on a placeholder or on a default that is not known.
    pub possible: BTreeSet<String>,
}

pub fn changed_fields(rules: &[FieldRule], specs: Sides<Option<&Value>>) -> ChangedFields {
    let mut search = Search {
        rules,
        changed: ChangedFields::default(),
    };
    search.visit("", specs, None);
    search.changed
}

struct Search<'a> {
    rules: &'a [FieldRule],
    changed: ChangedFields,
}

impl Search<'_> {
    fn visit(&mut self, path: &str, values: Sides<Option<&Value>>, old_parent: Option<&Value>) {
        let values = values.map(|value| value.filter(|value| !value.is_null()));
        if !values.differ() {
            return;
        }

        // To Go, a struct that is left out is the same as one with no fields set.
        let mut present = values.old.into_iter().chain(values.new);
        if present.all(|value| value.as_map().is_some()) {
            for key in keys_of(values) {
                let child_path = match path {
                    "" => key.to_owned(),
                    _ => format!("{path}.{key}"),
                };
                self.visit(&child_path, values.map(|value| value?.get(key)), values.old);
            }
            return;
        }

        if let Some(lists) = values.map(|value| value?.as_list()).both()
            && lists.old.len() == lists.new.len()
            && lists.old.iter().all(|item| item.as_map().is_some())
        {
            for (old, new) in lists.old.iter().zip(lists.new) {
                self.visit(path, Sides { old, new }.map(Some), old_parent);
            }
            return;
        }

        let paths = match judge(self.check_of(path), values, old_parent) {
            Judgement::Same => return,
            Judgement::MayDiffer => &mut self.changed.possible,
            Judgement::Differs => &mut self.changed.certain,
        };
        paths.insert(path.to_owned());
    }

    fn check_of(&self, path: &str) -> Check {
        let covers = |prefix: &str| match path.strip_prefix(prefix) {
            Some(rest) => prefix.is_empty() || rest.is_empty() || rest.starts_with('.'),
            None => false,
        };
        let matching = self.rules.iter().filter(|(prefix, _)| covers(prefix));
        let longest = matching.max_by_key(|(prefix, _)| prefix.len());
        longest.map_or(Check::Never, |(_, check)| *check)
    }
}

fn keys_of(values: Sides<Option<&Value>>) -> BTreeSet<&str> {
    let maps = values.old.into_iter().chain(values.new);
    let keys = maps.filter_map(Value::as_map).flat_map(|map| map.keys());
    keys.map(|key| &**key).collect()
}

enum Judgement {
    Same,
    MayDiffer,
    Differs,
}

/// Judges a field whose values differ as they are written.
fn judge(check: Check, values: Sides<Option<&Value>>, old_parent: Option<&Value>) -> Judgement {
    let is_set = values.map(|value| value.is_some_and(Value::is_truthy));
    let counts = match check {
        Check::Always | Check::IfBothSet => true,
        Check::Never => false,
        Check::OnceSet => is_set.old,
        Check::WithDefault(default) => values.map(|value| text_or(value, default)).differ(),
        Check::ToOrFrom(special) => values.map(|value| text_or(value, "") == special).differ(),
        Check::InAnyOrder => values.map(items_of).differ(),
        Check::UnlessSibling { name, value } => {
            text_or(old_parent.and_then(|parent| parent.get(name)), value) != value
        }
    };
    let is_respelled = values
        .both()
        .is_some_and(|values| differences(values.old, values.new).is_empty());
    if !counts || is_respelled {
        return Judgement::Same;
    }

    let mut present = values.old.into_iter().chain(values.new);
    let is_uncertain = match check {
        _ if present.any(placeholder::occurs_within) => true,
        Check::IfBothSet => values.both().is_none(),
        Check::WithDefault(_) => false,
        // Go tells an unset field from `false`, 0 or "" only if the field is a pointer.
        _ => !is_set.old && !is_set.new,
    };
    if is_uncertain {
        Judgement::MayDiffer
    } else {
        Judgement::Differs
    }
}

/// A scalar as text, or `default` if it is unset or an empty string.
fn text_or(value: Option<&Value>, default: &str) -> String {
    let Some(value) = value else {
        return default.to_owned();
    };
    match value.as_str() {
        Some("") => default.to_owned(),
        Some(text) => text.to_owned(),
        None => value.to_string(),
    }
}

fn items_of(list: Option<&Value>) -> HashSet<&Value> {
    let items = list.and_then(Value::as_list).unwrap_or_default();
    items.iter().collect()
}
