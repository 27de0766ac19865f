//! Function calls: the count and the types of their arguments.

use super::{Evaluated, Evaluator, Locate};
use crate::lang::gotemplate::ast::{Number, Operand, Term};
use crate::lang::gotemplate::runtime::{Call, Datum, Fault, Map};
use crate::lang::gotemplate::{Function, Type};
use crate::text::Span;

/// The arguments that a command offers.
pub struct Supply<'a> {
    pub span: Span,
    pub operands: &'a [Operand],
    /// The value of the commands before, and where they stand.
    pub piped: Option<(Datum<'a>, Span)>,
}

impl<'a> Supply<'a> {
    pub fn nothing(span: Span) -> Supply<'a> {
        Supply {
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
    pub(super) fn call(
        &mut self,
        dot: Datum<'a>,
        function: &'static Function,
        receiver: Datum<'a>,
        supply: &Supply<'a>,
    ) -> Evaluated<Datum<'a>> {
        if !function.takes(supply.count()) {
            return Err(wrong_count(function, supply.count())).at(supply.span);
        }
        let decisive_truth = match function.name {
            "and" => Some(false),
            "or" => Some(true),
            _ => None,
        };
        let base = self.arguments.len();
        for index in 0..supply.count() {
            let wanted = function.parameter(index).unwrap_or(Type::Any);
            let (value, span) = match supply.operands.get(index) {
                Some(operand) => (self.argument(dot, operand, wanted)?, operand.span),
                None => supply.piped.unwrap_or((Datum::Missing, supply.span)),
            };
            let unfit = || Fault::needs(function.name, wanted.describe(), value);
            self.arguments
                .push(fit(value, wanted).ok_or_else(unfit).at(span)?);
            self.runtime
                .charge_bytes(value.text_bytes())
                .at(supply.span)?;
            if decisive_truth.is_some_and(|truth| truth == value.is_true()) {
                break;
            }
        }
        self.runtime.site.set(supply.span);
        let call = Call {
            runtime: &self.runtime,
            name: function.name,
            receiver,
            arguments: &self.arguments[base..],
        };
        let result = (function.run)(&call).at(supply.span);
        self.arguments.truncate(base);
        result
    }

    /// A constant takes the type of its parameter where it can.
    fn argument(
        &mut self,
        dot: Datum<'a>,
        operand: &'a Operand,
        wanted: Type,
    ) -> Evaluated<Datum<'a>> {
        match (&operand.term, wanted) {
            (
                Term::Number(Number {
                    as_int: Some(number),
                    ..
                }),
                Type::Int,
            ) => Ok(Datum::Int(*number)),
            (
                Term::Number(Number {
                    as_int: Some(number @ 0..),
                    ..
                }),
                Type::Uint32,
            ) => Ok(Datum::Uint64(*number as u64)),
            (
                Term::Number(Number {
                    as_float: Some(number),
                    ..
                }),
                Type::Float,
            ) => Ok(Datum::Float(*number)),
            _ => {
                let value = self.operand(dot, operand, &Supply::nothing(operand.span))?;
                if wanted == Type::Uint32 {
                    return Err(Fault::unfit(
                        value,
                        "this argument must be a constant that is not negative",
                    ))
                    .at(operand.span);
                }
                Ok(value)
            }
        }
    }
}

fn fit(value: Datum, wanted: Type) -> Option<Datum> {
    match (wanted, value) {
        (Type::Any, Datum::Missing) => Some(Datum::Nil),
        (Type::Map, Datum::Missing) => Some(Datum::Map(Map::Nil)),
        (Type::Map, _) => value.as_map().map(Datum::Map),
        (Type::Version, Datum::Version(version)) if version.is_pointer => Some(value),
        (Type::Any, _)
        | (Type::Bool, Datum::Bool(_))
        | (Type::Int, Datum::Int(_))
        | (Type::Uint32, Datum::Uint64(_))
        | (Type::Float, Datum::Float(_))
        | (Type::String, Datum::Str(_))
        | (Type::List, Datum::List(_))
        | (Type::Time, Datum::Time(_))
        | (Type::Certificate, Datum::Certificate(_)) => Some(value),
        _ => None,
    }
}

fn wrong_count(function: &Function, given: usize) -> Box<Fault> {
    let wanted = function.parameters.len();
    let at_least = if function.variadic.is_some() {
        "at least "
    } else {
        ""
    };
    let plural = if wanted == 1 { "" } else { "s" };
    Fault::other(format!(
        "`{}` takes {at_least}{wanted} argument{plural} but gets {given}",
        function.name
    ))
}
