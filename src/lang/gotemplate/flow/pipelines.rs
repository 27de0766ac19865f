//! Evaluates pipelines, commands and operands to abstract values.

use super::abstract_value::AbstractValue;
use super::host::HostFunction;
use super::walker::{CHEAP_STEPS_PER_COST, Walker};
use crate::lang::Use;
use crate::lang::gotemplate::Type;
use crate::lang::gotemplate::ast::{Command, Constant, Operand, Pipeline, Term};
use crate::text::Span;
use crate::value::{Step, Value};

impl Walker<'_> {
    /// Evaluates a pipeline whose value is used, and sets its variables.
    pub(super) fn evaluate_pipeline(&mut self, pipeline: &Pipeline) -> AbstractValue {
        let value = self.evaluate_commands(&pipeline.commands);
        self.set_variables(pipeline, &value, &[]);
        value
    }

    /// Evaluates commands in order. Each gets the value of the one before as its last argument.
    pub(super) fn evaluate_commands(&mut self, commands: &[Command]) -> AbstractValue {
        let mut piped = None;
        for command in commands {
            piped = Some(self.evaluate_command(command, piped));
        }
        piped.unwrap_or_default()
    }

    fn evaluate_command(
        &mut self,
        command: &Command,
        piped: Option<AbstractValue>,
    ) -> AbstractValue {
        let first_read = self.first_read_of_command(piped.as_ref());
        let span = match &piped {
            Some(value) => value.span.to(command.span),
            None => command.span,
        };

        let mut value = if let Some(function) = command.function() {
            self.call(function, &command.arguments, piped)
        } else if command.arguments.is_empty() && piped.is_none() {
            return self.evaluate_operand(&command.head);
        } else {
            self.call_extra_function_or_method(command, piped, span)
        };

        value.span = span;
        value.reads = first_read..self.flow.reads.len();
        self.limit_size(value)
    }

    /// Evaluates the arguments of a command, and appends the piped value.
    pub(super) fn evaluate_arguments(
        &mut self,
        operands: &[Operand],
        piped: Option<AbstractValue>,
    ) -> Vec<AbstractValue> {
        operands
            .iter()
            .map(|operand| self.evaluate_operand(operand))
            .chain(piped)
            .collect()
    }

    fn call_extra_function_or_method(
        &mut self,
        command: &Command,
        piped: Option<AbstractValue>,
        span: Span,
    ) -> AbstractValue {
        let head = self.evaluate_operand(&command.head);
        let arguments = self.evaluate_arguments(&command.arguments, piped);

        if let Term::ExtraFunction(name) = &command.head.term
            && command.head.fields.is_empty()
            && let Some(function) = (self.host)(name)
            && let Some(result) = self.call_host_function(function, &arguments, span)
        {
            return result;
        }

        self.record_read(&head, Use::Output);
        self.record_reads(&arguments, Use::Output);
        AbstractValue::untracked()
    }

    /// Returns `None` if the arguments do not have the form that `function` describes.
    fn call_host_function(
        &mut self,
        function: HostFunction,
        arguments: &[AbstractValue],
        span: Span,
    ) -> Option<AbstractValue> {
        match function {
            HostFunction::Selects(keys_before, keys_after) => {
                let (root, key_arguments) = arguments.split_first()?;
                let literal = |key: &&str| AbstractValue::constant((*key).into()).with_span(span);

                let mut keys: Vec<AbstractValue> = keys_before.iter().map(literal).collect();
                keys.extend_from_slice(key_arguments);
                keys.extend(keys_after.iter().map(literal));
                Some(self.select(root, &keys))
            }
            HostFunction::Includes => {
                let [name, argument] = arguments else {
                    return None;
                };
                let Some(Value::Str(name)) = &name.constant else {
                    return None;
                };

                // What the `define` prints becomes the result, and not output of the template.
                let outputs_before = self.flow.outputs.len();
                self.walk_definition(name, argument.clone());
                self.flow.outputs.truncate(outputs_before);
                Some(AbstractValue::typed(Type::String))
            }
            HostFunction::AcceptsAbsent => {
                self.record_reads(arguments, Use::Defaulted);
                Some(AbstractValue::untracked())
            }
        }
    }

    pub(super) fn evaluate_operand(&mut self, operand: &Operand) -> AbstractValue {
        // Finding a variable means searching all that are in scope.
        self.cost += 1 + operand.fields.len() + self.variables.len() / CHEAP_STEPS_PER_COST;
        let first_read = self.flow.reads.len();

        let mut value = self.evaluate_term(&operand.term).with_span(operand.span);
        for field in &operand.fields {
            value = self.access(&value, &Step::Key(field.name.clone()), field.span);
        }

        value.span = operand.span;
        value.reads = first_read..self.flow.reads.len();
        value
    }

    fn evaluate_term(&mut self, term: &Term) -> AbstractValue {
        if self.is_exhausted() {
            return AbstractValue::default();
        }

        match term {
            Term::Dot => self.dot.clone(),
            Term::Variable(variable) => self.read_variable(&variable.name),
            Term::Function(function) => self.call(function, &[], None),
            Term::Pipeline(pipeline) => self.evaluate_pipeline(pipeline),
            Term::Bool(value) => AbstractValue::constant(Value::Bool(*value)),
            Term::String(text) => AbstractValue {
                has_placeholder: self.template.text_mode.has_placeholder(text),
                ..AbstractValue::constant(Value::Str(text.clone()))
            },
            Term::Number(number) => match number.constant {
                Constant::Int(value) => AbstractValue::constant(Value::Int(value)),
                Constant::Float(value) => AbstractValue::constant(Value::Float(value)),
                _ => AbstractValue::default(),
            },
            Term::ExtraFunction(_) | Term::Nil => AbstractValue::default(),
        }
    }
}
