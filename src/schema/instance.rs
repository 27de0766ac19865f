//! Lets the jsonschema crate read a [`Value`] in place, without converting it to JSON.

use std::borrow::Cow;

use jsonschema::JsonType;
use jsonschema::json::{Array, Json, Node, NodeIdentity, Object};
use rustc_hash::FxHashSet;

use crate::value::{Map, Text, Value};

/// Tells the jsonschema crate that the values to validate are [`Value`]s.
pub(super) struct InPlace;

impl Json for InPlace {
    type Node<'a> = &'a Value;
    type PreparedKey = Text;
    type StringBuffer = ();

    fn prepare_key(key: &str) -> Text {
        key.into()
    }

    fn with_string_node<T>((): &mut (), string: &str, action: impl FnOnce(&Value) -> T) -> T {
        action(&string.into())
    }
}

impl<'a> Node<'a, InPlace> for &'a Value {
    type Object = &'a Map;
    type Array = &'a [Value];
    type Number = serde_json::Number;

    fn as_object(&self) -> Option<&'a Map> {
        Value::as_map(self)
    }

    fn as_array(&self) -> Option<&'a [Value]> {
        Value::as_list(self)
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        Value::as_str(self).map(Cow::Borrowed)
    }

    fn as_number(&self) -> Option<serde_json::Number> {
        match self {
            Value::Int(number) => Some((*number).into()),
            // Kubernetes accepts `2.0` as an integer.
            Value::Float(number) => match Value::number(*number) {
                Value::Int(whole) => Some(whole.into()),
                _ => serde_json::Number::from_f64(*number),
            },
            _ => None,
        }
    }

    fn as_boolean(&self) -> Option<bool> {
        match self {
            Value::Bool(flag) => Some(*flag),
            _ => None,
        }
    }

    fn is_null(&self) -> bool {
        Value::is_null(self)
    }

    fn json_type(&self) -> JsonType {
        match self {
            Value::Null => JsonType::Null,
            Value::Bool(_) => JsonType::Boolean,
            Value::Int(_) | Value::Float(_) => JsonType::Number,
            Value::Str(_) => JsonType::String,
            Value::List(_) => JsonType::Array,
            Value::Map(_) => JsonType::Object,
        }
    }

    fn to_value(&self) -> Cow<'a, serde_json::Value> {
        Cow::Owned(self.to_json())
    }

    /// Only `$ref` needs the identity of a node, and a structural schema has none.
    fn identity(&self) -> Option<NodeIdentity> {
        None
    }
}

impl<'a> Object<'a, InPlace> for &'a Map {
    type Node = &'a Value;
    type MemberName = &'a str;
    type MembersIter = Box<dyn Iterator<Item = (&'a str, &'a Value)> + 'a>;

    fn len(&self) -> usize {
        Map::len(self)
    }

    fn get(&self, key: &Text) -> Option<&'a Value> {
        Map::get(self, key)
    }

    fn members(&self) -> Self::MembersIter {
        Box::new(Map::iter(self).map(|(key, value)| (key.as_str(), value)))
    }
}

impl<'a> Array<'a, InPlace> for &'a [Value] {
    type Node = &'a Value;
    type ElementsIter = std::slice::Iter<'a, Value>;

    fn len(&self) -> usize {
        <[Value]>::len(self)
    }

    fn elements(&self) -> Self::ElementsIter {
        self.iter()
    }

    fn is_unique(&self) -> bool {
        let mut seen = FxHashSet::default();
        self.iter().all(|item| seen.insert(item))
    }
}
