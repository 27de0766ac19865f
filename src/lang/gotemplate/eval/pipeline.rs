//! Pipelines, operands and fields.

use super::call::Supply;
use super::{Evaluated, Evaluator, Locate};
use crate::lang::gotemplate::ast::{Constant, Field, Operand, Pipeline, Term};
use crate::lang::gotemplate::error::cite;
use crate::lang::gotemplate::library;
use crate::lang::gotemplate::runtime::{Datum, Fault};

impl<'a> Evaluator<'a> {
    pub(super) fn pipeline(
        &mut self,
        dot: Datum<'a>,
        pipeline: &'a Pipeline,
    ) -> Evaluated<Datum<'a>> {
        let mut piped = None;
        for command in &pipeline.commands {
            if matches!(command.head.term, Term::Nil) {
                return Err(Fault::other("`nil` can only be an argument")).at(command.head.span);
            }
            let supply = Supply {
                span: command.span,
                operands: &command.arguments,
                piped,
            };
            let value = self.operand(dot, &command.head, &supply)?;
            let span = piped.map_or(command.span, |(_, earlier)| command.span.to(earlier));
            piped = Some((
                if value.is_nil() {
                    Datum::Missing
                } else {
                    value
                },
                span,
            ));
        }
        let value = piped.map_or(Datum::Missing, |(value, _)| value);
        for variable in &pipeline.variables {
            if pipeline.assigns {
                *self.variable(variable)? = value;
            } else {
                self.frame.variables.push((&variable.name, value));
            }
        }
        Ok(value)
    }

    /// The arguments go to the last field, or to the term if there is none.
    pub(super) fn operand(
        &mut self,
        dot: Datum<'a>,
        operand: &'a Operand,
        supply: &Supply<'a>,
    ) -> Evaluated<Datum<'a>> {
        self.runtime
            .charge(1 + operand.fields.len())
            .at(operand.span)?;
        let Some((last, leading)) = operand.fields.split_last() else {
            return self.term(dot, operand, supply);
        };
        let nothing = Supply::nothing(operand.span);
        let mut value = self.term(dot, operand, &nothing)?;
        for field in leading {
            value = self.field(dot, value, field, &nothing)?;
        }
        self.field(dot, value, last, supply)
    }

    fn term(
        &mut self,
        dot: Datum<'a>,
        operand: &'a Operand,
        supply: &Supply<'a>,
    ) -> Evaluated<Datum<'a>> {
        let refuse = |message: &str| Err(Fault::other(message)).at(operand.span);
        match &operand.term {
            Term::Function(function) => self.call(dot, function, Datum::Nil, supply),
            Term::ExtraFunction(name) => refuse(&format!(
                "function {} cannot be evaluated offline",
                cite(name)
            )),
            _ if supply.count() > 0 => refuse("this is not a function, so it takes no arguments"),
            Term::Dot => Ok(dot),
            Term::Variable(variable) => self.variable(variable).copied(),
            Term::Pipeline(pipeline) => {
                self.nested(operand.span, |this| this.pipeline(dot, pipeline))
            }
            Term::Nil => Ok(Datum::Missing),
            Term::Bool(flag) => Ok(Datum::Bool(*flag)),
            Term::String(text) => Ok(Datum::Str(text)),
            Term::Number(number) => match number.constant {
                Constant::Int(number) => Ok(Datum::Int(number)),
                Constant::Float(number) => Ok(Datum::Float(number)),
                Constant::Complex(real, imaginary) => Ok(Datum::Complex(real, imaginary)),
                Constant::TooLarge => refuse("the number is too large for an int"),
            },
        }
    }

    fn field(
        &mut self,
        dot: Datum<'a>,
        receiver: Datum<'a>,
        field: &Field,
        supply: &Supply<'a>,
    ) -> Evaluated<Datum<'a>> {
        self.runtime.charge_bytes(field.name.len()).at(field.span)?;
        let value = match (receiver, field.name.as_str()) {
            (Datum::Missing, _) => return Ok(Datum::Missing),
            (Datum::Map(map), name) => map.get(name).unwrap_or(Datum::Missing),
            (Datum::Certificate(certificate), "Cert") => Datum::Str(certificate.cert),
            (Datum::Certificate(certificate), "Key") => Datum::Str(certificate.key),
            (_, name) => {
                let absent = || {
                    let holder = if receiver.is_nil() {
                        "null"
                    } else {
                        receiver.describe()
                    };
                    Fault::unfit(
                        receiver,
                        format!("cannot read field {} of {holder}", cite(name)),
                    )
                };
                let method = library::method(receiver, name)
                    .ok_or_else(absent)
                    .at(field.span)?;
                return self.call(dot, method, receiver, supply);
            }
        };
        if supply.count() > 0 {
            let message = format!(
                "field {} is not a function, so it takes no arguments",
                cite(&field.name)
            );
            return Err(Fault::other(message)).at(field.span);
        }
        Ok(value)
    }
}
