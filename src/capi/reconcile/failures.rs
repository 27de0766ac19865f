//! Turns the problems of many renderings into one finding for each mistake in the class.
//!
//! Problems come from the Clusters in the inputs and from the Clusters that `explore` generates.

use std::collections::{BTreeMap, BTreeSet};

use rayon::iter::{IntoParallelRefIterator, ParallelExtend, ParallelIterator};

use super::prediction::find_prediction;
use super::root_cause::RootCause;
use super::state::DesiredState;
use crate::capi::explore::Discovery;
use crate::capi::model::{Class, Cluster};
use crate::capi::rules::coverage::not_checked;
use crate::capi::rules::{self, RenderFailure};
use crate::capi::topology::{Problem, ProblemKind};
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Severity};
use crate::text::{Location, wording};
use crate::yaml;

/// The rendering problems that the Clusters of one class ran into.
#[derive(Default)]
pub struct RenderFailures {
    by_cause: BTreeMap<RootCause, Occurrence>,
    /// The Kubernetes versions of all those Clusters, as far as they are known.
    pub versions: BTreeSet<[u64; 3]>,
}

/// A problem as the first affected Cluster ran into it, with a count of all affected Clusters.
struct Occurrence {
    problem: Problem,
    template: usize,
    cluster_name: String,
    cluster_location: Location,
    /// The template's name within the Cluster, such as `machineDeployment/web/bootstrap`.
    target: String,
    cluster_count: usize,
    /// Whether any of the Clusters surely has this class, which is not so for a guess.
    is_certain: bool,
}

impl DesiredState<'_> {
    /// The findings on the patches that fail for this Cluster, worded as if it were the only one.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn patch_findings(&self, cluster: &Cluster) -> Vec<Diagnostic> {
        let Some(analyzed) = self.class else {
            return Vec::new();
        };
        let mut failures = RenderFailures::default();
        failures.record(self, cluster);
        self.options
            .apply_suppressions(failures.into_affecting_findings(analyzed))
    }
}

impl RenderFailures {
    /// Adds the problems of one Cluster.
    pub fn record(&mut self, state: &DesiredState, cluster: &Cluster) {
        let Some(AnalyzedClass { class, .. }) = state.class else {
            return;
        };

        self.versions.extend(cluster.kubernetes_version());

        // A Cluster counts once for each cause, however many of its templates are affected.
        let mut of_cluster = RenderFailures::default();
        let mut location = None;
        for problem in state.reported_problems() {
            let item = state.rendering.items.get(problem.item);
            let entry = of_cluster.by_cause.entry(RootCause::of(class, problem));
            entry.or_insert_with(|| Occurrence {
                problem: problem.clone(),
                template: item.map_or(0, |item| item.template),
                cluster_name: cluster.name().to_owned(),
                cluster_location: location
                    .get_or_insert_with(|| cluster.document.location())
                    .clone(),
                target: item
                    .map(|item| item.target(class, cluster))
                    .unwrap_or_default(),

                cluster_count: 1,
                is_certain: !state.is_guess,
            });
        }
        self.merge(of_cluster);
    }

    /// Adds the problems of other Clusters of the same class.
    pub fn merge(&mut self, other: RenderFailures) {
        self.versions.extend(other.versions);
        for (cause, mut occurrence) in other.by_cause {
            if let Some(known) = self.by_cause.remove(&cause) {
                occurrence = known.merge(occurrence);
            }
            self.by_cause.insert(cause, occurrence);
        }
    }

    /// The findings on the class that affect at least one of the recorded Clusters.
    pub fn into_affecting_findings(self, analyzed: &AnalyzedClass) -> Vec<Diagnostic> {
        if self.by_cause.is_empty() {
            return Vec::new();
        }
        let mut findings = rules::class_findings(analyzed).to_vec();
        self.report(analyzed, &[], &mut findings);
        findings.retain(|finding| finding.detail.affected > 0);
        findings
    }

