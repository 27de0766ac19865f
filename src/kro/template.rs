//! Walks a resource's template together with the schema of its kind.

use crate::schema::Schema;
use crate::value::{Path, Step};
use crate::yaml::Node;

/// Calls `visit` with each value whose schema is known, starting with `node`, which is at `path`.
pub fn walk(
    node: &Node,
    schema: &Schema,
    path: &mut Path,
    visit: &mut impl FnMut(&Node, &Schema, &Path),
) {
    visit(node, schema, path);

    if let Some(item_schema) = &schema.items {
        for (index, item) in node.items().iter().enumerate() {
            path.0.push(Step::Index(index));
            walk(item, item_schema, path, visit);
            path.0.pop();
        }
    }

    for entry in node.entries() {
        // A CRD says nothing about an embedded object's metadata except that it is an object.
        if schema.is_embedded_resource() && entry.key == "metadata" {
            continue;
        }
        if let Some(field_schema) = schema.field(&entry.key) {
            path.0.push(Step::Key(entry.key.clone()));
            walk(&entry.value, field_schema, path, visit);
            path.0.pop();
        }
    }
}
