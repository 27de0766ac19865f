//! The operands that are checked along with the types, where they are written out.

use super::check::Notes;
use super::{Dialect, Shape, Type};
use crate::lang::cel::ast::{Expr, Kind};
use crate::lang::cel::library::printing::{self, Piece};
use crate::lang::cel::library::time;
use crate::lang::cel::{Budget, Stop, evaluate};
use crate::lang::regexp;
use crate::text::Span;

/// A noun for the literal at fault. A receiver is the first operand.
pub(super) fn fault(
    (call, function, operands): (&Expr, &str, &[&Expr]),
    notes: &Notes,
    dialect: Dialect,
) -> Option<(Span, String)> {
    let written = |position: usize| {
        operands
            .get(position)
            .and_then(|it| Some((it.span, it.as_string()?)))
    };
    let (span, what) = match (function, written(0), written(1)) {
        (".format", Some((span, text)), _) => {
            return format_fault(text, operands.get(1)?, notes, dialect).map(|it| (span, it));
        }
        _ if dialect == Dialect::Kro && !function.starts_with(".find") => return None,
        ("duration", Some((span, text)), _) if time::duration(text).is_none() => (
            span,
            "a duration that is not valid; its units go from `ns` to `h`",
        ),
        ("timestamp", Some((span, text)), _) if time::timestamp(text).is_none() => {
            (span, "a timestamp that is not valid")
        }
        (".matches" | "matches" | ".find" | ".findAll", _, Some((span, text)))
        | ("matches", Some((span, text)), _)
            if regexp::fault(text).is_some() =>
        {
            (span, "a pattern that is not valid")
        }
        _ if is_constant(call) => {
            let Err(Stop::Failed(why)) = evaluate(call, &[], &mut Budget::default()) else {
                return None;
            };
            return Some((call.span, format!("a conversion that always fails: {why}")));
        }
        _ => return None,
    };
    Some((span, what.to_owned()))
}

/// A literal, or a conversion of one, which is worked out when the rule is compiled.
fn is_constant(expression: &Expr) -> bool {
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
    match &expression.kind {
        Kind::Call {
            target: None,
            name,
            arguments,
        } => CONVERSIONS.contains(&name.as_str()) && arguments.iter().all(is_constant),
        kind => matches!(kind, Kind::Literal(_)),
    }
}

fn format_fault(template: &str, values: &Expr, notes: &Notes, dialect: Dialect) -> Option<String> {
    let Kind::List(values) = &values.kind else {
        return None;
    };
    let Some(pieces) = printing::pieces(template) else {
        return Some("a format that is not valid".to_owned());
    };
    let verbs: Vec<char> = pieces.iter().filter_map(Piece::verb).collect();
    if verbs.len() != values.len() {
        return Some(format!(
            "a format that takes {} of its {} values",
            verbs.len(),
            values.len()
        ));
    }
    let (verb, value) = verbs
        .into_iter()
        .zip(values)
        .find(|(verb, item)| !prints(*verb, &item.value, notes, dialect))?;
    Some(format!(
        "a format whose `%{verb}` cannot print `{}`",
        notes.type_of(&value.value)
    ))
}

fn prints(verb: char, value: &Expr, notes: &Notes, dialect: Dialect) -> bool {
    let of: Type = notes.type_of(value);
    let taken: &[&str] = match verb {
        // kro has a later version of the library.
        'd' | 'f' | 'e' if dialect == Dialect::Kro => &["int", "uint", "double"],
        'd' | 'o' => &["int", "uint"],
        'f' | 'e' => &["double", "string"],
        'b' => &["int", "uint", "bool"],
        'x' | 'X' => &["int", "uint", "string", "bytes"],
        _ if matches!(value.kind, Kind::List(_) | Kind::Map(_)) => {
            return value
                .children()
                .into_iter()
                .all(|inner| prints(verb, inner, notes, dialect));
        }
        _ if matches!(of.shape, Shape::List(_) | Shape::Map(_)) => return true,
        _ => &[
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
        ],
    };
    taken.iter().any(|name| of.may_be(name))
}
