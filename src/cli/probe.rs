use std::collections::BTreeMap;

use super::inputs::{self, Inputs};
use super::patchers::{self, PatcherFlags};
use super::{Console, Status};
use crate::analysis::{Analysis, Settings};
use crate::capi::generate::starter;
use crate::capi::model::Patch;
use crate::capi::patcher::PatcherRunner;
use crate::capi::patcher::probe::{Probe, ProbeError, ProbeReport};
use crate::capi::rewrite::tag::{self, Plan};
use crate::capi::usage::AnalyzedClass;
use crate::error::{Error, Result};
use crate::input::{Document, Input};
use crate::report;

/// Observe which variables an external patcher uses on which place
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope probe --patcher 'network=python3 patcher.py' class.yaml cluster.yaml

It changes one value at a time and compares the answers. That is observation, not proof.
Exits 1 if it sees a use outside a declared scope.")]
pub struct Arguments {
    /// How to write the result
    #[arg(long, default_value = "text")]
    format: Format,
    /// Only the Cluster with this name
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// Give each untagged variable the suggested tags, where every place and every patcher was probed
    #[arg(long)]
    write: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    patchers: PatcherFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let (analysis, registry) = self
            .patchers
            .open(&self.inputs.list(), self.inputs.reading.settings()?)?;
        let is_served =
            |patch: &Patch| patch.calls_generate_patches() && registry.get(&patch.name).is_some();
        let is_probed = |analyzed: &AnalyzedClass| analyzed.class.patches.iter().any(is_served);
        let given =
            patchers::collect_clusters(&analysis, self.cluster.as_deref(), is_probed, console)?;
        let (runner, mut report) = (
            PatcherRunner::lenient(&registry, &analysis.classes),
            ProbeReport::default(),
        );
        let mut probed = Vec::new();
        let classes = inputs::classes(&analysis, "probe")?.iter().enumerate();
        for (index, analyzed) in classes.filter(|(_, analyzed)| is_probed(analyzed)) {
            let mut clusters: Vec<Document> = given
                .iter()
                .filter(|it| it.0 == index)
                .map(|it| it.1.clone())
                .collect();
            match (clusters.is_empty(), &self.cluster) {
                (true, Some(_)) => continue,
                (true, None) => clusters = made_up(&analysis, analyzed),
                _ => {}
            }
            match (Probe {
                analyzed,
                registry: &registry,
                runner: &runner,
                suppressions: &analysis.suppressions(),
            })
            .run(&clusters)
            {
                Ok(class) => {
                    probed.push(index);
                    report.classes.push(class);
                }
                Err(ProbeError::Patcher(error)) => return Err(error),
                Err(ProbeError::InvalidCluster(findings)) => {
                    console.explain(&findings);
                    return Ok(Status::Faulty);
                }
            }
        }
        if report.classes.is_empty() {
            return Err(Error::input(
                "nothing to probe; give `--patcher` for a patch with a GeneratePatches extension",
            ));
        }
        console.write(|out| match self.format {
            Format::Text => report.write_text(out),
            Format::Json => report::write_json(out, &report),
        })?;
        let status = if report.breaks_a_scope() {
            Status::Faulty
        } else {
            Status::Fine
        };
        if !self.write {
            return Ok(status);
        }
        // Edits go into the text as it is written, with its placeholders.
        let settings = Settings {
            substitutions: None,
            ..analysis.settings.clone()
        };
        let written = patchers::load(&registry, &self.inputs.list(), settings)?;
        let mut plans: Vec<Plan> = written
            .classes
            .all
            .iter()
            .map(|_| Plan::default())
            .collect();
        for (index, seen) in probed.into_iter().zip(&report.classes) {
            let Some(analyzed) = written.classes.all.get(index).filter(|it| is_probed(it)) else {
                continue;
            };
            if !seen.unprobed.is_empty()
                || analyzed
                    .class
                    .patches
                    .iter()
                    .any(|patch| patch.calls_generate_patches() && !is_served(patch))
            {
                console.say(
                    "warning",
                    format_args!(
                        "class `{}` gets no tags, since not all of it was probed",
                        seen.name
                    ),
                );
                continue;
            }
            let suggested = seen.variables.iter().filter_map(|it| {
                Some((analyzed.class.variable_id(&it.name)?, it.suggested.clone()))
            });
            plans[index] = tag::plan_for(
                analyzed,
                suggested.collect::<BTreeMap<_, _>>().into_iter(),
                false,
            );
        }
        Ok(status.max(super::tag::carry_out(&written, &plans, true, console)?))
    }
}

/// The Cluster that `init-cluster` prints, which has a group of every worker class.
fn made_up(analysis: &Analysis, analyzed: &AnalyzedClass) -> Vec<Document> {
    let input = Input::Text {
        name: "<init-cluster>".into(),
        text: starter::cluster(analyzed, "made-up").into(),
    };
    Analysis::read(&[input], &analysis.settings)
        .collect("Cluster", |_| true)
        .0
}
