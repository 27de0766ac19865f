//! Keeps the wishes whose edits change the intended data and nothing else.

use rustc_hash::FxHashMap;

use super::changes::{Change, Wish, changes};
use super::layout::Layout;
use crate::capi::model::Class;
use crate::text::Span;
use crate::text::edit::{Splice, spliced};
use crate::value::{Map, Value};
use crate::yaml::{self, Node};

const SHARED: &str =
    "its text is shared through a YAML alias, so the edit would change other places too";
const UNSAFE: &str = "its text cannot be edited without changing something else";
/// Each trial parses the document, so the search for the wishes that fail must end.
const MAX_TRIALS: usize = 64;

#[derive(Default)]
pub struct Proved {
    pub splices: Vec<Splice>,
    pub granted: Vec<Wish>,
    pub refused: Vec<(Wish, &'static str)>,
}

/// The whole YAML document, which may be a list that holds more than the class.
struct Prover<'a> {
    class: &'a Class,
    parsed: yaml::ParsedDocument,
    /// How many places of the document each key or mapping serves.
    uses: FxHashMap<Span, usize>,
}

pub fn edits_for(class: &Class, wishes: Vec<Wish>) -> Proved {
    let mut proved = Proved::default();
    let Some(prover) = Some(class)
        .filter(|_| !wishes.is_empty())
        .and_then(Prover::new)
    else {
        return proved;
    };
    let (shared, own): (Vec<Wish>, Vec<Wish>) =
        wishes.into_iter().partition(|wish| prover.is_shared(wish));
    proved
        .refused
        .extend(shared.into_iter().map(|wish| (wish, SHARED)));
    let (mut pending, mut trials) = (vec![&own[..]], 0..MAX_TRIALS);
    while let Some(group) = pending.pop().filter(|group| !group.is_empty()) {
        let together = [&proved.granted[..], group].concat();
        match trials.next().and_then(|_| prover.splices(&together)) {
            Some(splices) => (proved.splices, proved.granted) = (splices, together),
            None if group.len() == 1 || trials.is_empty() => {
                proved
                    .refused
                    .extend(group.iter().map(|wish| (wish.clone(), UNSAFE)));
            }
            None => pending.extend([&group[group.len() / 2..], &group[..group.len() / 2]]),
        }
    }
    proved
}

impl<'a> Prover<'a> {
    fn new(class: &'a Class) -> Option<Prover<'a>> {
        let parsed = yaml::parse_document(&class.document.source.text).ok()?;
        let mut uses = FxHashMap::default();
        count_uses(&parsed.root, &mut uses);
        Some(Prover {
            class,
            parsed,
            uses,
        })
    }

    fn start_of(&self, change: &Change) -> Option<&'a Node> {
        let root = &self.class.document.root;
        change.item.map_or(Some(root), |item| {
            root.items_at(&["spec", "variables"]).get(item)
        })
    }

    /// Whether the mapping or entry that a wish edits serves another place too. An anchor without an alias does not.
    fn is_shared(&self, wish: &Wish) -> bool {
        let Some(variable) = &self.class.variables[wish.variable].inline else {
            return false;
        };
        let is_repeated = |span: Span| self.uses.get(&span).is_some_and(|uses| *uses > 1);
        // Most classes have no alias near a variable, and need no closer look.
        if !holds_any(variable, &is_repeated) {
            return false;
        }
        changes(self.class, std::slice::from_ref(wish))
            .unwrap_or_default()
            .iter()
            .any(|change| {
                let Some(mut map) = self.start_of(change) else {
                    return false;
                };
                for key in &change.keys {
                    match map.entry(key) {
                        Some(entry) if is_repeated(entry.key_span) => return true,
                        Some(entry) => map = &entry.value,
                        None => break,
                    }
                }
                let mut own_keys = map
                    .entries()
                    .iter()
                    .map(|entry| entry.key_span)
                    .filter(|key| map.span.contains(*key));
                map.is_map() && (is_repeated(map.span) || own_keys.any(is_repeated))
            })
    }

