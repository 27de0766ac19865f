use std::io::{self, BufReader};
use std::path::Path;

use super::inputs::Reading;
use super::{Console, Status};
use crate::error::{Error, Result};
use crate::input::Snapshot;
use crate::lsp::{self, Ending, transport};

/// Serve an editor over standard input and output, with the Language Server Protocol
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope lsp
  varscope lsp --env-file staging.env")]
pub struct Arguments {
    /// Many editors pass this. There is no other transport
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let configure = |folder: &Path| self.reading.settings_in(&Snapshot::work_tree(), folder);
        let serve = |connection| lsp::serve(connection, &configure);
        let served = transport::connect(BufReader::new(io::stdin()), console.output(), serve);
        Ok(
            match served
                .map_err(|error| Error::input(format!("cannot start threads: {error}")))??
            {
                Ending::Orderly => Status::Fine,
                Ending::Abrupt => Status::Faulty,
            },
        )
    }
}
