//! Finds the object and the field that a span of a document is in.

use std::fmt::Write;

use crate::text::{Address, ObjectId, Span};
use crate::yaml::{Content, Node};

/// The fields by which an item of a list is known, the most telling first.
const ITEM_KEYS: [&str; 5] = ["name", "class", "id", "step", "path"];

pub fn object_id(root: &Node) -> ObjectId {
    let text = |keys: &[&str]| root.str_at(keys).unwrap_or_default();
    ObjectId {
        group: text(&["apiVersion"])
            .split_once('/')
            .map_or("", |(group, _)| group)
            .to_owned(),
        kind: text(&["kind"]).to_owned(),
        namespace: text(&["metadata", "namespace"]).to_owned(),
        name: text(&["metadata", "name"]).to_owned(),
    }
}

/// `objects` are those of one document.
pub fn of(objects: &[Node], span: Span) -> Option<Address> {
    let root = item_around(objects, span).map_or(objects.first(), |(_, object)| Some(object))?;
    let (mut node, mut field) = (root, String::new());
    loop {
        match &node.content {
            Content::Map(entries) => {
                // An alias has the span of its anchor, which comes first.
                let holds = |span_of_part: Span| span_of_part.contains(span);
                let Some(entry) = entries
                    .iter()
                    .find(|it| holds(it.key_span) || holds(it.value.span))
                else {
                    break;
                };
                let _ = write!(
                    field,
                    "{}{}",
                    if field.is_empty() { "" } else { "." },
                    entry.key
                );
                if holds(entry.key_span) {
                    break;
                }
                node = &entry.value;
            }
            Content::List(items) => {
                let Some((index, item)) = item_around(items, span) else {
                    break;
                };
                let _ = match ITEM_KEYS.iter().find_map(|key| item.str_at(&[key])) {
                    Some(name) => write!(field, "[{name}]"),
                    None => write!(field, "[{index}]"),
                };
                node = item;
            }
            Content::Scalar(_) => break,
        }
    }
    Some(Address {
        object: object_id(root),
        field,
    })
}

fn item_around(items: &[Node], span: Span) -> Option<(usize, &Node)> {
    // Items stand in order, unless one is an alias.
    let likely = items
        .partition_point(|item| item.span.start <= span.start)
        .saturating_sub(1);
    let found = std::iter::once(likely)
        .chain(0..items.len())
        .find(|&index| {
            items
                .get(index)
                .is_some_and(|item| item.span.contains(span))
        })?;
    Some((found, &items[found]))
}
