//! The `completions` command, which prints a completion script for a shell.

use clap::builder::PossibleValuesParser;
use clap::{Arg, CommandFactory};
use clap_complete::Shell;

use super::{Cli, Console, Status};
use crate::analysis;
use crate::error::Result;

/// Print a shell completion script for commands, flags and rule ids
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(varscope completions bash)
  varscope completions zsh > ~/.zfunc/_varscope
  varscope completions fish > ~/.config/fish/completions/varscope.fish")]
pub struct Arguments {
    /// The shell to generate the script for
    shell: Shell,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let mut command = Cli::command().mut_subcommands(|command| command.mut_args(add_rule_ids));

        // The generator panics if a write fails, so it writes to memory and not to the console.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "varscope", &mut script);
        console.write(|out| out.write_all(&script))?;
        Ok(Status::Fine)
    }
}

/// Lists all rule ids as the possible values of an argument that takes a rule.
///
/// The real arguments do not have this list. It would flood `--help`, and clap's error for a
/// misspelt id would replace the one that suggests the nearest rule.
fn add_rule_ids(argument: Arg) -> Arg {
    let takes_rule = matches!(argument.get_value_names(), Some([name]) if name == "RULE");
    if !takes_rule {
        return argument;
    }
    let rule_ids = analysis::all_rules().map(|rule| rule.id);
    argument.value_parser(PossibleValuesParser::new(rule_ids))
}
