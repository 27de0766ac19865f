//! Says where something is in an object, in terms that stay the same when its lines move.

use std::fmt;
use std::sync::Arc;

/// What Kubernetes tells objects apart by. An absent namespace is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId {
    pub group: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

/// A field of an object.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Address {
    /// Shared by all addresses in the object, because a fleet has very many of them.
    pub object: Arc<ObjectId>,
    /// For example `spec.variables[zone].schema`. As in Cluster API's own messages, a list item
    /// that has a name goes by that name.
    pub field: String,
    /// Whether the text here is the name by which its list item is known.
    pub is_item_name: bool,
    /// Whether the text here refers to something else, as a variable in a template does. One field
    /// can hold many references.
    pub is_reference: bool,
}

impl Address {
    /// The paths of the list items that the field is in, the innermost first.
    pub fn enclosing_items(&self) -> impl Iterator<Item = &str> {
        let closing_brackets = self.field.rmatch_indices(']');
        closing_brackets.map(|(offset, _)| &self.field[..=offset])
    }
}

/// `Cluster/stores/oslo`, or `Cluster/oslo` without a namespace.
impl fmt::Display for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.namespace.is_empty() {
            write!(formatter, "{}/{}", self.kind, self.name)
        } else {
            write!(formatter, "{}/{}/{}", self.kind, self.namespace, self.name)
        }
    }
}
