//! Runs a command within the test process, which is much faster than starting the binary.

use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

use clap::Parser;
use serde_json::Value as Json;

use crate::cli::{Cli, Console};

/// The exit code of a command, and what it wrote to each stream.
pub struct Ran {
    pub code: u8,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn json(&self) -> Json {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no JSON: {}", self.err))
    }
}

/// A stream whose bytes can be read after the console has taken it.
#[derive(Clone, Default)]
struct Captured(Arc<Mutex<Vec<u8>>>);

impl Captured {
    fn text(&self) -> String {
        String::from_utf8(self.0.lock().unwrap().clone()).unwrap()
    }
}

impl Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Runs `varscope COMMAND --no-config PATHS`. The words of `command` are split at spaces.
pub fn run(command: &str, paths: &[&Path]) -> Ran {
    let mut arguments = vec!["varscope"];
    arguments.extend(command.split(' '));
    arguments.push("--no-config");
    arguments.extend(paths.iter().map(|path| path.to_str().unwrap()));

    let out = Captured::default();
    let err = Captured::default();
    let is_terminal = false;
    let mut console = Console::new(
        (Box::new(out.clone()), is_terminal),
        (Box::new(err.clone()), is_terminal),
    );

    let status = Cli::parse_from(arguments).run(&mut console);
    Ran {
        code: status as u8,
        out: out.text(),
        err: err.text(),
    }
}
