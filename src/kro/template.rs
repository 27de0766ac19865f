//! Walks a resource's template beside the schema of its kind.

use crate::schema::Schema;
use crate::value::{Path, Step};
use crate::yaml::Node;

/// Visits each value whose schema is known, with its path.
pub fn walk(
    node: &Node,
    schema: &Schema,
    path: &mut Path,
    visit: &mut impl FnMut(&Node, &Schema, &Path),
) {
    visit(node, schema, path);
    let items = node
        .items()
        .iter()
        .enumerate()
        .filter_map(|(at, item)| Some((Step::Index(at), item, schema.items.as_deref()?)));
    // A CRD says no more of an embedded object's metadata than that it is an object.
    let entries = node
        .entries()
        .iter()
        .filter(|entry| !(schema.is_embedded_resource() && entry.key == "metadata"));
    let fields = entries
        .filter_map(|it| Some((Step::Key(it.key.clone()), &it.value, schema.field(&it.key)?)));
    for (step, inner, schema) in items.chain(fields) {
        path.0.push(step);
        walk(inner, schema, path, visit);
        path.0.pop();
    }
}
