//! The `init-cluster` command, which prints a starter Cluster for a class.

use super::inputs::{self, Inputs};
use super::{Console, Status};
use crate::capi::generate::starter;
use crate::error::Result;

/// Print a commented starter Cluster for a class
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope init-cluster --name store-3 class.yaml > store-3.yaml")]
pub struct Arguments {
    /// The name of the Cluster
    #[arg(long, default_value = "my-cluster")]
    name: String,
    /// The class to use, if the inputs contain several
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    #[command(flatten)]
    inputs: Inputs,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let (analysis, status) = self.inputs.open(console)?;
        let analyzed = inputs::chosen_class(&analysis, "init-cluster", self.class.as_deref())?;

        let errors = inputs::class_errors(&analysis, analyzed, |_| true);
        if !errors.is_empty() {
            console.explain(&errors);
            console.say(
                "error",
                "cannot generate a Cluster because the class has errors",
            );
            return Ok(status.max(Status::Faulty));
        }

        console.print(&starter::cluster(analyzed, &self.name))?;
        Ok(status)
    }
}
