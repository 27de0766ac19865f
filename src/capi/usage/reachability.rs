//! Decides whether a read can happen on a place, given the conditions that guard it.
//!
//! A patch can select many places and still use a variable on only some of them, as in
//! `{{ if .builtin.controlPlane }}{{ .zone }}{{ end }}`. Such conditions are evaluated with the
//! parts of `builtin` that the place fixes. Everything else counts as unknown.

use crate::capi::model::{Class, Expression, Place, builtins};
use crate::lang::gotemplate::flow::{Formula, FormulaInput};
use crate::lang::{Condition, Read, Use};
use crate::schema::SchemaType;
use crate::value::{Map, Path, Step, Value, placeholder};

/// Whether a read happens on a place. The variants are ordered from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reachability {
    Unreachable,
    /// A guard depends on the place, but cannot be evaluated.
    Undecided,
    /// It happens always, or for some values of the variables.
    Reachable,
}

/// Whether anything other than the selector can keep a read from happening on a place.
pub fn is_guarded(class: &Class, expression: &Expression, read: &Read) -> bool {
    if read.only_sets_variable() || depends_on_place(expression) {
        return true;
    }
    if read
        .guards
        .iter()
        .any(|guard| guard.condition.never_holds())
    {
        return true;
    }
    match class.enabled_if_of(expression) {
        Some(enabled_if) => {
            depends_on_place(enabled_if) || enabled_if.true_condition().never_holds()
        }
        None => false,
    }
}

/// Decides whether one of the reads of `expression` has an effect on `place`.
pub fn reachability(
    class: &Class,
    expression: &Expression,
    read: &Read,
    place: &Place,
) -> Reachability {
    // A read that can fail has an effect even if nothing uses its value.
    let is_infallible = is_infallible(class, read);
    if is_infallible && read.only_sets_variable() {
        return Reachability::Unreachable;
    }

    // If the place alone decides a test, the variables in that test make no difference. `builtin`
    // is what decides it, so `builtin` still counts as read.
    let is_unused_once_decided = is_infallible && read.path.first_key() != Some(builtins::NAME);
    if is_unused_once_decided
        && !expression.changes_builtin
        && let Some(test) = &read.enclosing_test
        && decide(test, place).is_some()
    {
        return Reachability::Unreachable;
    }

    let mut result = Reachability::Reachable;
    for guard in &read.guards {
        result = result.min(behind_guard(&guard.condition, expression, place));
        if result == Reachability::Unreachable {
            return result;
        }
    }

    // An `enabledIf` guards the other expressions of its patch. For its own reads, it is a test
    // like the one above.
    if let Some(enabled_if) = class.enabled_if_of(expression)
        && (!expression.is_enabled_if() || is_unused_once_decided)
    {
        result = result.min(behind_guard(
            &enabled_if.true_condition(),
            enabled_if,
            place,
        ));
    }
    result
}

/// Whether the schema guarantees the type of every value that a read works on.
fn is_infallible(class: &Class, read: &Read) -> bool {
    if read.path.first_key().is_none() {
        return false;
    }

    // Assigning a value works on its parents, but not on the value itself.
    let deepest = match read.usage {
        Use::Assigned => read.path.len() - 1,
        _ => read.path.len(),
    };
    (1..=deepest).all(|depth| match class.schema_at(&read.path[..depth]) {
        Some(schema) => schema.kind != SchemaType::Unknown && !schema.is_nullable(),
        None => false,
    })
}

/// Decides whether the code behind `guard`, a condition in `expression`, runs on a place.
fn behind_guard(guard: &Condition, expression: &Expression, place: &Place) -> Reachability {
    let may_depend_on_place = if expression.changes_builtin {
        // What the guard sees is not necessarily the `builtin` of the place.
        true
    } else {
        match decide(guard, place) {
            Some(true) => return Reachability::Reachable,
            Some(false) => return Reachability::Unreachable,
            None => has_undecided_place_test(guard, place),
        }
    };

    if may_depend_on_place && depends_on_place(expression) {
        Reachability::Undecided
    } else {
        Reachability::Reachable
    }
}

