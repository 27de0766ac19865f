//! Tests that parse and execute whole templates.

mod against_go;
mod diagnostics;
mod limits;

use std::thread;

use super::{Error, Options, Output, parse};
use crate::limits::STACK_BYTES;

/// Parses a template with the default options, and executes it with JSON `data`.
fn run(template: &str, data: &str) -> Result<Output, Error> {
    let data = serde_json::from_str(data).unwrap();
    parse(template, &Options::default())?.execute(&data)
}

/// Runs a test on a stack as large as those of the program's threads.
pub(super) fn on_full_stack(test: impl FnOnce() + Send + 'static) {
    let thread = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(test)
        .unwrap();
    thread.join().unwrap();
}
