//! Walks the nodes of a template, and tracks dot and the guards through `if`, `with`, `range` and
//! `template`.

use std::mem;

use super::abstract_value::AbstractValue;
use super::results::{OperandUse, Piece};
use super::walker::Walker;
use crate::lang::gotemplate::Type;
use crate::lang::gotemplate::ast::{Arm, Conditional, Node, NodeKind, Pipeline, Range};
use crate::lang::{Condition, Guard, Use};
use crate::text::Span;
use crate::value::{Step, Text};

/// How deeply calls of `define`s are followed.
const MAX_CALL_DEPTH: usize = 8;

/// The keyword of a conditional. `with` also sets dot to the value that it tests.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Keyword {
    If,
    With,
}

impl Walker<'_> {
    /// Walks a whole template or a `define`. There `$` and dot are the argument, and no variable of
    /// the caller is in scope.
    pub(super) fn walk_template(&mut self, nodes: &[Node], argument: AbstractValue) {
        let caller_variables = mem::take(&mut self.variables);
        self.declare(&"$".into(), argument.clone(), Vec::new());
        self.walk_block_with_dot(nodes, argument);
        self.variables = caller_variables;
    }

    fn walk_block_with_dot(&mut self, nodes: &[Node], dot: AbstractValue) {
        let outer_dot = mem::replace(&mut self.dot, dot);
        self.walk_block(nodes);
        self.dot = outer_dot;
    }

    fn walk_block(&mut self, nodes: &[Node]) {
        if nodes.is_empty() {
            return;
        }

        // Inside a `define`, another call may still take the branch.
        if self.call_stack.is_empty()
            && self
                .guards
                .iter()
                .any(|guard| guard.condition.never_holds())
        {
            self.flow
                .unreached
                .extend(nodes.iter().map(|node| node.span));
        }

        let outer_variables = self.variables.len();
        for node in nodes {
            self.cost += 1 + self.guards.len();
            if self.is_exhausted() {
                break;
            }
            self.walk_node(node);
        }
        self.variables.truncate(outer_variables);
    }

    fn walk_node(&mut self, node: &Node) {
        match &node.kind {
            NodeKind::Text(text) => self.record_output(Piece::Text(text.clone())),
            NodeKind::Action(pipeline) => self.walk_action(pipeline),
            NodeKind::If(conditional) => self.walk_conditional(conditional, Keyword::If),
            NodeKind::With(conditional) => self.walk_conditional(conditional, Keyword::With),
            NodeKind::Range(range) => self.walk_range(range),
            NodeKind::Include(include) => {
                let argument = match &include.argument {
                    Some(pipeline) => self.evaluate_pipeline(pipeline),
                    None => AbstractValue::default(),
                };
                self.walk_definition(&include.name, argument);
            }
            // These only make a read conditional, which `influence` takes into account.
            NodeKind::Break | NodeKind::Continue => {}
        }
    }

    fn walk_action(&mut self, pipeline: &Pipeline) {
        let value = self.evaluate_commands(&pipeline.commands);

        // An action that sets variables prints nothing.
        if !pipeline.variables.is_empty() {
            let deferred_reads = self.defer_reads(pipeline, &value);
            self.set_variables(pipeline, &value, &deferred_reads);
            return;
        }

        self.record_read(&value, Use::Output);
        let formula = match value.kind {
            Some(Type::Bool) => None,
            _ => value.formula_for(Use::Output),
        };
        self.record_output(Piece::Value {
            when_true: value.when_true(),
            truth: value.condition(),
            formula,
        });
    }

    fn push_guard(&mut self, condition: Condition, span: Span) {
        self.guards.push(Guard { condition, span });
    }

    fn walk_conditional(&mut self, conditional: &Conditional, keyword: Keyword) {
        let outer_guards = self.guards.len();
        let outer_variables = self.variables.len();

        for arm in &conditional.arms {
            if self.is_exhausted() {
                break;
            }
            let condition = self.walk_arm(arm, keyword);
            // The later arms and the `else` run only if this arm does not.
            self.push_guard(condition.negated(), arm.pipeline.span);
        }
        self.walk_block(&conditional.otherwise);

        self.guards.truncate(outer_guards);
        self.variables.truncate(outer_variables);
    }

    /// Walks the test and the body of one arm, and returns the condition of the test.
    fn walk_arm(&mut self, arm: &Arm, keyword: Keyword) -> Condition {
        let value = self.evaluate_pipeline(&arm.pipeline);
        self.record_read(&value, Use::Tested);
        let condition = value.condition();

        self.push_guard(condition.clone(), arm.pipeline.span);
        match keyword {
            Keyword::If => self.walk_block(&arm.body),
            Keyword::With => self.walk_block_with_dot(&arm.body, value),
        }
        self.guards.pop();
        condition
    }

    fn walk_range(&mut self, range: &Range) {
        let pipeline = &range.pipeline;
        let collection = self.evaluate_commands(&pipeline.commands);
        self.record_read(&collection, Use::Ranged);
        self.require_type(&collection, OperandUse::Iteration);
        let has_items = collection.condition();

        self.push_guard(has_items.clone(), pipeline.span);
        self.walk_range_body(range, collection.child(&Step::Any, collection.span));
        self.guards.pop();

        // In the `else`, the variables of the `range` hold the empty collection.
        let outer_variables = self.variables.len();
        if !pipeline.is_assignment {
            for variable in &pipeline.variables {
                self.declare(&variable.name, AbstractValue::default(), Vec::new());
            }
        }
        self.push_guard(has_items.negated(), pipeline.span);
        self.walk_block(&range.otherwise);
        self.guards.pop();
        self.variables.truncate(outer_variables);
    }

    /// Walks the body of a loop once, with `item` standing for every item.
    fn walk_range_body(&mut self, range: &Range, item: AbstractValue) {
        let pipeline = &range.pipeline;
        let outer_variables = self.variables.len();
        self.loop_depth += 1;

        // The last variable gets the item. One before it gets the key or the index.
        if let Some((item_variable, key_variables)) = pipeline.variables.split_last() {
            for variable in key_variables {
                self.set_variable(
                    pipeline,
                    &variable.name,
                    AbstractValue::default(),
                    Vec::new(),
                );
            }
            self.set_variable(pipeline, &item_variable.name, item.clone(), Vec::new());
        }
        self.walk_block_with_dot(&range.body, item);

        self.loop_depth -= 1;
        self.variables.truncate(outer_variables);
    }

    /// Walks a call of the `define` with this name.
    pub(super) fn walk_definition(&mut self, name: &Text, argument: AbstractValue) {
        let is_recursive = self.call_stack.contains(name);
        if !is_recursive
            && self.call_stack.len() < MAX_CALL_DEPTH
            && let Some(definition) = self.template.definition(name)
        {
            self.record_read(&argument, Use::Assigned);
            self.call_stack.push(name.clone());
            self.walk_template(&definition.body, argument);
            self.call_stack.pop();
        } else {
            // A call that is not followed may read all of its argument, and print anything.
            self.record_read(&argument, Use::Defaulted);
            self.record_output(Piece::unknown());
        }
    }
}
