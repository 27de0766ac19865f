//! The `varscope` command.

use std::io::{self, BufWriter, IsTerminal};
use std::process::ExitCode;

use clap::Parser;
use varscope::cli::{Cli, Console};

/// A fleet is millions of small values, on which the system's allocator spends a fifth of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let stdout = io::stdout();
    let stderr = io::stderr();
    let stdout_is_terminal = stdout.is_terminal();
    let stderr_is_terminal = stderr.is_terminal();

    let buffered_stdout = BufWriter::with_capacity(1 << 16, stdout);
    let mut console = Console::new(
        (Box::new(buffered_stdout), stdout_is_terminal),
        (Box::new(stderr), stderr_is_terminal),
    );
    ExitCode::from(Cli::parse().run(&mut console) as u8)
}
