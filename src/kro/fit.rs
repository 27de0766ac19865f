//! Whether the type of an expression fits a field. It follows kro's `pkg/cel/compatibility.go`.

use crate::lang::cel::types::{Shape, Type};
use crate::value::{Path, Step};

/// Types can be wide at each level, so the search stops here.
const DEEPEST: usize = 6;

/// What a place asks of a type that does not fit it.
pub struct Demand {
    pub message: String,
    pub help: Option<&'static str>,
}

impl Demand {
    pub fn new(message: impl Into<String>) -> Demand {
        Demand {
            message: message.into(),
            help: None,
        }
    }

    /// With advice on how to make the one type from the other.
    pub fn of(message: impl Into<String>, found: &Type, wanted: &Type) -> Demand {
        let is_printable = ["int", "uint", "double", "bool", "timestamp"]
            .iter()
            .any(|name| found.is(name));
        let help = match &found.shape {
            Shape::Optional(_) => Some("give it a fallback with `orValue`"),
            _ if is_printable && wanted.is("string") => Some("wrap it in `string()`"),
            _ if found.is("int") && wanted.is("double") => Some("wrap it in `double()`"),
            _ if found.is("string") && wanted.is("bytes") => {
                Some("for a Secret, put the text under `stringData`")
            }
            _ => None,
        };
        Demand {
            message: message.into(),
            help,
        }
    }
}

/// An optional stands for its value.
pub fn present(found: &Type) -> &Type {
    if let Shape::Optional(inner) = &found.shape {
        inner
    } else {
        found
    }
}

pub fn is_open(found: &Type) -> bool {
    matches!(&found.shape, Shape::Object(fields) if fields.is_open())
}

pub fn type_at(object: &Type, path: &Path) -> Option<Type> {
    path.iter()
        .try_fold(object.clone(), |holder, step| match (&holder.shape, step) {
            (Shape::Object(fields), Step::Key(key)) => fields.field(key),
            (Shape::Map(parts), _) => Some(parts[1].clone()),
            _ => holder.item().cloned(),
        })
}

/// How a type differs from the one that the field at `path` takes. An object may lack fields, but must have none beyond
/// them. In a collection, kro takes any map or object for an object.
pub fn misfit(found: &Type, wanted: &Type, path: &Path, is_in_collection: bool) -> Option<Demand> {
    Search {
        is_in_collection,
        deepest: path.len() + DEEPEST,
    }
    .misfit(found, wanted, path)
}

struct Search {
    is_in_collection: bool,
    deepest: usize,
}

impl Search {
    fn misfit(&self, found: &Type, wanted: &Type, path: &Path) -> Option<Demand> {
        let below =
            |found: &Type, wanted: &Type, step: Step| self.misfit(found, wanted, &path.child(step));
        let key = |name: &str| Step::Key(name.into());
        let found = present(found);
        match (&found.shape, &wanted.shape) {
            _ if path.len() > self.deepest || found.is_dyn() || wanted.is_dyn() => None,
            (Shape::Simple(a), Shape::Simple(b)) if a == b => None,
            (Shape::Simple("null"), Shape::Object(_)) => None,
            (Shape::List(a), Shape::List(b)) => below(a, b, Step::Any),
            (Shape::Map(a), Shape::Map(b)) if a[0].may_be("string") => {
                below(&a[1], &b[1], Step::Any)
            }
            (Shape::Map(_) | Shape::Object(_), Shape::Object(_)) if self.is_in_collection => None,
            (Shape::Map(parts), Shape::Object(theirs)) if parts[0].may_be("string") => {
                let misfit = |name| below(&parts[1], &theirs.field(name)?, key(name));
                theirs
                    .names()
                    .into_iter()
                    .find_map(misfit)
                    .map(|misfit| Demand {
                        message: format!(
                            "kro holds the values of a map to every field of an object, and {}",
                            misfit.message
                        ),
                        help: Some("wrap it in `dyn()`"),
                    })
            }
            (Shape::Object(own), Shape::Map(parts)) => own
                .names()
                .into_iter()
                .find_map(|name| below(&own.field(name)?, &parts[1], key(name))),
            (Shape::Object(_), _) if is_open(wanted) => None,
            (Shape::Object(own), Shape::Object(theirs)) => {
                own.names()
                    .into_iter()
                    .find_map(|name| match theirs.field(name) {
                        Some(place) => below(&own.field(name)?, &place, key(name)),
                        None => Some(Demand::new(format!("`{path}` has no field `{name}`"))),
                    })
            }
            _ => Some(Demand::of(
                format!("`{path}` takes `{wanted}`"),
                found,
                wanted,
            )),
        }
    }
}
