//! Counts how far the latest pass over the files has come, for the progress bar.
//!
//! The counters are global, like the terminal that shows them. No result depends on them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Each file counts as this many steps, so that progress within one large file shows too.
const STEPS_PER_FILE: u64 = 1 << 20;

static PASSES: AtomicU64 = AtomicU64::new(0);
static FILES: AtomicU64 = AtomicU64::new(0);
static STEPS_DONE: AtomicU64 = AtomicU64::new(0);

/// The state of one pass over the files.
pub struct Pass {
    /// The first pass has the number 1.
    pub number: u64,
    pub files: u64,
    pub percent: u64,
}

/// Starts a pass over this many files.
pub(super) fn begin(files: usize) {
    if files > 0 {
        STEPS_DONE.store(0, Relaxed);
        FILES.store(files as u64, Relaxed);
        PASSES.fetch_add(1, Relaxed);
    }
}

/// Records that some bytes of a file have been read.
pub(super) fn advance(bytes: usize, file_length: u64) {
    let steps = (bytes as u64 * STEPS_PER_FILE).div_ceil(file_length.max(1));
    STEPS_DONE.fetch_add(steps, Relaxed);
}

/// Returns the latest pass, or `None` if none has started.
pub fn latest() -> Option<Pass> {
    let files = FILES.load(Relaxed);
    let percent = (STEPS_DONE.load(Relaxed) * 100).checked_div(files * STEPS_PER_FILE)?;
    Some(Pass {
        number: PASSES.load(Relaxed),
        files,
        percent: percent.min(100),
    })
}
