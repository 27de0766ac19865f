mod against_go;
mod findings;
mod limits;

use super::{Error, Options, Output, parse};

fn run(template: &str, data: &str) -> Result<Output, Error> {
    parse(template, &Options::default())?.execute(&serde_json::from_str(data).unwrap())
}

/// Runs on a stack of the size that the program's threads have.
fn on_full_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new()
        .stack_size(crate::limits::STACK_BYTES)
        .spawn(test)
        .unwrap()
        .join()
        .unwrap();
}
