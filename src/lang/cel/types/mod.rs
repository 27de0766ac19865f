//! The type checker, which also estimates cost. What is not known has the type `dyn`, which fits everything,
//! so that a fault is reported only where Kubernetes or kro is sure to find it too.

mod call_cost;
mod check;
mod cost;
mod functions;
mod literals;

use std::fmt;
use std::sync::Arc;

pub use check::{Checked, Environment, check};
pub use functions::{Dialect, is_function, sum};

#[derive(Clone, Default)]
pub struct Type {
    pub shape: Shape,
    /// The most items or bytes that its schema lets a value have, or else zero.
    pub size: u64,
    /// Kubernetes calls it `dyn` too. Any other `dyn` may be a type that only varscope does not know.
    is_surely_dyn: bool,
}

#[derive(Clone, Default)]
pub enum Shape {
    #[default]
    Dyn,
    /// `int`, `string`, `null`, `quantity` and the like.
    Simple(&'static str),
    List(Arc<Type>),
    Map(Arc<[Type; 2]>),
    Optional(Arc<Type>),
    Object(Arc<dyn Fields>),
}

/// The fields of an object, which are worked out only as they are read.
pub trait Fields: Send + Sync {
    fn field(&self, name: &str) -> Option<Type>;
    fn names(&self) -> Vec<&str>;
    /// Whether it may have fields beyond those.
    fn is_open(&self) -> bool;
}

impl Type {
    pub fn simple(name: &'static str) -> Type {
        Type::of(Shape::Simple(name))
    }

    pub fn of(shape: Shape) -> Type {
        Type {
            shape,
            ..Type::default()
        }
    }

    /// The type of an int-or-string, and of `dyn(x)`.
    pub fn surely_dyn() -> Type {
        Type {
            is_surely_dyn: true,
            ..Type::default()
        }
    }

    pub fn list(item: Type) -> Type {
        Type::of(Shape::List(item.into()))
    }

    pub fn map(key: Type, value: Type) -> Type {
        Type::of(Shape::Map([key, value].into()))
    }

    pub fn optional(inner: Type) -> Type {
        Type::of(Shape::Optional(inner.into()))
    }

    pub fn sized(self, size: u64) -> Type {
        Type { size, ..self }
    }

    pub fn is(&self, name: &str) -> bool {
        matches!(self.shape, Shape::Simple(own) if own == name)
    }

    pub fn is_dyn(&self) -> bool {
        matches!(self.shape, Shape::Dyn)
    }

    pub fn may_be(&self, name: &str) -> bool {
        self.is(name) || self.is_dyn()
    }

    /// The type of an item, for a list.
    pub fn item(&self) -> Option<&Type> {
        if let Shape::List(item) = &self.shape {
            Some(item)
        } else {
            None
        }
    }

    fn takes_null(&self) -> bool {
        const NEVER_NULL: [&str; 7] = ["bool", "int", "uint", "double", "string", "bytes", "type"];
        !matches!(self.shape, Shape::List(_) | Shape::Map(_))
            && !NEVER_NULL.iter().any(|name| self.is(name))
    }

    /// The type that both can be taken for, if there is one.
    fn joined(&self, other: &Type) -> Option<Type> {
        Some(match (&self.shape, &other.shape) {
            (Shape::Dyn, _) | (_, Shape::Dyn) => Type::default(),
            (Shape::Simple(a), Shape::Simple(b)) if a == b => self.clone(),
            (Shape::List(a), Shape::List(b)) => Type::list(a.joined(b)?),
            (Shape::Map(a), Shape::Map(b)) => Type::map(a[0].joined(&b[0])?, a[1].joined(&b[1])?),
            (Shape::Optional(a), Shape::Optional(b)) => Type::optional(a.joined(b)?),
            // Objects are told apart by their names, which a schema does not give.
            (Shape::Object(_), Shape::Object(_)) => Type::default(),
            _ if (self.is("null") && other.takes_null())
                || (other.is("null") && self.takes_null()) =>
            {
                Type::default()
            }
            _ => return None,
        })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.shape {
            Shape::Dyn => formatter.write_str("dyn"),
            Shape::Simple(name) => formatter.write_str(name),
            Shape::List(item) => write!(formatter, "list({item})"),
            Shape::Map(parts) => write!(formatter, "map({}, {})", parts[0], parts[1]),
            Shape::Optional(inner) => write!(formatter, "optional({inner})"),
            Shape::Object(_) => formatter.write_str("object"),
        }
    }
}
