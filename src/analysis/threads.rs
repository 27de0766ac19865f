//! The threads that all work runs on. Their stacks hold the deepest input that the limits allow.

use std::sync::OnceLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};
use crate::limits;
use crate::value::placeholder;

pub fn thread_pool(threads: Option<usize>) -> Result<ThreadPool> {
    pool_with(threads, || ())
}

fn pool_with(threads: Option<usize>, prepare: fn()) -> Result<ThreadPool> {
    let builder = ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or(0))
        .stack_size(limits::STACK_BYTES);
    builder
        .start_handler(move |_| prepare())
        .build()
        .map_err(|error| Error::input(format!("cannot start threads: {error}")))
}

/// For callers that have no pool of their own. If no thread can be started, the work runs where it is.
pub fn in_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: OnceLock<Result<ThreadPool>> = OnceLock::new();
    match POOL.get_or_init(|| thread_pool(None)) {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}

/// For objects from an API server, in which nothing is a placeholder.
pub fn in_live_pool<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    static POOL: OnceLock<Result<ThreadPool>> = OnceLock::new();
    match POOL.get_or_init(|| pool_with(None, placeholder::take_all_text_literally)) {
        Ok(pool) => Ok(pool.install(work)),
        Err(error) => Err(Error::input(error.to_string())),
    }
}
