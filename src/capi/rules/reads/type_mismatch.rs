//! Compares what a template demands of each value with the type that the value has.

use std::fmt;

use crate::capi::model::{Class, Expression};
use crate::capi::rules::check::{Check, Predicts};
use crate::capi::rules::finding_groups::FindingGroups;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::lang::Condition;
use crate::lang::gotemplate::Type as GoType;
use crate::lang::gotemplate::flow::{Argument, OperandUse, TypeRequirement};
use crate::schema::SchemaType;
use crate::text::Span;
use crate::value::Value;

pub static RULE: Rule = Rule {
    id: "type-mismatch",
    on_by_default: true,
    summary: "A template uses a value in a way that its type does not allow.",
    explanation: "
Variables reach a template as JSON, so every number is a float64, and `eq .count 3` and `indent
.width` fail. A `range` over a string also fails, as does passing a number where a string is
expected. A value of unknown type is never reported.

This is an error if the value is always set, and a warning otherwise.
",
    example: "
 variables:
 - name: disks
   required: false
   schema: {openAPIV3Schema: {type: integer, default: 1}}
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
-      valueFrom: {template: '{{ if eq .disks 1 }}plain{{ else }}raid{{ end }}'}
+      valueFrom: {template: '{{ if eq (int .disks) 1 }}plain{{ else }}raid{{ end }}'}
",
};

pub const CHECK: Check = Check::new(&RULE)
    .predicts(Predicts::TypeFailure)
    .on_class(check);

/// The kinds of value that Go's templates tell apart.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Boolean,
    Integer,
    Float,
    String,
    List,
    Map,
}

impl Kind {
    fn of_go_type(go_type: GoType) -> Option<Kind> {
        match go_type {
            GoType::Bool => Some(Kind::Boolean),
            GoType::Int | GoType::Int64 => Some(Kind::Integer),
            GoType::Float => Some(Kind::Float),
            GoType::String => Some(Kind::String),
            GoType::List => Some(Kind::List),
            GoType::Map | GoType::StringMap => Some(Kind::Map),
            _ => None,
        }
    }

    fn of_argument(class: &Class, argument: &Argument) -> Option<Kind> {
        match argument {
            Argument::Typed(go_type) => Kind::of_go_type(*go_type),
            Argument::Constant(Value::Bool(_)) => Some(Kind::Boolean),
            Argument::Constant(Value::Int(_)) => Some(Kind::Integer),
            Argument::Constant(Value::Float(_)) => Some(Kind::Float),
            Argument::Constant(Value::Str(_)) => Some(Kind::String),
            Argument::Data(path) => match class.schema_at(path)?.kind {
                SchemaType::Boolean => Some(Kind::Boolean),
                // Variables reach a template through JSON, which makes every number a float64.
                SchemaType::Integer | SchemaType::Number => Some(Kind::Float),
                SchemaType::String => Some(Kind::String),
                SchemaType::Array => Some(Kind::List),
                SchemaType::Object => Some(Kind::Map),
                SchemaType::Unknown => None,
            },
            _ => None,
        }
    }

    fn is_number(self) -> bool {
        matches!(self, Kind::Integer | Kind::Float)
    }

    fn name(self) -> &'static str {
        match self {
            Kind::Boolean => "a boolean",
            Kind::Integer => "an integer",
            Kind::Float => "a float64",
            Kind::String => "a string",
            Kind::List => "a list",
            Kind::Map => "an object",
        }
    }
}

/// A value of known kind in a template. It displays as "`.count` (a float64)".
struct Operand<'a> {
    kind: Kind,
    span: Span,
    text: &'a str,
}

impl<'a> Operand<'a> {
    fn new(
        class: &Class,
        expression: &'a Expression,
        argument: &Argument,
        span: Span,
    ) -> Option<Self> {
        Some(Operand {
            kind: Kind::of_argument(class, argument)?,
            span,
            text: expression.text().get(span.range()).unwrap_or_default(),
        })
    }
}

impl fmt::Display for Operand<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "`{}` ({})", self.text, self.kind.name())
    }
}

/// A use of a value that its kind does not allow.
struct Mismatch {
    span: Span,
    message: String,
    help: Option<&'static str>,
}

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    let mut groups = FindingGroups::new();

    for expression in &class.expressions {
        for demand in &expression.type_requirements {
            if is_behind_type_test(demand) {
                continue;
            }
            let Some(mismatch) = find_mismatch(class, expression, demand) else {
                continue;
            };

            let location = class.locate_in(expression, mismatch.span);
            let is_certain = is_certain(class, expression, demand);
            let mut finding = RULE.error_if(is_certain, location.clone(), mismatch.message);
            if let Some(help) = mismatch.help {
                finding = finding.with_help(help);
            }
            groups.add(location, finding);
        }
    }
    groups.report(findings);
}

