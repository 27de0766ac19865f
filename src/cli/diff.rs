use std::path::{Path, PathBuf};

use super::inputs::{self, Reading};
use super::patchers::{self, Patchers};
use super::{Console, Status};
use crate::analysis::{self, Edition};
use crate::capi::patcher::Runner;
use crate::error::{Error, Result};
use crate::input::revision::{self, Checkout};
use crate::input::{Input, git};
use crate::report::{self, plan};

/// Say what a change breaks, and which machines it would roll or delete
#[derive(clap::Args)]
#[command(
    override_usage = "varscope diff [OPTIONS] OLD NEW\n       varscope diff [OPTIONS] --base REVISION [PATH]...",
    after_help = "Examples:
  varscope diff --base origin/main
  varscope diff old.yaml new.yaml --with clusters/ --format markdown

Exits 1 if something breaks."
)]
pub struct Arguments {
    /// The file or folder before the change and the one after it, or with --base any that are to be compared
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Compare the work tree with this git revision
    #[arg(long, value_name = "REVISION")]
    base: Option<String>,
    /// More input for both sides, such as Clusters or CRDs
    #[arg(long, value_name = "PATH")]
    with: Vec<PathBuf>,
    /// How to write the result
    #[arg(long, default_value = "text")]
    format: Format,
    /// Exit 1 if machines would be replaced or deleted
    #[arg(long)]
    deny_rolls: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    patchers: Patchers,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// Short enough for a comment on a pull request
    Markdown,
    /// As schemas/diff.json describes it
    Json,
    /// Annotations for GitHub Actions
    Github,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        if self
            .with
            .iter()
            .chain(&self.paths)
            .filter(|path| path.as_os_str() == "-")
            .count()
            > usize::from(self.base.is_none())
            || self.with.iter().any(|path| path.as_os_str() == "-")
        {
            return Err(Error::input(
                "standard input can be only one of the two sides",
            ));
        }
        let (settings, registry) = (self.reading.settings()?, self.patchers.registry()?);
        let (sides, roots, checkout) = match (&self.base, &self.paths[..]) {
            (Some(revision), paths) => {
                let (sides, checkout) = against(revision, paths)?;
                (sides, [String::new(), String::new()], Some(checkout))
            }
            (None, [old, new]) => {
                let root = |path: &PathBuf| path.to_string_lossy().trim_end_matches('/').to_owned();
                (
                    [old, new].map(|path| vec![Input::Path(path.clone())]),
                    [old, new].map(root),
                    None,
                )
            }
            _ => {
                return Err(Error::input(
                    "`diff` needs OLD and NEW, or `--base REVISION`",
                ));
            }
        };
        let [old, new] = sides.map(|mut inputs| {
            inputs.extend(self.with.iter().cloned().map(Input::Path));
            patchers::load(&registry, &inputs, settings.clone())
        });
        let (old, new) = (old?, new?);
        patchers::require_known(&registry, &[&old, &new])?;
        // A broken old file is what a change may be there to repair.
        let old_status =
            Some(inputs::report_loading(&old, console)).filter(|status| *status == Status::Failed);
        let status = inputs::report_loading(&new, console).max(old_status.unwrap_or(Status::Fine));
        if status != Status::Fine {
            return Ok(status);
        }
        if ![&old, &new]
            .iter()
            .any(|side| side.index.streams("Cluster") || !side.others.apis.is_empty())
        {
            inputs::classes(&new, "diff")
                .or_else(|error| inputs::classes(&old, "diff").map_err(|_| error))?;
        }
        let [before, after] = [&old, &new].map(|it| Runner::lenient(&registry, &it.classes));
        let (diff, findings) = analysis::plan(
            Edition {
                analysis: &old,
                patchers: before.patchers(),
                root: &roots[0],
            },
            Edition {
                analysis: &new,
                patchers: after.patchers(),
                root: &roots[1],
            },
            self.base.is_none(),
        );
        drop(checkout);
        Runner::require_comparable(&before, &after)?;
        let broken: Vec<_> = findings
            .diagnostics
            .iter()
            .filter(|it| it.is_error() && analysis::is_on_file(it))
            .cloned()
            .collect();
        console.explain(&broken);
        match self.format {
            Format::Text => console.print(&plan::text(&diff))?,
            Format::Markdown => console.print(&plan::markdown(&diff))?,
            Format::Json => console.write(|out| report::write_json(out, &diff))?,
            Format::Github => {
                let folder = if self.base.is_some() {
                    None
                } else {
                    super::check::within_workspace()
                };
                console.write(|out| {
                    report::github::write(
                        out,
                        &plan::annotations(&diff),
                        &folder.unwrap_or_default(),
                    )
                })?;
                console.remark(plan::headline(&diff));
            }
        }
        let is_faulty =
            diff.breaks || !broken.is_empty() || (self.deny_rolls && diff.replaces_machines());
        // The process ends next, and frees them faster.
        std::mem::forget((diff, findings));
        Ok(if is_faulty {
            Status::Faulty
        } else {
            Status::Fine
        })
    }
}

/// The inputs of a revision and of the work tree, both named from the top of the repository.
fn against(revision: &str, paths: &[PathBuf]) -> Result<([Vec<Input>; 2], Checkout)> {
    let here = [PathBuf::from(".")];
    let whole = |path: &PathBuf| {
        // A path that has been deleted still has a folder around it.
        let absolute = std::path::absolute(path).unwrap_or_default();
        let real = absolute.ancestors().find_map(|above| {
            Some(
                above
                    .canonicalize()
                    .ok()?
                    .join(absolute.strip_prefix(above).ok()?),
            )
        });
        real.unwrap_or(absolute).components().collect::<PathBuf>()
    };
    let paths: Vec<PathBuf> = if paths.is_empty() { &here } else { paths }
        .iter()
        .map(whole)
        .collect();
    let outside = |path: &Path| {
        Error::input(format!(
            "`--base` needs a git repository, and {} is not in one, or not in the same",
            path.display()
        ))
    };
    let top = paths[0]
        .ancestors()
        .find_map(git::top_of)
        .ok_or_else(|| outside(&paths[0]))?;
    let inside = |path: &PathBuf| {
        path.strip_prefix(&top)
            .map(Path::to_owned)
            .map_err(|_| outside(path))
    };
    let paths = paths.iter().map(inside).collect::<Result<Vec<_>>>()?;
    let checkout = revision::check_out(&top, revision, &paths)?;
    let roots = [checkout.folder.path(), &top];
    if let Some(path) = paths
        .iter()
        .find(|path| !roots.iter().any(|root| root.join(path).exists()))
    {
        return Err(Error::input(format!(
            "{} is neither in the work tree nor in `{revision}`",
            path.display()
        )));
    }
    let sides = roots.map(|root| {
        let present = paths.iter().filter(|path| root.join(path).exists());
        present
            .map(|path| Input::Within {
                root: root.to_owned(),
                path: path.clone(),
                home: top.clone(),
            })
            .collect()
    });
    Ok((sides, checkout))
}
