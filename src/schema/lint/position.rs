//! Where one level of a schema is within the whole, as far as that affects the checks.

use crate::value::Value;
use crate::yaml::Node;

/// What the schemas around one level say about its values.
#[derive(Clone, Copy)]
pub(super) struct Position {
    /// Whether this is the outermost schema of a variable, where Cluster API has its own limits.
    pub is_variable_root: bool,
    /// Whether it is below the `items` of a list without keys, where old and new values cannot be
    /// paired.
    pub is_in_unkeyed_list: bool,
    /// Whether it is below `additionalProperties`, where Kubernetes does not validate defaults.
    pub is_in_map: bool,
    /// The product of the size limits of the lists and maps around it.
    pub max_repeats: u64,
    /// How many of the lists and maps around it have no size limit.
    pub unlimited_parents: u32,
}

impl Position {
    /// The position of a value that is in no list and no map.
    pub const STANDALONE: Position = Position {
        is_variable_root: false,
        is_in_unkeyed_list: false,
        is_in_map: false,
        max_repeats: 1,
        unlimited_parents: 0,
    };

    /// The position of a declared field of the object at this position.
    pub fn of_field(self) -> Position {
        Position {
            is_variable_root: false,
            ..self
        }
    }

    /// The position of an element of the list or map at this position. `size_limit` is the value
    /// of its `maxItems` or `maxProperties`.
    pub fn of_element(self, size_limit: Option<&Node>) -> Position {
        let mut element = self.of_field();
        match size_limit {
            Some(limit) => {
                // A placeholder counts as zero, so that an unknown limit causes no error.
                let limit = limit.scalar().and_then(Value::as_f64).unwrap_or(0.0);
                element.max_repeats = self.max_repeats.saturating_mul(limit as u64);
            }
            None => element.unlimited_parents += 1,
        }
        element
    }
}
