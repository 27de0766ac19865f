//! `varscope filter`: narrows one request, for a ClusterClass patch or a Composition step.

use std::io;

use super::inputs::{self, Inputs};
use super::{Console, Status};
use crate::analysis::Analysis;
use crate::capi::patcher::filter::{self, FilterPolicy, OutOfScopeOverride, Request};
use crate::crossplane::filter::{Pipelines, Trimmed};
use crate::error::{Error, Result};
use crate::input::files;

/// Filter a request on standard input down to what an external patch or pipeline step may see
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("reader").required(true)))]
#[command(after_help = "Examples:
  varscope filter --patch network class.yaml < request.json > filtered.json
  varscope filter --step render composition.yaml < request.json > filtered.json")]
pub struct Arguments {
    /// The external patch of a ClusterClass that the request is for
    #[arg(long, value_name = "NAME", group = "reader")]
    patch: Option<String>,
    /// The step of a Crossplane Composition that the request is for
    #[arg(long, value_name = "NAME", group = "reader")]
    step: Option<String>,
    /// Drop an override that is out of scope, instead of rejecting the request
    #[arg(long, conflicts_with = "step")]
    drop_out_of_scope: bool,
    #[command(flatten)]
    inputs: Inputs,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        if self.inputs.paths.iter().any(|path| path.as_os_str() == "-") {
            let definition = match self.step {
                Some(_) => "Composition",
                None => "class",
            };
            return Err(Error::input(format!(
                "the request is read from standard input, so pass the {definition} as a file"
            )));
        }

        // A file that cannot be read may hold tags, so nothing is filtered without it.
        let (analysis, status) = self.inputs.open(console)?;
        if status != Status::Fine {
            return Err(Error::input(
                "the request was not filtered, because an input could not be read",
            ));
        }

        // clap requires exactly one of the two flags.
        if let Some(step) = &self.step {
            filter_for_step(step, &analysis, console)?;
        } else if let Some(patch) = &self.patch {
            self.filter_for_patch(patch, &analysis, console)?;
        }
        Ok(Status::Fine)
    }

    fn filter_for_patch(
        &self,
        patch: &str,
        analysis: &Analysis,
        console: &mut Console,
    ) -> Result<()> {
        // Inputs without a class are an error before the command waits for the request.
        inputs::classes(analysis, "filter --patch")?;
        let text = read_request()?;
        let mut request = Request::parse(&text)?;

        let analyzed = filter::class_for(&analysis.classes, patch, &request)?;
        let policy = FilterPolicy::for_patch(analyzed, patch)?;
        let dropped = policy.apply(&mut request)?;
        if !self.drop_out_of_scope {
            filter::require_in_scope(&dropped)?;
        }

        warn_about_dropped(&dropped, console);
        // Each gets a line of its own, because a list of many names would be cut short.
        for name in policy.variables_with_unknown_tags(&request) {
            let message = format!(
                "`{name}` passes unfiltered, because the class does not show its tags; an \
                 extension's tags need `status.variables` or `--variables`"
            );
            console.say("warning", message);
        }
        console.write(|out| writeln!(out, "{request}"))
    }
}

/// Prints a warning for each override that `--drop-out-of-scope` has dropped.
pub(super) fn warn_about_dropped(dropped: &[OutOfScopeOverride], console: &mut Console) {
    for description in dropped {
        console.say(
            "warning",
            format_args!("dropped an override: {description}"),
        );
    }
}

fn filter_for_step(step: &str, analysis: &Analysis, console: &mut Console) -> Result<()> {
    let pipelines = Pipelines::new(&analysis.index);
    if pipelines.step_names().next().is_none() {
        return Err(Error::input(
            "`filter --step` applies to a Composition in Pipeline mode, and the inputs have none",
        ));
    }
    if !pipelines.step_names().any(|name| name == step) {
        return Err(inputs::not_among("step", step, pipelines.step_names()));
    }

    let text = read_request()?;
    let json = match pipelines.trim(step, &text)? {
        Trimmed::Json(json) => json,
        Trimmed::Opaque => {
            console.say(
                "note",
                format_args!("the step `{step}` may read any field, so the request is unchanged"),
            );
            text
        }
    };

    let json = json.trim_start_matches('\u{feff}').trim_end();
    console.write(|out| writeln!(out, "{json}"))
}

fn read_request() -> Result<String> {
    let text = files::read_decoded(io::stdin().lock());
    text.map_err(|error| Error::input(files::cannot_read("the request", &error)))
}
