//! What the operations so far have written to one template.
//!
//! How an operation converts depends on those before it. This summary answers such questions
//! without a look at each of them.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::capi::model::{Operation, ValueSource};
use crate::value::{Pointer, Text, Value};

#[derive(Default)]
pub struct EarlierWrites {
    /// The paths that are written as a whole.
    written: FxHashSet<Vec<Text>>,
    /// Those of them whose keys cannot be known, because the value is not a constant map.
    opaque: FxHashSet<Vec<Text>>,
    /// The keys that are written in each map, which includes every map above a write.
    keys: FxHashMap<Vec<Text>, BTreeSet<Text>>,
}

impl EarlierWrites {
    pub fn record(&mut self, operation: &Operation) {
        let pointer = &operation.pointer;
        for (depth, key) in pointer.iter().enumerate() {
            let keys = self.keys.entry(pointer[..depth].to_vec()).or_default();
            keys.insert(key.clone());
        }

        self.written.insert(pointer.to_vec());
        if let ValueSource::Constant(Value::Map(map)) = &operation.value {
            let keys = self.keys.entry(pointer.to_vec()).or_default();
            keys.extend(map.keys().cloned());
        } else {
            self.opaque.insert(pointer.to_vec());
        }
    }

    /// Whether anything is written at, above or below a path.
    pub fn touch(&self, pointer: &Pointer) -> bool {
        self.keys.contains_key(&pointer[..]) || self.may_hide_keys_of(pointer)
    }

    /// Whether the map at a path may have keys that [`EarlierWrites::keys_of`] does not know.
    pub fn may_hide_keys_of(&self, pointer: &Pointer) -> bool {
        let is_written_above =
            (0..pointer.len()).any(|depth| self.written.contains(&pointer[..depth]));
        is_written_above || self.opaque.contains(&pointer[..])
    }

    /// The keys that are written in the map at a path, in order.
    pub fn keys_of(&self, pointer: &Pointer) -> impl DoubleEndedIterator<Item = &Text> {
        self.keys.get(&pointer[..]).into_iter().flatten()
    }
}
