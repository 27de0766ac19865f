use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use super::inputs::{self, Inputs};
use super::patchers::Patchers;
use super::{Console, Status};
use crate::analysis::Job;
use crate::capi::check::{Observer, Reach};
use crate::capi::model::Cluster;
use crate::capi::patcher::Runner;
use crate::capi::reconcile::{DesiredState, Verdict};
use crate::capi::rules;
use crate::capi::topology::{objects, trace};
use crate::error::{Error, Result};
use crate::finding::{Diagnostic, Severity};
use crate::report::rendered::{Rendered, Target, Targets};
use crate::text::wording;

/// Print each Cluster's templates as the controller would patch them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope render class.yaml cluster.yaml
  varscope render --cluster store-1 --target machineDeployment/web --trace .")]
pub struct Arguments {
    /// How to write the templates
    #[arg(long, default_value = "yaml")]
    format: Format,
    /// Only the Cluster with this name
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// Only this target, such as `controlPlane/infrastructure`, or all under it, such as `machineDeployment/web`
    #[arg(long)]
    target: Option<String>,
    /// Print all that the controller creates, as the server stores it, instead of the patched templates
    #[arg(long)]
    objects: bool,
    /// Say which patches were off, which patch wrote each changed field, and from which values
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    patchers: Patchers,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Yaml,
    Json,
}

struct Renderer<'a> {
    arguments: &'a Arguments,
    /// Names that were passed over, to suggest when nothing is left.
    other_clusters: Mutex<BTreeSet<String>>,
}

/// What comes of one Cluster.
enum Outcome {
    Text {
        text: String,
        omissions: Vec<String>,
    },
    /// It has only these targets, none of which is wanted.
    OtherTargets(Vec<String>),
    Stopped {
        cluster: String,
        class_refusals: Vec<Diagnostic>,
    },
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let (analysis, registry) = self
            .patchers
            .open(&self.inputs.list(), self.inputs.reading.settings()?)?;
        inputs::say_remarks(&analysis, console);
        if let Err(error) = inputs::classes(&analysis, "render") {
            inputs::report_loading(&analysis, console);
            return Err(error);
        }
        let runner = Runner::strict(&registry, &analysis.classes);
        let job = Job {
            patchers: runner.patchers(),
            reach: Reach::Clusters,
            traces: self.trace,
            clusters: None,
        };
        let renderer = Renderer {
            arguments: &self,
            other_clusters: Mutex::default(),
        };
        let (opening, between, closing) = if self.format == Format::Json {
            ("{\"clusters\": [\n", ",\n", "\n]}\n")
        } else {
            ("", "", "")
        };