    /// Adds one finding for each root cause, or extends the one in `findings` that predicted it.
    pub fn report(
        self,
        analyzed: &AnalyzedClass,
        discoveries: &[Discovery],
        findings: &mut Vec<Diagnostic>,
    ) {
        let class = &analyzed.class;
        let static_count = findings.len();

        let mut explored: BTreeMap<RootCause, Vec<&Discovery>> = BTreeMap::new();
        for discovery in discoveries {
            if find_prediction(class, &discovery.problem, findings).is_none() {
                let cause = RootCause::of(class, &discovery.problem);
                explored.entry(cause).or_default().push(discovery);
            }
        }

        for (cause, occurrence) in self.by_cause {
            let Some(described) = occurrence.describe(class) else {
                continue;
            };
            let mut prediction = None;
            if !occurrence.problem.is_uncertain {
                prediction = find_prediction(class, &occurrence.problem, &findings[..static_count]);
            }

            let position = prediction.unwrap_or(findings.len());
            if prediction.is_none() {
                let discoveries = explored.remove(&cause).unwrap_or_default();
                let finding = with_other_sites(class, described, &discoveries);
                findings.push(occurrence.with_cluster(finding));
            } else if findings[position].detail.affected == 0 {
                let finding =
                    occurrence.confirm(class, findings[position].clone(), described.severity());
                findings[position] = occurrence.with_cluster(finding);
            }
            findings[position]
                .detail_mut()
                .causes
                .push(cause.id(analyzed.id));
        }

        // No Cluster in the inputs ran into the remaining causes.
        findings.par_extend(
            explored
                .par_iter()
                .filter_map(|(_, discoveries)| describe_discoveries(class, discoveries)),
        );
    }
}

impl Occurrence {
    /// Keeps the Cluster that comes first in the inputs, so that threads do not change the result.
    fn merge(self, other: Occurrence) -> Occurrence {
        let cluster_count = self.cluster_count + other.cluster_count;
        let is_certain = self.is_certain || other.is_certain;
        let other_is_first = other
            .cluster_location
            .compare_position(&self.cluster_location)
            .is_lt();
        let first = if other_is_first { other } else { self };
        Occurrence {
            cluster_count,
            is_certain,
            ..first
        }
    }

    /// Names the affected Clusters, as in "Cluster `web` and 2 others".
    fn affected_clusters(&self) -> String {
        if self.cluster_count == 1 {
            return format!("Cluster `{}`", self.cluster_name);
        }
        let others = wording::count(self.cluster_count - 1, "other");
        format!("Cluster `{}` and {others}", self.cluster_name)
    }

    fn describe(&self, class: &Class) -> Option<Diagnostic> {
        let failure = RenderFailure {
            problem: &self.problem,
            template: self.template,
            is_certain: self.is_certain,
            prefix: format!("for {}, ", self.affected_clusters()),
        };
        if self.problem.is_uncertain {
            Some(not_checked::uncertain_failure(class, &failure))
        } else {
            rules::describe(class, &failure)
        }
    }

    /// Extends a static finding to say that it breaks these Clusters, with at least `severity`.
    fn confirm(&self, class: &Class, mut prediction: Diagnostic, severity: Severity) -> Diagnostic {
        let patch = &class.patches[self.problem.patch].name;
        let clusters = self.affected_clusters();

        let detail = prediction.detail_mut();
        detail.severity = detail.severity.max(severity);
        detail.message += &format!(", which breaks patch `{patch}` for {clusters}");
        prediction
    }

    /// Adds a label on the first affected Cluster, and the number of affected Clusters.
    fn with_cluster(self, finding: Diagnostic) -> Diagnostic {
        let label = match self.problem.kind {
            ProblemKind::External(_) => "this Cluster".to_owned(),
            _ => format!("on its `{}`", self.target),
        };
        let mut finding = finding.with_label(self.cluster_location, label);
        finding.detail_mut().affected = self.cluster_count;
        finding
    }
}

/// The finding, with a witness, for a cause that only generated Clusters ran into.
fn describe_discoveries(class: &Class, discoveries: &[&Discovery]) -> Option<Diagnostic> {
    // Prefer a problem that every Cluster has, and then the outermost absent value, which is the
    // one to fix first.
    let absent_depth = |problem: &Problem| problem.kind.absent_path().map_or(0, |path| path.len());
    let best = discoveries.iter().min_by_key(|discovery| {
        (
            !discovery.is_unconditional,
            absent_depth(&discovery.problem),
        )
    })?;

    let conditions = &best.witness.conditions;
    let prefix = if conditions.is_empty() || best.is_unconditional {
        String::new()
    } else {
        format!("with {conditions}, ")
    };
    let failure = RenderFailure {
        problem: &best.problem,
        template: best.template,
        is_certain: best.is_unconditional,
        prefix,
    };

    let mut finding = rules::describe(class, &failure)?;
    if finding.severity() != Severity::Note {
        finding.detail_mut().witness = Some(yaml::emit::to_string(&best.witness.cluster));
    }
    Some(with_other_sites(class, finding, discoveries))
}

/// Adds a label for each other location at which the exploration found the same cause.
fn with_other_sites(
    class: &Class,
    mut finding: Diagnostic,
    discoveries: &[&Discovery],
) -> Diagnostic {
    for discovery in discoveries {
        let failure = RenderFailure {
            problem: &discovery.problem,
            template: discovery.template,
            is_certain: false,
            prefix: String::new(),
        };
        if let Some(other) = rules::describe(class, &failure) {
            finding = finding.also_at(other.location);
        }
    }
    finding
}