fn depends_on_place(expression: &Expression) -> bool {
    expression.inputs.iter().any(differs_between_places)
}

/// Whether a path leads to, or may include, a part of `builtin` that only some places have.
fn differs_between_places(path: &Path) -> bool {
    let may_be_all_of_builtin =
        path.len() < 2 && path.first_key().is_none_or(|name| name == builtins::NAME);
    may_be_all_of_builtin || builtins::required_place_kind(path).is_some()
}

/// Returns the outcome of a condition, if the place alone decides it.
fn decide(condition: &Condition, place: &Place) -> Option<bool> {
    condition.decide(&|test| match test {
        Condition::Truthy(path) | Condition::Present(path) => is_set(path, place),
        Condition::Equals(path, _) if is_set(path, place) == Some(false) => Some(false),
        Condition::Equals(..) => evaluate(&Formula::of_condition(test)?, place),
        Condition::Computed(formula) => evaluate(formula, place),
        _ => None,
    })
}

/// Whether a place has a non-empty value at a path. Returns `None` if that depends on the Cluster.
fn is_set(path: &Path, place: &Place) -> Option<bool> {
    if builtins::required_place_kind(path)? != place.kind {
        return Some(false);
    }

    // The first two steps are `builtin` and the kind of the place.
    match &path[2..] {
        [] => Some(true),
        [field] => match field.key()? {
            "name" | "version" => Some(true),
            "class" | "topologyName" => Some(place.kind.is_worker()),
            _ => None,
        },
        _ => None,
    }
}

/// Whether a path is like `builtin.machineDeployment.class`.
fn is_worker_class(path: &Path) -> bool {
    matches!(&path[..], [_, _, Step::Key(field)] if field == "class")
        && builtins::required_place_kind(path).is_some()
}

/// Runs a formula, if the place fixes all of its inputs.
fn evaluate(formula: &Formula, place: &Place) -> Option<bool> {
    if !formula.inputs.iter().all(|input| is_fixed(input, place)) {
        return None;
    }
    formula.holds(&fixed_data(place))
}

/// Whether an input of a formula is the same for every Cluster on a place.
fn is_fixed(input: &FormulaInput, place: &Place) -> bool {
    let path = &input.path;
    match is_set(path, place) {
        Some(false) => true,
        Some(true) if is_worker_class(path) => !placeholder::occurs_in(&place.class),
        // The existence of `builtin` and of the place's part of it is fixed, but not their content.
        Some(true) => path.len() == 2 && !input.is_whole,
        None => path.len() == 1 && path.first_key() == Some(builtins::NAME) && !input.is_whole,
    }
}

/// Returns template data that has only the parts of `builtin` that a place fixes.
fn fixed_data(place: &Place) -> Value {
    // The name only keeps the maps from being empty. A formula that reads it is never run.
    let mut cluster = Map::new();
    cluster.insert("name", "any".into());

    let mut of_place = cluster.clone();
    if place.kind.is_worker() {
        of_place.insert("class", Value::Str(place.class.text.clone()));
    }

    let builtin = Value::map([
        ("cluster", cluster.into()),
        (place.kind.name(), of_place.into()),
    ]);
    Value::map([(builtins::NAME, builtin)])
}

/// Whether a condition has a test that cannot be decided, and that may depend on the place and not
/// only on the values that a Cluster sets.
fn has_undecided_place_test(condition: &Condition, place: &Place) -> bool {
    let identifies_place = |path: &Path| {
        differs_between_places(path)
            && (path.len() <= 2 || is_worker_class(path) || is_set(path, place) == Some(false))
    };
    let may_test_place = |test: &Condition| match test {
        Condition::Computed(formula) => formula
            .inputs
            .iter()
            .any(|input| identifies_place(&input.path)),
        Condition::Equals(path, _) => identifies_place(path),
        Condition::Opaque => true,
        _ => false,
    };

    condition
        .tests()
        .into_iter()
        .any(|test| may_test_place(test) && decide(test, place).is_none())
}
