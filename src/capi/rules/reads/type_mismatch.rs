use crate::capi::rules::prelude::*;
use crate::lang::Condition;
use crate::lang::gotemplate;
use crate::lang::gotemplate::flow::{self, Demand, Need};
use crate::schema::Type;

pub static RULE: Rule = Rule {
    id: "type-mismatch",
    on_by_default: true,
    summary: "A template uses a value in a way that its type does not allow.",
    explanation: "
Variables reach a template through JSON, so every number is a float64: `eq .count 3` and `indent .width` fail. So do
a `range` over a string and a number passed where a string belongs. What has no known type fits everything.

An error when the value is always there, and otherwise a warning.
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

pub const CHECK: Check = Check::of(&RULE).predicting().class(check);

/// The kinds that Go tells apart.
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
    fn of_go(go: gotemplate::Type) -> Option<Kind> {
        use gotemplate::Type::*;
        Some(match go {
            Bool => Kind::Boolean,
            Int | Int64 => Kind::Integer,
            Float => Kind::Float,
            String => Kind::String,
            List => Kind::List,
            Map | StringMap => Kind::Map,
            _ => return None,
        })
    }

    fn of(class: &Class, subject: &flow::Argument) -> Option<Kind> {
        match subject {
            flow::Argument::Typed(go) => Kind::of_go(*go),
            flow::Argument::Constant(Value::Bool(_)) => Some(Kind::Boolean),
            flow::Argument::Constant(Value::Int(_)) => Some(Kind::Integer),
            flow::Argument::Constant(Value::Float(_)) => Some(Kind::Float),
            flow::Argument::Constant(Value::Str(_)) => Some(Kind::String),
            flow::Argument::Data(path) => match class.schema_at(path)?.kind {
                Type::Boolean => Some(Kind::Boolean),
                Type::Integer | Type::Number => Some(Kind::Float),
                Type::String => Some(Kind::String),
                Type::Array => Some(Kind::List),
                Type::Object => Some(Kind::Map),
                Type::Unknown => None,
            },
            _ => None,
        }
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

fn check(AnalyzedClass { class, .. }: &AnalyzedClass, found: &mut Findings) {
    let mut faults = Repeats::default();
    for expression in &class.expressions {
        for demand in expression
            .demands
            .iter()
            .filter(|demand| !is_behind_type_test(demand))
        {
            let Some((span, message, help)) = mismatch(class, expression, demand) else {
                continue;
            };
            let finding = RULE.error_if(
                is_certain(class, expression, demand),
                class.locate_in(expression, span),
                message,
            );
            faults.add(
                finding.location.clone(),
                help.into_iter().fold(finding, Diagnostic::with_help),
            );
        }
    }
    faults.report(found);
}

fn mismatch(
    class: &Class,
    expression: &Expression,
    demand: &Demand,
) -> Option<(Span, String, Option<&'static str>)> {
    const AS_INTEGER: &str = "every number from a variable is a float64; wrap it in `int`, or write the other one as `1.0`";
    let kind = Kind::of(class, &demand.subject)?;
    let shown = |span: Span, kind: Kind| {
        format!(
            "`{}` ({})",
            expression.text().get(span.range()).unwrap_or_default(),
            kind.name()
        )
    };
    let subject = shown(demand.span, kind);
    let is_number = matches!(kind, Kind::Integer | Kind::Float);
    match &demand.need {
        Need::Comparison {
            function,
            other,
            other_span,
        } => {
            let other = Kind::of(class, other).filter(|other| *other != kind)?;
            let message = format!(
                "`{function}` cannot compare {subject} with {}",
                shown(*other_span, other)
            );
            Some((
                demand.span.to(*other_span),
                message,
                (is_number && matches!(other, Kind::Integer | Kind::Float)).then_some(AS_INTEGER),
            ))
        }
        Need::Parameter { function, expected } => {
            let wanted =
                Kind::of_go(*expected).filter(|wanted| ![kind, Kind::List].contains(wanted))?;
            let is_converted = is_number
                && matches!(
                    (&demand.subject, wanted),
                    (flow::Argument::Constant(_), Kind::Integer | Kind::Float)
                );
            let help = match wanted {
                Kind::Integer if is_number => {
                    Some("every number from a variable is a float64; wrap it in `int`")
                }
                Kind::String if is_number || kind == Kind::Boolean => {
                    Some("pass it through `toString`")
                }
                _ => None,
            };
            (!is_converted).then(|| {
                (
                    demand.span,
                    format!("`{function}` takes {}, not {subject}", wanted.name()),
                    help,
                )
            })
        }
        Need::Iteration if matches!(kind, Kind::String | Kind::Float | Kind::Boolean) => {
            let help =
                (kind == Kind::Float).then_some("to count, range over `until (int .number)`");
            Some((
                demand.span,
                format!("`range` cannot iterate over {subject}"),
                help,
            ))
        }
        Need::Length if is_number || kind == Kind::Boolean => {
            Some((demand.span, format!("{subject} has no length"), None))
        }
        _ => None,
    }
}

/// A helper that serves several types has a branch for each.
fn is_behind_type_test(demand: &Demand) -> bool {
    let flow::Argument::Data(path) = &demand.subject else {
        return false;
    };
    demand
        .guards
        .iter()
        .flat_map(|guard| guard.condition.tests())
        .any(|test| {
            let Condition::Computed(formula) = test else {
                return false;
            };
            ["kindIs", "kindOf", "typeIs", "typeOf"]
                .iter()
                .any(|name| formula.calls(name))
                && formula.inputs.iter().any(|input| input.path == *path)
        })
}

/// An absent value compares and ranges without a fault, and an opaque guard may be a test of the type.
fn is_certain(class: &Class, expression: &Expression, demand: &Demand) -> bool {
    let switch = class.switch_of(expression);
    let conditions = || demand.guards.iter().map(|guard| &guard.condition);
    let is_present = |subject: &flow::Argument| {
        let flow::Argument::Data(path) = subject else {
            return true;
        };
        let mut parts = (1..=path.len()).map(|length| path.prefix(length));
        parts.all(|part| {
            !class.is_optional(&part) || conditions().chain([&switch]).any(|it| it.ensures(&part))
        })
    };
    !conditions().flat_map(Condition::tests).any(|test| {
        matches!(
            test,
            Condition::Opaque | Condition::Computed(_) | Condition::Constant(false)
        )
    }) && match &demand.need {
        Need::Comparison {
            function: "eq" | "ne",
            other,
            ..
        } => is_present(&demand.subject) && is_present(other),
        Need::Iteration => is_present(&demand.subject),
        _ => true,
    }
}
