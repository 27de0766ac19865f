//! The `varscope` command.

use std::io::{self, BufWriter, IsTerminal};
use std::process::ExitCode;

use clap::Parser;
use varscope::cli::{Cli, Console};

/// A fleet is millions of small values, and the system's allocator takes a fifth of the time for them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let (out, err) = (io::stdout(), io::stderr());
    let (out_is_terminal, err_is_terminal) = (out.is_terminal(), err.is_terminal());
    let out = Box::new(BufWriter::with_capacity(1 << 16, out));
    let mut console = Console::new((out, out_is_terminal), (Box::new(err), err_is_terminal));
    ExitCode::from(Cli::parse().run(&mut console) as u8)
}