    fn splices(&self, wishes: &[Wish]) -> Option<Vec<Splice>> {
        let text = &self.class.document.source.text;
        let (layout, changes) = (Layout::of(text), changes(self.class, wishes)?);
        let splices = changes.iter().map(|change| {
            let keys: Vec<&str> = change.keys.iter().map(String::as_str).collect();
            match &change.value {
                Some(value) => layout.set(self.start_of(change)?, &keys, value),
                None => layout.remove(self.start_of(change)?, keys.first()?),
            }
        });
        let mut splices: Vec<Splice> = splices.collect::<Option<_>>()?;
        let edited = yaml::parse_document(&spliced(text, &mut splices)?).ok()?;
        let (mut expected, mut actual) = (self.parsed.root.to_value(), edited.root.to_value());
        for change in &changes {
            let written = self
                .holder(&mut actual, change)?
                .get(change.keys.last()?)
                .cloned();
            let (holder, key) = (self.holder(&mut expected, change)?, change.keys.last()?);
            match (&change.value, written) {
                (None, _) => holder.remove(key),
                // The header of a block scalar decides on its last line break, which means nothing here.
                (Some(value), Some(written))
                    if written.as_str()?.trim_end() == value.trim_end() =>
                {
                    holder.insert(key.as_str(), written)
                }
                _ => return None,
            };
        }
        // As text, because not-a-number differs from itself.
        let is_same = expected == actual || expected.to_string() == actual.to_string();
        (is_same && edited.duplicate_keys.len() <= self.parsed.duplicate_keys.len())
            .then_some(splices)
    }

    /// The mapping that holds the last key of a change, made if it is missing.
    fn holder<'v>(&self, document: &'v mut Value, change: &Change) -> Option<&'v mut Map> {
        let mut value = object_in(&self.parsed.root, document, self.class.document.root.span)?;
        if let Some(item) = change.item {
            value = value
                .as_map_mut()?
                .get_mut("spec")?
                .as_map_mut()?
                .get_mut("variables")?;
            value = value.as_list_mut()?.get_mut(item)?;
        }
        for key in change.keys.split_last()?.1 {
            let map = value.as_map_mut()?;
            if map.get(key).is_none_or(Value::is_null) {
                map.insert(key.as_str(), Map::new().into());
            }
            value = map.get_mut(key)?;
        }
        value.as_map_mut()
    }
}

/// The part of `value` that stands where `node`, a list or an object, has the object at `span`.
fn object_in<'v>(node: &Node, value: &'v mut Value, span: Span) -> Option<&'v mut Value> {
    if node.is_list() {
        let index = node
            .items()
            .iter()
            .position(|item| item.span.contains(span))?;
        object_in(
            &node.items()[index],
            value.as_list_mut()?.get_mut(index)?,
            span,
        )
    } else if node.span == span {
        Some(value)
    } else {
        object_in(
            node.get("items")?,
            value.as_map_mut()?.get_mut("items")?,
            span,
        )
    }
}

fn count_uses(node: &Node, uses: &mut FxHashMap<Span, usize>) {
    let keys = || node.entries().iter().map(|entry| entry.key_span);
    // A mapping of one key without a value has the span of that key.
    let spans =
        keys().chain((node.is_map() && keys().all(|key| key != node.span)).then_some(node.span));
    spans.for_each(|span| *uses.entry(span).or_default() += 1);
    let children = node
        .entries()
        .iter()
        .map(|entry| &entry.value)
        .chain(node.items());
    children.for_each(|child| count_uses(child, uses));
}

fn holds_any(node: &Node, test: &dyn Fn(Span) -> bool) -> bool {
    test(node.span)
        || node
            .entries()
            .iter()
            .any(|entry| test(entry.key_span) || holds_any(&entry.value, test))
}
