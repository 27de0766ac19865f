//! Says what a management cluster does with a Cluster: which class it finds, whether it admits the Cluster, and what
//! the patches make of each template. Every command gets this from here.

mod failures;
mod state;

use rustc_hash::FxHashMap;

pub use failures::RenderFailures;
pub use state::{DesiredState, Verdict};

use super::Classes;
use super::model::{ClassId, Cluster};

use super::rules::coverage::class_missing;
use super::rules::{self, ClusterUnderCheck};
use super::topology::{Engine, Fault, Patchers, Topology, Values};
use super::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Extent, Severity, Sieve};
use crate::schema::ViolationKind;
use crate::value::placeholder;

/// A Cluster is tried against no more namesakes than this.
const MAX_NAMESAKES: usize = 16;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// A refusal that the user has ignored or lowered stops nothing.
    pub sieve: &'a dyn Sieve,
    pub patchers: Option<&'a dyn Patchers>,
    /// Whether a result is used again when its inputs are the same. The output does not depend on it.
    pub reuses: bool,
    /// Whether each template comes with a log of what was written to it.
    pub traces: bool,
    /// Stops before the patch with this number, as the controller is when it calls that patch's extension.
    pub before_patch: Option<usize>,
}

impl<'a> Options<'a> {
    pub fn new(sieve: &'a dyn Sieve) -> Options<'a> {
        Options {
            sieve,
            patchers: None,
            reuses: true,
            traces: false,
            before_patch: None,
        }
    }
}

/// Serves one thread.
pub struct Reconciler<'a> {
    classes: &'a Classes,
    options: Options<'a>,
    engines: FxHashMap<ClassId, Engine<'a>>,
}

/// How the search for a Cluster's class ended.
struct Choice<'a> {
    class: Option<&'a AnalyzedClass>,
    is_guess: bool,
    /// Why there is no class, or why it may be the wrong one.
    doubt: Option<Diagnostic>,
}

