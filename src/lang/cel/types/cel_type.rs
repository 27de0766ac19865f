//! The types that the checker gives to expressions.

use std::fmt;
use std::sync::Arc;

/// The simple types whose values cannot be null.
const NEVER_NULL: [&str; 7] = ["bool", "int", "uint", "double", "string", "bytes", "type"];

/// A CEL type, with the size limit that the cost estimate needs. The default is `dyn`.
#[derive(Clone, Default)]
pub struct Type {
    pub shape: Shape,
    /// The most items or bytes that a schema allows a value to have. It is zero without a schema.
    pub max_size: u64,
    /// Whether Kubernetes calls it `dyn` too. Any other `dyn` may be a type that only varscope
    /// does not know.
    pub(super) is_surely_dyn: bool,
}

/// The structure of a type.
#[derive(Clone, Default)]
pub enum Shape {
    /// Any type.
    #[default]
    Dyn,
    /// A type without parameters, by its name: `int`, `string`, `null`, `quantity` and the like.
    Simple(&'static str),
    List(Arc<Type>),
    Map {
        key: Arc<Type>,
        value: Arc<Type>,
    },
    Optional(Arc<Type>),
    Object(Arc<dyn Fields>),
}

/// The fields of an object type. Their types are computed only when they are read.
pub trait Fields: Send + Sync {
    /// The type of a field, or `None` if an expression cannot read it.
    fn field(&self, name: &str) -> Option<Type>;
    /// The names of the declared fields.
    fn names(&self) -> Vec<&str>;
    /// Whether the object may have fields that are not declared.
    fn is_open(&self) -> bool;
}

impl Type {
    pub fn of(shape: Shape) -> Type {
        Type {
            shape,
            ..Type::default()
        }
    }

    pub fn simple(name: &'static str) -> Type {
        Type::of(Shape::Simple(name))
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
        Type::of(Shape::Map {
            key: key.into(),
            value: value.into(),
        })
    }

    pub fn optional(inner: Type) -> Type {
        Type::of(Shape::Optional(inner.into()))
    }

    /// The same type with a limit on the size of its values.
    pub fn with_max_size(self, size: u64) -> Type {
        Type {
            max_size: size,
            ..self
        }
    }

    /// Whether this is the simple type of that name.
    pub fn is(&self, name: &str) -> bool {
        matches!(self.shape, Shape::Simple(own_name) if own_name == name)
    }

    pub fn is_dyn(&self) -> bool {
        matches!(self.shape, Shape::Dyn)
    }

    /// Whether this is the simple type of that name, or `dyn`.
    pub fn may_be(&self, name: &str) -> bool {
        self.is(name) || self.is_dyn()
    }

    pub(super) fn may_be_any_of(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.may_be(name))
    }

    /// The type of the items, if this is a list.
    pub fn item(&self) -> Option<&Type> {
        match &self.shape {
            Shape::List(item) => Some(item),
            _ => None,
        }
    }

    /// The type of the keys, if this is a map.
    pub(super) fn key(&self) -> Option<&Type> {
        match &self.shape {
            Shape::Map { key, .. } => Some(key),
            _ => None,
        }
    }

    /// The type that indexing gives: that of the items of a list, or of the values of a map.
    pub(super) fn element(&self) -> Option<&Type> {
        match &self.shape {
            Shape::Map { value, .. } => Some(value),
            _ => self.item(),
        }
    }

    /// Whether values of this type may be summed. A null may stand for a duration.
    pub(super) fn may_be_summed(&self) -> bool {
        self.may_be_any_of(&["int", "uint", "double", "duration", "null"])
    }

    pub(super) fn may_be_ordered(&self) -> bool {
        self.may_be_summed() || self.may_be_any_of(&["bool", "timestamp", "string", "bytes"])
    }

    pub(super) fn is_nullable(&self) -> bool {
        match self.shape {
            Shape::List(_) | Shape::Map { .. } => false,
            Shape::Simple(name) => !NEVER_NULL.contains(&name),
            _ => true,
        }
    }

    /// Returns the type that covers both, or `None` if the two are incompatible.
    pub(super) fn unify(&self, other: &Type) -> Option<Type> {
        let unified = match (&self.shape, &other.shape) {
            (Shape::Dyn, _) | (_, Shape::Dyn) => Type::default(),
            (Shape::Simple(left), Shape::Simple(right)) if left == right => self.clone(),
            (Shape::List(left), Shape::List(right)) => Type::list(left.unify(right)?),
            (Shape::Optional(left), Shape::Optional(right)) => Type::optional(left.unify(right)?),
            (Shape::Map { key, value }, Shape::Map { .. }) => {
                Type::map(key.unify(other.key()?)?, value.unify(other.element()?)?)
            }
            // CEL tells object types apart by their names, which a schema does not give.
            (Shape::Object(_), Shape::Object(_)) => Type::default(),
            (Shape::Simple("null"), _) if other.is_nullable() => Type::default(),
            (_, Shape::Simple("null")) if self.is_nullable() => Type::default(),
            _ => return None,
        };
        Some(unified)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.shape {
            Shape::Dyn => formatter.write_str("dyn"),
            Shape::Simple(name) => formatter.write_str(name),
            Shape::List(item) => write!(formatter, "list({item})"),
            Shape::Map { key, value } => write!(formatter, "map({key}, {value})"),
            Shape::Optional(inner) => write!(formatter, "optional({inner})"),
            Shape::Object(_) => formatter.write_str("object"),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
