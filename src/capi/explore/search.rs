//! Runs the scenarios, and turns each new problem into a discovery with a minimal witness.

use std::hash::Hash;
use std::mem::{self, Discriminant};

use rustc_hash::FxHashSet;

use super::candidate::Candidate;
use super::explorer::{Explorer, Observation};
use super::generator::Generator;
use super::scenarios::Scenario;
use super::slices::Slice;
use super::witness::Witness;
use super::{plausible, scenarios};
use crate::capi::model::{Class, OperationId, VariableId};
use crate::capi::topology::{Problem, ProblemKind};
use crate::finding::Secrets;
use crate::schema::sample;
use crate::text::Span;
use crate::value::{Path, Pointer};

/// A candidate with more values than this is first cut down to the variables near the problem.
const MAX_VALUES_TO_SHRINK_SINGLY: usize = 8;

/// The result of exploring a class.
#[derive(Default)]
pub struct Exploration {
    pub discoveries: Vec<Discovery>,
    /// Whether the budget ran out before all scenarios were tried.
    pub cut_short: bool,
    /// The patches that no scenario enabled.
    pub never_enabled: Vec<usize>,
}

/// A problem that a generated Cluster ran into.
pub struct Discovery {
    pub problem: Problem,
    pub template: usize,
    pub witness: Witness,
    /// Whether the problem occurs whatever the values are.
    pub is_unconditional: bool,
}

/// What two problems must share to count as the same: their position and their kind.
#[derive(PartialEq, Eq, Hash)]
struct ProblemKey {
    operation: Option<OperationId>,
    within: Option<(usize, Span)>,
    kind: Discriminant<ProblemKind>,
    invalid_field: Option<Path>,
    overwritten: Option<OperationId>,
}

impl ProblemKey {
    fn of(problem: &Problem) -> ProblemKey {
        let mut key = ProblemKey {
            operation: problem.operation,
            within: problem.expression_span,
            kind: mem::discriminant(&problem.kind),
            invalid_field: None,
            overwritten: None,
        };
        match &problem.kind {
            ProblemKind::Crd(violation) => key.invalid_field = Some(violation.path.clone()),
            ProblemKind::Overwrites { earlier } => key.overwritten = *earlier,
            _ => {}
        }
        key
    }
}

/// Explores a class. The result is the same on every run and machine.
pub fn explore(class: &Class, secrets: &Secrets) -> Exploration {
    if class.operations.is_empty() {
        return Exploration::default();
    }

    let generator = Generator::new(class);
    let (by_variable, by_read) = rayon::join(
        || Search::run(&generator, secrets, scenarios::by_variable(&generator)),
        || Search::run(&generator, secrets, scenarios::by_read(&generator)),
    );
    let cut_short = by_variable.cut_short || by_read.cut_short;
    let explorers = [by_variable.explorer, by_read.explorer];

    let mut discoveries = by_variable.discoveries;
    for discovery in by_read.discoveries {
        if !by_variable
            .found
            .contains(&ProblemKey::of(&discovery.problem))
        {
            discoveries.push(discovery);
        }
    }
    for discovery in &mut discoveries {
        if cut_short || may_succeed(class, discovery, &explorers) {
            discovery.is_unconditional = false;
        }
    }

    let mut never_enabled = Vec::new();
    for (index, patch) in class.patches.iter().enumerate() {
        let selects_template = patch
            .operations_by_template
            .iter()
            .any(|operations| !operations.is_empty());
        let was_enabled = explorers.iter().any(|explorer| explorer.was_enabled(index));
        if selects_template && !was_enabled && !cut_short {
            never_enabled.push(index);
        }
    }
    Exploration {
        discoveries,
        cut_short,
        never_enabled,
    }
}

/// Whether the expression or operation of a discovery may work for other Clusters.
fn may_succeed(class: &Class, discovery: &Discovery, explorers: &[Explorer]) -> bool {
    let problem = &discovery.problem;
    if let Some((expression, _)) = problem.expression_span {
        return explorers
            .iter()
            .any(|explorer| explorer.has_evaluated(expression));
    }
    let (ProblemKind::Path(error), Some(operation)) = (&problem.kind, problem.operation) else {
        return false;
    };

    let missing = class.operations[operation].pointer.prefix(error.depth + 1);
    let stored = class.templates[discovery.template].stored.as_ref();
    stored.is_none_or(|stored| stored.may_have_default_at(&missing))
        || may_be_written_earlier(class, discovery.template, operation, &missing)
        || explorers
            .iter()
            .any(|explorer| explorer.has_applied(operation))
}

