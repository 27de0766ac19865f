use std::path::PathBuf;

use super::inputs::{self, Configuring};
use super::{Console, Status, file_change};
use crate::analysis::migration::{self, Migrated};
use crate::analysis::{Analysis, Settings};
use crate::error::{Error, Result};
use crate::input::Input;
use crate::text::wording::count;

/// Move classes, Clusters and kubeadm templates from v1beta1 to v1beta2, and prove that no machine rolls
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope migrate .           # show the change as a diff
  varscope migrate --write .

Exits 1 if something has to stay on v1beta1.")]
pub struct Arguments {
    /// Files and folders
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Change the files, and print no diff
    #[arg(long)]
    write: bool,
    /// Exit 1 if a file would change
    #[arg(long, conflicts_with = "write")]
    check: bool,
    #[command(flatten)]
    configuring: Configuring,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        if let Some(path) = self
            .paths
            .iter()
            .find(|path| !path.is_file() && !path.is_dir())
        {
            return Err(Error::input(format!(
                "`migrate` needs files or folders, and {} is neither",
                path.display()
            )));
        }
        // Edits go into the text as it is written, and the proof must see every finding.
        let settings = Settings {
            substitutions: None,
            baseline: None,
            levels: Default::default(),
            ..self.configuring.settings()?
        };
        let inputs: Vec<Input> = self.paths.iter().cloned().map(Input::Path).collect();
        let analysis = Analysis::load(&inputs, settings);
        let status = inputs::report_loading(&analysis, console);
        if status == Status::Failed {
            return Ok(status);
        }
        if analysis.classes.all.is_empty()
            && analysis.classes.unreferenced_templates.is_empty()
            && !analysis.index.streams("Cluster")
        {
            return Err(Error::input(
                "found no ClusterClass, Cluster or kubeadm template in the inputs",
            ));
        }
        let Migrated {
            changes,
            objects,
            findings,
            compared: (given, made_up),
        } = migration::migrate(&inputs, &analysis)?;
        file_change::carry_out(&changes, self.write, console)?;
        console.flush()?;
        console.explain(&findings);
        let done = format!(
            "{} in {}",
            count(objects, "object"),
            count(changes.len(), "file")
        );
        let proof = format!(
            "no machine rolls in {} and {}",
            count(given, "given Cluster"),
            count(made_up, "made-up one")
        );
        console.remark(match (objects, self.write) {
            (0, _) if findings.is_empty() => "nothing to migrate".to_owned(),
            (0, _) => "nothing more can be migrated".to_owned(),
            (_, true) => format!("migrated {done}; {proof}"),
            (_, false) => format!("`--write` would migrate {done}; {proof}"),
        });
        Ok(
            status.max(if !findings.is_empty() || (self.check && objects > 0) {
                Status::Faulty
            } else {
                Status::Fine
            }),
        )
    }
}
