//! Remembers the data on which a template exceeded a limit.
//!
//! Such a run is slow by definition, and a fleet would repeat it for every Cluster.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use crate::lang::gotemplate::{Error, ErrorKind, Output, Template};
use crate::value::Value;

/// The values that decide how much work a template does. `None` stands for an absent value.
type Key = Vec<Option<Value>>;

/// The limit errors of one template, shared by all threads.
#[derive(Default)]
pub struct LimitCache {
    /// Lets a template that has never exceeded a limit skip the lock.
    has_errors: AtomicBool,
    errors: Mutex<FxHashMap<Key, Error>>,
}

impl LimitCache {
    /// Runs a template, unless it has already exceeded a limit on data with the same `key`.
    pub fn execute(
        &self,
        template: &Template,
        data: &Value,
        key: impl Fn() -> Key,
    ) -> Result<Output, Error> {
        if self.has_errors.load(Ordering::Relaxed)
            && let Some(error) = self.lock().get(&key())
        {
            return Err(error.clone());
        }

        let result = template.execute(data);
        if let Err(error) = &result
            && error.kind == ErrorKind::Limit
        {
            self.lock().insert(key(), error.clone());
            self.has_errors.store(true, Ordering::Relaxed);
        }
        result
    }

    fn lock(&self) -> MutexGuard<'_, FxHashMap<Key, Error>> {
        self.errors.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
