//! The most that an expression may cost, as Kubernetes estimates it. The oddities of its model are kept, since they
//! decide whether a class is admitted.

use super::call_cost::{self, Size};
use super::check::Notes;
use super::{Shape, Type};
use crate::lang::cel::Val;
use crate::lang::cel::ast::{Expr, Kind, Operator};
use crate::value::Text;

const NEW_LIST: u64 = 10;
const NEW_MAP: u64 = 30;

/// `root` is the type of `self`, which has the bounds of its schema.
pub(super) fn estimate(expression: &Expr, notes: &Notes, root: &Type) -> u64 {
    Estimator {
        notes,
        root,
        locals: Vec::new(),
    }
    .walk(expression)
    .cost
}

#[derive(Clone, Default)]
pub(super) struct Estimate {
    pub cost: u64,
    pub size: Option<Size>,
    /// The sizes of the keys and of the values, in a list or a map that the expression itself makes.
    pub entries: Option<[Size; 2]>,
    /// `None` for a value that is no part of a variable, and `Some(None)` for a part that the schema lacks.
    pub place: Option<Option<Type>>,
}

impl Estimate {
    fn costing(cost: u64) -> Estimate {
        Estimate {
            cost,
            ..Estimate::default()
        }
    }

    pub fn size(&self) -> Size {
        self.size.unwrap_or(Size::UNKNOWN)
    }

    /// The estimate for one of two values.
    fn either(&self, other: &Estimate) -> Estimate {
        let (cost, size) = (
            self.cost.max(other.cost),
            Some(self.size().union(other.size())),
        );
        Estimate {
            cost,
            size,
            entries: self.entries_with(other),
            place: None,
        }
    }

    pub fn entries_with(&self, other: &Estimate) -> Option<[Size; 2]> {
        self.entries
            .zip(other.entries)
            .map(|(own, others)| [0, 1].map(|it| own[it].union(others[it])))
    }
}

pub(super) fn sum(costs: impl IntoIterator<Item = u64>) -> u64 {
    costs.into_iter().fold(0, u64::saturating_add)
}

pub(super) fn value_of(holder: &Type) -> Option<Type> {
    if let Shape::Map(parts) = &holder.shape {
        Some(parts[1].clone())
    } else {
        holder.item().cloned()
    }
}

fn key_of(holder: &Type) -> Option<Type> {
    if let Shape::Map(parts) = &holder.shape {
        Some(parts[0].clone())
    } else {
        None
    }
}

fn is_scalar(of: &Type) -> bool {
    match &of.shape {
        Shape::Optional(inner) => is_scalar(inner),
        _ => ["bool", "int", "uint", "double", "duration", "timestamp"]
            .iter()
            .any(|name| of.is(name)),
    }
}

struct Estimator<'a> {
    notes: &'a Notes,
    root: &'a Type,
    locals: Vec<(Text, Estimate)>,
}

