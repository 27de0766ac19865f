//! Findings that a fleet repeats word for word.

use std::sync::{Arc, OnceLock};

use super::{Detail, Diagnostic};
use crate::text::Location;

/// A finding that is worded when it first occurs. All later ones share those words, and cost only their location.
#[derive(Clone, Default)]
pub struct CachedMessage(OnceLock<Box<[OnceLock<Arc<Detail>>]>>);

impl CachedMessage {
    /// Apart from the location, what `word` gives must not depend on the occasion.
    pub fn at(&self, location: Location, word: impl FnOnce(Location) -> Diagnostic) -> Diagnostic {
        // One for each thread, since threads that count the owners of one value slow each other down.
        let copies = self
            .0
            .get_or_init(|| vec![OnceLock::new(); rayon::current_num_threads()].into());
        let own = &copies[rayon::current_thread_index().unwrap_or(0) % copies.len()];
        let detail = own.get_or_init(|| word(location.clone()).detail).clone();
        Diagnostic { location, detail }
    }
}
