//! Decides on which places each read of an expression can change the result.
//!
//! A patch can select many places and still use a variable on only some of them, as in
//! `{{ if .builtin.controlPlane }}{{ .zone }}{{ end }}`. So a template is analyzed for each place,
//! with what that place fixes, and the sources that this finds are matched with its reads.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::place_data::PlaceData;
use crate::capi::model::{Class, Expression, ExpressionKind, PlaceId, VariableId, builtins};
use crate::lang::gotemplate::flow::influence::{
    self, Confidence, Influence, Purpose, Source, Truth,
};
use crate::lang::{Read, Use};
use crate::text::Span;
use crate::value::Path;

/// If matching the sources of one name with its reads takes more comparisons than this, all of
/// those reads count.
const MAX_COMPARISONS: usize = 4096;

/// Whether a read has an effect on a place. The variants are ordered from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reachability {
    Unreachable,
    /// The analysis cannot decide.
    Undecided,
    /// It has one always, or for some values of the variables.
    Reachable,
}

impl From<Confidence> for Reachability {
    fn from(confidence: Confidence) -> Reachability {
        match confidence {
            Confidence::Possible => Reachability::Undecided,
            Confidence::Certain => Reachability::Reachable,
        }
    }
}

/// A read of a variable that none of the reads of the expression names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ImpliedRead {
    pub variable: VariableId,
    /// Where the key is written that turns out to be its name, as in `pick . "zone"`.
    pub named_at: Option<Span>,
    /// Otherwise, the position of the read that includes the variable, such as `toJson .`.
    pub unnamed_read: Option<usize>,
}

/// What the reads of one expression do on each place that its selectors match.
pub struct ExpressionReach {
    outcomes: FxHashMap<PlaceId, Rc<Outcome>>,
    implied_reads: BTreeSet<ImpliedRead>,
}

impl ExpressionReach {
    pub fn new(class: &Class, expression: &Expression, places: &[PlaceId]) -> ExpressionReach {
        let differs_by_place = expression.inputs.iter().any(differs_between_places);
        let mut reach = ExpressionReach {
            outcomes: FxHashMap::default(),
            implied_reads: BTreeSet::new(),
        };

        let mut shared: Option<Rc<Outcome>> = None;
        for &place in places {
            let outcome = shared.clone().unwrap_or_else(|| {
                let outcome = Outcome::new(class, expression, place);
                reach.implied_reads.extend(outcome.implied.keys());
                Rc::new(outcome)
            });
            // Finding that a template is too complex is slow, so it is done only once.
            if !differs_by_place || !outcome.is_analyzed {
                shared = Some(outcome.clone());
            }
            reach.outcomes.insert(place, outcome);
        }
        reach
    }

    /// Returns the reachability of the read at this position in the expression's reads.
    pub fn of_read(&self, position: usize, place: PlaceId) -> Reachability {
        let outcome = self.outcomes.get(&place);
        outcome.map_or(Reachability::Unreachable, |outcome| outcome.reads[position])
    }

    pub fn implied_reads(&self) -> impl Iterator<Item = ImpliedRead> {
        self.implied_reads.iter().copied()
    }

    pub fn of_implied(&self, read: ImpliedRead, place: PlaceId) -> Reachability {
        let outcome = self.outcomes.get(&place);
        let found = outcome.and_then(|outcome| outcome.implied.get(&read));
        found.copied().unwrap_or(Reachability::Unreachable)
    }

    /// For an `enabledIf`, returns whether the operations of its patch can run on a place.
    pub fn enables_patch(&self, place: PlaceId) -> Reachability {
        match self.outcomes.get(&place).map(|outcome| outcome.truth) {
            Some(Truth::Always | Truth::Sometimes) => Reachability::Reachable,
            Some(Truth::Undecided) => Reachability::Undecided,
            Some(Truth::Never) | None => Reachability::Unreachable,
        }
    }
}

/// Whether a path leads to, or may include, a part of `builtin` that only some places have.
fn differs_between_places(path: &Path) -> bool {
    let may_be_all_of_builtin =
        path.len() < 2 && path.first_key().is_none_or(|name| name == builtins::NAME);
    may_be_all_of_builtin || builtins::required_place_kind(path).is_some()
}

/// What the reads of an expression do on one place.
struct Outcome {
    /// One entry for each read of the expression.
    reads: Vec<Reachability>,
    implied: BTreeMap<ImpliedRead, Reachability>,
    truth: Truth,
    /// Whether it comes from the analysis of a template, and so holds only for that place.
    is_analyzed: bool,
}

impl Outcome {
    fn new(class: &Class, expression: &Expression, place: PlaceId) -> Outcome {
        let ExpressionKind::Template(template) = &expression.kind else {
            return Outcome::uniform(class, expression, Reachability::Reachable);
        };
        let data = PlaceData {
            class,
            place: &class.places[place],
        };
        let purpose = if expression.is_enabled_if() {
            Purpose::Condition
        } else {
            Purpose::Text
        };

        if !expression.is_too_complex
            && let Some(influence) = influence::analyze(template, &data, purpose)
        {
            return Outcome::of_influence(class, expression, &influence);
        }
        Outcome::uniform(class, expression, Reachability::Undecided)
    }

