//! `varscope diff`: reads the two sides of a change, and prints what the change does.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::base::Comparison;
use super::check::within_workspace;
use super::inputs::{self, Reading};
use super::patchers::{self, PatcherFlags};
use super::{Console, Status};
use crate::analysis::{self, Analysis, DiffInput, Settings, config};
use crate::capi::diff::{Diff, Sides};
use crate::capi::patcher::PatcherRunner;
use crate::error::{Error, Result};
use crate::input::{Input, LoadError, Snapshot};
use crate::report::{self, plan};

/// Show what a change breaks, and which machines it replaces or deletes
#[derive(clap::Args)]
#[command(
    override_usage = "varscope diff [OPTIONS] OLD NEW
       varscope diff [OPTIONS] --base REVISION [PATH]...",
    after_help = "Examples:
  varscope diff --base origin/main
  varscope diff old.yaml new.yaml --with clusters/ --format markdown

Exits 1 if there is a breaking change."
)]
pub struct Arguments {
    /// The old and the new file or directory, or with --base, the paths to compare
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Compare the work tree with the merge base of this git revision and HEAD
    #[arg(long, value_name = "REVISION")]
    base: Option<String>,
    /// Additional input for both sides, such as Clusters or CRDs
    #[arg(long, value_name = "PATH")]
    with: Vec<PathBuf>,
    /// Output format
    #[arg(long, default_value = "text")]
    format: Format,
    /// Exit 1 unless it is certain that no machine is replaced or removed
    #[arg(long)]
    deny_rolls: bool,
    /// Exit 1 if anything is not fully compared
    #[arg(long)]
    deny_unchecked: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    patchers: PatcherFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// Short enough for a comment on a pull request
    Markdown,
    /// JSON, as described by schemas/diff.json
    Json,
    /// Annotations for GitHub Actions
    Github,
}

/// What to read for one side of the change.
struct SideToRead {
    inputs: Vec<Input>,
    settings: Settings,
    /// The prefix of this side's file names that those of the other side do not have.
    root: String,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        self.check_standard_input()?;
        let registry = self.patchers.registry()?;
        let sides = self.sides_to_read(console)?;
        let old = patchers::load(&registry, &sides.old.inputs, sides.old.settings)?;
        let new = patchers::load(&registry, &sides.new.inputs, sides.new.settings)?;
        patchers::require_known(&registry, &[&old, &new])?;

        let mut status = report_unreadable(&old, &new, console);
        if is_incomplete(&old) || is_incomplete(&new) {
            return Ok(Status::Failed);
        }
        if !has_subject(&old) && !has_subject(&new) {
            // This fails with the usual message for inputs without a class.
            inputs::classes(&new, "diff")?;
        }

        let old_runner = PatcherRunner::lenient(&registry, &old.classes);
        let new_runner = PatcherRunner::lenient(&registry, &new.classes);
        let (diff, findings) = analysis::plan(
            DiffInput {
                analysis: &old,
                patchers: old_runner.patchers(),
                root: &sides.old.root,
            },
            DiffInput {
                analysis: &new,
                patchers: new_runner.patchers(),
                root: &sides.new.root,
            },
            self.base.is_none(),
        );
        PatcherRunner::require_comparable(&old_runner, &new_runner)?;

        let mut file_errors = findings.diagnostics.clone();
        file_errors.retain(|finding| finding.is_error() && analysis::is_on_file(finding));
        console.explain(&file_errors);
        self.print(&diff, console)?;