impl Estimator<'_> {
    /// A step from a value that is no part of a variable leads to `self`.
    fn below(
        &self,
        holder: &Estimate,
        step: impl FnOnce(&Type) -> Option<Type>,
    ) -> Option<Option<Type>> {
        Some(holder.place.as_ref().map_or_else(
            || Some(self.root.clone()),
            |place| place.as_ref().and_then(step),
        ))
    }

    fn walk(&mut self, expression: &Expr) -> Estimate {
        let own = self.own(expression);
        let bound = own
            .place
            .as_ref()
            .and_then(|place| Some(Size::up_to(place.as_ref()?.size)));
        let derived =
            bound.or(is_scalar(&self.notes.type_of(expression)).then_some(Size::exactly(1)));
        let is_name = expression.as_name().is_some();
        Estimate {
            size: if is_name {
                derived.or(own.size)
            } else {
                own.size.or(derived)
            },
            ..own
        }
    }

    fn own(&mut self, expression: &Expr) -> Estimate {
        match &expression.kind {
            Kind::Literal(value) => {
                let size = match value {
                    Val::Str(text) => text.chars().count(),
                    Val::Bytes(bytes) => bytes.len(),
                    _ => 1,
                };
                Estimate {
                    size: Some(Size::exactly(size as u64)),
                    ..Estimate::default()
                }
            }
            Kind::Name(name) => match self.locals.iter().rfind(|(own, _)| own == name) {
                Some((_, local)) => Estimate {
                    cost: 1,
                    ..local.clone()
                },
                None => Estimate {
                    place: Some(Some(self.root.clone())),
                    ..Estimate::costing(1)
                },
            },
            Kind::Field {
                operand,
                optional: true,
                ..
            } => Estimate::costing(sum([self.walk(operand).cost, 1])),
            Kind::Field { operand, name, .. } => {
                let holder = self.walk(operand);
                let has_fields = matches!(
                    self.notes.type_of(operand).shape,
                    Shape::Map(_) | Shape::Object(_)
                );
                let place = self.below(&holder, |it| {
                    if let Shape::Object(it) = &it.shape {
                        it.field(name)
                    } else {
                        None
                    }
                });
                Estimate {
                    place,
                    ..Estimate::costing(sum([holder.cost, has_fields.into()]))
                }
            }
            Kind::Has(tested) => Estimate::costing(sum(tested
                .children()
                .into_iter()
                .map(|it| self.walk(it).cost))),
            Kind::Index {
                operand,
                index,
                optional,
            } => {
                let (holder, key) = (self.walk(operand), self.walk(index));
                let plain = Estimate::costing(sum([holder.cost, key.cost, 1]));
                if *optional || matches!(self.notes.type_of(operand).shape, Shape::Optional(_)) {
                    return plain;
                }
                Estimate {
                    size: holder.entries.map(|[_, value]| value),
                    place: self.below(&holder, value_of),
                    ..plain
                }
            }
            Kind::List(items) => {
                let (cost, value) = self.elements(items.iter().map(|item| &item.value));
                let (size, entries) = (
                    Some(Size::exactly(items.len() as u64)),
                    Some([Size::exactly(1), value]),
                );
                Estimate {
                    cost: sum([cost, NEW_LIST]),
                    size,
                    entries,
                    place: None,
                }
            }
            Kind::Map(pairs) => {
                let (of_keys, key) = self.elements(pairs.iter().map(|(key, _)| key));
                let (of_values, value) = self.elements(pairs.iter().map(|(_, entry)| &entry.value));
                let size = Some(Size::exactly(pairs.len() as u64));
                Estimate {
                    cost: sum([of_keys, of_values, NEW_MAP]),
                    size,
                    entries: Some([key, value]),
                    place: None,
                }
            }
            Kind::Message(values) => Estimate::costing(self.elements(values.iter()).0),
            Kind::Not(operand) => Estimate::costing(sum([self.walk(operand).cost, 1])),
            Kind::Binary(Operator::And | Operator::Or, left, right) => {
                Estimate::costing(sum([left, right].map(|it| self.walk(it).cost)))
            }
            Kind::Conditional(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.walk(part));
                let result = then.either(&otherwise);
                Estimate {
                    cost: sum([condition.cost, result.cost]),
                    ..result
                }
            }
            Kind::Call { .. } | Kind::Negate(_) | Kind::Binary(..) => self.call(expression),
            Kind::Macro {
                source,
                name,
                variables,
                body,
            } => self.expand(source, name, variables, body),
        }
    }

    /// What they cost together, and the size that any of them may have.
    fn elements<'e>(&mut self, elements: impl Iterator<Item = &'e Expr>) -> (u64, Size) {
        let all: Vec<Estimate> = elements.map(|element| self.walk(element)).collect();
        (
            sum(all.iter().map(|it| it.cost)),
            all.iter()
                .map(Estimate::size)
                .reduce(Size::union)
                .unwrap_or_default(),
        )
    }

    /// Where several overloads fit, the costliest counts.
    fn call(&mut self, expression: &Expr) -> Estimate {
        let overloads = self.notes.overloads(expression);
        // The name of a library stands where a receiver would, and is no operand.
        let written = expression.children();
        let written = &written[written
            .len()
            .saturating_sub(overloads.first().map_or(0, |it| it.operands.len()))..];
        let operand = |written: &&Expr| call_cost::Operand {
            estimate: self.walk(written),
            of: self.notes.type_of(written),
            number: if let Kind::Literal(Val::Int(number)) = written.kind {
                Some(number)
            } else {
                None
            },
        };
        let operands: Vec<_> = written.iter().map(operand).collect();
        let each = overloads
            .iter()
            .map(|overload| call_cost::of(overload.cost, &operands));
        let own = each.reduce(|a, b| Estimate {
            cost: a.cost.max(b.cost),
            size: a
                .size
                .zip(b.size)
                .map(|(a, b)| a.union(b))
                .or(a.size)
                .or(b.size),
            entries: a.entries.or(b.entries),
            place: None,
        });
        let own = own.unwrap_or_default();
        Estimate {
            cost: sum(operands.iter().map(|it| it.estimate.cost).chain([own.cost])),
            ..own
        }
    }

    /// A macro is a loop that keeps its result in a variable.
    fn expand(&mut self, source: &Expr, name: &str, variables: &[Text], body: &[Expr]) -> Estimate {
        let (range, range_type) = (self.walk(source), self.notes.type_of(source));
        let is_list = range_type.item().is_some();
        let [key, value] = [0, 1].map(|position| Estimate {
            size: range.entries.map(|sizes| sizes[position]),
            place: self.below(&range, [key_of, value_of][position]),
            ..Estimate::default()
        });
        let bound = match variables.len() {
            _ if name.starts_with("opt") => vec![Estimate::default()],
            1 if is_list => vec![value],
            _ => vec![key, value],
        };
        let outer = self.locals.len();
        self.locals.extend(variables.iter().cloned().zip(bound));
        let parts: Vec<Estimate> = body.iter().map(|part| self.walk(part)).collect();
        let first = self
            .locals
            .get(outer)
            .map(|(_, it)| it.clone())
            .unwrap_or_default();
        self.locals.truncate(outer);

        // `sortBy` first gives its list a name, and the size of a name is its bound.
        let bound = range
            .place
            .clone()
            .flatten()
            .filter(|_| name == "sortBy")
            .map(|list| Size::up_to(list.size));
        let (rounds, each) = (
            bound.unwrap_or(range.size()),
            sum(parts.iter().map(|part| part.cost)),
        );
        let looped = |start, upkeep, end| {
            sum([
                range.cost,
                start,
                rounds.max.saturating_mul(sum([each, upkeep])),
                end,
            ])
        };
        let list = |cost, item: Size| {
            let entries = Some([Size::exactly(1), Size { min: 0, ..item }]);
            Estimate {
                cost,
                size: Some(rounds),
                entries,
                place: None,
            }
        };
        let mapped = parts.last().map(Estimate::size).unwrap_or_default();
        match name {
            "all" => Estimate::costing(looped(0, 3, 1)),
            "exists" => Estimate::costing(looped(0, 4, 1)),
            "exists_one" | "existsOne" => Estimate::costing(looped(0, 2, 2)),
            "filter" => {
                let item = if is_list {
                    value_of(&range_type)
                } else {
                    key_of(&range_type)
                };
                let bound = first
                    .place
                    .clone()
                    .flatten()
                    .map(|place| Size::up_to(place.size));
                let size = bound
                    .or(item.filter(is_scalar).map(|_| Size::exactly(1)))
                    .or(first.size);
                list(
                    looped(NEW_LIST, NEW_LIST + 3, 1),
                    size.unwrap_or(Size::UNKNOWN),
                )
            }
            "map" | "transformList" => list(looped(NEW_LIST, NEW_LIST + 2, 1), mapped),
            "transformMap" => Estimate {
                size: Some(rounds),
                ..Estimate::costing(looped(NEW_MAP, 3, 1))
            },
            "transformMapEntry" => Estimate {
                size: Some(rounds),
                ..Estimate::costing(looped(NEW_MAP, 2, 1))
            },
            "sortBy" => {
                let sorting = call_cost::sorting(
                    rounds,
                    &body
                        .last()
                        .map(|it| self.notes.type_of(it))
                        .unwrap_or_default(),
                );
                Estimate {
                    cost: sum([looped(2 * NEW_LIST, NEW_LIST + 2, 3), sorting.cost]),
                    ..sorting
                }
            }
            // The optional is worked out twice: to test it, and for its value.
            _ => Estimate::costing(sum([
                range.cost,
                range.cost,
                each,
                NEW_LIST,
                2,
                (name == "optMap").into(),
            ])),
        }
    }
}
