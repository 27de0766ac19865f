//! `varscope probe`: finds out by experiment which variables an external patcher uses.

use super::file_change::{self, Delivery};
use super::inputs::{self, Inputs};
use super::patchers::{self, PatcherFlags};
use super::{Console, Status, tag};
use crate::analysis::change_set::{ChangeSet, Checker, real_path};
use crate::analysis::{Analysis, Settings};
use crate::capi::generate::starter;
use crate::capi::model::Patch;
use crate::capi::patcher::probe::{ClassReport, Probe, ProbeError, ProbeReport};
use crate::capi::patcher::{PatcherRegistry, PatcherRunner};
use crate::capi::rewrite::tag::{ExistingTags, Plan, TagRequest};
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
    /// The output format
    #[arg(long, default_value = "text")]
    format: Format,
    /// Probe only with the Cluster of this name
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// Add the suggested tags to untagged variables, if every place and patcher was probed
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

/// The result of probing all classes.
#[derive(Default)]
struct Probed<'a> {
    report: ProbeReport,
    /// The class that each entry of the report is about.
    classes: Vec<&'a AnalyzedClass>,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        if self.write {
            file_change::require_files(&self.inputs.paths, "--write")?;
        }
        let settings = self.inputs.reading.settings()?;
        let (analysis, registry) = self.patchers.open(&self.inputs.list(), settings)?;
        let Some(probed) = self.probe(&analysis, &registry, console)? else {
            return Ok(Status::Faulty);
        };
        if probed.classes.is_empty() {
            return Err(Error::input(
                "nothing to probe; give `--patcher` for a patch with a GeneratePatches extension",
            ));
        }

        console.write(|out| match self.format {
            Format::Text => probed.report.write_text(out),
            Format::Json => report::write_json(out, &probed.report),
        })?;
        if self.write {
            let checker = Checker {
                inputs: self.inputs.list(),
                settings: Settings {
                    baseline: None,
                    ..analysis.settings.clone()
                },
                patchers: &registry,
            };
            write_tags(checker, &probed, console)?;
        }

        if probed.report.breaks_a_scope() {
            return Ok(Status::Faulty);
        }
        Ok(Status::Fine)
    }

    /// Probes each class that has a patcher. Returns `None` after it has shown the errors that keep
    /// a class from being rendered.
    fn probe<'a>(
        &self,
        analysis: &'a Analysis,
        registry: &PatcherRegistry,
        console: &mut Console,
    ) -> Result<Option<Probed<'a>>> {
        let has_patcher = |analyzed: &AnalyzedClass| {
            let mut patches = analyzed.class.patches.iter();
            patches.any(|patch| is_served(patch, registry))
        };
        let given =
            patchers::collect_clusters(analysis, self.cluster.as_deref(), has_patcher, console)?;
        let runner = PatcherRunner::lenient(registry, &analysis.classes);

        let mut probed = Probed::default();
        let classes = inputs::classes(analysis, "probe")?.iter();
        for analyzed in classes.filter(|analyzed| has_patcher(analyzed)) {
            let own = given
                .iter()
                .filter(|(class, _)| *class == analyzed.id.index());
            let mut clusters: Vec<Document> = own.map(|(_, cluster)| cluster.clone()).collect();
            if clusters.is_empty() && self.cluster.is_some() {
                continue;
            } else if clusters.is_empty() {
                clusters = generated_cluster(analysis, analyzed);
            }

            let probe = Probe {
                analyzed,
                registry,
                runner: &runner,
                suppressions: &analysis.suppressions(),
            };
            match probe.run(&clusters) {
                Ok(observed) => {
                    probed.report.classes.push(observed);
                    probed.classes.push(analyzed);
                }
                Err(ProbeError::Patcher(error)) => return Err(error),
                Err(ProbeError::InvalidCluster(findings)) => {
                    console.explain(&findings);
                    return Ok(None);
                }
            }
        }
        Ok(Some(probed))
    }
}

fn is_served(patch: &Patch, registry: &PatcherRegistry) -> bool {
    patch.calls_generate_patches() && registry.get(&patch.name).is_some()
}

/// The Cluster that `init-cluster` prints, which has a group of every worker class.
fn generated_cluster(analysis: &Analysis, analyzed: &AnalyzedClass) -> Vec<Document> {
    let input = Input::Text {
        name: "<init-cluster>".into(),
        text: starter::cluster(analyzed, "generated").into(),
    };
    let index = Analysis::read(&[input], &analysis.settings);
    let (clusters, _) = index.collect("Cluster", |_| true);
    clusters
}

/// The tags that the reports on all builds of a class suggest.
fn agreed_tags(analyzed: &AnalyzedClass, reports: Vec<&ClassReport>) -> Vec<TagRequest> {
    let Some(first) = reports.first() else {
        return Vec::new();
    };
    let mut requests = Vec::new();
    for observed in &first.variables {
        let Some(variable) = analyzed.class.variable_id(&observed.name) else {
            continue;
        };
        // Where the builds of a class disagree, no tag is known to fit them all.
        let is_agreed = reports
            .iter()
            .flat_map(|report| &report.variables)
            .filter(|other| other.name == observed.name)
            .all(|other| other.suggested == observed.suggested);
        let tags = if is_agreed {
            observed.suggested.clone()
        } else {
            None
        };
        requests.push(TagRequest { variable, tags });
    }
    requests
}

/// Gives untagged variables the tags that the report suggests.
fn write_tags(checker: Checker, probed: &Probed, console: &mut Console) -> Result<()> {
    let written = checker.as_written().analyze()?;
    let mut plan = Plan::default();
    for analyzed in &written.classes.all {
        // Each build of a class is probed by itself, and its name leads back to the same line.
        let location = analyzed.class.document.location();
        let file = real_path(&location.file);
        let is_same_class = |other: &AnalyzedClass| {
            let own = other.class.document.location();
            own.line == location.line && real_path(&own.file) == file
        };
        let reports = probed.classes.iter().zip(&probed.report.classes);
        let reports: Vec<_> = reports.filter(|(other, _)| is_same_class(other)).collect();
        if reports.is_empty() {
            continue;
        }

        let is_complete = reports.iter().all(|(other, report)| {
            let mut external = other
                .class
                .patches
                .iter()
                .filter(|patch| patch.calls_generate_patches());
            report.unprobed.is_empty() && external.all(|patch| is_served(patch, checker.patchers))
        });
        if !is_complete {
            let name = analyzed.class.name();
            let message = format!("class `{name}` gets no tags, because not all of it was probed");
            console.say("warning", message);
            continue;
        }

        let requests = agreed_tags(
            analyzed,
            reports.iter().map(|(_, report)| *report).collect(),
        );
        plan.add_class(analyzed, requests, ExistingTags::Keep);
    }

    let mut change_set = ChangeSet::new(checker)?;
    tag::apply(
        &mut change_set,
        plan,
        Delivery::Write,
        written.classes.all.len(),
        console,
    )
}
