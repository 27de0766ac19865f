//! Runs text, actions and control structures.

use std::mem;

use super::evaluator::{EvalResult, Evaluator, Frame, WithSpan};
use crate::lang::gotemplate::ast::{Conditional, Include, Node, NodeKind, Pipeline, Range};
use crate::lang::gotemplate::error::Excerpt;
use crate::lang::gotemplate::format;
use crate::lang::gotemplate::output::NoteKind;
use crate::lang::gotemplate::runtime::{GoValue, RuntimeError};

/// How a body ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    /// It ran to its end.
    Finished,
    Break,
    Continue,
}

/// The keyword of a [`Conditional`].
#[derive(Clone, Copy)]
enum Keyword {
    If,
    With,
}

impl<'a> Evaluator<'a> {
    pub fn run_nodes(&mut self, dot: GoValue<'a>, nodes: &'a [Node]) -> EvalResult<Exit> {
        for node in nodes {
            let exit = self.run_node(dot, node)?;
            if exit != Exit::Finished {
                return Ok(exit);
            }
        }
        Ok(Exit::Finished)
    }

    fn run_node(&mut self, dot: GoValue<'a>, node: &'a Node) -> EvalResult<Exit> {
        let span = node.span;
        self.runtime.charge(1).at(span)?;

        match &node.kind {
            NodeKind::Text(text) => {
                self.write(text, span)?;
                Ok(Exit::Finished)
            }
            NodeKind::Action(pipeline) => {
                self.run_action(dot, pipeline)?;
                Ok(Exit::Finished)
            }
            NodeKind::If(conditional) => self.scoped(span, |this| {
                this.run_conditional(dot, Keyword::If, conditional)
            }),
            NodeKind::With(conditional) => self.scoped(span, |this| {
                this.run_conditional(dot, Keyword::With, conditional)
            }),
            NodeKind::Range(range) => self.scoped(span, |this| this.run_range(dot, range)),
            NodeKind::Include(include) => self.nested(span, |this| this.run_include(dot, include)),
            NodeKind::Break => Ok(Exit::Break),
            NodeKind::Continue => Ok(Exit::Continue),
        }
    }

    fn run_action(&mut self, dot: GoValue<'a>, pipeline: &'a Pipeline) -> EvalResult<()> {
        let value = self.eval_pipeline(dot, pipeline)?;

        // An action that sets a variable prints nothing.
        if !pipeline.variables.is_empty() {
            return Ok(());
        }

        self.runtime.set_current_span(pipeline.span);
        match value {
            GoValue::Str(text) => self.write(text, pipeline.span),
            GoValue::Missing => {
                self.runtime.note(NoteKind::NoValue);
                self.write("<no value>", pipeline.span)
            }
            _ => format::print_action(&self.runtime, &mut self.output, value).at(pipeline.span),
        }
    }

    fn run_conditional(
        &mut self,
        dot: GoValue<'a>,
        keyword: Keyword,
        conditional: &'a Conditional,
    ) -> EvalResult<Exit> {
        for arm in &conditional.arms {
            let value = self.eval_pipeline(dot, &arm.pipeline)?;
            if value.is_true() {
                let inner_dot = match keyword {
                    Keyword::If => dot,
                    Keyword::With => value,
                };
                return self.run_nodes(inner_dot, &arm.body);
            }
        }
        self.run_nodes(dot, &conditional.otherwise)
    }

    fn run_range(&mut self, dot: GoValue<'a>, range: &'a Range) -> EvalResult<Exit> {
        let span = range.pipeline.span;
        let subject = self.eval_pipeline(dot, &range.pipeline)?;

        let had_items = match subject {
            GoValue::Missing => false,
            GoValue::List(list) => {
                let indexes = (0..).map(GoValue::Int);
                self.run_loop(range, indexes.zip(list.iter()))?
            }
            GoValue::Map(map) => {
                let entries = map.entries(&self.runtime).at(span)?.into_iter();
                self.run_loop(
                    range,
                    entries.map(|(key, value)| (GoValue::Str(key), value)),
                )?
            }
            _ => self.run_counting_loop(range, subject)?,
        };
        if had_items {
            return Ok(Exit::Finished);
        }

        // In Go a `break` in the `else` ends this range, but a `continue` reaches the outer one.
        match self.run_nodes(dot, &range.otherwise)? {
            Exit::Continue => Ok(Exit::Continue),
            Exit::Break | Exit::Finished => Ok(Exit::Finished),
        }
    }

