//! Computes the values of pipelines, operands and fields.

use super::calls::{Arguments, Piped};
use super::evaluator::{Binding, EvalResult, Evaluator, WithSpan};
use crate::lang::gotemplate::ast::{Command, Constant, Field, Operand, Pipeline, Term};
use crate::lang::gotemplate::error::Excerpt;
use crate::lang::gotemplate::library;
use crate::lang::gotemplate::runtime::{GoValue, RuntimeError};

impl<'a> Evaluator<'a> {
    /// Evaluates the commands of a pipeline in order, and stores the result in its variables.
    pub fn eval_pipeline(
        &mut self,
        dot: GoValue<'a>,
        pipeline: &'a Pipeline,
    ) -> EvalResult<GoValue<'a>> {
        let mut value = GoValue::Missing;
        let mut piped: Option<Piped> = None;

        for command in &pipeline.commands {
            value = self.eval_command(dot, command, piped)?;

            let span = match piped {
                Some(earlier) => command.span.to(earlier.span),
                None => command.span,
            };
            piped = Some(Piped { value, span });
        }

        for variable in &pipeline.variables {
            if pipeline.is_assignment {
                *self.variable_mut(variable)? = value;
            } else {
                let name = &variable.name;
                self.frame.bindings.push(Binding { name, value });
            }
        }
        Ok(value)
    }

    fn eval_command(
        &mut self,
        dot: GoValue<'a>,
        command: &'a Command,
        piped: Option<Piped<'a>>,
    ) -> EvalResult<GoValue<'a>> {
        if matches!(command.head.term, Term::Nil) {
            return Err(RuntimeError::NilAsCommand.at(command.head.span).into());
        }

        let arguments = Arguments {
            span: command.span,
            operands: &command.arguments,
            piped,
        };
        let value = self.eval_operand(dot, &command.head, &arguments)?;

        // Go unwraps the `interface{}` after each command, and unwrapping a nil leaves no value.
        if value.is_nil() {
            return Ok(GoValue::Missing);
        }
        Ok(value)
    }

    /// Evaluates an operand. The arguments go to its last field, or to its term if it has none.
    pub fn eval_operand(
        &mut self,
        dot: GoValue<'a>,
        operand: &'a Operand,
        arguments: &Arguments<'a>,
    ) -> EvalResult<GoValue<'a>> {
        self.runtime
            .charge(1 + operand.fields.len())
            .at(operand.span)?;

        let Some((last_field, leading_fields)) = operand.fields.split_last() else {
            return self.eval_term(dot, operand, arguments);
        };

        let no_arguments = Arguments::none(operand.span);
        let mut value = self.eval_term(dot, operand, &no_arguments)?;
        for field in leading_fields {
            value = self.eval_field(dot, value, field, &no_arguments)?;
        }
        self.eval_field(dot, value, last_field, arguments)
    }

    fn eval_term(
        &mut self,
        dot: GoValue<'a>,
        operand: &'a Operand,
        arguments: &Arguments<'a>,
    ) -> EvalResult<GoValue<'a>> {
        let span = operand.span;

        match &operand.term {
            Term::Function(function) => self.call(dot, function, GoValue::Nil, arguments),
            Term::ExtraFunction(name) => {
                let name = Excerpt::new(name);
                Err(RuntimeError::ExtraFunction { name }.at(span).into())
            }
            _ if arguments.count() > 0 => Err(RuntimeError::ArgumentsForValue.at(span).into()),
            Term::Dot => Ok(dot),
            Term::Variable(variable) => self.variable_mut(variable).copied(),
            Term::Pipeline(pipeline) => self.nested(span, |this| this.eval_pipeline(dot, pipeline)),
            Term::Nil => Ok(GoValue::Missing),
            Term::Bool(flag) => Ok(GoValue::Bool(*flag)),
            Term::String(text) => Ok(GoValue::Str(text)),
            Term::Number(number) => match number.constant {
                Constant::Int(number) => Ok(GoValue::Int(number)),
                Constant::Float(number) => Ok(GoValue::Float(number)),
                Constant::Complex(real, imaginary) => Ok(GoValue::Complex(real, imaginary)),
                Constant::TooLarge => Err(RuntimeError::NumberTooLarge.at(span).into()),
            },
        }
    }

    /// Evaluates `.name` on `receiver`, which reads a map key or a struct field, or calls a method.
    fn eval_field(
        &mut self,
        dot: GoValue<'a>,
        receiver: GoValue<'a>,
        field: &Field,
        arguments: &Arguments<'a>,
    ) -> EvalResult<GoValue<'a>> {
        self.runtime.charge_bytes(field.name.len()).at(field.span)?;

        let value = match (receiver, field.name.as_str()) {
            // `.a.b` is no error when `a` is missing, although it is when `a` is null.
            (GoValue::Missing, _) => return Ok(GoValue::Missing),
            (GoValue::Map(map), name) => map.get(name).unwrap_or(GoValue::Missing),
            (GoValue::Certificate(certificate), "Cert") => GoValue::Str(certificate.cert),
            (GoValue::Certificate(certificate), "Key") => GoValue::Str(certificate.key),
            (_, name) => {
                let Some(method) = library::find_method(receiver, name) else {
                    return Err(no_such_field(receiver, name).at(field.span).into());
                };
                return self.call(dot, method, receiver, arguments);
            }
        };

        if arguments.count() > 0 {
            let error = RuntimeError::ArgumentsForField {
                field: Excerpt::new(&field.name),
            };
            return Err(error.at(field.span).into());
        }
        Ok(value)
    }
}

fn no_such_field(receiver: GoValue, name: &str) -> RuntimeError {
    let field = Excerpt::new(name);
    if receiver.is_nil() {
        return RuntimeError::FieldOfNull { field };
    }

    let receiver = receiver.describe();
    RuntimeError::NoSuchField { field, receiver }
}
