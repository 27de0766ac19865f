//! Evaluation, within a budget.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::ast::{Element, Expr, Kind, Operator};
use super::{Key, Val, library, names, operators};
use crate::value::Text;

/// Why an expression has no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// It depends on [`Val::Unknown`].
    Unknown,
    /// It fails in Kubernetes too.
    Failed(String),
    /// It needs something that this evaluator lacks.
    Unsupported(String),
    TooCostly,
}

impl Stop {
    pub(super) fn mismatch(what: &str) -> Stop {
        Stop::Failed(format!("{what} does not take values of these types"))
    }

    pub(super) fn failed(why: &str) -> Stop {
        Stop::Failed(why.to_owned())
    }
}

pub(super) type Outcome<T = Val> = Result<T, Stop>;

/// The work that a group of expressions may still do. Memory is paid for before it is taken.
#[derive(Debug)]
pub struct Budget {
    steps: usize,
    patterns: Vec<Text>,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget {
            steps: 2_000_000,
            patterns: Vec::new(),
        }
    }
}

impl Budget {
    pub fn is_spent(&self) -> bool {
        self.steps == 0
    }

    pub(super) fn spend(&mut self, steps: usize) -> Outcome<()> {
        self.steps = self.steps.saturating_sub(steps);
        if self.steps == 0 {
            Err(Stop::TooCostly)
        } else {
            Ok(())
        }
    }

    /// Pays for compiling a pattern once, cached or not, so that results do not depend on the thread.
    pub(super) fn spend_on_pattern(&mut self, pattern: &Text) -> Outcome<()> {
        if !self.patterns.contains(pattern) {
            self.spend(20_000 + 50 * pattern.len())?;
            self.patterns.push(pattern.clone());
        }
        Ok(())
    }
}

pub fn evaluate(
    expression: &Expr,
    variables: &[(Text, Val)],
    budget: &mut Budget,
) -> Result<Val, Stop> {
    Evaluator {
        given: variables,
        variables: Vec::new(),
        budget,
    }
    .value(expression)
}

/// The state of `&&`, `||`, `all` or `exists`, where one deciding operand outweighs any failure.
struct Junction {
    deciding: bool,
    stop: Option<Stop>,
}

impl Junction {
    fn is_decided_by(&mut self, operand: Outcome<bool>) -> Outcome<bool> {
        match operand {
            Ok(truth) => return Ok(truth == self.deciding),
            Err(Stop::TooCostly) => return Err(Stop::TooCostly),
            // An operand that we cannot evaluate might have decided, so it hides a failure.
            Err(Stop::Failed(_)) if self.stop.is_some() => {}
            Err(stop) => self.stop = Some(stop),
        }
        Ok(false)
    }

    fn undecided(self) -> Outcome {
        self.stop.map_or(Ok(Val::Bool(!self.deciding)), Err)
    }
}

struct Evaluator<'a> {
    given: &'a [(Text, Val)],
    /// Those of the macros around the part at hand.
    variables: Vec<(Text, Val)>,
    budget: &'a mut Budget,
}

