//! `varscope lsp`: runs the language server on standard input and output.

use std::io::{self, BufReader};
use std::path::Path;

use super::inputs::Reading;
use super::{Console, Status};
use crate::error::{Error, Result};
use crate::input::Snapshot;
use crate::lsp::{self, Ending, transport};

/// Run a language server for editors on standard input and output
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope lsp
  varscope lsp --env-file staging.env")]
pub struct Arguments {
    /// Accepted because many editors pass it. There is no other transport
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let work_tree = Snapshot::work_tree();
        let configure = |directory: &Path| self.reading.settings_in(&work_tree, directory);
        let serve = |connection| lsp::serve(connection, &configure);

        let served = transport::connect(BufReader::new(io::stdin()), console.output(), serve)
            .map_err(|error| Error::input(format!("cannot start threads: {error}")))?;
        match served? {
            Ending::Orderly => Ok(Status::Fine),
            Ending::Abrupt => Ok(Status::Faulty),
        }
    }
}
