//! Decides whether the type of an expression is compatible with the field that it fills. It follows
//! kro's `pkg/cel/compatibility.go`.

use super::resource::Resource;
use crate::lang::cel::types::{Fields, Shape, Type};
use crate::value::{Path, Step};

/// How many levels below a field are compared. Types can be wide at each level.
const MAX_DEPTH: usize = 6;

/// The types that CEL's `string()` converts.
const PRINTABLE_TYPES: [&str; 5] = ["int", "uint", "double", "bool", "timestamp"];

/// The reason why a type is not accepted where it is used.
pub struct Mismatch {
    /// The end of a sentence that starts "`x` is `int`, but".
    pub reason: String,
    pub help: Option<&'static str>,
}

impl Mismatch {
    pub fn new(reason: impl Into<String>) -> Mismatch {
        Mismatch {
            reason: reason.into(),
            help: None,
        }
    }

    /// Adds advice on how to convert the actual type to the expected one, if there is a way.
    pub fn with_conversion(mut self, actual: &Type, expected: &Type) -> Mismatch {
        let is_printable = PRINTABLE_TYPES.iter().any(|name| actual.is(name));
        if matches!(actual.shape, Shape::Optional(_)) {
            self.help = Some("give it a fallback with `orValue`");
        } else if is_printable && expected.is("string") {
            self.help = Some("wrap it in `string()`");
        } else if actual.is("int") && expected.is("double") {
            self.help = Some("wrap it in `double()`");
        } else if actual.is("string") && expected.is("bytes") {
            self.help = Some("for a Secret, put the text under `stringData`");
        }
        self
    }
}

/// Returns `T` for `optional<T>`, and any other type as it is.
pub fn unwrap_optional(actual: &Type) -> &Type {
    match &actual.shape {
        Shape::Optional(inner) => inner,
        _ => actual,
    }
}

/// Returns whether a type is an object that may have any fields.
pub fn is_open_object(candidate: &Type) -> bool {
    matches!(&candidate.shape, Shape::Object(fields) if fields.is_open())
}

/// Returns the type of the value at `path` in an object.
pub fn type_at(object: &Type, path: &Path) -> Option<Type> {
    let mut current = object.clone();
    for step in path.iter() {
        current = match (&current.shape, step) {
            (Shape::Object(fields), Step::Key(key)) => fields.field(key)?,
            (Shape::Map { value, .. }, _) => Type::clone(value),
            _ => current.item()?.clone(),
        };
    }
    Some(current)
}

/// Compares a type with the one that the field at `path` of a resource expects.
///
/// An object may lack some of the expected fields, but must not have others.
pub fn compare(
    actual: &Type,
    expected: &Type,
    path: &Path,
    resource: &Resource,
) -> Option<Mismatch> {
    let comparison = Comparison {
        is_in_collection: resource.is_list,
        max_path_length: path.len() + MAX_DEPTH,
    };
    comparison.compare(actual, expected, path)
}

struct Comparison {
    /// In a collection, kro accepts any map or object where an object is expected.
    is_in_collection: bool,
    max_path_length: usize,
}

impl Comparison {
    fn compare(&self, actual: &Type, expected: &Type, path: &Path) -> Option<Mismatch> {
        let actual = unwrap_optional(actual);
        if path.len() > self.max_path_length || actual.is_dyn() || expected.is_dyn() {
            return None;
        }
        let field_path = |name: &str| path.child(Step::Key(name.into()));

        match (&actual.shape, &expected.shape) {
            (Shape::Simple(name), Shape::Simple(expected_name)) if name == expected_name => None,
            (Shape::Simple("null"), Shape::Object(_)) => None,
            (Shape::List(item), Shape::List(expected_item)) => {
                self.compare(item, expected_item, &path.child(Step::Any))
            }
            (
                Shape::Map { key, value },
                Shape::Map {
                    value: expected_value,
                    ..
                },
            ) if key.may_be("string") => {
                self.compare(value, expected_value, &path.child(Step::Any))
            }
            (Shape::Map { .. } | Shape::Object(_), Shape::Object(_)) if self.is_in_collection => {
                None
            }
            (Shape::Map { key, value }, Shape::Object(expected_fields)) if key.may_be("string") => {
                self.compare_map_with_object(value, &**expected_fields, path)
            }
            (
                Shape::Object(fields),
                Shape::Map {
                    value: expected_value,
                    ..
                },
            ) => fields.names().into_iter().find_map(|name| {
                self.compare(&fields.field(name)?, expected_value, &field_path(name))
            }),
            (Shape::Object(_), _) if is_open_object(expected) => None,
            (Shape::Object(fields), Shape::Object(expected_fields)) => {
                fields.names().into_iter().find_map(|name| {
                    let Some(expected_field) = expected_fields.field(name) else {
                        return Some(Mismatch::new(format!("`{path}` has no field `{name}`")));
                    };
                    self.compare(&fields.field(name)?, &expected_field, &field_path(name))
                })
            }
            _ => {
                let mismatch = Mismatch::new(format!("`{path}` expects `{expected}`"));
                Some(mismatch.with_conversion(actual, expected))
            }
        }
    }

    /// Compares the type of a map's values with each field of the object at `path`.
    fn compare_map_with_object(
        &self,
        value: &Type,
        expected: &dyn Fields,
        path: &Path,
    ) -> Option<Mismatch> {
        let mismatch = expected.names().into_iter().find_map(|name| {
            let field_path = path.child(Step::Key(name.into()));
            self.compare(value, &expected.field(name)?, &field_path)
        })?;
        Some(Mismatch {
            reason: format!(
                "kro compares a map's value type with every field of the object, and {}",
                mismatch.reason
            ),
            help: Some("wrap it in `dyn()`"),
        })
    }
}
