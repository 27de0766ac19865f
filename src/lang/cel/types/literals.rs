//! Validates the literal operands that Kubernetes and kro check when they compile an expression:
//! format strings, durations, timestamps, regular expressions and constant conversions.

use super::annotations::Annotations;
use super::cel_type::Shape;
use super::error::{TypeError, TypeErrorKind};
use crate::lang::cel::ast::{Expr, ExprKind};
use crate::lang::cel::budget::Budget;
use crate::lang::cel::evaluator::evaluate;
use crate::lang::cel::library::format_string::{self, Piece};
use crate::lang::cel::library::time;
use crate::lang::cel::outcome::EvalError;
use crate::lang::cel::signatures::Dialect;
use crate::lang::regexp;

/// The functions that are evaluated at compile time if their operand is constant.
const CONVERSIONS: [&str; 9] = [
    "bool",
    "bytes",
    "double",
    "duration",
    "dyn",
    "int",
    "string",
    "timestamp",
    "uint",
];

/// The simple types that `%s` can print.
const PRINTABLE_TYPES: [&str; 10] = [
    "int",
    "uint",
    "double",
    "bool",
    "string",
    "bytes",
    "timestamp",
    "duration",
    "type",
    "null",
];

/// What the validation of literals needs from the type checker.
pub(super) struct LiteralCheck<'a> {
    pub annotations: &'a Annotations,
    pub dialect: Dialect,
}

impl LiteralCheck<'_> {
    /// Validates a call whose operands have been type checked. A receiver is the first operand.
    pub fn check_call(
        &self,
        call: &Expr,
        function: &str,
        operands: &[&Expr],
    ) -> Result<(), TypeError> {
        if function == ".format"
            && let [receiver, values, ..] = operands
            && let Some(template) = receiver.as_string()
        {
            let result = self.check_format(template, values);
            return result.map_err(|kind| kind.at(receiver.span));
        }

        // Besides formats, kro checks only the patterns of `find` and `findAll`.
        if self.dialect == Dialect::Kro && !function.starts_with(".find") {
            return Ok(());
        }

        check_string_operands(function, operands)?;
        if is_constant(call)
            && let Err(EvalError::Failed(failure)) = evaluate(call, &[], &mut Budget::default())
        {
            return Err(TypeErrorKind::FailingConversion(failure).at(call.span));
        }
        Ok(())
    }

    /// Validates `template.format(values)`, if the values are a list literal.
    fn check_format(&self, template: &str, values: &Expr) -> Result<(), TypeErrorKind> {
        let ExprKind::List(values) = &values.kind else {
            return Ok(());
        };
        let pieces = format_string::parse(template).ok_or(TypeErrorKind::InvalidFormat)?;

        let verbs: Vec<char> = pieces.iter().filter_map(Piece::verb).collect();
        if verbs.len() != values.len() {
            return Err(TypeErrorKind::FormatValueCount {
                verbs: verbs.len(),
                values: values.len(),
            });
        }

        for (verb, element) in verbs.into_iter().zip(values) {
            if !self.can_print(verb, &element.value) {
                let found = self.annotations.type_of(&element.value);
                return Err(TypeErrorKind::FormatValueType { verb, found });
            }
        }
        Ok(())
    }

    fn can_print(&self, verb: char, value: &Expr) -> bool {
        let value_type = self.annotations.type_of(value);
        let accepted: &[&str] = match verb {
            // kro has a later version of the library.
            'd' | 'f' | 'e' if self.dialect == Dialect::Kro => &["int", "uint", "double"],
            'd' | 'o' => &["int", "uint"],
            'f' | 'e' => &["double", "string"],
            'b' => &["int", "uint", "bool"],
            'x' | 'X' => &["int", "uint", "string", "bytes"],
            // What is left is `%s`. It looks inside a list or a map only if that is a literal.
            _ if matches!(value.kind, ExprKind::List(_) | ExprKind::Map(_)) => {
                let mut elements = value.children().into_iter();
                return elements.all(|element| self.can_print(verb, element));
            }
            _ if matches!(value_type.shape, Shape::List(_) | Shape::Map { .. }) => return true,
            _ => &PRINTABLE_TYPES,
        };
        value_type.may_be_any_of(accepted)
    }
}

/// Validates the string literals that a function parses.
fn check_string_operands(function: &str, operands: &[&Expr]) -> Result<(), TypeError> {
    let check = |position: usize, is_valid: fn(&str) -> bool, error: TypeErrorKind| {
        if let Some(operand) = operands.get(position)
            && let Some(text) = operand.as_string()
            && !is_valid(text)
        {
            return Err(error.at(operand.span));
        }
        Ok(())
    };
    let is_duration = |text: &str| time::parse_duration(text).is_some();
    let is_timestamp = |text: &str| time::parse_timestamp(text).is_some();
    let is_pattern = |text: &str| regexp::rejection_reason(text).is_none();

    match function {
        "duration" => check(0, is_duration, TypeErrorKind::InvalidDuration),
        "timestamp" => check(0, is_timestamp, TypeErrorKind::InvalidTimestamp),
        ".matches" | ".find" | ".findAll" => check(1, is_pattern, TypeErrorKind::InvalidPattern),
        // In `matches(text, pattern)`, a literal text must be a valid pattern too.
        "matches" => {
            check(1, is_pattern, TypeErrorKind::InvalidPattern)?;
            check(0, is_pattern, TypeErrorKind::InvalidPattern)
        }
        _ => Ok(()),
    }
}

/// Whether the expression is a literal, or a conversion of a constant.
fn is_constant(expression: &Expr) -> bool {
    match &expression.kind {
        ExprKind::Literal(_) => true,
        ExprKind::Call {
            target: None,
            name,
            arguments,
        } => CONVERSIONS.contains(&name.as_str()) && arguments.iter().all(is_constant),
        _ => false,
    }
}