impl<'a> Reconciler<'a> {
    pub fn new(classes: &'a Classes, options: Options<'a>) -> Reconciler<'a> {
        Reconciler {
            classes,
            options,
            engines: FxHashMap::default(),
        }
    }

    pub fn reconcile(&mut self, cluster: &Cluster) -> DesiredState<'a> {
        let Choice {
            class,
            is_guess,
            doubt,
        } = self.choose(cluster);
        let mut state = match class {
            Some(analyzed) => self.under(analyzed, cluster, is_guess, self.options.patchers),
            None => {
                let mut found = Vec::new();
                rules::check_written(cluster.written(), &mut found);
                DesiredState::without_class(self.sifted(found), self.options.sieve)
            }
        };
        if let Some(doubt) = doubt {
            state.extent = Extent::Partial;
            state.findings.extend(self.options.sieve.sift(doubt));
        }
        state
    }

    /// The class that [`Reconciler::reconcile`] would use.
    pub fn class_of(&mut self, cluster: &Cluster) -> Option<&'a AnalyzedClass> {
        self.choose(cluster).class
    }

    fn choose(&mut self, cluster: &Cluster) -> Choice<'a> {
        let candidates = self.classes.candidates(cluster);
        let (namesakes, is_guess) = (&candidates.classes[..], candidates.is_guess);
        let mut is_ambiguous = !is_guess && namesakes.len() > 1;
        let class = match namesakes {
            [only] => Some(*only),
            _ if namesakes.len() > MAX_NAMESAKES => None,
            _ => {
                let tried: Vec<_> = namesakes
                    .iter()
                    .map(|it| (self.under(it, cluster, false, None).misfit(), *it))
                    .collect();
                // Classes that a placeholder names get any name, so the Cluster goes with the one that admits it.
                let admitting = tried.iter().filter(|(misfit, _)| misfit.refusals == 0);
                match admitting.collect::<Vec<_>>()[..] {
                    [&(_, only)] if is_ambiguous && placeholder::occurs_in(cluster.class_name) => {
                        is_ambiguous = false;
                        Some(only)
                    }
                    _ => {
                        let best = tried.into_iter().min_by_key(|(misfit, _)| *misfit);
                        // Of several guesses, one that refuses the Cluster is more likely the wrong class than a fault.
                        best.filter(|(misfit, _)| !is_guess || misfit.refusals == 0)
                            .map(|(_, analyzed)| analyzed)
                    }
                }
            }
        };
        let doubt = match class {
            Some(analyzed) if is_guess => Some(class_missing::guessed(cluster, &analyzed.class)),
            _ if is_ambiguous => Some(class_missing::ambiguous(cluster, namesakes, class)),
            // A Cluster that names no class has an error, which says enough.
            None if cluster.class_name.is_empty() && cluster.hidden.is_empty() => None,
            None => Some(class_missing::missing(cluster, self.classes)),
            Some(_) => None,
        };
        Choice {
            class,
            is_guess,
            doubt,
        }
    }

    /// Reconciles a Cluster whose class is known.
    pub fn with_class(
        &mut self,
        analyzed: &'a AnalyzedClass,
        cluster: &Cluster,
    ) -> DesiredState<'a> {
        self.under(analyzed, cluster, false, self.options.patchers)
    }

    /// The same for a Cluster that the server has defaulted and named earlier.
    pub fn as_stored(
        &mut self,
        analyzed: &'a AnalyzedClass,
        cluster: &Cluster,
        values: Values,
    ) -> DesiredState<'a> {
        self.with_values(analyzed, cluster, values, false, self.options.patchers)
    }

    fn under(
        &mut self,
        analyzed: &'a AnalyzedClass,
        cluster: &Cluster,
        is_guess: bool,
        patchers: Option<&dyn Patchers>,
    ) -> DesiredState<'a> {
        self.with_values(
            analyzed,
            cluster,
            Values::of(&analyzed.class, cluster),
            is_guess,
            patchers,
        )
    }

    fn with_values(
        &mut self,
        analyzed: &'a AnalyzedClass,
        cluster: &Cluster,
        values: Values,
        is_guess: bool,
        patchers: Option<&dyn Patchers>,
    ) -> DesiredState<'a> {
        let (class, options) = (&analyzed.class, self.options);
        let mut found = Vec::new();
        let subject = ClusterUnderCheck {
            class,
            usage: &analyzed.usage,
            cluster,
            values: &values,
        };
        rules::checks()
            .filter_map(|check| check.on_cluster)
            .for_each(|hook| hook(&subject, &mut found));
        if is_guess {
            found
                .iter_mut()
                .filter(|it| it.is_error())
                .for_each(|it| it.detail_mut().severity = Severity::Warning);
        }
        rules::check_written(cluster.written(), &mut found);
        let mut extent = Extent::of(&found);
        let mut findings = self.sifted(found);
        if !findings.is_empty() {
            let secrets = values.secrets(class);
            findings
                .iter_mut()
                .for_each(|finding| secrets.mask(finding));
        }

        let is_refused = findings.iter().any(rules::is_refusal);
        let mut rendering = Default::default();
        if !is_refused {
            let engine = self.engines.entry(analyzed.id).or_insert_with(|| {
                let engine = Engine::new(class, options.reuses);
                if options.traces {
                    engine.logging()
                } else {
                    engine
                }
            });
            let topology = Topology {
                class,
                cluster,
                values: &values,
            };
            rendering = match options.before_patch {
                Some(end) => engine.render_before(topology, patchers, end),
                None => engine.render(topology, patchers),
            };
            // The values that are out of sight may be just what a patch lacks.
            rendering
                .problems
                .iter_mut()
                .for_each(|problem| problem.doubtful |= cluster.incomplete);
        }

        let mut late = Vec::new();
        rules::checks()
            .filter_map(|check| check.on_rendered)
            .for_each(|hook| hook(&subject, &rendering, &mut late));
        let late = self.sifted(late);
        let fails_late = late.iter().any(Diagnostic::is_error);
        findings.extend(late);
        let stops = |is_doubtful| {
            rendering
                .problems
                .iter()
                .any(|it| it.fault.is_fatal() && it.doubtful == is_doubtful)
        };
        let verdict = match (is_refused, fails_late || stops(false), stops(true)) {
            (true, ..) => Verdict::Refused,
            (_, true, _) => Verdict::Fails,
            (.., true) => Verdict::Unknown,
            _ => Verdict::Reconciles,
        };
        let places = || {
            values
                .groups
                .iter()
                .filter_map(|group| group.place)
                .chain([super::model::Class::INFRASTRUCTURE])
        };
        let lacks_template = places()
            .flat_map(|it| class.places[it].templates.clone())
            .any(|it| class.templates[it].stored.is_none());
        let lacks_patcher = class
            .unserved_patches(|name| patchers.is_some_and(|it| it.serves(name)))
            .next()
            .is_some();
        let has_stand_in = rendering
            .problems
            .iter()
            .any(|problem| match &problem.fault {
                Fault::Crd(violation) => violation.kind == ViolationKind::NotChecked,
                fault => matches!(fault, Fault::StandIn(_)),
            });
        if verdict == Verdict::Unknown
            || lacks_template
            || lacks_patcher
            || has_stand_in
            || class.incomplete
        {
            extent = Extent::Partial;
        }
        DesiredState {
            class: Some(analyzed),
            is_guess,
            verdict,
            findings,
            extent,
            values,
            rendering,
            is_incomplete: cluster.incomplete,
            sieve: options.sieve,
        }
    }

    fn sifted(&self, found: Vec<Diagnostic>) -> Vec<Diagnostic> {
        found
            .into_iter()
            .filter_map(|finding| self.options.sieve.sift(finding))
            .collect()
    }
}