    /// Runs a `range` over an integer. Returns whether the body ran at all.
    fn run_counting_loop(&mut self, range: &'a Range, subject: GoValue<'a>) -> EvalResult<bool> {
        let span = range.pipeline.span;

        let Some(count) = subject.as_integer() else {
            let error = RuntimeError::WrongType {
                function: "range",
                expected: "a list, a map or an int",
                found: subject.describe(),
            };
            return Err(error.at(span).into());
        };
        if range.pipeline.variables.len() > 1 {
            return Err(RuntimeError::TwoVariablesOverInteger.at(span).into());
        }

        let items = (0..count).map(|index| (GoValue::Missing, with_type_of(subject, index)));
        self.run_loop(range, items)
    }

    /// Runs the body of a `range` for each key and element. Returns whether it ran at all.
    fn run_loop(
        &mut self,
        range: &'a Range,
        items: impl Iterator<Item = (GoValue<'a>, GoValue<'a>)>,
    ) -> EvalResult<bool> {
        let body_scope_start = self.frame.bindings.len();
        let mut had_items = false;

        for (key, element) in items {
            had_items = true;
            self.runtime.charge(1).at(range.pipeline.span)?;

            if range.pipeline.variables.len() == 2 {
                self.set_loop_variables(&range.pipeline, &[key, element])?;
            } else {
                self.set_loop_variables(&range.pipeline, &[element])?;
            }

            let exit = self.run_nodes(element, &range.body)?;
            self.frame.bindings.truncate(body_scope_start);
            if exit == Exit::Break {
                break;
            }
        }
        Ok(had_items)
    }

    fn set_loop_variables(
        &mut self,
        pipeline: &Pipeline,
        values: &[GoValue<'a>],
    ) -> EvalResult<()> {
        if pipeline.is_assignment {
            for (variable, value) in pipeline.variables.iter().zip(values) {
                *self.variable_mut(variable)? = *value;
            }
            return Ok(());
        }

        // Evaluating the pipeline declared its variables, so they are the latest ones.
        let first = self.frame.bindings.len() - pipeline.variables.len();
        for (binding, value) in self.frame.bindings[first..].iter_mut().zip(values) {
            binding.value = *value;
        }
        Ok(())
    }

    fn run_include(&mut self, dot: GoValue<'a>, include: &'a Include) -> EvalResult<Exit> {
        self.runtime
            .charge_bytes(include.name.len())
            .at(include.name_span)?;

        let Some(definition) = self.template.definition(&include.name) else {
            let name = Excerpt::new(&include.name);
            return Err(RuntimeError::UndefinedTemplate { name }
                .at(include.name_span)
                .into());
        };
        let argument = match &include.argument {
            Some(pipeline) => self.eval_pipeline(dot, pipeline)?,
            None => GoValue::Missing,
        };

        let caller_frame = mem::replace(&mut self.frame, Frame::new(argument));
        let exit = self.run_nodes(argument, &definition.body);
        self.frame = caller_frame;
        exit
    }
}

/// Returns `index` in the integer type of `model`, because a `range` counts in its subject's type.
fn with_type_of(model: GoValue, index: i128) -> GoValue {
    match model {
        GoValue::Int64(_) => GoValue::Int64(index as i64),
        GoValue::Uint8(_) => GoValue::Uint8(index as u8),
        GoValue::Uint64(_) => GoValue::Uint64(index as u64),
        _ => GoValue::Int(index as i64),
    }
}
