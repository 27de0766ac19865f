//! Evaluates pipelines, commands and operands to terms.

use super::interpreter::Interpreter;
use super::sources::{Confidence, Sources};
use super::state::Binding;
use super::term::{Argument, Constant, Shape, Term};
use crate::lang::gotemplate::ast::{self, Command, Operand, Pipeline};
use crate::lang::gotemplate::{Function, Type};
use crate::value::{TextMode, Value};

/// How many variables can be searched for one unit of cost.
const VARIABLES_PER_COST: usize = 16;

impl Interpreter<'_> {
    /// Evaluates the commands of a pipeline in order, and stores the result in its variables.
    pub fn evaluate_pipeline(&mut self, pipeline: &Pipeline) -> Term {
        let mut piped: Option<Argument> = None;
        for command in &pipeline.commands {
            let span = match &piped {
                Some(earlier) => earlier.span.to(command.span),
                None => command.span,
            };
            let value = self.evaluate_command(command, piped);
            let value = self.limit_size(value);
            piped = Some(Argument { value, span });
        }
        let value = piped.map_or_else(Term::missing, |result| result.value);

        for variable in &pipeline.variables {
            if !pipeline.is_assignment {
                self.state.variables.push(Binding {
                    name: variable.name.clone(),
                    value: value.clone(),
                });
            } else if let Some(slot) = self.state.variable_mut(&variable.name) {
                *slot = value.clone();
            }
        }
        value
    }

    fn evaluate_command(&mut self, command: &Command, piped: Option<Argument>) -> Term {
        self.evaluated.insert(command.span.start);
        if let Some(function) = command.function() {
            return self.call(function, &command.arguments, piped);
        }

        let head = self.evaluate_operand(&command.head);
        if command.arguments.is_empty() && piped.is_none() {
            return head;
        }

        // This calls a method, such as `Compare` on a version.
        let mut sources = self.escape(&head);
        for argument in self.evaluate_arguments(&command.arguments, piped) {
            sources.add(&self.escape(&argument.value));
        }
        self.effects.fail(&sources, Confidence::Possible);
        Term::computed(Type::Any, sources)
    }

    fn call(
        &mut self,
        function: &'static Function,
        operands: &[Operand],
        piped: Option<Argument>,
    ) -> Term {
        let piped_value = piped.as_ref().map(|argument| &argument.value);
        match function.name {
            "and" => self.evaluate_until(false, operands, piped_value),
            "or" => self.evaluate_until(true, operands, piped_value),
            _ => {
                let arguments = self.evaluate_arguments(operands, piped);
                self.apply(function, &arguments)
            }
        }
    }

    fn evaluate_arguments(
        &mut self,
        operands: &[Operand],
        piped: Option<Argument>,
    ) -> Vec<Argument> {
        let mut arguments = Vec::new();
        for operand in operands {
            arguments.push(Argument {
                value: self.evaluate_operand(operand),
                span: operand.span,
            });
        }
        arguments.extend(piped);
        arguments
    }

    /// Evaluates `and` or `or`. The result is the first operand whose truth is `decisive`, or else
    /// the last. The operands after it are not evaluated.
    fn evaluate_until(
        &mut self,
        decisive: bool,
        operands: &[Operand],
        piped: Option<&Term>,
    ) -> Term {
        for (position, operand) in operands.iter().enumerate() {
            let value = self.evaluate_operand(operand);
            let rest = &operands[position + 1..];
            if rest.is_empty() && piped.is_none() {
                return value;
            }

            let mut stops = self.test(&value);
            if !decisive {
                stops = stops.negated();
            }
            if !stops.is_false() {
                return self.branch(
                    &stops,
                    |_| value.assuming(decisive),
                    |this| this.evaluate_until(decisive, rest, piped),
                );
            }
        }
        piped.cloned().unwrap_or_else(Term::missing)
    }

    fn evaluate_operand(&mut self, operand: &Operand) -> Term {
        self.charge(1 + operand.fields.len() + self.state.variables.len() / VARIABLES_PER_COST);
        if self.has_given_up() {
            return Term::missing();
        }
        self.evaluated.insert(operand.span.start);

        let mut value = match &operand.term {
            ast::Term::Dot => self.dot.clone(),
            ast::Term::Variable(variable) => {
                let value = self.state.variable_mut(&variable.name).cloned();
                value.unwrap_or_else(|| self.undeclared_variable())
            }
            ast::Term::Pipeline(pipeline) => self.nested(|this| this.evaluate_pipeline(pipeline)),
            ast::Term::Function(function) => self.call(function, &[], None),
            literal => {
                if let ast::Term::String(text) = literal {
                    self.charge_text(text);
                }
                return term_of_literal(literal, self.template.text_mode);
            }
        };
        for field in &operand.fields {
            let key = Argument {
                value: Term::literal(Value::Str(field.name.clone())),
                span: field.span,
            };
            value = self.select(&value, &key);
        }
        self.with_doubt(value)
    }

    /// Go lets an operand of `and` declare a variable, which then exists only for some data.
    fn undeclared_variable(&mut self) -> Term {
        self.give_up();
        Term::missing()
    }

    /// Marks a constant that is not a literal, because the known data may have chosen it.
    fn with_doubt(&self, value: Term) -> Term {
        match value.shape() {
            Shape::Constant(constant) if self.has_seen_distinctive_data => {
                let mut constant: Constant = constant.clone();
                constant.sources.is_doubtful = true;
                Term::new(Shape::Constant(constant))
            }
            _ => value,
        }
    }
}

fn term_of_literal(literal: &ast::Term, text_mode: TextMode) -> Term {
    match literal {
        ast::Term::Nil => Term::missing(),
        ast::Term::Bool(value) => Term::literal(Value::Bool(*value)),
        ast::Term::String(text) if text_mode.has_placeholder(text) => {
            Term::computed(Type::String, Sources::doubtful())
        }
        ast::Term::String(text) => Term::literal(Value::Str(text.clone())),
        ast::Term::Number(number) => match number.constant {
            ast::Constant::Int(value) => Term::literal(Value::Int(value)),
            ast::Constant::Float(value) => Term::literal(Value::Float(value)),
            _ => Term::computed(Type::Any, Sources::default()),
        },
        _ => Term::computed(Type::Any, Sources::default()),
    }
}