        let (mut printed, mut written) = (0, Ok(()));
        let (mut stopped, mut refusals, mut other_targets) =
            (Vec::new(), Vec::new(), BTreeSet::new());
        let mut findings = analysis.findings_with(job, &renderer, |outcome| {
            match outcome {
                Outcome::Text { text, omissions } => {
                    omissions
                        .iter()
                        .for_each(|omission| console.note_once(omission));
                    let before = if printed == 0 { opening } else { between };
                    written = console.print(before).and_then(|()| console.print(&text));
                    printed += 1;
                }
                Outcome::OtherTargets(targets) => other_targets.extend(targets),
                Outcome::Stopped {
                    cluster,
                    class_refusals,
                } => {
                    stopped.push(cluster);
                    refusals.extend(class_refusals);
                }
            }
            if written.is_err() || console.is_closed() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        written?;
        if printed > 0 {
            console.print(closing)?;
        }
        console.flush()?;

        findings.diagnostics.retain(concerns_rendering);
        analysis.mask(&mut refusals);
        findings.diagnostics.append(&mut refusals);
        findings.put_in_order();
        // A patch that writes garbage is an error, but stops no Cluster.
        let is_broken = findings.coverage.none > 0 && findings.count(Severity::Error) > 0;
        let status = match inputs::report(&findings, console) {
            Status::Faulty if !is_broken => Status::Fine,
            status => status,
        };
        if !stopped.is_empty() {
            let clusters = if stopped.len() == 1 {
                "Cluster"
            } else {
                "the Clusters"
            };
            console.say(
                "error",
                format_args!("did not render {clusters} {}", wording::list(stopped)),
            );
            return Ok(status.max(Status::Faulty));
        }
        if printed == 0 && status == Status::Fine {
            let other_clusters = renderer
                .other_clusters
                .into_inner()
                .unwrap_or_else(PoisonError::into_inner);
            return Err(self.why_nothing(&other_clusters, &other_targets));
        }
        Ok(status)
    }

    fn why_nothing(
        &self,
        other_clusters: &BTreeSet<String>,
        other_targets: &BTreeSet<String>,
    ) -> Error {
        match (&self.cluster, &self.target) {
            (_, Some(target)) if !other_targets.is_empty() => {
                inputs::not_among("target", target, other_targets.iter().map(String::as_str))
            }
            (Some(name), _) if !other_clusters.is_empty() => {
                inputs::not_among("Cluster", name, other_clusters.iter().map(String::as_str))
            }
            _ => Error::input(
                "found no Cluster to render; pass it together with its class and the class's templates",
            ),
        }
    }
}

/// Scopes and advice are for `check` to tell.
fn concerns_rendering(finding: &Diagnostic) -> bool {
    let is_about_cluster =
        rules::checks().any(|check| check.rule.id == finding.rule() && check.on_cluster.is_some());
    !is_about_cluster
        || finding.detail.affected > 0
        || finding.detail.is_gap
        || rules::is_refusal(finding)
}

impl Observer for Renderer<'_> {
    type Output = Outcome;

    fn wants(&self, cluster: &Cluster) -> bool {
        let is_wanted = self
            .arguments
            .cluster
            .as_ref()
            .is_none_or(|name| name == cluster.name());
        if !is_wanted {
            self.other_clusters
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(cluster.name().to_owned());
        }
        is_wanted
    }

    fn observe(&self, cluster: &Cluster, state: &DesiredState) -> Option<Outcome> {
        let Arguments {
            target: wanted,
            trace: traces,
            format,
            ..
        } = self.arguments;
        let class_refusals = state.class_refusals();
        if state.verdict != Verdict::NoClass
            && (state.verdict != Verdict::Reconciles || !class_refusals.is_empty())
        {
            return Some(Outcome::Stopped {
                cluster: cluster.name().to_owned(),
                class_refusals,
            });
        }
        let topology = state.topology(cluster)?;
        let (mut targets, mut others) = (Vec::new(), Vec::new());
        let items = &state.rendering.items;
        let all: Vec<_> = match self.arguments.objects {
            true => objects::build(topology, items)
                .into_iter()
                .map(|it| (it.target, it.item.map(|at| &items[at]), it.value))
                .collect(),
            false => items
                .iter()
                .map(|it| {
                    (
                        it.target(topology.class, cluster),
                        Some(it),
                        it.object.clone().unwrap_or_default(),
                    )
                })
                .collect(),
        };
        for (target, item, object) in all {
            if wanted
                .as_ref()
                .is_some_and(|wanted| !format!("{target}/").starts_with(&format!("{wanted}/")))
            {
                others.push(target);
                continue;
            }
            let traced = item.filter(|_| *traces);
            let (trace, off) = traced
                .map(|item| {
                    (
                        trace::changes(topology, item),
                        trace::switched_off(topology, item),
                    )
                })
                .unzip();
            targets.push(Target {
                target,
                object,
                trace,
                off,
            });
        }
        if targets.is_empty() {
            return Some(Outcome::OtherTargets(others));
        }
        let targets = if self.arguments.objects {
            Targets::Objects(targets)
        } else {
            Targets::Templates(targets)
        };
        let rendered = Rendered {
            name: cluster.name(),
            namespace: cluster.document.namespace(),
            targets,
        };
        let text = if *format == Format::Json {
            rendered.to_json()
        } else {
            rendered.to_yaml()
        };
        Some(Outcome::Text {
            text,
            omissions: state.omissions(),
        })
    }
}
