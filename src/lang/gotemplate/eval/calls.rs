//! Calls a function, after checking the number and the types of its arguments.

use super::evaluator::{EvalResult, Evaluator, WithSpan};
use crate::lang::gotemplate::ast::{Number, Operand, Term};
use crate::lang::gotemplate::call::Call;
use crate::lang::gotemplate::function::{Function, Type};
use crate::lang::gotemplate::runtime::{FunctionError, GoValue, Map, RuntimeError};
use crate::text::Span;

/// The arguments of a command, before they are evaluated.
pub struct Arguments<'a> {
    /// The span of the whole command.
    pub span: Span,
    pub operands: &'a [Operand],
    /// The value from the left of a `|`, which becomes the last argument.
    pub piped: Option<Piped<'a>>,
}

/// The value of the earlier commands of a pipeline, and their span.
#[derive(Clone, Copy)]
pub struct Piped<'a> {
    pub value: GoValue<'a>,
    pub span: Span,
}

impl<'a> Arguments<'a> {
    pub fn none(span: Span) -> Arguments<'a> {
        Arguments {
            span,
            operands: &[],
            piped: None,
        }
    }

    pub fn count(&self) -> usize {
        self.operands.len() + usize::from(self.piped.is_some())
    }
}

impl<'a> Evaluator<'a> {
    pub fn call(
        &mut self,
        dot: GoValue<'a>,
        function: &'static Function,
        receiver: GoValue<'a>,
        arguments: &Arguments<'a>,
    ) -> EvalResult<GoValue<'a>> {
        if !function.accepts_count(arguments.count()) {
            return Err(wrong_count(function, arguments.count())
                .at(arguments.span)
                .into());
        }

        let stack_start = self.argument_stack.len();
        self.push_arguments(dot, function, arguments)?;

        self.runtime.set_current_span(arguments.span);
        let call = Call {
            runtime: &self.runtime,
            patterns: &self.patterns,
            name: function.name,
            receiver,
            arguments: &self.argument_stack[stack_start..],
        };
        let result = (function.run)(&call).at(arguments.span);

        self.argument_stack.truncate(stack_start);
        result
    }

    /// Evaluates the arguments from left to right, and pushes each onto the argument stack.
    fn push_arguments(
        &mut self,
        dot: GoValue<'a>,
        function: &Function,
        arguments: &Arguments<'a>,
    ) -> EvalResult<()> {
        for index in 0..arguments.count() {
            let expected = function.parameter(index).unwrap_or(Type::Any);
            let (value, span) = match (arguments.operands.get(index), arguments.piped) {
                (Some(operand), _) => (self.eval_argument(dot, operand, expected)?, operand.span),
                (None, Some(piped)) => (piped.value, piped.span),
                (None, None) => break,
            };

            let Some(argument) = coerce(value, expected) else {
                let error = RuntimeError::WrongType {
                    function: function.name,
                    expected: expected.describe(),
                    found: value.describe(),
                };
                return Err(error.at(span).into());
            };
            self.argument_stack.push(argument);
            self.runtime
                .charge_bytes(value.text_bytes())
                .at(arguments.span)?;

            if short_circuits(function, value) {
                break;
            }
        }
        Ok(())
    }

    fn eval_argument(
        &mut self,
        dot: GoValue<'a>,
        operand: &'a Operand,
        expected: Type,
    ) -> EvalResult<GoValue<'a>> {
        if let Term::Number(number) = &operand.term
            && let Some(value) = constant_as(number, expected)
        {
            return Ok(value);
        }

        let value = self.eval_operand(dot, operand, &Arguments::none(operand.span))?;

        // Nothing but a constant can have the type uint32.
        if expected == Type::Uint32 {
            let found = value.describe();
            return Err(RuntimeError::NotUnsignedConstant { found }
                .at(operand.span)
                .into());
        }
        Ok(value)
    }
}

/// Returns whether this argument decides an `and` or an `or`, so that the rest are not evaluated.
fn short_circuits(function: &Function, argument: GoValue) -> bool {
    match function.name {
        "and" => !argument.is_true(),
        "or" => argument.is_true(),
        _ => false,
    }
}

/// Gives a constant the numeric type of its parameter, if it fits.
fn constant_as<'a>(number: &Number, expected: Type) -> Option<GoValue<'a>> {
    match expected {
        Type::Int => number.as_int.map(GoValue::Int),
        Type::Uint32 => u64::try_from(number.as_int?).ok().map(GoValue::Uint64),
        Type::Float => number.as_float.map(GoValue::Float),
        _ => None,
    }
}

/// Returns the value that a parameter of this type receives, or `None` if Go rejects the argument.
fn coerce(value: GoValue, expected: Type) -> Option<GoValue> {
    match (expected, value) {
        // A missing value becomes the nil of the parameter's type, if that type has one.
        (Type::Any, GoValue::Missing) => Some(GoValue::Nil),
        (Type::Map, GoValue::Missing) => Some(GoValue::Map(Map::Nil)),
        (Type::Map, _) => value.as_map().map(GoValue::Map),
        (Type::Version, GoValue::Version(version)) if version.is_pointer => Some(value),
        (Type::Any, _)
        | (Type::Bool, GoValue::Bool(_))
        | (Type::Int, GoValue::Int(_))
        | (Type::Uint32, GoValue::Uint64(_))
        | (Type::Float, GoValue::Float(_))
        | (Type::String, GoValue::Str(_))
        | (Type::List, GoValue::List(_))
        | (Type::Time, GoValue::Time(_))
        | (Type::Certificate, GoValue::Certificate(_)) => Some(value),
        _ => None,
    }
}

fn wrong_count(function: &Function, given: usize) -> RuntimeError {
    let expected = function.parameters.len();
    let cause = match function.variadic {
        Some(_) => FunctionError::TooFewArguments { expected, given },
        None => FunctionError::WrongArgumentCount { expected, given },
    };

    RuntimeError::Function {
        function: function.name,
        cause,
    }
}