/// Whether, for some values, an earlier operation decides differently if `missing` exists. The
/// scenarios may not have tried those values.
fn may_be_written_earlier(
    class: &Class,
    template: usize,
    operation: OperationId,
    missing: &Pointer,
) -> bool {
    let own_patch = class.operations[operation].patch;
    class
        .operations_on(template)
        .take_while(|&earlier| earlier < operation)
        .map(|earlier| &class.operations[earlier])
        .filter(|earlier| earlier.pointer.len() <= missing.len())
        .filter(|earlier| earlier.pointer.overlaps(missing))
        .any(|earlier| {
            let is_conditional =
                earlier.patch != own_patch && class.patches[earlier.patch].enabled_if.is_some();
            is_conditional || earlier.expression().is_some()
        })
}

/// One pass over a list of scenarios, on one thread.
struct Search<'a> {
    generator: &'a Generator<'a>,
    explorer: Explorer<'a>,
    discoveries: Vec<Discovery>,
    /// The keys of the problems in `discoveries`.
    found: FxHashSet<ProblemKey>,
    cut_short: bool,
}

impl<'a> Search<'a> {
    fn run(
        generator: &'a Generator<'a>,
        secrets: &'a Secrets,
        scenarios: impl Iterator<Item = Scenario>,
    ) -> Search<'a> {
        let mut search = Search {
            generator,
            explorer: Explorer::new(generator, secrets),
            discoveries: Vec::new(),
            found: FxHashSet::default(),
            cut_short: false,
        };

        let mut tried = FxHashSet::default();
        let mut previous: Option<Scenario> = None;
        let mut slice = Slice::default();
        for scenario in scenarios {
            if !tried.insert(scenario.clone()) {
                continue;
            }
            if !search.explorer.has_budget() {
                search.cut_short = true;
                break;
            }

            // Consecutive scenarios often differ only in their values, and so share a slice.
            if !previous.is_some_and(|previous| previous.affects_same_operations(&scenario)) {
                slice = search.explorer.slice_for(&scenario);
            }
            for observation in search.explorer.render(&scenario.candidate, &slice, None) {
                search.record(&scenario.candidate, observation);
            }
            previous = Some(scenario);
        }
        search
    }

    /// Keeps a problem if it is new, is the class's mistake, and has a valid witness.
    fn record(&mut self, candidate: &Candidate, observation: Observation) {
        let class = self.generator.class;
        let key = ProblemKey::of(&observation.problem);
        if self.found.contains(&key) || !plausible::is_worth_reporting(class, &observation) {
            return;
        }
        let is_unconditional = plausible::needs_no_particular_value(class, &observation);
        let Observation {
            problem, template, ..
        } = observation;
        let Some(smallest) = self.shrink(candidate, &problem, template) else {
            return;
        };

        self.found.insert(key);
        self.discoveries.push(Discovery {
            witness: Witness::of_problem(self.generator, &smallest, &problem, template),
            is_unconditional,
            problem,
            template,
        });
    }

    /// The smallest valid candidate that still shows a problem, found by dropping each change that
    /// the problem does not need.
    fn shrink(
        &mut self,
        candidate: &Candidate,
        problem: &Problem,
        template: usize,
    ) -> Option<Candidate> {
        let explorer = &mut self.explorer;
        let slice = explorer.slice_around(problem);
        let key = ProblemKey::of(problem);
        let shows_problem = |explorer: &mut Explorer, candidate: &Candidate| {
            if !explorer.has_budget() {
                return false;
            }
            let observations = explorer.render(candidate, &slice, Some(template));
            observations
                .iter()
                .any(|observation| ProblemKey::of(&observation.problem) == key)
        };

        let mut smallest = candidate.clone();
        if smallest.values.len() > MAX_VALUES_TO_SHRINK_SINGLY {
            let mut related = smallest.clone();
            related
                .values
                .retain(|variable, _| slice.variables.contains(variable));
            if shows_problem(explorer, &related) {
                smallest = related;
            }
        }

        let variables: Vec<VariableId> = smallest.values.keys().copied().collect();
        for variable in variables {
            for simpler in self.generator.simplifications(&smallest, variable) {
                if shows_problem(explorer, &simpler) {
                    smallest = simpler;
                    break;
                }
            }
        }

        if !smallest.builtin_settings.is_empty() {
            let mut without_settings = smallest.clone();
            without_settings.builtin_settings.clear();
            if shows_problem(explorer, &without_settings) {
                smallest = without_settings;
            }
        }

        if self.generator.is_valid(&smallest) {
            return Some(smallest);
        }
        explorer.spend(sample::MAX_TRIES * smallest.values.len());
        if !explorer.has_budget() {
            return None;
        }
        let repaired = self.generator.repaired(&smallest)?;
        shows_problem(explorer, &repaired).then_some(repaired)
    }
}
