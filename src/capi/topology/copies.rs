//! One thread's own copies of the parts of a class that go into each item. Threads that share a value slow each other
//! down, since each clone of it writes to its count of owners.

use std::cell::OnceCell;
use std::sync::Arc;

use index_vec::IndexVec;

use super::Item;
use crate::capi::model::{Class, OperationId};
use crate::value::{Pointer, Value};

/// Each is made when it is first needed.
pub struct Copies<'a> {
    class: &'a Class,
    items: Vec<OnceCell<Item>>,
    pointers: IndexVec<OperationId, OnceCell<Arc<Pointer>>>,
    constants: IndexVec<OperationId, OnceCell<Value>>,
}

impl<'a> Copies<'a> {
    pub fn new(class: &'a Class) -> Copies<'a> {
        Copies {
            class,
            items: vec![OnceCell::new(); class.templates.len()],
            pointers: class.operations.iter().map(|_| OnceCell::new()).collect(),
            constants: class.operations.iter().map(|_| OnceCell::new()).collect(),
        }
    }

    /// The same as [`Item::new`].
    pub fn item(&self, template: usize, group: Option<usize>, data: Value) -> Item {
        let own = self.items[template].get_or_init(|| {
            let shared = Item::new(self.class, template, None, Value::Null);
            Item {
                object: shared.object.as_ref().map(Value::unshared),
                ..shared
            }
        });
        Item {
            group,
            data,
            ..own.clone()
        }
    }

    pub fn pointer(&self, operation: OperationId) -> &Arc<Pointer> {
        let segments = self.class.operations[operation]
            .pointer
            .iter()
            .map(|segment| segment.as_str().into());
        self.pointers[operation].get_or_init(|| Pointer(segments.collect()).into())
    }

    pub fn constant(&self, operation: OperationId, value: &Value) -> Value {
        self.constants[operation]
            .get_or_init(|| value.unshared())
            .clone()
    }
}
