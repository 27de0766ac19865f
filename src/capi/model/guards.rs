//! Decides guards for one place, with the builtins of that place known and all else unknown.

use super::{Class, Expression, Place, builtins};
use crate::lang::gotemplate::flow::{Formula, Input};
use crate::lang::{Condition, Read, Use};
use crate::schema::Type;
use crate::value::{Path, Step, Value, placeholder};

/// Whether a read happens on a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Never,
    /// A guard depends on the place, and cannot be decided.
    Undecided,
    /// Always, or for some values.
    Reaches,
}

impl Class {
    /// Whether anything but the selector can keep a read from a place.
    pub fn is_guarded(&self, expression: &Expression, read: &Read) -> bool {
        let switch = self.patches[expression.patch]
            .enabled_if
            .map(|switch| &self.expressions[switch]);
        read.usage == Use::Bound
            || read.is_only_named
            || expression.looks_at_place()
            || read
                .guards
                .iter()
                .any(|guard| guard.condition.never_holds())
            || switch
                .is_some_and(|switch| switch.looks_at_place() || switch.switched_on().never_holds())
    }

    pub fn reach(&self, expression: &Expression, read: &Read, place: &Place) -> Reach {
        // Working on a value of the wrong type fails, and that is an effect too.
        let is_harmless = |path: &Path| {
            let is_typed = |length| {
                self.schema_at(&path[..length])
                    .is_some_and(|it| it.kind != Type::Unknown && !it.is_nullable())
            };
            path.root().is_some()
                && (1..path.len() + usize::from(read.usage != Use::Bound)).all(is_typed)
        };
        if (read.usage == Use::Bound || read.is_only_named) && is_harmless(&read.path) {
            return Reach::Never;
        }
        let switch = self.patches[expression.patch]
            .enabled_if
            .map(|switch| &self.expressions[switch]);
        let mut guards: Vec<(&Expression, Condition)> = read
            .guards
            .iter()
            .map(|it| (expression, it.condition.clone()))
            .collect();
        // `builtin` is what settles those tests, so it is read all the same.
        let is_idle_when_settled =
            read.path.root() != Some(builtins::NAME) && is_harmless(&read.path);
        if !expression.is_enabled_if() || is_idle_when_settled {
            guards.extend(switch.map(|switch| (switch, switch.switched_on())));
        }
        let is_settled =
            |test: &Condition| !expression.changes_builtin && decide(test, place).is_some();
        if is_idle_when_settled && read.part_of.as_ref().is_some_and(is_settled) {
            return Reach::Never;
        }

        let mut reach = Reach::Reaches;
        for (holder, condition) in guards {
            match decide(&condition, place).filter(|_| !holder.changes_builtin) {
                Some(false) => return Reach::Never,
                None if holder.looks_at_place()
                    && (holder.changes_builtin || is_open_on(&condition, place)) =>
                {
                    reach = Reach::Undecided
                }
                _ => {}
            }
        }
        reach
    }
}

impl Expression {
    fn looks_at_place(&self) -> bool {
        self.inputs.iter().any(tells_places_apart)
    }
}

fn tells_places_apart(path: &Path) -> bool {
    builtins::home(path).is_some()
        || (path.len() < 2 && path.root().is_none_or(|name| name == builtins::NAME))
}

/// The outcome of a condition, if the place alone settles it.
pub fn decide(condition: &Condition, place: &Place) -> Option<bool> {
    condition.decide(&|test| match test {
        Condition::Truthy(path) | Condition::Present(path) => is_there(path, place),
        Condition::Equals(path, _) if is_there(path, place) == Some(false) => Some(false),
        Condition::Equals(..) => run(&Formula::of_condition(test)?, place),
        Condition::Computed(formula) => run(formula, place),
        _ => None,
    })
}

/// Whether a place has a value at a path that is not empty, as far as all its Clusters agree.
fn is_there(path: &Path, place: &Place) -> Option<bool> {
    if builtins::home(path)? != place.kind {
        return Some(false);
    }
    match &path[2..] {
        [] => Some(true),
        [field] if matches!(field.key(), Some("name" | "version")) => Some(true),
        [field] if matches!(field.key(), Some("class" | "topologyName")) => {
            Some(place.kind.is_worker())
        }
        _ => None,
    }
}

fn is_class(path: &Path) -> bool {
    matches!(&path[..], [_, _, Step::Key(field)] if field == "class")
        && builtins::home(path).is_some()
}

fn is_known(Input { path, is_whole }: &Input, place: &Place) -> bool {
    match is_there(path, place) {
        Some(true) if is_class(path) => !placeholder::occurs_in(&place.class),
        Some(true) => path.len() == 2 && !is_whole,
        Some(false) => true,
        None => path.len() == 1 && path.root() == Some(builtins::NAME) && !is_whole,
    }
}

fn run(formula: &Formula, place: &Place) -> Option<bool> {
    if !formula.inputs.iter().all(|input| is_known(input, place)) {
        return None;
    }
    // The name keeps a map from being empty. No formula that reads it is run.
    let named = || ("name", Value::from("any"));
    let class = place
        .kind
        .is_worker()
        .then(|| ("class", Value::Str(place.class.text.clone())));
    let own = (
        place.kind.name(),
        Value::map([named()].into_iter().chain(class)),
    );
    formula.holds(&Value::map([(
        builtins::NAME,
        Value::map([("cluster", Value::map([named()])), own]),
    )]))
}

/// Whether an undecided condition may hang on the place, and not only on what a Cluster chooses.
fn is_open_on(condition: &Condition, place: &Place) -> bool {
    let names_place = |path: &Path| {
        tells_places_apart(path)
            && (path.len() <= 2 || is_class(path) || is_there(path, place) == Some(false))
    };
    condition
        .tests()
        .into_iter()
        .filter(|test| decide(test, place).is_none())
        .any(|test| match test {
            Condition::Computed(formula) => {
                formula.inputs.iter().any(|input| names_place(&input.path))
            }
            Condition::Equals(path, _) => names_place(path),
            _ => *test == Condition::Opaque,
        })
}
