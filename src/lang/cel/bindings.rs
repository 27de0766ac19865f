//! Resolves expressions to the paths that they stand for, following the variables of macros.
//!
//! It also finds the paths that a condition proves to be present. `reads.rs` uses both to list
//! all the reads of an expression.

use std::sync::Arc;

use super::ast::{Expr, ExprKind, MacroKind, Operator};
use super::names;
use super::value::CelValue;
use crate::limits;
use crate::text::Span;
use crate::value::{Path, Step, Text};

/// The most presence tests that are tracked around one read. A read with more counts as
/// tolerating absence.
pub(super) const MAX_GUARDS: usize = 256;

/// One path that an expression reads.
#[derive(Clone, Debug, Default)]
pub struct CelRead {
    /// The path, which starts with a free name. A variable is replaced by the path it stands for.
    pub path: Path,
    /// How each step of the path is taken.
    pub steps: Vec<StepAccess>,
    pub span: Span,
    /// Whether the read only tests for presence, as `has` does.
    pub is_presence_test: bool,
    /// The paths that are known to be present whenever the result of the read matters.
    pub known_present: Arc<[Path]>,
}

/// How a read takes one step of its path.
#[derive(Clone, Copy, Debug)]
pub struct StepAccess {
    pub span: Span,
    /// Whether the expression still has a value when this step finds nothing.
    pub tolerates_absence: bool,
    /// Whether the step is written in this read, and does not come through a variable.
    pub is_explicit: bool,
}

impl CelRead {
    /// Whether the path is the name of a type, such as `string` or `net.IP`. A variable of the
    /// same name would hide the type, which this does not check.
    pub fn names_a_type(&self) -> bool {
        match &self.path[..] {
            [Step::Key(name)] => names::type_named(name).is_some(),
            [Step::Key(package), Step::Key(name), ..] => names::is_in_package(package, name),
            _ => false,
        }
    }

    /// Extends the path by a step. After an optional step, all that follow tolerate absence.
    fn with_step(mut self, step: Step, span: Span, optional: bool) -> CelRead {
        let follows_optional = self.steps.last().is_some_and(|last| last.tolerates_absence);
        self.path.0.push(step);
        self.steps.push(StepAccess {
            span,
            tolerates_absence: optional || follows_optional,
            is_explicit: true,
        });
        self
    }
}

/// The names in scope at some point of an expression.
#[derive(Clone, Debug)]
pub struct Bindings {
    /// The variables, the innermost last, each with the path it stands for if that is known.
    pub(super) variables: Vec<(Text, Option<CelRead>)>,
    /// The prefixes of library functions, such as `sets` in `sets.contains(a, b)`.
    pub libraries: Vec<&'static str>,
    /// The methods whose argument is a map with bare words for keys. Those words are not reads.
    pub constructors: &'static [&'static str],
}

impl Default for Bindings {
    fn default() -> Bindings {
        Bindings {
            variables: Vec::new(),
            libraries: names::LIBRARIES.to_vec(),
            constructors: &[],
        }
    }
}

impl Bindings {
    /// Declares a variable that stands for a path, or for a computed value if `value` is `None`.
    pub fn bind(&mut self, name: Text, value: Option<CelRead>) {
        self.variables.push((name, value));
    }

    /// Returns the expression as a read, if it is nothing more than a path.
    pub fn path_of(&self, expression: &Expr) -> Option<CelRead> {
        let mut read = match &expression.kind {
            ExprKind::Name(name) => self.path_of_name(name, expression.span)?,
            ExprKind::Field {
                operand,
                name,
                name_span,
                optional,
            } => {
                let parent = self.path_of(operand)?;
                parent.with_step(Step::Key(name.clone()), *name_span, *optional)
            }
            ExprKind::Index {
                operand,
                index,
                optional,
            } => {
                let parent = self.path_of(operand)?;
                parent.with_step(index_step(index), index.span, *optional)
            }
            _ => return None,
        };
        read.span = expression.span;
        Some(read)
    }

    fn path_of_name(&self, name: &Text, span: Span) -> Option<CelRead> {
        let variable = self.variables.iter().rfind(|(bound, _)| bound == name);
        let Some((_, value)) = variable else {
            return Some(CelRead::default().with_step(Step::Key(name.clone()), span, false));
        };

        // Each nested variable can lengthen the path, so the length needs a limit of its own.
        let mut read = value.clone()?;
        if read.path.len() > limits::DEPTH {
            return None;
        }
        read.steps.fill(StepAccess {
            span,
            tolerates_absence: false,
            is_explicit: false,
        });
        Some(read)
    }

