use std::ops::ControlFlow;
use std::path::PathBuf;

use rayon::prelude::*;

use super::file_change::FileChange;
use super::inputs::{self, Configuring};
use super::patchers::PatcherFlags;
use super::{Console, Status};
use crate::analysis::{Analysis, Settings};
use crate::capi::model::Cluster;
use crate::capi::rewrite::tag::{self, Plan};
use crate::capi::usage::AnalyzedClass;
use crate::error::{Error, Result};
use crate::input::{Document, Input};
use crate::text::edit::Edit;
use crate::text::{Source, wording};

/// Tag each variable with the scope that its reads call for
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope tag class.yaml           # show the change as a diff
  varscope tag --write classes/
  varscope tag --check .            # in CI
  varscope tag --write --overwrite --variable proxy class.yaml")]
pub struct Arguments {
    /// Files and folders, or `-` for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Change the files, and print no diff
    #[arg(long)]
    write: bool,
    /// Exit 1 if a file would change
    #[arg(long, conflicts_with = "write")]
    check: bool,
    /// Also replace the tags that differ from the inferred ones
    #[arg(long)]
    overwrite: bool,
    /// Only the variable with this name
    #[arg(long, value_name = "NAME")]
    variable: Option<String>,
    #[command(flatten)]
    configuring: Configuring,
    #[command(flatten)]
    patchers: PatcherFlags,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        // Edits go into the text as it is written, with its placeholders, and never into the output of a build.
        let settings = Settings {
            substitutions: None,
            builds: crate::input::build::Builds::Off,
            ..self.configuring.settings()?
        };
        let inputs: Vec<Input> = self.paths.iter().cloned().map(Input::Path).collect();
        let (analysis, _) = self.patchers.open(&inputs, settings)?;
        let status = inputs::report_loading(&analysis, console);
        if analysis.classes.all.is_empty() && status != Status::Fine {
            return Ok(status);
        }
        let classes = inputs::classes(&analysis, "tag")?;
        let names = || {
            classes
                .iter()
                .flat_map(|analyzed| analyzed.class.variable_names())
        };
        if let Some(name) = self
            .variable
            .as_deref()
            .filter(|name| !names().any(|known| known == *name))
        {
            return Err(inputs::not_among("variable", name, names()));
        }
        let plans: Vec<Plan> = classes
            .par_iter()
            .map(|it| tag::plan(it, self.variable.as_deref(), self.overwrite))
            .collect();
        let has_work = plans.iter().any(|plan| !plan.tagged.is_empty());
        let status = status.max(carry_out(&analysis, &plans, self.write, console)?);
        Ok(status.max(if self.check && has_work {
            Status::Faulty
        } else {
            Status::Fine
        }))
    }
}

/// Writes the edits of one plan for each class, or else prints them as a diff.
pub fn carry_out(
    analysis: &Analysis,
    plans: &[Plan],
    writes: bool,
    console: &mut Console,
) -> Result<Status> {
    let (mut status, mut variables, mut files) = (Status::Fine, 0, 0);
    let strays = new_strays(analysis, plans);
    let planned: Vec<(&Source, &Plan)> = analysis
        .classes
        .all
        .iter()
        .map(|it| &*it.class.document.source)
        .zip(plans)
        .collect();
    for of_one_file in planned.chunk_by(|a, b| a.0.file == b.0.file) {
        let (sources, plans): (Vec<&Source>, Vec<&Plan>) = of_one_file.iter().copied().unzip();
        for remark in plans.iter().flat_map(|plan| &plan.remarks) {
            let level = if remark.is_refusal { "warning" } else { "note" };
            console.say(
                level,
                format_args!("{}: {}", remark.location, remark.message),
            );
        }
        let edits: Vec<Edit> = plans
            .iter()
            .flat_map(|plan| plan.edits.iter().cloned())
            .collect();
        let Some(file) = analysis
            .index
            .file(&sources[0].file)
            .filter(|_| !edits.is_empty())
        else {
            continue;
        };
        let refusal = |cause: &str| Error::input(format!("cannot tag {}: {cause}", file.name));
        let done = match FileChange::new(file, &edits, &sources) {
            Err(cause) => Err(refusal(&cause)),
            Ok(_) if writes && !file.is_on_disk() => {
                Err(refusal("`--write` needs a file, not a pipe"))
            }
            Ok(change) if writes => change.save(),
            Ok(change) => console.print_diff(&change.diff()),
        };
        match done {
            Ok(()) => {
                (variables, files) = (
                    variables + plans.iter().map(|it| it.tagged.len()).sum::<usize>(),
                    files + 1,
                )
            }
            Err(error) => {
                console.say("error", error);
                status = Status::Failed;
            }
        }
    }
    console.flush()?;
    strays
        .iter()
        .for_each(|stray| console.say("warning", stray));
    let done = format!(
        "{} in {}",
        wording::count(variables, "variable"),
        wording::count(files, "file")
    );
    match (variables, writes) {
        (0, _) if status == Status::Failed => {}
        (0, _) => console.remark(format!(
            "nothing to tag in {}",
            wording::count(plans.len(), "ClusterClass")
        )),
        (_, true) => console.remark(format!("tagged {done}")),
        (_, false) => console.remark(format!("`--write` would tag {done}")),
    }
    Ok(status)
}

/// The overrides among the inputs that the new tags put out of scope.
fn new_strays(analysis: &Analysis, plans: &[Plan]) -> Vec<String> {
    let in_cluster = |_: &mut (), document: Document| {
        let cluster = Cluster::read(&document)?;
        let AnalyzedClass { id, class, .. } = analysis.class_of(&cluster)?;
        let mut lines = Vec::new();
        for (group, given) in cluster
            .groups
            .iter()
            .flat_map(|group| group.overrides.iter().map(move |it| (group, it)))
        {
            for (variable, scope) in &plans[id.index()].scopes {
                let variable = &class.variables[*variable];
                let was_allowed = variable
                    .scope
                    .as_ref()
                    .is_none_or(|old| old.allows_override(group.kind, group.class));
                if *variable.name == *given.name
                    && was_allowed
                    && !scope.allows_override(group.kind, group.class)
                {
                    let location = document.locate(given.name_span);
                    lines.push(format!(
                        "{location}: the scope `{scope}` forbids this override of `{}`",
                        given.name
                    ));
                }
            }
        }
        Some(lines)
    };
    let mut strays = Vec::new();
    if plans.iter().any(|plan| !plan.scopes.is_empty()) {
        analysis.index.stream(
            "Cluster",
            || (),
            in_cluster,
            |lines| {
                strays.extend(lines);
                ControlFlow::Continue(())
            },
        );
    }
    strays
}
