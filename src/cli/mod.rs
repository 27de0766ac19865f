//! The commands of the `varscope` program.
//!
//! Each command writes to the [`Console`] that it is given and returns a [`Status`]. None prints or
//! exits by itself, so tests can run them in one process.

mod base;
mod check;
mod completions;
mod console;
mod diff;
mod docs;
mod explain;
mod file_change;
mod filter;
mod graph;
mod init_cluster;
mod inputs;
#[cfg(feature = "lsp")]
mod lsp;
mod migrate;
mod patchers;
mod policy;
mod probe;
mod progress;
#[cfg(feature = "proxy")]
mod proxy;
mod render;
mod request;
mod save;
mod schema;
mod scopes;
mod status;
mod tag;
mod test;

use clap::{ColorChoice, Parser, Subcommand};

pub use console::Console;
pub use status::Status;

use crate::analysis;
use crate::error::{ErrorKind, Result};

/// Check, render and filter Cluster API ClusterClasses offline, and see which variable reaches
/// which machine
#[derive(Parser)]
#[command(
    name = "varscope",
    version,
    after_help = "Examples:
  varscope check .                  # find problems in classes and their Clusters
  varscope scopes class.yaml        # see which variable reaches which place
  varscope tag --write class.yaml   # add those scopes as annotations
  varscope docs -o class.html .     # write documentation for users

Exit codes: 0 no errors, 1 errors found, 2 could not run."
)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Number of threads [default: one per core]
    #[arg(
        long,
        global = true,
        value_name = "N",
        value_parser = clap::value_parser!(u16).range(1..=256),
        help_heading = "Global options"
    )]
    threads: Option<u16>,
    /// When to use color
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        help_heading = "Global options"
    )]
    color: ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Arguments),
    Scopes(scopes::Arguments),
    Tag(tag::Arguments),
    Docs(docs::Arguments),
    Graph(graph::Arguments),
    Render(render::Arguments),
    Diff(diff::Arguments),
    Test(test::Arguments),
    Migrate(migrate::Arguments),
    InitCluster(init_cluster::Arguments),
    Schema(schema::Arguments),
    Policy(policy::Arguments),
    Filter(filter::Arguments),
    Request(request::Arguments),
    Probe(probe::Arguments),
    #[cfg(feature = "proxy")]
    Proxy(proxy::Arguments),
    #[cfg(feature = "lsp")]
    Lsp(lsp::Arguments),
    Explain(explain::Arguments),
    Completions(completions::Arguments),
}

impl Cli {
    /// Runs the command. A failure is explained on the console's error stream.
    pub fn run(self, console: &mut Console) -> Status {
        console.choose_color(self.color);
        if self.command.is_batch() {
            console.show_progress();
        }

        match self.run_in_pool(console) {
            Ok(status) => status,
            Err(error) => {
                console.say("error", &error);
                // `filter` rejects an override that is out of scope, which is a finding.
                if error.kind() == ErrorKind::OutOfScope {
                    Status::Faulty
                } else {
                    Status::Failed
                }
            }
        }
    }

    fn run_in_pool(self, console: &mut Console) -> Result<Status> {
        let pool = analysis::thread_pool(self.threads.map(usize::from))?;
        let status = pool.install(|| self.command.run(console))?;
        console.flush()?;
        Ok(status)
    }
}

impl Command {
    /// Whether the command reads many files and then ends, so that a progress bar makes sense.
    fn is_batch(&self) -> bool {
        use Command::{Check, Diff, Docs, Graph, Render, Scopes, Tag};
        matches!(
            self,
            Check(_) | Diff(_) | Docs(_) | Graph(_) | Render(_) | Scopes(_) | Tag(_)
        )
    }

    fn run(self, console: &mut Console) -> Result<Status> {
        match self {
            Command::Check(arguments) => arguments.run(console),
            Command::Scopes(arguments) => arguments.run(console),
            Command::Tag(arguments) => arguments.run(console),
            Command::Docs(arguments) => arguments.run(console),
            Command::Graph(arguments) => arguments.run(console),
            Command::Render(arguments) => arguments.run(console),
            Command::Diff(arguments) => arguments.run(console),
            Command::Migrate(arguments) => arguments.run(console),
            Command::Test(arguments) => arguments.run(console),
            Command::InitCluster(arguments) => arguments.run(console),
            Command::Schema(arguments) => arguments.run(console),
            Command::Policy(arguments) => arguments.run(console),
            Command::Filter(arguments) => arguments.run(console),
            Command::Request(arguments) => arguments.run(console),
            Command::Probe(arguments) => arguments.run(console),
            #[cfg(feature = "proxy")]
            Command::Proxy(arguments) => arguments.run(console),
            #[cfg(feature = "lsp")]
            Command::Lsp(arguments) => arguments.run(console),
            Command::Explain(arguments) => arguments.run(console),
            Command::Completions(arguments) => arguments.run(console),
        }
    }
}
