//! The `explain` command, which prints the documentation of rules.

use super::{Console, Status};
use crate::analysis;
use crate::error::Result;
use crate::report::reference;
use crate::text::table;

/// Explain a rule, or list all rules
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope explain override-no-effect
  varscope explain")]
pub struct Arguments {
    /// The id of a rule
    #[arg(value_name = "RULE")]
    rule: Option<String>,
    /// Print the documentation of all rules as Markdown
    #[arg(long, conflicts_with = "rule")]
    all: bool,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        if let Some(id) = &self.rule {
            let rule = analysis::rule_named(id)?;
            console.print(&reference::explanation(rule))?;
        } else if self.all {
            console.print(&reference::reference(&analysis::rules()))?;
        } else {
            let rows: Vec<_> = analysis::all_rules()
                .map(|rule| vec![rule.id.to_owned(), rule.summary.to_owned()])
                .collect();
            console.write(|out| table::write(out, &rows))?;
        }
        Ok(Status::Fine)
    }
}
