//! Finds the object and the field that a span of a document is in.

use std::sync::Arc;

use crate::text::{Address, AddressResolver, ObjectId, Span};
use crate::yaml::{Entry, Node};

/// The fields by which a list item is known, the most specific first.
const ITEM_KEYS: [&str; 5] = ["name", "class", "id", "step", "path"];
/// The fields whose whole value refers to a variable or an input.
const REFERENCE_KEYS: [&str; 2] = ["variable", "fromFieldPath"];

/// The usual length of a field's path, for reserving space.
const TYPICAL_FIELD_BYTES: usize = 96;

pub fn object_id(root: &Node) -> ObjectId {
    let text = |keys: &[&str]| root.str_at(keys).unwrap_or_default();
    let (group, _) = text(&["apiVersion"]).split_once('/').unwrap_or_default();
    ObjectId {
        group: group.to_owned(),
        kind: text(&["kind"]).to_owned(),
        namespace: text(&["metadata", "namespace"]).to_owned(),
        name: text(&["metadata", "name"]).to_owned(),
    }
}

/// Finds the addresses in one document. `objects` are the document itself, or its list's items.
pub fn resolver(objects: Vec<Node>) -> AddressResolver {
    let mut ids = Vec::new();
    for object in &objects {
        ids.push(Arc::new(object_id(object)));
    }
    Box::new(move |span| {
        let index = item_around(&objects, span).map_or(0, |(index, _)| index);
        Some(address_in(objects.get(index)?, ids[index].clone(), span))
    })
}

fn address_in(root: &Node, object: Arc<ObjectId>, span: Span) -> Address {
    let mut address = Address {
        object,
        field: String::with_capacity(TYPICAL_FIELD_BYTES),
        is_item_name: false,
        is_reference: false,
    };

    let mut node = root;
    // The key that names `node`, if `node` is a list item.
    let mut item_key = None;
    loop {
        if let Some(entry) = entry_around(node.entries(), span) {
            if !address.field.is_empty() {
                address.field.push('.');
            }
            address.field += &entry.key;
            if entry.key_span.contains(span) {
                return address;
            }
            address.is_item_name = item_key.take() == Some(&*entry.key);
            address.is_reference = REFERENCE_KEYS.contains(&&*entry.key);
            node = &entry.value;
        } else if let Some((index, item)) = item_around(node.items(), span) {
            let named = ITEM_KEYS
                .into_iter()
                .find_map(|key| Some((key, item.str_at(&[key])?)));
            item_key = named.map(|(key, _)| key);
            address.field.push('[');
            match named {
                Some((_, name)) => address.field += name,
                None => address.field += &index.to_string(),
            }
            address.field.push(']');
            node = item;
        } else {
            address.is_reference |= is_part_of_string(node, span);
            return address;
        }
    }
}

/// Whether a span covers less of a string than all that is between its quotes.
fn is_part_of_string(node: &Node, span: Span) -> bool {
    node.as_str().is_some() && span.range().len() + 2 < node.span.range().len()
}

fn entry_around(entries: &[Entry], span: Span) -> Option<&Entry> {
    let contains =
        |entry: &&Entry| entry.key_span.contains(span) || entry.value.span.contains(span);
    // Entries are in the order of the text, unless an alias or a merge key brings one in.
    let count = entries.partition_point(|entry| entry.key_span.start <= span.start);
    let likely = entries[..count].last().filter(contains);
    // An alias has the span of its anchor. The anchor comes first, and is the one to report.
    likely.or_else(|| entries.iter().find(contains))
}

fn item_around(items: &[Node], span: Span) -> Option<(usize, &Node)> {
    let contains = |(_, item): &(usize, &Node)| item.span.contains(span);
    // Items are in the order of the text, unless one is an alias.
    let count = items.partition_point(|item| item.span.start <= span.start);
    let likely = items[..count]
        .iter()
        .enumerate()
        .next_back()
        .filter(contains);
    likely.or_else(|| items.iter().enumerate().find(contains))
}
