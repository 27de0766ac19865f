//! The `render` command, which prints each Cluster's patched templates.
//!
//! Worker threads format each Cluster in `renderer`. The main thread prints the results in order as
//! they arrive, so a fleet is never held in memory.

mod printer;
mod renderer;

use std::collections::BTreeSet;
use std::sync::Mutex;

use self::printer::Printer;
use self::renderer::{Format, Renderer};
use super::inputs::{self, Inputs};
use super::patchers::PatcherFlags;
use super::{Console, Status};
use crate::analysis::{Findings, Job};
use crate::capi::check::CheckMode;
use crate::capi::patcher::PatcherRunner;
use crate::capi::rules;
use crate::error::{Error, Result};
use crate::finding::{Diagnostic, Severity};
use crate::text::wording;

/// Print each Cluster's templates as the controller would patch them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope render class.yaml cluster.yaml
  varscope render --cluster store-1 --target machineDeployment/web --trace .")]
pub struct Arguments {
    /// The output format
    #[arg(long, default_value = "yaml")]
    format: Format,
    /// Render only the Cluster with this name
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// Render only this target, such as `controlPlane/infrastructure`, or the targets under a
    /// prefix, such as `machineDeployment/web`
    #[arg(long)]
    target: Option<String>,
    /// Print the objects that the controller creates, as the API server stores them, instead of
    /// the patched templates
    #[arg(long)]
    objects: bool,
    /// Show disabled patches, and the patch and variables behind each changed field
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    patchers: PatcherFlags,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let settings = self.inputs.reading.settings()?;
        let (analysis, registry) = self.patchers.open(&self.inputs.list(), settings)?;
        inputs::say_remarks(&analysis, console);
        if let Err(error) = inputs::classes(&analysis, "render") {
            // A file that could not be read is the likely reason why there is no class.
            inputs::report_loading(&analysis, console);
            return Err(error);
        }

        let runner = PatcherRunner::strict(&registry, &analysis.classes);
        let job = Job {
            patchers: runner.patchers(),
            mode: CheckMode::Clusters,
            record_trace: self.trace,
            clusters: None,
        };
        let renderer = self.renderer();
        let mut printer = Printer::new(console, self.format);
        let mut findings = analysis.findings_with(job, &renderer, |outcome| printer.add(outcome));
        let mut summary = printer.finish()?;

        findings.diagnostics.retain(concerns_rendering);
        findings.diagnostics.append(&mut summary.class_errors);
        findings.put_in_order();
        let status = report_findings(&findings, console);

        if !summary.failed_clusters.is_empty() {
            report_failed_clusters(&summary.failed_clusters, console);
            return Ok(status.max(Status::Faulty));
        }
        if summary.printed_clusters == 0 && status == Status::Fine {
            let skipped_clusters = renderer.into_skipped_clusters();
            return Err(self.nothing_rendered(&skipped_clusters, &summary.skipped_targets));
        }
        Ok(status)
    }

    fn renderer(&self) -> Renderer<'_> {
        Renderer {
            format: self.format,
            cluster: self.cluster.as_deref(),
            target: self.target.as_deref(),
            build_objects: self.objects,
            trace: self.trace,
            skipped_clusters: Mutex::default(),
        }
    }

    /// Explains an empty result: `--target` or `--cluster` matched nothing, or there is no Cluster.
    fn nothing_rendered(
        &self,
        skipped_clusters: &BTreeSet<String>,
        skipped_targets: &BTreeSet<String>,
    ) -> Error {
        if let Some(target) = &self.target
            && !skipped_targets.is_empty()
        {
            return inputs::not_among("target", target, skipped_targets.iter().map(String::as_str));
        }
        if let Some(name) = &self.cluster
            && !skipped_clusters.is_empty()
        {
            return inputs::not_among("Cluster", name, skipped_clusters.iter().map(String::as_str));
        }
        Error::input(
            "found no Cluster to render; pass a Cluster with its class and the class's templates",
        )
    }
}

/// Whether a finding explains the output. Scopes and advice on Clusters are left to `check`.
fn concerns_rendering(finding: &Diagnostic) -> bool {
    let is_about_cluster =
        rules::checks().any(|check| check.rule.id == finding.rule() && check.on_cluster.is_some());
    !is_about_cluster
        || finding.detail.affected > 0
        || finding.detail.is_gap
        || rules::is_admission_error(finding)
}

/// Prints the findings, and returns the exit status that they call for.
fn report_findings(findings: &Findings, console: &mut Console) -> Status {
    let status = inputs::report(findings, console);

    // An error fails the command only if something could not be processed at all. A patch that
    // writes a wrong value is an error, but its Cluster is still rendered.
    let is_incomplete = findings.coverage.none > 0 && findings.count(Severity::Error) > 0;
    if status == Status::Faulty && !is_incomplete {
        return Status::Fine;
    }
    status
}

fn report_failed_clusters(names: &[String], console: &mut Console) {
    let noun = if names.len() == 1 {
        "Cluster"
    } else {
        "the Clusters"
    };
    console.say(
        "error",
        format!("did not render {noun} {}", wording::list(names)),
    );
}