impl Evaluator<'_> {
    fn value(&mut self, expression: &Expr) -> Outcome {
        self.budget.spend(1)?;
        let value = match &expression.kind {
            Kind::Literal(value) => value.clone(),
            Kind::Name(name) => {
                let found = self
                    .variable(name)
                    .cloned()
                    .or_else(|| names::type_named(name).map(Val::Type));
                found.ok_or_else(|| Stop::Unsupported(format!("`{name}` is not known")))?
            }
            Kind::Field {
                operand,
                name,
                optional,
                ..
            } => select(self.value(operand)?, *optional, name, |container| {
                field(container, name)
            })?,
            Kind::Index {
                operand,
                index,
                optional,
            } => {
                let (operand, index) = (self.value(operand)?, self.value(index)?);
                self.budget.spend(index.weight())?;
                let name = if let Val::Str(name) = &index {
                    name
                } else {
                    "an item"
                };
                select(operand, *optional, name, |container| {
                    item(container, &index)
                })?
            }
            Kind::Has(tested) => self.has(tested)?,
            Kind::Call {
                target,
                name,
                arguments,
            } => self.call(target.as_deref(), name, arguments)?,
            Kind::Macro {
                source,
                name,
                variables,
                body,
            } => self.expand(source, name, variables, body)?,
            Kind::List(items) => Val::List(
                items
                    .iter()
                    .filter_map(|item| self.element(item).transpose())
                    .collect::<Outcome<_>>()?,
            ),
            Kind::Map(entries) => self.map(entries)?,
            Kind::Message(_) => {
                return Err(Stop::Unsupported("messages are not supported".to_owned()));
            }
            Kind::Not(operand) => Val::Bool(!self.truth(operand)?),
            Kind::Negate(operand) => operators::negate(&self.value(operand)?)?,
            Kind::Binary(operator, left, right) => self.binary(*operator, left, right)?,
            Kind::Conditional(parts) => {
                let [condition, then, otherwise] = &**parts;
                let arm = if self.truth(condition)? {
                    then
                } else {
                    otherwise
                };
                self.value(arm)?
            }
        };
        value.known()
    }

    fn variable(&self, name: &str) -> Option<&Val> {
        self.given
            .iter()
            .chain(&self.variables)
            .rfind(|(known, _)| known == name)
            .map(|(_, value)| value)
    }

    fn truth(&mut self, expression: &Expr) -> Outcome<bool> {
        if let Val::Bool(truth) = self.value(expression)? {
            Ok(truth)
        } else {
            Err(Stop::mismatch("a condition"))
        }
    }

    fn has(&mut self, tested: &Expr) -> Outcome {
        let Kind::Field { operand, name, .. } = &tested.kind else {
            return Err(Stop::mismatch("`has`"));
        };
        let found = select(self.value(operand)?, true, name, |container| {
            field(container, name)
        })?;
        Ok(Val::Bool(matches!(found, Val::Optional(Some(_)))))
    }

    fn element(&mut self, element: &Element) -> Outcome<Option<Val>> {
        match (self.value(&element.value)?, element.optional) {
            (value, false) => Ok(Some(value)),
            (Val::Optional(value), true) => Ok(value.as_deref().cloned()),
            _ => Err(Stop::mismatch("`?`")),
        }
    }

    fn map(&mut self, entries: &[(Expr, Element)]) -> Outcome {
        // The smallest map takes as much memory as a dozen values.
        self.budget.spend(12)?;
        let mut map = BTreeMap::new();
        for (key, element) in entries {
            let key = self.value(key)?;
            self.budget.spend(key.weight())?;
            if let Some(value) = self.element(element)? {
                map.insert(key.to_key()?, value);
            }
        }
        Ok(Val::Map(Arc::new(map)))
    }

    fn binary(&mut self, operator: Operator, left: &Expr, right: &Expr) -> Outcome {
        // Kubernetes does not even work out what it would look for.
        if operator == Operator::In && matches!(&right.kind, Kind::List(items) if items.is_empty())
        {
            return Ok(Val::Bool(false));
        }
        if !matches!(operator, Operator::And | Operator::Or) {
            return operators::apply(
                operator,
                &self.value(left)?,
                &self.value(right)?,
                self.budget,
            );
        }
        let mut junction = Junction {
            deciding: operator == Operator::Or,
            stop: None,
        };
        if junction.is_decided_by(self.truth(left))? || junction.is_decided_by(self.truth(right))? {
            return Ok(Val::Bool(junction.deciding));
        }
        junction.undecided()
    }

    fn call(&mut self, target: Option<&Expr>, name: &str, arguments: &[Expr]) -> Outcome {
        if let (Some(target), "or" | "orValue", [fallback]) = (target, name, arguments) {
            return match self.value(target)? {
                Val::Optional(None) => self.value(fallback),
                Val::Optional(Some(value)) if name == "orValue" => Ok((*value).clone()),
                present @ Val::Optional(_) => Ok(present),
                _ => Err(Stop::mismatch("an optional")),
            };
        }
        let prefix = target
            .and_then(Expr::as_name)
            .filter(|it| names::is_library(it) && self.variable(it).is_none());
        let operands = target
            .filter(|_| prefix.is_none())
            .into_iter()
            .chain(arguments);
        let operands = operands
            .map(|operand| self.value(operand))
            .collect::<Outcome<Vec<_>>>()?;
        match prefix {
            Some(prefix) => library::call(&format!("{prefix}.{name}"), &operands, self.budget),
            None => library::call(name, &operands, self.budget),
        }
    }

    /// Runs `action` with the variables set to the values.
    fn with<T>(
        &mut self,
        variables: &[Text],
        values: &[Val],
        action: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.variables.len();
        self.variables
            .extend(variables.iter().cloned().zip(values.iter().cloned()));
        let result = action(self);
        self.variables.truncate(outer);
        result
    }

    fn expand(&mut self, source: &Expr, name: &str, variables: &[Text], body: &[Expr]) -> Outcome {
        let source = self.value(source)?;
        let Some((last, filter)) = body.split_last() else {
            return Err(Stop::mismatch("a macro"));
        };
        let rounds: Vec<[Val; 2]> = match (name, source) {
            ("bind", value) => return self.with(variables, &[value], |it| it.value(last)),
            ("optMap" | "optFlatMap", Val::Optional(None)) => return Ok(Val::Optional(None)),
            ("optMap" | "optFlatMap", Val::Optional(Some(value))) => {
                let result = self.with(variables, &[(*value).clone()], |it| it.value(last))?;
                return Ok(if name == "optMap" {
                    Val::optional(Some(result))
                } else {
                    result
                });
            }
            (_, Val::List(items) | Val::Set(items)) => match variables.len() {
                1 => items.iter().map(|item| [item.clone(), Val::Null]).collect(),
                _ => (0..)
                    .zip(items.iter())
                    .map(|(index, item)| [Val::Int(index), item.clone()])
                    .collect(),
            },
            (_, Val::Map(map)) => map
                .iter()
                .map(|(key, value)| [key.to_val(), value.clone()])
                .collect(),
            _ => return Err(Stop::mismatch(&format!("`{name}`"))),
        };
        self.budget.spend(rounds.len())?;
        if let "all" | "exists" = name {
            let mut junction = Junction {
                deciding: name == "exists",
                stop: None,
            };
            for round in &rounds {
                if junction.is_decided_by(self.with(variables, round, |it| it.truth(last)))? {
                    return Ok(Val::Bool(junction.deciding));
                }
            }
            return junction.undecided();
        }
        let selects = matches!(name, "filter" | "exists_one" | "existsOne");
        let (filter, transform) = if selects {
            (Some(last), None)
        } else {
            (filter.first(), Some(last))
        };
        let mut results = Vec::new();
        for round in &rounds {
            if filter.map_or(Ok(true), |filter| {
                self.with(variables, round, |it| it.truth(filter))
            })? {
                let result = transform
                    .map(|transform| self.with(variables, round, |it| it.value(transform)));
                results.push((&round[0], result.unwrap_or_else(|| Ok(round[0].clone()))?));
            }
        }
        match name {
            "exists_one" | "existsOne" => Ok(Val::Bool(results.len() == 1)),
            "filter" | "map" | "transformList" => {
                Ok(Val::List(results.into_iter().map(|(_, it)| it).collect()))
            }
            "transformMap" => {
                self.budget
                    .spend(results.iter().map(|(key, _)| 12 + key.weight()).sum())?;
                let entries = results
                    .into_iter()
                    .map(|(key, value)| Ok((key.to_key()?, value)));
                Ok(Val::Map(Arc::new(entries.collect::<Outcome<_>>()?)))
            }
            "sortBy" => {
                library::sorted(results.iter().map(|(item, key)| (key, *item)), self.budget)
            }
            "transformMapEntry" => self.merge(results.into_iter().map(|(_, entries)| entries)),
            _ => Err(Stop::Unsupported(format!("`{name}` is not supported"))),
        }
    }

    fn merge(&mut self, maps: impl Iterator<Item = Val>) -> Outcome {
        let mut merged = BTreeMap::new();
        for map in maps {
            let Val::Map(entries) = map else {
                return Err(Stop::mismatch("`transformMapEntry`"));
            };
            for (key, value) in entries.iter() {
                self.budget.spend(12 + key.to_val().weight())?;
                if merged.insert(key.clone(), value.clone()).is_some() {
                    return Err(Stop::failed("it gives a map the same key twice"));
                }
            }
        }
        Ok(Val::Map(Arc::new(merged)))
    }
}