fn find_mismatch(
    class: &Class,
    expression: &Expression,
    demand: &TypeRequirement,
) -> Option<Mismatch> {
    let subject = Operand::new(class, expression, &demand.operand, demand.span)?;
    let kind = subject.kind;

    match &demand.usage {
        OperandUse::Comparison {
            function,
            other,
            other_span,
        } => {
            let other = Operand::new(class, expression, other, *other_span)?;
            check_comparison(function, &subject, &other)
        }
        OperandUse::Parameter { function, expected } => {
            let expected = Kind::of_go_type(*expected)?;
            // Go converts a numeric constant to the type of the parameter.
            let is_constant = matches!(demand.operand, Argument::Constant(_));
            if is_constant && kind.is_number() && expected.is_number() {
                return None;
            }
            check_parameter(function, &subject, expected)
        }
        OperandUse::Iteration if matches!(kind, Kind::String | Kind::Float | Kind::Boolean) => {
            Some(Mismatch {
                span: subject.span,
                message: format!("`range` cannot iterate over {subject}"),
                help: (kind == Kind::Float).then_some("to count, range over `until (int .number)`"),
            })
        }
        OperandUse::Length if kind.is_number() || kind == Kind::Boolean => Some(Mismatch {
            span: subject.span,
            message: format!("{subject} has no length"),
            help: None,
        }),
        _ => None,
    }
}

fn check_comparison(function: &str, left: &Operand, right: &Operand) -> Option<Mismatch> {
    const NUMBER_HELP: &str = "every number from a variable is a float64; \
        convert it with `int`, or write the constant as `1.0`";

    if left.kind == right.kind {
        return None;
    }
    let are_numbers = left.kind.is_number() && right.kind.is_number();
    Some(Mismatch {
        span: left.span.to(right.span),
        message: format!("`{function}` cannot compare {left} with {right}"),
        help: are_numbers.then_some(NUMBER_HELP),
    })
}

fn check_parameter(function: &str, argument: &Operand, expected: Kind) -> Option<Mismatch> {
    let kind = argument.kind;
    if expected == kind || expected == Kind::List {
        return None;
    }

    let help = match expected {
        Kind::Integer if kind.is_number() => {
            Some("every number from a variable is a float64; convert it with `int`")
        }
        Kind::String if kind.is_number() || kind == Kind::Boolean => {
            Some("convert the value with `toString`")
        }
        _ => None,
    };
    Some(Mismatch {
        span: argument.span,
        message: format!("`{function}` takes {}, not {argument}", expected.name()),
        help,
    })
}

/// Whether a guard tests the value's type, as in a helper that has a branch for each type.
fn is_behind_type_test(demand: &TypeRequirement) -> bool {
    const TYPE_TESTS: [&str; 4] = ["kindIs", "kindOf", "typeIs", "typeOf"];

    let Argument::Data(path) = &demand.operand else {
        return false;
    };
    for test in demand
        .guards
        .iter()
        .flat_map(|guard| guard.condition.tests())
    {
        if let Condition::Computed(formula) = test
            && TYPE_TESTS.iter().any(|function| formula.calls(function))
            && formula.inputs.iter().any(|input| input.path == *path)
        {
            return true;
        }
    }
    false
}

/// Whether the template is sure to fail when it reaches the mismatch.
fn is_certain(class: &Class, expression: &Expression, demand: &TypeRequirement) -> bool {
    let guards = || demand.guards.iter().map(|guard| &guard.condition);

    // A guard that cannot be analyzed may be a test of the type.
    let may_be_skipped = guards().flat_map(Condition::tests).any(|test| {
        matches!(
            test,
            Condition::Opaque | Condition::Computed(_) | Condition::Constant(false)
        )
    });
    if may_be_skipped {
        return false;
    }

    let enabled_if = class.enabling_condition(expression);
    let is_always_set = |argument: &Argument| {
        let Argument::Data(path) = argument else {
            return true;
        };
        (1..=path.len()).all(|length| {
            let prefix = path.prefix(length);
            !class.is_optional(&prefix)
                || guards().any(|guard| guard.implies_present(&prefix))
                || enabled_if.implies_present(&prefix)
        })
    };

    // `eq`, `ne` and `range` accept an absent value, so they fail only if the value is set.
    match &demand.usage {
        OperandUse::Comparison {
            function: "eq" | "ne",
            other,
            ..
        } => is_always_set(&demand.operand) && is_always_set(other),
        OperandUse::Iteration => is_always_set(&demand.operand),
        _ => true,
    }
}
