//! How far the latest pass over the files has come.
//!
//! The counters belong to the process, like the terminal that shows them. No result depends on them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A file counts this much, so that one large file moves the count too.
const PARTS: u64 = 1 << 20;

static PASSES: AtomicU64 = AtomicU64::new(0);
static FILES: AtomicU64 = AtomicU64::new(0);
static DONE: AtomicU64 = AtomicU64::new(0);

pub struct Pass {
    /// From 1.
    pub number: u64,
    pub files: u64,
    pub percent: u64,
}

pub(super) fn begin(files: usize) {
    if files > 0 {
        DONE.store(0, Relaxed);
        FILES.store(files as u64, Relaxed);
        PASSES.fetch_add(1, Relaxed);
    }
}

pub(super) fn advance(bytes: usize, of_file: u64) {
    DONE.fetch_add((bytes as u64 * PARTS).div_ceil(of_file.max(1)), Relaxed);
}

/// `None` until there are files.
pub fn latest() -> Option<Pass> {
    let files = FILES.load(Relaxed);
    let percent = (DONE.load(Relaxed) * 100)
        .checked_div(files * PARTS)?
        .min(100);
    Some(Pass {
        number: PASSES.load(Relaxed),
        files,
        percent,
    })
}
