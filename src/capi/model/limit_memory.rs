//! Remembers the data with which a template passed a limit. Each such run is slow, and a fleet would repeat it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{Expression, builtins};
use crate::lang::gotemplate::{Error, ErrorKind, Output, Template};
use crate::lang::{Read, Use};
use crate::value::{Step, Value};

/// Shared by all threads.
#[derive(Default)]
pub struct LimitMemory {
    /// Spares all sound templates the lock.
    is_used: AtomicBool,
    errors: Mutex<FxHashMap<Vec<Option<Value>>, Error>>,
}

impl Expression {
    /// Runs its template.
    pub fn execute(&self, template: &Template, data: &Value) -> Result<Output, Error> {
        let errors = || {
            self.limits
                .errors
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        if self.limits.is_used.load(Relaxed)
            && let Some(error) = errors().get(&self.deciding_values(data))
        {
            return Err(error.clone());
        }
        template.execute(data).inspect_err(|error| {
            if error.kind == ErrorKind::Limit {
                errors().insert(self.deciding_values(data), error.clone());
                self.limits.is_used.store(true, Relaxed);
            }
        })
    }

    /// The values that decide how much work the template does.
    fn deciding_values(&self, data: &Value) -> Vec<Option<Value>> {
        let deciding = self.reads.iter().filter(|read| !self.is_only_printed(read));
        deciding
            .map(|read| read.path.lookup(data).cloned())
            .collect()
    }

    /// Whether it is a whole action, or one of the names that differ for each Cluster and are never counted with.
    fn is_only_printed(&self, read: &Read) -> bool {
        let (before, after) = (
            self.text().get(..read.span.start as usize),
            self.text().get(read.span.end as usize..),
        );
        let is_action = before
            .is_some_and(|text| text.trim_end_matches([' ', '-']).ends_with("{{"))
            && after.is_some_and(|text| text.trim_start_matches([' ', '-']).starts_with("}}"));
        let is_name = read.path.root() == Some(builtins::NAME)
            && matches!(
                read.path.last().and_then(Step::key),
                Some("name" | "namespace" | "uid" | "topologyName")
            );
        read.usage == Use::Output && (is_action || is_name)
    }
}
