use clap::CommandFactory;
use clap::builder::PossibleValuesParser;

use super::{Cli, Console, Status};
use crate::analysis;
use crate::error::Result;

/// Write the script that completes commands, flags and rule ids in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(varscope completions bash)
  varscope completions zsh > ~/.zfunc/_varscope
  varscope completions fish > ~/.config/fish/completions/varscope.fish")]
pub struct Arguments {
    /// The shell
    shell: clap_complete::Shell,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        // Only here, since the list would flood `--help`, and clap's error would replace the nearest-name hint.
        let with_rule_ids = |argument: clap::Arg| match argument.get_value_names() {
            Some([name]) if name == "RULE" => argument.value_parser(PossibleValuesParser::new(
                analysis::all_rules().map(|rule| rule.id),
            )),
            _ => argument,
        };
        let mut command = Cli::command().mut_subcommands(|command| command.mut_args(with_rule_ids));
        // The generator panics on a stream that fails.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "varscope", &mut script);
        console.write(|out| out.write_all(&script))?;
        Ok(Status::Fine)
    }
}
