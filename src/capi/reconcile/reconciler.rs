//! Takes a Cluster through the steps of a management cluster: find the class, admit, render.

use rustc_hash::FxHashMap;

use super::options::Options;
use super::state::{DesiredState, Verdict};
use crate::capi::Classes;
use crate::capi::model::{Class, ClassId, Cluster};
use crate::capi::rules::coverage::class_missing;
use crate::capi::rules::{self, ClusterContext};
use crate::capi::topology::{Engine, Item, ProblemKind, Rendering, Topology, Values};
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Extent, Severity};
use crate::schema::ViolationKind;
use crate::value::TextMode;

/// A Cluster is tried against at most this many classes with the same name.
const MAX_CANDIDATES: usize = 16;

/// Reconciles Clusters one after another. Each thread has its own, since it holds caches.
pub struct Reconciler<'a> {
    classes: &'a Classes,
    options: Options<'a>,
    engines: FxHashMap<(ClassId, TextMode), Engine<'a>>,
}

/// The class that a Cluster is checked against.
#[derive(Clone, Copy)]
struct ClassMatch<'a> {
    analyzed: &'a AnalyzedClass,
    /// Whether the names are equal only for some values of a placeholder.
    is_guess: bool,
}

impl<'a> ClassMatch<'a> {
    fn exact(analyzed: &'a AnalyzedClass) -> ClassMatch<'a> {
        ClassMatch {
            analyzed,
            is_guess: false,
        }
    }
}

/// The result of the search for a Cluster's class.
struct ClassSearch<'a> {
    found: Option<ClassMatch<'a>>,
    /// The finding that says why there is no class, or why it may be the wrong one.
    caveat: Option<Diagnostic>,
}

/// How badly a Cluster fits a class. Less is better, comparing the fields in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Misfit {
    has_error: bool,
    refusals: usize,
    errors: usize,
    findings: usize,
}

impl Misfit {
    fn of(state: &DesiredState) -> Misfit {
        let findings = || state.findings.iter();
        let problems = state.rendering.problems.iter();
        let errors = findings().filter(|finding| finding.is_error()).count()
            + problems.filter(|problem| !problem.is_uncertain).count();
        Misfit {
            has_error: errors > 0,
            refusals: findings()
                .filter(|finding| rules::is_admission_error(finding))
                .count(),
            errors,
            findings: state.findings.len(),
        }
    }
}

/// A class that a Cluster was tried against.
struct Trial<'a> {
    analyzed: &'a AnalyzedClass,
    misfit: Misfit,
}

impl Trial<'_> {
    fn is_admitted(&self) -> bool {
        self.misfit.refusals == 0
    }
}

