//! Turns the problems of many renderings into one finding for each fault of the class.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use rayon::prelude::*;

use super::{DesiredState, Verdict};
use crate::capi::explore::Discovery;
use crate::capi::model::{Class, ClassId, Cluster, builtins};
use crate::capi::rules::coverage::not_checked;
use crate::capi::rules::{RenderFailure, checks, class_findings, describe};
use crate::capi::topology::{Fault, Problem, Values};
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Cause, Diagnostic, Secrets, Severity};
use crate::text::{Location, wording};
use crate::value::{Path, Step};
use crate::yaml;

/// What problems have in common when one edit repairs them all: a patch, and something within it.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Site(usize, String);

impl Site {
    fn cause(&self, class: ClassId) -> Cause {
        Cause(rustc_hash::FxBuildHasher.hash_one((class, self)))
    }
}

impl DesiredState<'_> {
    /// The problems that get a finding. One in doubt does only when it is all that keeps the verdict open.
    fn reported_problems(&self) -> impl Iterator<Item = &Problem> {
        let problems = &self.rendering.problems;
        let is_open = self.verdict == Verdict::Unknown && !self.is_incomplete;
        let doubt = problems
            .iter()
            .find(|problem| is_open && problem.fault.is_fatal());
        problems
            .iter()
            .filter(|problem| !problem.doubtful)
            .chain(doubt)
    }

    /// By which the findings on patches can be traced to this Cluster.
    pub fn causes(&self) -> Vec<(&Problem, Cause)> {
        let Some(analyzed) = self.class else {
            return Vec::new();
        };
        self.reported_problems()
            .map(|problem| {
                (
                    problem,
                    site_of(&analyzed.class, problem).cause(analyzed.id),
                )
            })
            .collect()
    }
}

fn site_of(class: &Class, problem: &Problem) -> Site {
    let site = || format!("{:?} {:?}", problem.operation, problem.within);
    let detail = match (&problem.fault, problem.operation) {
        _ if problem.doubtful => "doubt".to_owned(),
        (
            Fault::Absent {
                cause: Some((_, path)),
                ..
            },
            _,
        ) => {
            // One edit of the schema mends the reads of all patches.
            match path.root() {
                Some(builtins::NAME) => format!("absent {}", path.prefix(3)),
                _ if class.is_optional(&path.prefix(1)) => {
                    return Site(0, format!("absent {}", path.prefix(1)));
                }
                _ => return Site(0, format!("absent {}", path.prefix(2))),
            }
        }
        (Fault::Path(error), Some(operation)) => {
            format!(
                "path {}",
                class.operations[operation].pointer.prefix(error.depth + 1)
            )
        }
        (Fault::Crd(violation), _) => {
            let general = violation.path.iter().map(|step| {
                if step.key().is_some() {
                    step.clone()
                } else {
                    Step::Any
                }
            });
            format!("{} {}", site(), Path(general.collect()))
        }
        (Fault::Hazard(_, it), None) => format!("{} {}", it.path, it.message),
        (Fault::Hazard(_, it), _) => format!("{} {}", site(), it.message),
        (fault, _) => format!("{} {:?}", site(), std::mem::discriminant(fault)),
    };
    Site(problem.patch, detail)
}

/// The problems that given Clusters of one class met.
#[derive(Default)]
pub struct RenderFailures(BTreeMap<Site, Met>);

/// A problem as the first Cluster met it.
struct Met {
    problem: Problem,
    template: usize,
    cluster: String,
    target: String,
    location: Location,
    clusters: usize,
    /// Whether one of them is sure to have this class.
    is_certain: bool,
    secrets: Secrets,
}

impl RenderFailures {
    pub fn record(&mut self, state: &DesiredState, cluster: &Cluster) {
        let Some(AnalyzedClass { class, .. }) = state.class else {
            return;
        };
        let mut own = RenderFailures::default();
        let mut location = None;
        for problem in state.reported_problems() {
            let item = state.rendering.items.get(problem.item);
            own.0.entry(site_of(class, problem)).or_insert_with(|| Met {
                problem: problem.clone(),
                template: item.map_or(0, |item| item.template),
                cluster: cluster.name().to_owned(),
                target: item
                    .map(|item| item.target(class, cluster))
                    .unwrap_or_default(),
                location: location
                    .get_or_insert_with(|| cluster.document.location())
                    .clone(),
                clusters: 1,
                is_certain: !state.is_guess,
                secrets: state.values.secrets(class),
            });
        }
        self.merge(own);
    }

