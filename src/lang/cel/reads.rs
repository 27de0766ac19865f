//! Which paths an expression reads, and what it has tested before each read.

use std::sync::Arc;

use super::ast::{Expr, Kind, Operator};
use super::{Val, names};
use crate::text::Span;
use crate::value::{Path, Step, Text};

/// How many tests around one read are kept. Beyond that the read counts as tolerating absence.
const MAX_TESTS: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct CelRead {
    /// Starts with a free name. A variable is replaced by the path that it stands for.
    pub path: Path,
    /// One for each step of the path.
    pub steps: Vec<Access>,
    pub span: Span,
    /// Whether it only asks if the value is there.
    pub presence_only: bool,
    /// The paths that are known to be there when the read matters.
    pub present: Arc<[Path]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub span: Span,
    /// Whether the expression survives when this step finds nothing.
    pub tolerant: bool,
    /// Whether the step is written in this read, and does not come through a variable.
    pub written: bool,
}

impl CelRead {
    /// Whether the path is the name of a type, such as `string` or `net.IP`, unless a variable hides it.
    pub fn names_a_type(&self) -> bool {
        match &self.path[..] {
            [Step::Key(name)] => names::type_named(name).is_some(),
            [Step::Key(package), Step::Key(name), ..] => names::is_in_package(package, name),
            _ => false,
        }
    }

    fn then(mut self, step: Step, span: Span, optional: bool) -> CelRead {
        let tolerant = optional || self.steps.last().is_some_and(|last| last.tolerant);
        self.path.0.push(step);
        self.steps.push(Access {
            span,
            tolerant,
            written: true,
        });
        self
    }
}

/// The variables in force, each with the path that it stands for, where that is known.
#[derive(Clone, Debug)]
pub struct Bindings {
    variables: Vec<(Text, Option<CelRead>)>,
    /// The names before the dot of a function, such as `sets` in `sets.contains(a, b)`.
    pub libraries: Vec<&'static str>,
    /// Methods whose argument is a map with bare words for keys.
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
    pub fn bind(&mut self, name: Text, value: Option<CelRead>) {
        self.variables.push((name, value));
    }

    /// Whether `expression` takes this name from outside.
    pub fn mentions(name: &str, expression: &Expr) -> bool {
        let unbound = Bindings {
            libraries: Vec::new(),
            ..Bindings::default()
        };
        unbound
            .reads(expression)
            .iter()
            .any(|read| read.path.root() == Some(name))
    }

    pub fn reads(&self, expression: &Expr) -> Vec<CelRead> {
        let mut walk = Walk {
            scope: self.clone(),
            present: Arc::default(),
            reads: Vec::new(),
        };
        walk.visit(expression);
        walk.reads
    }

    /// The read that the whole expression is, if it is nothing more than a path.
    pub fn path_of(&self, expression: &Expr) -> Option<CelRead> {
        let read = match &expression.kind {
            Kind::Name(name) => {
                match self.variables.iter().rev().find(|(known, _)| known == name) {
                    Some((_, bound)) => {
                        let mut read = bound
                            .clone()
                            .filter(|read| read.path.len() <= crate::limits::DEPTH)?;
                        read.steps.fill(Access {
                            span: expression.span,
                            tolerant: false,
                            written: false,
                        });
                        read
                    }
                    None => {
                        CelRead::default().then(Step::Key(name.clone()), expression.span, false)
                    }
                }
            }
            Kind::Field {
                operand,
                name,
                name_span,
                optional,
            } => self
                .path_of(operand)?
                .then(Step::Key(name.clone()), *name_span, *optional),
            Kind::Index {
                operand,
                index,
                optional,
            } => self
                .path_of(operand)?
                .then(step(index), index.span, *optional),
            _ => return None,
        };
        Some(CelRead {
            span: expression.span,
            ..read
        })
    }