impl<'a> Reconciler<'a> {
    pub fn new(classes: &'a Classes, options: Options<'a>) -> Reconciler<'a> {
        Reconciler {
            classes,
            options,
            engines: FxHashMap::default(),
        }
    }

    /// Finds a Cluster's class, and reconciles the Cluster with it.
    pub fn reconcile(&mut self, cluster: &Cluster) -> DesiredState<'a> {
        let search = self.find_class(cluster);
        let mut state = match search.found {
            Some(found) => {
                let values = Values::of(&found.analyzed.class, cluster);
                self.run(found, cluster, values, self.options)
            }
            None => self.without_class(cluster),
        };

        if let Some(caveat) = search.caveat {
            state.add_findings(vec![caveat]);
        }
        state
    }

    /// The class that [`Reconciler::reconcile`] would use.
    pub fn class_of(&mut self, cluster: &Cluster) -> Option<&'a AnalyzedClass> {
        Some(self.find_class(cluster).found?.analyzed)
    }

    /// Reconciles a Cluster with a given class.
    pub fn reconcile_with_class(
        &mut self,
        analyzed: &'a AnalyzedClass,
        cluster: &Cluster,
    ) -> DesiredState<'a> {
        self.reconcile_stored(analyzed, cluster, Values::of(&analyzed.class, cluster))
    }

    /// Reconciles a Cluster with a given class, and with the defaults and object names that the
    /// server gave it earlier.
    pub fn reconcile_stored(
        &mut self,
        analyzed: &'a AnalyzedClass,
        cluster: &Cluster,
        values: Values,
    ) -> DesiredState<'a> {
        self.run(ClassMatch::exact(analyzed), cluster, values, self.options)
    }

    fn find_class(&mut self, cluster: &Cluster) -> ClassSearch<'a> {
        let candidates = self.classes.candidates(cluster);
        let is_guess = candidates.is_guess;
        let mut is_ambiguous = !is_guess && candidates.classes.len() > 1;

        let chosen = match candidates.classes[..] {
            [only] => Some(only),
            _ if candidates.classes.len() > MAX_CANDIDATES => None,
            _ => {
                let mut trials = self.try_classes(&candidates.classes, cluster);
                // Classes that a placeholder names can get any name, so the Cluster belongs to the
                // only one that admits it.
                let admitting = trials.iter().filter(|trial| trial.is_admitted()).count();
                if is_ambiguous
                    && admitting == 1
                    && cluster.text_mode().has_placeholder(cluster.class_name)
                {
                    is_ambiguous = false;
                    trials.retain(Trial::is_admitted);
                }

                // If a guessed class rejects the Cluster, the guess is more likely to be wrong
                // than the Cluster.
                let best = trials.iter().min_by_key(|trial| trial.misfit);
                best.filter(|trial| !is_guess || trial.is_admitted())
                    .map(|trial| trial.analyzed)
            }
        };

        let caveat = match chosen {
            Some(analyzed) if is_guess => Some(class_missing::guessed(cluster, &analyzed.class)),
            _ if is_ambiguous => Some(class_missing::ambiguous(
                cluster,
                &candidates.classes,
                chosen,
            )),
            Some(_) => None,
            // A Cluster that names no class already has an error for that.
            None if cluster.class_name.is_empty() && cluster.opaque_placeholders.is_empty() => None,
            None => Some(class_missing::missing(cluster, self.classes)),
        };
        ClassSearch {
            found: chosen.map(|analyzed| ClassMatch { analyzed, is_guess }),
            caveat,
        }
    }

    /// Reconciles a Cluster with each class, without running any external patcher.
    fn try_classes(&mut self, classes: &[&'a AnalyzedClass], cluster: &Cluster) -> Vec<Trial<'a>> {
        let options = Options {
            patchers: None,
            ..self.options
        };
        let mut trials = Vec::new();
        for &analyzed in classes {
            let values = Values::of(&analyzed.class, cluster);
            let state = self.run(ClassMatch::exact(analyzed), cluster, values, options);
            trials.push(Trial {
                analyzed,
                misfit: Misfit::of(&state),
            });
        }
        trials
    }

    /// Checks what can be checked without a class.
    fn without_class(&self, cluster: &Cluster) -> DesiredState<'a> {
        cluster.validate_for(self.classes.release);
        let mut findings = Vec::new();
        rules::check_written(cluster.validated(), &mut findings);

        let mut state = DesiredState::new(self.options);
        state.extent = Extent::Partial;
        if state
            .add_findings(findings)
            .iter()
            .any(rules::is_admission_error)
        {
            state.verdict = Verdict::Rejected;
        }
        state
    }

    /// Admits a Cluster and, unless it is rejected, renders its templates.
    fn run(
        &mut self,
        found: ClassMatch<'a>,
        cluster: &Cluster,
        values: Values,
        options: Options<'a>,
    ) -> DesiredState<'a> {
        let analyzed = found.analyzed;
        let class = &analyzed.class;
        cluster.validate_for(class.release);
        let context = ClusterContext {
            class,
            usage: &analyzed.usage,
            cluster,
            values: &values,
        };
        let mut state = DesiredState {
            class: Some(analyzed),
            is_guess: found.is_guess,
            is_incomplete: cluster.is_incomplete,
            ..DesiredState::new(options)
        };

        values.add_passwords(class, cluster.text_mode(), options.suppressions.secrets());
        let findings = state.add_findings(admission_findings(&context, found));
        if findings.iter().any(rules::is_admission_error) {
            state.verdict = Verdict::Rejected;
        } else {
            state.rendering = self.render(analyzed, cluster, &values, options);
            let findings = rules::rendered_findings(&context, &state.rendering);
            state.verdict = if state
                .add_findings(findings)
                .iter()
                .any(Diagnostic::is_error)
            {
                Verdict::Fails
            } else {
                verdict_of(&state.rendering)
            };
        }

        state.values = values;
        if has_gap(class, &state) {
            state.extent = Extent::Partial;
        }
        state
    }

    fn render(
        &mut self,
        analyzed: &'a AnalyzedClass,
        cluster: &Cluster,
        values: &Values,
        options: Options<'a>,
    ) -> Rendering {
        let class = &analyzed.class;
        let text_mode = cluster.text_mode();
        let engine = self
            .engines
            .entry((analyzed.id, text_mode))
            .or_insert_with(|| {
                let engine = Engine::new(class, text_mode, options.use_cache)
                    .with_secrets(options.suppressions.secrets());
                if options.record_trace {
                    engine.with_write_log()
                } else {
                    engine
                }
            });

        let topology = Topology {
            class,
            cluster,
            values,
        };
        let mut rendering = match options.before_patch {
            Some(end) => engine.render_before(topology, options.patchers, end),
            None => engine.render(topology, options.patchers),
        };

        Item::drop_problems_after_failure(class, &rendering.items, &mut rendering.problems);

        // The part of the Cluster that could not be read may hold just what a patch lacks.
        if cluster.is_incomplete {
            for problem in &mut rendering.problems {
                problem.is_uncertain = true;
            }
        }
        rendering
    }
}