    /// Leaves out the faults of the class that none of the Clusters meets.
    pub fn met_only(self, analyzed: &AnalyzedClass) -> Vec<Diagnostic> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let mut found = class_findings(analyzed).to_vec();
        self.report(analyzed, &[], &mut found);
        found.retain(|finding| finding.detail.affected > 0);
        found
    }

    /// Keeps the Cluster that comes first in the inputs, so that threads do not change the result.
    pub fn merge(&mut self, other: RenderFailures) {
        for (cause, met) in other.0 {
            let merged = match self.0.remove(&cause) {
                Some(known) => {
                    let (clusters, is_certain) = (
                        known.clusters + met.clusters,
                        known.is_certain || met.is_certain,
                    );
                    Met {
                        clusters,
                        is_certain,
                        ..if met.location.order(&known.location).is_lt() {
                            met
                        } else {
                            known
                        }
                    }
                }
                None => met,
            };
            self.0.insert(cause, merged);
        }
    }

    /// Adds one finding for each cause to `found`, unless a finding there has predicted it.
    pub fn report(
        mut self,
        analyzed: &AnalyzedClass,
        discoveries: &[Discovery],
        found: &mut Vec<Diagnostic>,
    ) {
        let class = &analyzed.class;
        let predictions = found.len();
        let mut explored: BTreeMap<Site, Vec<&Discovery>> = BTreeMap::new();
        for discovery in discoveries
            .iter()
            .filter(|it| prediction(class, &it.problem, found).is_none())
        {
            explored
                .entry(site_of(class, &discovery.problem))
                .or_default()
                .push(discovery);
        }
        for (cause, met) in std::mem::take(&mut self.0) {
            let others = wording::count(met.clusters - 1, "other");
            let who = if met.clusters == 1 {
                format!("Cluster `{}`", met.cluster)
            } else {
                format!("Cluster `{}` and {others}", met.cluster)
            };
            let failure = RenderFailure {
                problem: &met.problem,
                template: met.template,
                certain: met.is_certain,
                occasion: format!("for {who}, "),
            };
            let own = if met.problem.doubtful {
                Some(not_checked::in_doubt(class, &failure))
            } else {
                describe(class, &failure)
            };
            let Some(own) = own else { continue };
            let predicted = prediction(class, &met.problem, &found[..predictions])
                .filter(|_| !met.problem.doubtful);
            let position = match predicted {
                Some(position) if found[position].detail.affected > 0 => {
                    found[position]
                        .detail_mut()
                        .causes
                        .push(cause.cause(analyzed.id));
                    continue;
                }
                Some(position) => {
                    let detail = found[position].detail_mut();
                    detail.severity = detail.severity.max(own.severity());
                    detail.message = format!(
                        "{}, which breaks patch `{}` for {who}",
                        detail.message, class.patches[met.problem.patch].name
                    );
                    position
                }
                None => {
                    found.push(with_others(
                        class,
                        own,
                        &explored.remove(&cause).unwrap_or_default(),
                    ));
                    found.len() - 1
                }
            };
            let label = if matches!(met.problem.fault, Fault::External(_)) {
                "this Cluster".to_owned()
            } else {
                format!("on its `{}`", met.target)
            };
            found[position] = found[position].clone().with_label(met.location, label);
            met.secrets.mask(&mut found[position]);
            found[position].detail_mut().affected = met.clusters;
            found[position]
                .detail_mut()
                .causes
                .push(cause.cause(analyzed.id));
        }
        found.par_extend(
            explored
                .par_iter()
                .filter_map(|(_, group)| with_witness(class, group)),
        );
        let defaults = Values::defaults(class).secrets(class);
        found.iter_mut().for_each(|finding| defaults.mask(finding));
    }
}

/// The finding for a cause that only the exploration has met.
fn with_witness(class: &Class, group: &[&Discovery]) -> Option<Diagnostic> {
    // The outermost absent part is the one to mend first.
    let depth = |problem: &Problem| {
        if let Fault::Absent {
            cause: Some((_, path)),
            ..
        } = &problem.fault
        {
            path.len()
        } else {
            0
        }
    };
    let first = group
        .iter()
        .min_by_key(|discovery| (!discovery.always, depth(&discovery.problem)))?;
    let conditions = &first.witness.conditions;
    let occasion = if conditions.is_empty() || first.always {
        String::new()
    } else {
        format!("with {conditions}, ")
    };
    let failure = RenderFailure {
        problem: &first.problem,
        template: first.template,
        certain: first.always,
        occasion,
    };
    let mut finding = describe(class, &failure)?;
    if finding.severity() != Severity::Note {
        finding.detail_mut().witness = Some(yaml::emit::to_string(&first.witness.cluster));
    }
    Some(with_others(class, finding, group))
}

fn with_others(class: &Class, finding: Diagnostic, others: &[&Discovery]) -> Diagnostic {
    let failures = others.iter().map(|it| RenderFailure {
        problem: &it.problem,
        template: it.template,
        certain: false,
        occasion: String::new(),
    });
    failures
        .filter_map(|failure| describe(class, &failure))
        .fold(finding, |finding, other| finding.also_at(other.location))
}

/// The finding that already says why an expression goes wrong at this spot.
fn prediction(class: &Class, problem: &Problem, found: &[Diagnostic]) -> Option<usize> {
    let (expression, span) = problem
        .within
        .map(|(index, span)| (&class.expressions[index], span))?;
    let (span, is_type) = match &problem.fault {
        Fault::Absent {
            cause: Some((read, absent)),
            ..
        } => {
            let read = &expression.reads[*read];
            // An undefined field explains the failure even when its parent is absent too.
            let rest = (absent.len() - 1..read.path.len()).map(|step| read.step_span(step));
            (rest.reduce(crate::text::Span::to)?, false)
        }
        Fault::Absent { .. } | Fault::Template(_) => (span, true),
        _ => return None,
    };
    let location = class.locate_in(expression, span);
    found.iter().position(|finding| {
        checks().any(|check| check.predicts && check.rule.id == finding.rule())
            && (is_type || finding.rule() != "type-mismatch" || finding.is_error())
            && finding.locations().any(|own| own.overlaps(&location))
    })
}