    /// The path of any one item of `list`.
    pub fn item_of(&self, list: &Expr) -> Option<CelRead> {
        match &list.kind {
            Kind::Macro { source, name, .. } if name == "filter" || name == "sortBy" => {
                self.item_of(source)
            }
            Kind::Call {
                target: Some(target),
                name,
                ..
            } if name == "orValue" => self.item_of(target),
            _ => Some(self.path_of(list)?.then(Step::Any, list.span, false)),
        }
    }

    /// The paths that are there in each item of `list`, because a filter has tested them.
    pub fn present_in_items(&self, list: &Expr) -> Vec<Path> {
        let Kind::Macro {
            source,
            name,
            variables,
            body,
        } = &list.kind
        else {
            return Vec::new();
        };
        let ("filter", [variable], [test]) = (name.as_str(), &variables[..], &body[..]) else {
            return Vec::new();
        };
        let mut inner = self.clone();
        inner.bind(variable.clone(), self.item_of(source));
        [self.present_in_items(source), inner.present_if(test, true)].concat()
    }

    /// The paths that are there whenever `condition` comes out as `truth`.
    pub fn present_if(&self, condition: &Expr, truth: bool) -> Vec<Path> {
        match &condition.kind {
            Kind::Has(field) if truth => self
                .path_of(field)
                .map(|read| read.path)
                .into_iter()
                .collect(),
            Kind::Has(_) => Vec::new(),
            Kind::Not(operand) => self.present_if(operand, !truth),
            Kind::Binary(Operator::In, key, map) if key.as_string().is_some() => self
                .path_of(map)
                .filter(|_| truth)
                .map(|read| read.path.child(step(key)))
                .into_iter()
                .collect(),
            Kind::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                let (mut left, right) =
                    (self.present_if(left, truth), self.present_if(right, truth));
                if truth == (*operator == Operator::And) {
                    left.extend(right);
                    return left;
                }
                let shared =
                    |a: &Path, b: &Path| a.iter().zip(b.iter()).take_while(|(a, b)| a == b).count();
                let longest = |path: &Path| {
                    right
                        .iter()
                        .take(MAX_TESTS)
                        .map(|other| shared(path, other))
                        .max()
                };
                left.iter()
                    .filter_map(|path| Some(path.prefix(longest(path)?)))
                    .collect()
            }
            Kind::Binary(operator @ (Operator::Equal | Operator::NotEqual), left, right)
                if matches!(right.kind, Kind::Literal(Val::Bool(_))) =>
            {
                let wanted = matches!(right.kind, Kind::Literal(Val::Bool(true)))
                    == (*operator == Operator::Equal);
                self.present_if(left, truth == wanted)
            }
            Kind::Call { name, .. } if name == "hasValue" && !truth => Vec::new(),
            // There are too many ways to test an optional to tell which outcome means that it is there.
            _ => match self.path_of(condition) {
                Some(read) => read
                    .steps
                    .iter()
                    .any(|it| it.tolerant)
                    .then_some(read.path)
                    .into_iter()
                    .collect(),
                None => condition
                    .children()
                    .into_iter()
                    .flat_map(|child| self.present_if(child, true))
                    .collect(),
            },
        }
    }
}

fn step(index: &Expr) -> Step {
    match &index.kind {
        Kind::Literal(Val::Str(key)) => Step::Key(key.clone()),
        Kind::Literal(Val::Int(index)) => usize::try_from(*index).map_or(Step::Any, Step::Index),
        _ => Step::Any,
    }
}

struct Walk {
    scope: Bindings,
    present: Arc<[Path]>,
    reads: Vec<CelRead>,
}