        let is_denied = (self.deny_rolls && diff.may_replace_machines())
            || (self.deny_unchecked && !diff.not_compared.is_empty());
        if diff.breaks || is_denied {
            status = status.max(Status::Faulty);
        }
        // The process ends next, which frees the memory faster than dropping would.
        std::mem::forget((diff, findings));
        Ok(status)
    }

    fn sides_to_read(&self, console: &mut Console) -> Result<Sides<SideToRead>> {
        let mut sides = match (&self.base, &self.paths[..]) {
            (Some(revision), _) => self.sides_of_revision(revision, console)?,
            (None, [old, new]) => Sides {
                old: self.side_of_path(old)?,
                new: self.side_of_path(new)?,
            },
            _ => {
                return Err(Error::input(
                    "`diff` needs OLD and NEW, or `--base REVISION`",
                ));
            }
        };

        // A build that the change does not touch runs once for both sides.
        sides.old.settings.build_cache = sides.new.settings.build_cache.clone();
        // A finding that the baseline hid on the old side would count as new.
        sides.old.settings.baseline = None;

        Ok(sides.map(|mut side| {
            // Fingerprints, which tell new findings from old ones, are made from addresses.
            side.settings.has_addresses = true;
            side.settings.keep_cluster_copies = true;
            let shared = self.with.iter().cloned();
            side.inputs.extend(shared.map(Input::WorkTree));
            side
        }))
    }

    /// Standard input can be read only once, so it cannot serve both sides.
    fn check_standard_input(&self) -> Result<()> {
        let count = |paths: &[PathBuf]| paths.iter().filter(|path| path.as_os_str() == "-").count();
        let allowed = usize::from(self.base.is_none());
        if count(&self.with) > 0 || count(&self.paths) > allowed {
            return Err(Error::input(
                "standard input can be only one of the two sides",
            ));
        }
        Ok(())
    }

    /// A directory that has a configuration of its own is read with it.
    fn side_of_path(&self, path: &Path) -> Result<SideToRead> {
        let settings = if path.join(config::FILE_NAME).is_file() {
            self.reading.settings_in(&Snapshot::work_tree(), path)?
        } else {
            self.reading.settings()?
        };
        Ok(SideToRead {
            inputs: vec![Input::Path(path.to_owned())],
            settings,
            root: path.to_string_lossy().trim_end_matches('/').to_owned(),
        })
    }

    /// The old and the new side of `--base`, each with its own configuration.
    fn sides_of_revision(
        &self,
        revision: &str,
        console: &mut Console,
    ) -> Result<Sides<SideToRead>> {
        let comparison = Comparison::new(revision, &self.paths, console)?;
        let new_settings = self.reading.settings()?;

        let current = Snapshot::work_tree().real_path_of_new(Path::new("."));
        let old_settings = self.reading.settings_in(&comparison.revision, &current);
        // The change may be there to repair the configuration.
        let old_settings = old_settings.unwrap_or_else(|error| {
            console.note_once(&format!(
                "`{revision}` is read with the new configuration: {error}"
            ));
            new_settings.clone()
        });

        let side = |snapshot: &Snapshot, settings: Settings| SideToRead {
            inputs: comparison.inputs_in(snapshot),
            settings: Settings {
                snapshot: snapshot.clone(),
                ..settings
            },
            root: String::new(),
        };
        Ok(Sides {
            old: side(&comparison.revision, old_settings),
            new: side(&comparison.work_tree, new_settings),
        })
    }

    fn print(&self, diff: &Diff, console: &mut Console) -> Result<()> {
        match self.format {
            Format::Text => console.print(&plan::text(diff)),
            Format::Markdown => console.print(&plan::markdown(diff)),
            Format::Json => console.write(|out| report::write_json(out, diff)),
            Format::Github => {
                // With `--base`, files are named from the top of the repository already.
                let mut directory = PathBuf::new();
                if self.base.is_none() {
                    directory = within_workspace().unwrap_or_default();
                }
                console.write(|out| {
                    report::github::write(out, &plan::annotations(diff), &directory)
                })?;
                console.remark(plan::headline(diff));
                Ok(())
            }
        }
    }
}

/// Says what this machine could not read or run. Errors in the files are part of the result.
fn report_unreadable(old: &Analysis, new: &Analysis, console: &mut Console) -> Status {
    inputs::say_remarks(new, console);
    let mut reasons = BTreeSet::new();
    for analysis in [old, new] {
        reasons.extend(analysis.load_findings(Vec::new()).unreadable);
    }
    for reason in &reasons {
        console.say("error", reason);
    }
    if reasons.is_empty() {
        Status::Fine
    } else {
        Status::Failed
    }
}

/// Whether a side lacks a file whose contents nobody can guess.
fn is_incomplete(side: &Analysis) -> bool {
    let mut errors = side.index.load_errors.iter();
    errors.any(|error| matches!(error, LoadError::Unreadable(_)))
}

/// Whether a side has, or may have, anything to compare.
fn has_subject(side: &Analysis) -> bool {
    !side.classes.all.is_empty()
        || side.index.streams("Cluster")
        || !side.others.apis.is_empty()
        || side
            .index
            .load_errors
            .iter()
            .any(|error| error.lost_objects() > 0)
}
