//! Shares the text of a finding that many Clusters of a fleet have.

use std::sync::{Arc, OnceLock};

use super::diagnostic::{Detail, Diagnostic};
use crate::text::Location;

/// A finding that is created when it first occurs. Each later occurrence costs only its location.
#[derive(Clone, Default)]
pub struct CachedMessage(OnceLock<Box<[OnceLock<Arc<Detail>>]>>);

impl CachedMessage {
    /// Returns the finding at a location. Apart from the location, `create` must always return the
    /// same finding.
    pub fn at(
        &self,
        location: Location,
        create: impl FnOnce(Location) -> Diagnostic,
    ) -> Diagnostic {
        // Each thread has its own copy, because threads that share a reference count are slow.
        let new_copies = || vec![OnceLock::new(); rayon::current_num_threads()].into();
        let copies = self.0.get_or_init(new_copies);
        let own_copy = &copies[rayon::current_thread_index().unwrap_or(0) % copies.len()];

        let detail = own_copy.get_or_init(|| create(location.clone()).detail);
        Diagnostic {
            location,
            detail: detail.clone(),
        }
    }
}
