//! The thread pools that all work runs on.
//!
//! Their stacks are large enough for the most deeply nested input that the limits allow.

use std::sync::OnceLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};
use crate::limits;

/// Starts a pool with this many threads, or with one for each core.
pub fn thread_pool(threads: Option<usize>) -> Result<ThreadPool> {
    // To rayon, 0 means the number of cores.
    let builder = ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0));
    let pool = builder.stack_size(limits::STACK_BYTES).build();
    pool.map_err(|error| Error::input(format!("cannot start threads: {error}")))
}

/// Runs `work` in a shared pool, or on the calling thread if no thread can be started.
pub fn in_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: OnceLock<Result<ThreadPool>> = OnceLock::new();
    match POOL.get_or_init(|| thread_pool(None)) {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}
