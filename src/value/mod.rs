//! JSON data without positions. A clone shares its lists and maps until one side writes.

mod json;
mod map;
mod path;
pub mod placeholder;
mod pointer;
mod text;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub use json::json_depth;
pub use map::Map;
pub use path::{Path, Step};
pub use pointer::Pointer;
pub use text::{Text, has_repeats, same_text};

/// One JSON value. `Int(2)` and `Float(2.0)` are equal, as they are in JSON.
#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Text),
    List(Arc<Vec<Value>>),
    Map(Arc<Map>),
}

impl Value {
    pub fn list(items: impl IntoIterator<Item = Value>) -> Value {
        Value::List(Arc::new(items.into_iter().collect()))
    }

    pub fn map<K: Into<Text>>(entries: impl IntoIterator<Item = (K, Value)>) -> Value {
        Value::from(
            entries
                .into_iter()
                .map(|(key, value)| (key.into(), value))
                .collect::<Map>(),
        )
    }

    /// A number as it comes back from JSON text: a whole one is an integer.
    pub fn number(number: f64) -> Value {
        if number.fract() == 0.0 && number.abs() < 9.2e18 {
            Value::Int(number as i64)
        } else {
            Value::Float(number)
        }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_map()?.get(key)
    }

    pub fn at(&self, keys: &[&str]) -> Option<&Value> {
        keys.iter().try_fold(self, |value, key| value.get(key))
    }

    /// Puts a value under some keys, and makes a map of all on the way that is none.
    pub fn set_at(&mut self, keys: &[&str], value: Value) {
        let Some((key, rest)) = keys.split_first() else {
            return *self = value;
        };
        if self.as_map().is_none() {
            *self = Map::new().into();
        }
        if let Some(map) = self.as_map_mut() {
            let mut inner = map.remove(key).unwrap_or_default();
            inner.set_at(rest, value);
            map.insert(*key, inner);
        }
    }

    /// Takes out the value under some keys, and with it each map on the way that held nothing else.
    pub fn take_at(&mut self, keys: &[&str]) -> Option<Value> {
        self.at(keys)?;
        let ((key, rest), map) = keys.split_first().zip(self.as_map_mut())?;
        if rest.is_empty() {
            return map.remove(key);
        }
        let taken = map.get_mut(key)?.take_at(rest);
        map.retain(|own, inner| own != key || inner.is_truthy());
        taken
    }

    /// Whether both are the very same list or map, which is faster to tell than whether they are equal.
    pub fn is_shared_with(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::List(a), Value::List(b)) => Arc::ptr_eq(a, b),
            (Value::Map(a), Value::Map(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// A copy that shares nothing with it.
    pub fn unshared(&self) -> Value {
        match self {
            Value::Str(text) => text.as_str().into(),
            Value::List(items) => Value::list(items.iter().map(Value::unshared)),
            Value::Map(map) => Value::map(
                map.iter()
                    .map(|(key, value)| (key.as_str(), value.unshared())),
            ),
            scalar => scalar.clone(),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    /// Whether it is neither null, false, zero nor empty.
    pub fn is_truthy(&self) -> bool {
        match self {
            Value::Null => false,
            Value::Bool(flag) => *flag,
            Value::Int(_) | Value::Float(_) => self.as_f64() != Some(0.0),
            Value::Str(text) => !text.is_empty(),
            Value::List(items) => !items.is_empty(),
            Value::Map(map) => !map.is_empty(),
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Value::Str(text) = self {
            Some(text)
        } else {
            None
        }
    }

    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Value::Int(number) => Some(*number as f64),
            Value::Float(number) => Some(*number),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Value]> {
        if let Value::List(items) = self {
            Some(items)
        } else {
            None
        }
    }

    pub fn as_map(&self) -> Option<&Map> {
        if let Value::Map(map) = self {
            Some(map)
        } else {
            None
        }
    }

    pub fn as_list_mut(&mut self) -> Option<&mut Vec<Value>> {
        if let Value::List(items) = self {
            Some(Arc::make_mut(items))
        } else {
            None
        }
    }

    pub fn as_map_mut(&mut self) -> Option<&mut Map> {
        if let Value::Map(map) = self {
            Some(Arc::make_mut(map))
        } else {
            None
        }
    }

    /// The type with its article, for messages.
    pub fn type_name(&self) -> &'static str {
        match self {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Int(_) => "an integer",
            Value::Float(_) => "a number",
            Value::Str(_) => "a string",
            Value::List(_) => "a list",
            Value::Map(_) => "an object",
        }
    }

    /// Whether `test` holds for this value or any inside it.
    pub fn any(&self, test: &impl Fn(&Value) -> bool) -> bool {
        // Most values are scalars, which need no call of their own.
        let inner = |it: &Value| {
            if let Value::List(_) | Value::Map(_) = it {
                it.any(test)
            } else {
                test(it)
            }
        };
        test(self)
            || match self {
                Value::List(items) => items.iter().any(inner),
                Value::Map(map) => map.values().any(inner),
                _ => false,
            }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Null, Value::Null) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => a == b || a.to_bits() == b.to_bits(),
            (Value::Int(a), Value::Float(b)) | (Value::Float(b), Value::Int(a)) => *a as f64 == *b,
            (Value::Str(a), Value::Str(b)) => same_text(a, b),
            (Value::List(a), Value::List(b)) => Arc::ptr_eq(a, b) || a == b,
            (Value::Map(a), Value::Map(b)) => Arc::ptr_eq(a, b) || a == b,
            _ => false,
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Value::Null => state.write_u8(0),
            Value::Bool(flag) => state.write_u8(1 + u8::from(*flag)),
            Value::Int(number) => state.write_u64((*number as f64).to_bits()),
            // Adding zero turns -0.0 into 0.0, which it equals.
            Value::Float(number) => state.write_u64((number + 0.0).to_bits()),
            Value::Str(text) => text.hash(state),
            Value::List(items) => items.hash(state),
            Value::Map(map) => map.hash(state),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value::Str(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Value {
        Value::Str(text.into())
    }
}

impl From<Map> for Value {
    fn from(map: Map) -> Value {
        Value::Map(Arc::new(map))
    }
}