/// The findings on a Cluster that need no rendering.
fn admission_findings(context: &ClusterContext, found: ClassMatch) -> Vec<Diagnostic> {
    let mut findings = rules::cluster_findings(context);
    if found.is_guess {
        for finding in &mut findings {
            if finding.is_error() {
                finding.detail_mut().severity = Severity::Warning;
            }
        }
    }

    // These do not depend on the class, so they stay errors even if it is a guess.
    rules::check_written(context.cluster.validated(), &mut findings);
    findings
}

/// The verdict for an admitted Cluster, from the problems that stop the controller.
fn verdict_of(rendering: &Rendering) -> Verdict {
    let mut verdict = Verdict::Reconciles;
    for problem in &rendering.problems {
        if !problem.kind.is_fatal() {
            continue;
        }
        if !problem.is_uncertain {
            return Verdict::Fails;
        }
        verdict = Verdict::Unknown;
    }
    verdict
}

/// Whether something kept a Cluster from being rendered as the controller would render it.
fn has_gap(class: &Class, state: &DesiredState) -> bool {
    let group_places = state.values.groups.iter().filter_map(|group| group.place);
    let lacks_template_or_schema = group_places
        .chain([Class::INFRASTRUCTURE])
        .flat_map(|place| &class.templates[class.places[place].templates.clone()])
        .any(|template| match &template.stored {
            Some(stored) => stored.has_unknown_kind,
            None => true,
        });
    let lacks_patcher = class
        .patches_without_patcher(|name| state.options.has_patcher(name))
        .next()
        .is_some();
    let has_unchecked_value = state
        .rendering
        .problems
        .iter()
        .any(|problem| match &problem.kind {
            ProblemKind::Crd(violation) => violation.kind == ViolationKind::NotChecked,
            ProblemKind::Nondeterministic(_) => true,
            _ => false,
        });

    state.verdict == Verdict::Unknown
        || class.is_incomplete
        || lacks_template_or_schema
        || lacks_patcher
        || has_unchecked_value
}