    /// Gives the same reachability to all reads.
    fn uniform(class: &Class, expression: &Expression, reachability: Reachability) -> Outcome {
        let mut outcome = Outcome {
            reads: vec![reachability; expression.reads.len()],
            implied: BTreeMap::new(),
            truth: Truth::Undecided,
            is_analyzed: false,
        };
        let unnamed_read = first_unnamed_read(expression, |_read| true);
        if unnamed_read.is_some() {
            outcome.add_all_variables(class, unnamed_read, reachability);
        }
        outcome
    }

    fn of_influence(class: &Class, expression: &Expression, influence: &Influence) -> Outcome {
        let mut outcome = Outcome {
            reads: vec![Reachability::Unreachable; expression.reads.len()],
            implied: BTreeMap::new(),
            truth: influence.truth,
            is_analyzed: true,
        };

        // A source and a read belong together if their names are written at the same position.
        let mut reads_by_name: FxHashMap<Span, Vec<usize>> = FxHashMap::default();
        for (position, read) in expression.reads.iter().enumerate() {
            if read.path.first_key().is_none() || !influence.evaluates(read.span) {
                continue;
            }
            if is_test_of_builtin(read) {
                outcome.reads[position] = Reachability::Reachable;
            } else {
                let positions = reads_by_name.entry(read.step_span(0)).or_default();
                positions.push(position);
            }
        }

        let unnamed_read = first_unnamed_read(expression, |read| influence.evaluates(read.span));
        let sources: Vec<(&Source, &Confidence)> = influence.sources.iter().collect();
        for group in sources.chunk_by(|left, right| left.0.named_at == right.0.named_at) {
            let named_at = group[0].0.named_at;
            let positions = named_at.and_then(|span| reads_by_name.get(&span));
            let positions = positions.map(Vec::as_slice).unwrap_or_default();

            if group.len().saturating_mul(positions.len()) > MAX_COMPARISONS {
                let highest = group.iter().map(|(_, confidence)| **confidence).max();
                outcome.raise(positions, highest.unwrap_or(Confidence::Possible));
                continue;
            }
            for &(source, &confidence) in group {
                let matching = matching_reads(expression, positions, source);
                outcome.raise(&matching, confidence);
                if matching.is_empty() {
                    outcome.add_implied(class, source, unnamed_read, confidence.into());
                }
            }
        }
        outcome
    }

    fn raise(&mut self, positions: &[usize], confidence: Confidence) {
        for &position in positions {
            self.reads[position] = self.reads[position].max(confidence.into());
        }
    }

    fn add_implied(
        &mut self,
        class: &Class,
        source: &Source,
        unnamed_read: Option<usize>,
        reachability: Reachability,
    ) {
        let Some(name) = source.path.first_key() else {
            self.add_all_variables(class, unnamed_read, reachability);
            return;
        };
        if let Some(variable) = class.variable_id(name)
            && class.variables[variable].inline.is_some()
            && name != builtins::NAME
        {
            let read = ImpliedRead {
                variable,
                named_at: source.named_at,
                unnamed_read,
            };
            self.raise_implied(read, reachability);
        }
    }

    fn add_all_variables(
        &mut self,
        class: &Class,
        unnamed_read: Option<usize>,
        reachability: Reachability,
    ) {
        for (variable, definition) in class.variables.iter_enumerated() {
            if definition.inline.is_some() {
                let read = ImpliedRead {
                    variable,
                    named_at: None,
                    unnamed_read,
                };
                self.raise_implied(read, reachability);
            }
        }
    }

    fn raise_implied(&mut self, read: ImpliedRead, reachability: Reachability) {
        let highest = self.implied.entry(read).or_insert(reachability);
        *highest = reachability.max(*highest);
    }
}

/// Whether a read uses `builtin` in a way that tolerates its absence. Such a read decides the
/// result for a place, so it counts wherever it is evaluated.
fn is_test_of_builtin(read: &Read) -> bool {
    read.path.first_key() == Some(builtins::NAME)
        && read.usage != Use::Output
        && !read.only_sets_variable()
}

/// Returns the position of a read that may include any variable. One of whole values is preferred.
fn first_unnamed_read(expression: &Expression, counts: impl Fn(&Read) -> bool) -> Option<usize> {
    let reads = expression.reads.iter().enumerate();
    let unnamed = reads.filter(|(_, read)| read.path.first_key().is_none() && counts(read));
    let (position, _) = unnamed.min_by_key(|(_, read)| !read.usage.is_whole())?;
    Some(position)
}

/// Returns those of the reads at `positions` through which a source has its effect.
fn matching_reads(expression: &Expression, positions: &[usize], source: &Source) -> Vec<usize> {
    let is_builtin = source.path.first_key() == Some(builtins::NAME);
    let mut matching = positions.to_vec();
    matching.retain(|&position| {
        let read = &expression.reads[position];
        // A test of an object does not depend on what a read of one of its fields finds.
        let needs_content = is_builtin || read.path.len() > source.path.len();
        read.path.overlaps(&source.path) && (source.is_whole || !needs_content)
    });

    // A value that is stored in a variable has its effect where the variable is used.
    let is_use = |position: &usize| !expression.reads[*position].only_sets_variable();
    if is_builtin || matching.iter().any(is_use) {
        matching.retain(is_use);
    }
    matching
}
