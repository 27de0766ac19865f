//! The [`Value`] type, with its accessors, equality and hash.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Map, Text, same_text};

/// A whole float below this magnitude fits in an `i64`.
const MAX_INTEGER_MAGNITUDE: f64 = 9.2e18;

/// A JSON value. `Int(2)` and `Float(2.0)` are equal, as they are in JSON.
///
/// Cloning is cheap: the clone shares its lists and maps until one of the two values is changed.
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
        let map: Map = entries
            .into_iter()
            .map(|(key, value)| (key.into(), value))
            .collect();
        Value::from(map)
    }

    /// Creates a number as it would be read back from JSON text, so a whole number is an integer.
    pub fn number(number: f64) -> Value {
        if number.fract() == 0.0 && number.abs() < MAX_INTEGER_MAGNITUDE {
            Value::Int(number as i64)
        } else {
            Value::Float(number)
        }
    }

    /// Returns the value of a key, if this is a map that has the key.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_map()?.get(key)
    }

    /// Follows `keys` through nested maps.
    pub fn at(&self, keys: &[&str]) -> Option<&Value> {
        let mut value = self;
        for key in keys {
            value = value.get(key)?;
        }
        Some(value)
    }

    /// Sets the value at `keys`. A parent that is missing or is not a map becomes a map.
    pub fn set_at(&mut self, keys: &[&str], value: Value) {
        let Some((key, remaining_keys)) = keys.split_first() else {
            *self = value;
            return;
        };

        if self.as_map().is_none() {
            *self = Map::new().into();
        }
        if let Some(map) = self.as_map_mut() {
            let mut child = map.remove(key).unwrap_or_default();
            child.set_at(remaining_keys, value);
            map.insert(*key, child);
        }
    }

    /// Removes and returns the value at `keys`. Parent maps that become empty are removed too.
    pub fn take_at(&mut self, keys: &[&str]) -> Option<Value> {
        // Look first, because writing to a shared map copies it.
        self.at(keys)?;

        let (key, remaining_keys) = keys.split_first()?;
        let map = self.as_map_mut()?;
        if remaining_keys.is_empty() {
            return map.remove(key);
        }

        let child = map.get_mut(key)?;
        let taken = child.take_at(remaining_keys);
        if child.as_map().is_some_and(Map::is_empty) {
            map.remove(key);
        }
        taken
    }

    /// Whether both values are the same list or map in memory. This is a quick proof of equality.
    pub fn is_shared_with(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::List(a), Value::List(b)) => Arc::ptr_eq(a, b),
            (Value::Map(a), Value::Map(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// Returns a copy that shares no memory with this value.
    pub fn deep_copy(&self) -> Value {
        match self {
            Value::Str(text) => text.as_str().into(),
            Value::List(items) => Value::list(items.iter().map(Value::deep_copy)),
            Value::Map(map) => Value::map(
                map.iter()
                    .map(|(key, value)| (key.as_str(), value.deep_copy())),
            ),
            scalar => scalar.clone(),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    /// Whether the value is anything other than null, false, zero or empty.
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
        match self {
            Value::Str(text) => Some(text),
            _ => None,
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
        match self {
            Value::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&Map> {
        match self {
            Value::Map(map) => Some(map),
            _ => None,
        }
    }

    /// Returns the list for writing. A shared list is copied first.
    pub fn as_list_mut(&mut self) -> Option<&mut Vec<Value>> {
        match self {
            Value::List(items) => Some(Arc::make_mut(items)),
            _ => None,
        }
    }

    /// Returns the map for writing. A shared map is copied first.
    pub fn as_map_mut(&mut self) -> Option<&mut Map> {
        match self {
            Value::Map(map) => Some(Arc::make_mut(map)),
            _ => None,
        }
    }

    /// Returns the name of the type with its article, for use in messages.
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

    /// Whether `predicate` is true for this value or for any value nested in it.
    pub fn any(&self, predicate: &impl Fn(&Value) -> bool) -> bool {
        if predicate(self) {
            return true;
        }

        // Most values are scalars, and testing them here saves a recursive call for each.
        let matches_child = |child: &Value| match child {
            Value::List(_) | Value::Map(_) => child.any(predicate),
            scalar => predicate(scalar),
        };
        match self {
            Value::List(items) => items.iter().any(matches_child),
            Value::Map(map) => map.values().any(matches_child),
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
            // Comparing the bits makes NaN equal to itself, which `Eq` requires.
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
            // An integer must have the same hash as the float that it equals.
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