    /// Returns the read of any one item of `list`.
    pub fn item_of(&self, list: &Expr) -> Option<CelRead> {
        match &list.kind {
            // Filtering and sorting keep the items as they are.
            ExprKind::Macro(call) if matches!(call.kind, MacroKind::Filter | MacroKind::SortBy) => {
                self.item_of(&call.source)
            }
            ExprKind::Call {
                target: Some(target),
                name,
                ..
            } if name == "orValue" => self.item_of(target),
            _ => Some(self.path_of(list)?.with_step(Step::Any, list.span, false)),
        }
    }

    /// Returns the paths that are present in each item of `list`, because a filter tested them.
    pub fn present_in_items(&self, list: &Expr) -> Vec<Path> {
        let ExprKind::Macro(call) = &list.kind else {
            return Vec::new();
        };
        if call.kind != MacroKind::Filter {
            return Vec::new();
        }
        let [variable] = &call.variables[..] else {
            return Vec::new();
        };
        let [test] = &call.body[..] else {
            return Vec::new();
        };

        let mut inner = self.clone();
        inner.bind(variable.clone(), self.item_of(&call.source));
        let mut present = self.present_in_items(&call.source);
        present.extend(inner.present_if(test, true));
        present
    }

    /// Returns the paths that are present whenever `condition` evaluates to `outcome`.
    pub fn present_if(&self, condition: &Expr, outcome: bool) -> Vec<Path> {
        match &condition.kind {
            ExprKind::Has(field) => match self.path_of(field) {
                Some(read) if outcome => vec![read.path],
                _ => Vec::new(),
            },
            ExprKind::Binary(Operator::In, key, map) if key.as_string().is_some() => {
                match self.path_of(map) {
                    Some(read) if outcome => vec![read.path.child(index_step(key))],
                    _ => Vec::new(),
                }
            }
            ExprKind::Not(operand) => self.present_if(operand, !outcome),
            ExprKind::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                let mut left = self.present_if(left, outcome);
                let right = self.present_if(right, outcome);
                // A true `&&` or a false `||` says that both sides have this outcome.
                if outcome == (*operator == Operator::And) {
                    left.extend(right);
                    return left;
                }
                common_prefixes(&left, &right)
            }
            ExprKind::Binary(operator @ (Operator::Equal | Operator::NotEqual), left, right)
                if let ExprKind::Literal(CelValue::Bool(literal)) = right.kind =>
            {
                // `x == true` and `x != false` are `x`. The other two are `!x`.
                let is_same_as_left = literal == (*operator == Operator::Equal);
                self.present_if(left, outcome == is_same_as_left)
            }
            ExprKind::Call { name, .. } if name == "hasValue" && !outcome => Vec::new(),
            _ => self.optional_paths_in(condition),
        }
    }

    /// Returns the paths that `condition` reads with an optional step, as in `a.?b`.
    ///
    /// There are too many ways to test an optional to tell which outcome means that it is present,
    /// so either outcome counts.
    fn optional_paths_in(&self, condition: &Expr) -> Vec<Path> {
        match self.path_of(condition) {
            Some(read) if read.steps.iter().any(|access| access.tolerates_absence) => {
                vec![read.path]
            }
            Some(_) => Vec::new(),
            None => condition
                .children()
                .into_iter()
                .flat_map(|child| self.present_if(child, true))
                .collect(),
        }
    }
}

/// Returns what is present when either all of `left` or all of `right` is: for each path on the
/// left, the longest prefix that it shares with a path on the right.
fn common_prefixes(left: &[Path], right: &[Path]) -> Vec<Path> {
    let mut prefixes = Vec::new();
    for path in left {
        let shared_length = |other: &Path| {
            let steps = path.iter().zip(other.iter());
            steps.take_while(|(ours, theirs)| ours == theirs).count()
        };
        if let Some(longest) = right.iter().take(MAX_GUARDS).map(shared_length).max() {
            prefixes.push(path.prefix(longest));
        }
    }
    prefixes
}

/// Returns the step that `[index]` takes. A computed index may lead anywhere.
fn index_step(index: &Expr) -> Step {
    match &index.kind {
        ExprKind::Literal(CelValue::Str(key)) => Step::Key(key.clone()),
        ExprKind::Literal(CelValue::Int(index)) => {
            usize::try_from(*index).map_or(Step::Any, Step::Index)
        }
        _ => Step::Any,
    }
}
