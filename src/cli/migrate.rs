//! `varscope migrate`: moves objects from v1beta1 to v1beta2.

use std::path::PathBuf;

use super::file_change::{self, Delivery};
use super::inputs::{self, Configuring};
use super::{Console, Status};
use crate::analysis::change_set::{ChangeSet, Checker};
use crate::analysis::migration::{self, Migrated};
use crate::analysis::{Analysis, Levels, Settings};
use crate::capi::patcher::PatcherRegistry;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::text::wording::count;

/// Move classes, Clusters and kubeadm templates to v1beta2, and prove that no machine rolls
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope migrate .           # show the change as a diff
  varscope migrate --write .

Exits 1 if something has to stay on v1beta1.")]
pub struct Arguments {
    /// Files and directories
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Change the files instead of printing a diff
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
        file_change::require_files(&self.paths, "migrate")?;
        let checker = Checker {
            inputs: self.paths.iter().cloned().map(Input::Path).collect(),
            // The proof has to hold for any value of a placeholder, and has to see every finding.
            settings: Settings {
                substitutions: None,
                baseline: None,
                levels: Levels::default(),
                ..self.configuring.settings()?
            },
            patchers: &PatcherRegistry::default(),
        };
        let written = checker.as_written().analyze()?;
        let mut change_set = ChangeSet::new(checker)?;
        let analysis = &change_set.checked().analysis;
        let status = inputs::report_loading(analysis, console);
        if status == Status::Failed {
            return Ok(status);
        }

        let has_objects = has_known_objects(&written) || has_known_objects(analysis);
        let migrated = migration::migrate(&mut change_set, &written)?;
        if !has_objects && migrated.findings.is_empty() {
            return Err(Error::input(
                "found no ClusterClass, Cluster or kubeadm template in the inputs",
            ));
        }

        file_change::deliver(&change_set, Delivery::from_write_flag(self.write), console)?;
        console.explain(&migrated.findings);
        console.remark(self.summary(&migrated, change_set.edited_files().len()));

        if !migrated.findings.is_empty() || (self.check && migrated.objects > 0) {
            return Ok(status.max(Status::Faulty));
        }
        Ok(status)
    }

    fn summary(&self, migrated: &Migrated, files: usize) -> String {
        if migrated.objects == 0 && migrated.findings.is_empty() {
            return "nothing to migrate".to_owned();
        }
        if migrated.objects == 0 {
            return "nothing more can be migrated".to_owned();
        }

        let verb = if self.write {
            "migrated"
        } else {
            "`--write` would migrate"
        };
        format!(
            "{verb} {} in {}; no machine rolls in {} and {}",
            count(migrated.objects, "object"),
            count(files, "file"),
            count(migrated.compared.given, "given Cluster"),
            count(migrated.compared.generated, "generated Cluster"),
        )
    }
}

fn has_known_objects(analysis: &Analysis) -> bool {
    !analysis.classes.all.is_empty()
        || !analysis.classes.unreferenced_templates.is_empty()
        || analysis.index.streams("Cluster")
}
