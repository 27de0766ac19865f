//! Lists the paths that an expression reads, with the presence tests that guard each read.

use std::sync::Arc;

use super::ast::{Conditional, Expr, ExprKind, Macro, MacroKind, Operator};
use super::bindings::{Bindings, CelRead, MAX_GUARDS};
use crate::value::Path;

impl Bindings {
    /// Returns every read in `expression`, in the order in which they are written.
    pub fn reads(&self, expression: &Expr) -> Vec<CelRead> {
        let mut collector = ReadCollector {
            scope: self.clone(),
            present: Arc::default(),
            reads: Vec::new(),
        };
        collector.visit(expression);
        collector.reads
    }

    /// Whether `expression` uses `name` as a free variable.
    pub fn mentions(name: &str, expression: &Expr) -> bool {
        // The name counts even if it is also that of a library.
        let no_libraries = Bindings {
            libraries: Vec::new(),
            ..Bindings::default()
        };
        let reads = no_libraries.reads(expression);
        reads.iter().any(|read| read.path.first_key() == Some(name))
    }
}

/// A walk over the syntax tree that gathers reads.
struct ReadCollector {
    scope: Bindings,
    /// The paths that are known to be present at the current point of the walk.
    present: Arc<[Path]>,
    reads: Vec<CelRead>,
}

impl ReadCollector {
    fn visit(&mut self, expression: &Expr) {
        match &expression.kind {
            ExprKind::Name(_) | ExprKind::Field { .. } | ExprKind::Index { .. } => {
                if let Some(read) = self.scope.path_of(expression) {
                    self.record(read);
                }
                self.visit_computed_parts(expression);
            }
            ExprKind::Has(field) => {
                if let Some(read) = self.scope.path_of(field) {
                    self.record_presence_test(read);
                }
                self.visit_computed_parts(field);
            }
            ExprKind::Call {
                target: Some(target),
                name,
                arguments,
            } => self.visit_method(target, name, arguments),
            // Either side may guard the other, since a deciding operand outweighs an error.
            ExprKind::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                let undeciding_outcome = *operator == Operator::And;
                self.visit_guarded(left, right, undeciding_outcome);
                self.visit_guarded(right, left, undeciding_outcome);
            }
            ExprKind::Conditional(conditional) => {
                let Conditional {
                    condition,
                    then,
                    otherwise,
                } = &**conditional;
                self.visit(condition);
                self.visit_guarded(then, condition, true);
                self.visit_guarded(otherwise, condition, false);
            }
            ExprKind::Macro(call) => self.visit_macro(call),
            _ => {
                for child in expression.children() {
                    self.visit(child);
                }
            }
        }
    }

    fn visit_method(&mut self, target: &Expr, name: &str, arguments: &[Expr]) {
        let is_library = self.is_library(target);
        if !is_library {
            self.visit(target);
        }

        let is_constructor = !is_library && self.scope.constructors.contains(&name);
        for argument in arguments {
            if is_constructor && let ExprKind::Map(entries) = &argument.kind {
                for (_, element) in entries {
                    self.visit(&element.value);
                }
            } else {
                self.visit(argument);
            }
        }
    }

    /// Whether the target of a call is the prefix of a library, and no variable hides it.
    fn is_library(&self, target: &Expr) -> bool {
        let Some(name) = target.as_name() else {
            return false;
        };
        self.scope.libraries.contains(&name.as_str())
            && self.scope.variables.iter().all(|(bound, _)| bound != name)
    }

    /// Visits an expression whose value matters only if `guard` evaluates to `outcome`.
    fn visit_guarded(&mut self, expression: &Expr, guard: &Expr, outcome: bool) {
        let outer_present = self.present.clone();
        self.assume_present(|scope| scope.present_if(guard, outcome));
        self.visit(expression);
        self.present = outer_present;
    }

    fn has_too_many_guards(&self) -> bool {
        self.present.len() > MAX_GUARDS
    }

    /// Adds to the paths that are known to be present. Past the limit, they are not even computed.
    fn assume_present(&mut self, paths: impl FnOnce(&Bindings) -> Vec<Path>) {
        if self.has_too_many_guards() {
            return;
        }
        self.present = paths(&self.scope)
            .into_iter()
            .chain(self.present.iter().cloned())
            .take(MAX_GUARDS + 1)
            .collect();
    }

    fn record(&mut self, mut read: CelRead) {
        // One of the guards that were dropped may protect the read.
        if self.has_too_many_guards() {
            for access in &mut read.steps {
                access.tolerates_absence = true;
            }
        }
        read.known_present = self.present.clone();
        self.reads.push(read);
    }

    fn record_presence_test(&mut self, mut read: CelRead) {
        // `has(a.b.c)` tolerates a missing `c`, but fails on a missing `b`.
        if let Some(last) = read.steps.last_mut() {
            last.tolerates_absence = true;
        }
        read.is_presence_test = true;
        self.record(read);
    }

    /// Visits the indexes in a chain of steps, and its start unless that is a plain name.
    fn visit_computed_parts(&mut self, chain: &Expr) {
        let mut current = chain;
        loop {
            match &current.kind {
                ExprKind::Field { operand, .. } => current = operand,
                ExprKind::Index { operand, index, .. } => {
                    self.visit(index);
                    current = operand;
                }
                ExprKind::Name(_) => return,
                _ => return self.visit(current),
            }
        }
    }

    fn visit_macro(&mut self, call: &Macro) {
        let source = &*call.source;
        self.visit(source);

        let outer_present = self.present.clone();
        if call.kind.takes_optional() {
            self.assume_present(|scope| scope.present_if(source, true));
        } else {
            self.assume_present(|scope| scope.present_in_items(source));
        }

        // The last variable holds the value. One before it is an index or a key, and has no path.
        let value = if call.kind == MacroKind::Bind || call.kind.takes_optional() {
            self.scope.path_of(source)
        } else {
            self.scope.item_of(source)
        };
        let outer_count = self.scope.variables.len();
        if let Some((last, keys)) = call.variables.split_last() {
            for key in keys {
                self.scope.bind(key.clone(), None);
            }
            self.scope.bind(last.clone(), value);
        }

        if let [filter, transform] = &call.body[..] {
            self.visit(filter);
            self.visit_guarded(transform, filter, true);
        } else {
            for part in &call.body {
                self.visit(part);
            }
        }

        self.scope.variables.truncate(outer_count);
        self.present = outer_present;
    }
}