impl Walk {
    fn visit(&mut self, expression: &Expr) {
        match &expression.kind {
            Kind::Name(_) | Kind::Field { .. } | Kind::Index { .. } => {
                self.visit_path(expression, false)
            }
            Kind::Has(field) => self.visit_path(field, true),
            Kind::Call {
                target: Some(target),
                arguments,
                ..
            } if self.is_library(target) => {
                arguments.iter().for_each(|argument| self.visit(argument));
            }
            Kind::Call {
                target: Some(target),
                name,
                arguments,
            } if self.scope.constructors.contains(&name.as_str()) => {
                self.visit(target);
                for argument in arguments {
                    match &argument.kind {
                        Kind::Map(entries) => entries
                            .iter()
                            .for_each(|(_, entry)| self.visit(&entry.value)),
                        _ => self.visit(argument),
                    }
                }
            }
            // Either side may guard the other, since a deciding operand outweighs a failure.
            Kind::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                self.visit_if(right, *operator == Operator::And, left);
                self.visit_if(left, *operator == Operator::And, right);
            }
            Kind::Conditional(parts) => {
                let [condition, then, otherwise] = &**parts;
                self.visit(condition);
                self.visit_if(condition, true, then);
                self.visit_if(condition, false, otherwise);
            }
            Kind::Macro {
                source,
                name,
                variables,
                body,
            } => self.visit_macro(source, name, variables, body),
            _ => expression
                .children()
                .into_iter()
                .for_each(|child| self.visit(child)),
        }
    }

    fn is_library(&self, target: &Expr) -> bool {
        target.as_name().is_some_and(|name| {
            self.scope.libraries.contains(&name.as_str())
                && self.scope.variables.iter().all(|(known, _)| known != name)
        })
    }

    fn visit_if(&mut self, condition: &Expr, truth: bool, expression: &Expr) {
        let outer = self.assume(|scope| scope.present_if(condition, truth));
        self.visit(expression);
        self.present = outer;
    }

    /// Adds to the paths that are known to be there, and returns those known before.
    fn assume(&mut self, paths: impl FnOnce(&Bindings) -> Vec<Path>) -> Arc<[Path]> {
        let outer = self.present.clone();
        if outer.len() <= MAX_TESTS {
            self.present = paths(&self.scope)
                .into_iter()
                .chain(outer.iter().cloned())
                .take(MAX_TESTS + 1)
                .collect();
        }
        outer
    }

    fn visit_path(&mut self, expression: &Expr, presence_only: bool) {
        if let Some(mut read) = self.scope.path_of(expression) {
            let skipped = if self.present.len() > MAX_TESTS {
                read.steps.len()
            } else {
                usize::from(presence_only)
            };
            read.steps
                .iter_mut()
                .rev()
                .take(skipped)
                .for_each(|access| access.tolerant = true);
            self.reads.push(CelRead {
                presence_only,
                present: self.present.clone(),
                ..read
            });
        }
        let mut link = expression;
        loop {
            link = match &link.kind {
                Kind::Field { operand, .. } => operand,
                Kind::Index { operand, index, .. } => {
                    self.visit(index);
                    operand
                }
                Kind::Name(_) => return,
                _ => return self.visit(link),
            };
        }
    }

    fn visit_macro(&mut self, source: &Expr, name: &str, variables: &[Text], body: &[Expr]) {
        self.visit(source);
        let value = match name {
            "bind" | "optMap" | "optFlatMap" => self.scope.path_of(source),
            _ => self.scope.item_of(source),
        };
        let outer_present = self.assume(|scope| match name {
            "optMap" | "optFlatMap" => scope.present_if(source, true),
            _ => scope.present_in_items(source),
        });
        let outer = self.scope.variables.len();
        if let Some((last, keys)) = variables.split_last() {
            self.scope
                .variables
                .extend(keys.iter().map(|key| (key.clone(), None)));
            self.scope.variables.push((last.clone(), value));
        }
        match body {
            [filter, transform] => {
                self.visit(filter);
                self.visit_if(filter, true, transform);
            }
            _ => body.iter().for_each(|part| self.visit(part)),
        }
        self.scope.variables.truncate(outer);
        self.present = outer_present;
    }
}
