//! Runs text, actions, conditionals and calls of `define`s.

use std::mem;

use super::effects::Reading;
use super::interpreter::Interpreter;
use super::sources::{Confidence, Sources, Test};
use super::state::Binding;
use super::term::{Shape, Term};
use crate::lang::gotemplate::Type;
use crate::lang::gotemplate::ast::{Arm, Conditional, Include, Node, NodeKind};
use crate::value::{Step, Value};

/// The keyword of a conditional. `with` also sets dot to the value that it tests.
#[derive(Clone, Copy)]
enum Keyword {
    If,
    With,
}

impl Interpreter<'_> {
    /// Runs a whole template or a `define`, in which no variable of the caller is in scope.
    pub fn run_template(&mut self, nodes: &[Node], argument: Term) {
        let root = Binding {
            name: "$".into(),
            value: argument.clone(),
        };
        let caller_variables = mem::replace(&mut self.state.variables, vec![root]);
        self.run_block_with_dot(nodes, argument);
        self.state.variables = caller_variables;
    }

    pub fn run_block_with_dot(&mut self, nodes: &[Node], dot: Term) {
        let outer_dot = mem::replace(&mut self.dot, dot);
        self.run_block(nodes);
        self.dot = outer_dot;
    }

    pub fn run_block(&mut self, nodes: &[Node]) {
        let outer_variables = self.state.variables.len();
        self.nested(|this| {
            this.run_nodes(nodes);
            Term::missing()
        });
        self.state.variables.truncate(outer_variables);
    }

    fn run_nodes(&mut self, nodes: &[Node]) {
        for (position, node) in nodes.iter().enumerate() {
            self.charge(1);
            if self.has_given_up() {
                return;
            }
            if !self.state.skips_rest.is_false() {
                self.run_unless_skipped(&nodes[position..]);
                return;
            }
            self.run_node(node);
        }
    }

    /// Runs the nodes after a `break` or a `continue` that happens only for some data.
    fn run_unless_skipped(&mut self, nodes: &[Node]) {
        let skip = |this: &mut Self| {
            this.state.skips_rest = Test::TRUE;
            Term::missing()
        };
        let run = |this: &mut Self| {
            this.state.skips_rest = Test::FALSE;
            this.state.leaves_loop = Test::FALSE;
            this.run_nodes(nodes);
            Term::missing()
        };
        self.branch(&self.state.skips_rest.clone(), skip, run);
    }

    fn run_node(&mut self, node: &Node) {
        match &node.kind {
            NodeKind::Text(text) => self.print_text(text),
            NodeKind::Action(pipeline) => {
                let value = self.evaluate_pipeline(pipeline);
                // An action that sets variables prints nothing.
                if pipeline.variables.is_empty() {
                    self.for_each_case(&value, &|this, case| this.print(case));
                }
            }
            NodeKind::If(conditional) => self.run_conditional(conditional, Keyword::If),
            NodeKind::With(conditional) => self.run_conditional(conditional, Keyword::With),
            NodeKind::Range(range) => self.run_range(range),
            NodeKind::Include(include) => self.run_include(include),
            NodeKind::Continue => self.state.skips_rest = Test::TRUE,
            NodeKind::Break => {
                self.state.skips_rest = Test::TRUE;
                self.state.leaves_loop = Test::TRUE;
            }
        }
    }

    fn print_text(&mut self, text: &str) {
        self.charge_text(text);
        self.effects.print_text(text, self.template.text_mode);
    }

    fn print(&mut self, value: &Term) -> Term {
        let mut sources = self.sources_of(value);
        if let Some(constant) = value.as_constant() {
            // The text is known, so nothing about it is in doubt.
            sources.is_doubtful = false;
            self.effects.printed.add(&sources);
            match constant {
                Value::Str(text) => self.print_text(text),
                Value::Null => self.print_text("<no value>"),
                other => self.print_text(&other.to_string()),
            }
            return Term::missing();
        }

        let mut path = None;
        if let Shape::Data(part) = value.shape()
            && !part.path.contains(&Step::Any)
            && !self.is_modified(&part.path)
        {
            path = Some(&part.path);
        }
        let may_be_word = matches!(value.kind(), Type::Any | Type::Bool | Type::String);
        let reading = if may_be_word && !self.test(value).is_false() {
            Reading::Unknown
        } else {
            Reading::NotTrue
        };
        self.effects.print_value(&sources, path, reading);
        Term::missing()
    }

    fn run_conditional(&mut self, conditional: &Conditional, keyword: Keyword) {
        let outer_variables = self.state.variables.len();
        self.run_arms(&conditional.arms, &conditional.otherwise, keyword);
        self.state.variables.truncate(outer_variables);
    }

    fn run_arms(&mut self, arms: &[Arm], otherwise: &[Node], keyword: Keyword) {
        for (position, arm) in arms.iter().enumerate() {
            let value = self.evaluate_pipeline(&arm.pipeline);
            let test = self.test(&value);
            if test.is_false() {
                continue;
            }

            let run_body = |this: &mut Self| {
                match keyword {
                    Keyword::If => this.run_block(&arm.body),
                    Keyword::With => this.run_block_with_dot(&arm.body, value.assuming(true)),
                }
                Term::missing()
            };
            let run_rest = |this: &mut Self| {
                this.run_arms(&arms[position + 1..], otherwise, keyword);
                Term::missing()
            };
            self.branch(&test, run_body, run_rest);
            return;
        }
        self.run_block(otherwise);
    }

    fn run_include(&mut self, include: &Include) {
        let argument = match &include.argument {
            Some(pipeline) => self.evaluate_pipeline(pipeline),
            None => Term::missing(),
        };
        let template = self.template;
        let Some(definition) = template.definition(&include.name) else {
            self.effects.fail(&Sources::default(), Confidence::Possible);
            return;
        };

        // A recursive call is not followed. It may print any part of its argument, or modify it.
        if self.call_stack.contains(&include.name) {
            if template.mutates_maps {
                self.give_up();
            }
            let sources = self.sources_of(&argument).weakened();
            self.effects.print_value(&sources, None, Reading::Unknown);
            self.effects.fail(&sources, Confidence::Possible);
            return;
        }

        self.call_stack.push(include.name.clone());
        self.run_template(&definition.body, argument);
        self.call_stack.pop();
    }
}
