//! `varscope tag`: adds scope annotations to the variables of classes.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::file_change::{self, Delivery};
use super::inputs::{self, Configuring};
use super::patchers::{self, PatcherFlags};
use super::{Console, Status};
use crate::analysis::change_set::{ChangeSet, Checker};
use crate::analysis::{Settings, tagging};
use crate::capi::model::Variable;
use crate::capi::rewrite::tag::{ExistingTags, Plan};
use crate::capi::usage::AnalyzedClass;
use crate::error::{Error, Result};
use crate::input::{Input, files};
use crate::text::wording::count;

/// Add scope annotations, inferred from the patches
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope tag class.yaml           # show the change as a diff
  varscope tag --write classes/
  varscope tag --check .            # in CI
  varscope tag --write --overwrite --variable proxy class.yaml")]
pub struct Arguments {
    /// Files and directories, or `-` for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Change the files instead of printing a diff
    #[arg(long)]
    write: bool,
    /// Exit 1 if a file would change
    #[arg(long, conflicts_with = "write")]
    check: bool,
    /// Also replace the tags that differ from the inferred ones
    #[arg(long)]
    overwrite: bool,
    /// Tag only the variable with this name
    #[arg(long, value_name = "NAME")]
    variable: Option<String>,
    #[command(flatten)]
    configuring: Configuring,
    #[command(flatten)]
    patchers: PatcherFlags,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let checker = Checker {
            inputs: self
                .paths
                .iter()
                .map(|path| self.input(path))
                .collect::<Result<_>>()?,
            settings: Settings {
                baseline: None,
                ..self.configuring.settings()?
            },
            patchers: &self.patchers.registry()?,
        };
        let written = checker.as_written().analyze()?;
        patchers::require_known(checker.patchers, &[&written])?;
        let status = inputs::report_loading(&written, console);
        if written.classes.all.is_empty() && status != Status::Fine {
            return Ok(status);
        }

        let mut change_set = ChangeSet::new(checker)?;
        // A class in a Helm template exists only in the output of the build.
        let built = &change_set.checked().analysis;
        if built.classes.all.is_empty() {
            inputs::classes(&written, "tag")?;
        }
        self.require_variable(&[&written.classes.all, &built.classes.all])?;
        let class_count = match written.classes.all.len() {
            0 => built.classes.all.len(),
            count => count,
        };

        let is_chosen = |variable: &Variable| {
            self.variable
                .as_deref()
                .is_none_or(|name| *variable.name == *name)
        };
        let existing = if self.overwrite {
            ExistingTags::Overwrite
        } else {
            ExistingTags::Keep
        };
        let classes = &written.classes.all;
        let mut plan = tagging::plan(&mut change_set, classes, is_chosen, existing)?;
        let by_hand = tagging::remarks_on_generated_classes(&change_set, classes, is_chosen);
        plan.remarks.extend(by_hand);

        let delivery = Delivery::from_write_flag(self.write);
        apply(&mut change_set, plan, delivery, class_count, console)?;
        if self.check && !change_set.edited_files().is_empty() {
            return Ok(status.max(Status::Faulty));
        }
        Ok(status)
    }

    /// A pipe is read into memory here, because the inputs are analyzed more than once.
    fn input(&self, path: &Path) -> Result<Input> {
        let is_stdin = path == Path::new("-");
        if !is_stdin && (path.is_file() || path.is_dir() || !path.exists()) {
            return Ok(Input::Path(path.to_owned()));
        }

        let name = if is_stdin {
            "<stdin>".into()
        } else {
            path.to_string_lossy()
        };
        if self.write {
            let message = format!("cannot tag {name}: `--write` needs a file, not a pipe");
            return Err(Error::input(message));
        }
        let text = if is_stdin {
            files::read_decoded(io::stdin().lock())
        } else {
            File::open(path).and_then(files::read_decoded)
        };
        let text = text.map_err(|error| Error::input(files::cannot_read(&name, &error)))?;
        Ok(Input::Text {
            name: name.into(),
            text: text.into(),
        })
    }

    /// Refuses a `--variable` that no class has, since a misspelt name would pass for a clean run.
    fn require_variable(&self, lists: &[&[AnalyzedClass]]) -> Result<()> {
        let names = || {
            let classes = lists.iter().copied().flatten();
            classes.flat_map(|analyzed| analyzed.class.variable_names())
        };
        match &self.variable {
            Some(name) if !names().any(|known| known == name) => {
                Err(inputs::not_among("variable", name, names()))
            }
            _ => Ok(()),
        }
    }
}

/// Verifies the planned tags, delivers those that pass, and tells the user about the rest.
pub fn apply(
    change_set: &mut ChangeSet,
    plan: Plan,
    delivery: Delivery,
    class_count: usize,
    console: &mut Console,
) -> Result<()> {
    let tagged = tagging::apply(change_set, plan)?;
    for remark in &tagged.remarks {
        let level = if remark.is_refusal { "warning" } else { "note" };
        console.say(
            level,
            format_args!("{}: {}", remark.location, remark.message),
        );
    }
    file_change::deliver(change_set, delivery, console)?;

    let variables = count(tagged.count, "variable");
    let files = count(change_set.edited_files().len(), "file");
    console.remark(match (tagged.count, delivery) {
        (0, _) => format!("nothing to tag in {}", count(class_count, "ClusterClass")),
        (_, Delivery::Write) => format!("tagged {variables} in {files}"),
        (_, Delivery::PrintDiff) => format!("`--write` would tag {variables} in {files}"),
    });
    Ok(())
}
