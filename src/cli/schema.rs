//! The `schema` command, which prints a JSON Schema for the Clusters of a class.

use super::inputs::{self, Inputs};
use super::{Console, Status};
use crate::capi::generate::cluster_schema;
use crate::error::Result;
use crate::schema::Placeholders;

/// Print a JSON Schema for the Clusters of a class
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope schema class.yaml > cluster.schema.json
  varscope schema --class shop --allow-placeholders classes/ > template.schema.json")]
pub struct Arguments {
    /// The class to use, if the inputs contain several
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    /// Accept a `${NAME}` placeholder for any value, as in a clusterctl template
    #[arg(long)]
    allow_placeholders: bool,
    #[command(flatten)]
    inputs: Inputs,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let (analysis, status) = self.inputs.open(console)?;
        let analyzed = inputs::chosen_class(&analysis, "schema", self.class.as_deref())?;

        // Other errors, such as those in patches, do not change which Clusters are admitted.
        let errors = inputs::class_errors(&analysis, analyzed, |finding| {
            cluster_schema::BLOCKING_RULES.contains(&finding.rule())
        });
        if !errors.is_empty() {
            console.explain(&errors);
            console.say(
                "error",
                "cannot generate a schema because the class has errors",
            );
            return Ok(status.max(Status::Faulty));
        }

        let placeholders = if self.allow_placeholders {
            Placeholders::Accepted
        } else {
            Placeholders::Text
        };
        let schema = cluster_schema::generate(analyzed, placeholders);
        console.print(&format!("{schema:#}\n"))?;
        Ok(status)
    }
}