/// One step into a value. After one optional step, all that follow are optional.
fn select(
    operand: Val,
    optional: bool,
    name: &str,
    find: impl Fn(&Val) -> Outcome<Option<Val>>,
) -> Outcome {
    match operand {
        Val::Optional(None) => Ok(operand),
        Val::Optional(Some(inner)) => Ok(Val::optional(find(&inner)?)),
        _ if optional => Ok(Val::optional(find(&operand)?)),
        _ => find(&operand)?
            .ok_or_else(|| Stop::Failed(format!("it reads `{name:.80}`, which is absent"))),
    }
}

fn field(container: &Val, name: &Text) -> Outcome<Option<Val>> {
    match container {
        Val::Map(map) => {
            let escaped = || map.get(&Key::Str(Text::from(names::unescape(name))));
            Ok(map.get(&Key::Str(name.clone())).or_else(escaped).cloned())
        }
        Val::Unknown => Err(Stop::Unknown),
        _ => Err(Stop::mismatch("a field")),
    }
}

fn item(container: &Val, index: &Val) -> Outcome<Option<Val>> {
    match (container, index) {
        (Val::Map(map), key) => Ok(map.get(&key.to_key()?).cloned()),
        (Val::List(items) | Val::Set(items), Val::Int(index)) => Ok(usize::try_from(*index)
            .ok()
            .and_then(|index| items.get(index))
            .cloned()),
        (Val::Unknown, _) => Err(Stop::Unknown),
        _ => Err(Stop::mismatch("an index")),
    }
}
