//! Reads `functions.table`, and matches operands against it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::{Shape, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// The rules under `x-kubernetes-validations`.
    Schema,
    Kro,
}

pub struct Overload {
    pub operands: Vec<&'static str>,
    result: &'static str,
    pub cost: &'static str,
}

type Table = BTreeMap<&'static str, Vec<Overload>>;

pub fn table(dialect: Dialect) -> &'static Table {
    static TABLES: LazyLock<[Table; 2]> = LazyLock::new(|| ["schema:", "kro:"].map(read));
    &TABLES[dialect as usize]
}

fn read(own: &str) -> Table {
    let (mut table, mut is_wanted) = (Table::new(), false);
    for line in include_str!("functions.table")
        .lines()
        .filter(|line| !line.starts_with('#'))
    {
        match line.split(' ').collect::<Vec<_>>()[..] {
            [section] => {
                is_wanted =
                    section == own || section == "both:" || (section.is_empty() && is_wanted)
            }
            [names, choices, result, ref cost @ ..] if is_wanted => {
                for (name, operands) in names
                    .split('|')
                    .flat_map(|name| choices.split('|').map(move |it| (name, it)))
                {
                    let operands = operands
                        .split(',')
                        .filter(|operand| *operand != "-")
                        .collect();
                    table.entry(name).or_default().push(Overload {
                        operands,
                        result,
                        cost: cost.first().unwrap_or(&""),
                    });
                }
            }
            _ => {}
        }
    }
    table
}

/// Whether the rules of a schema have it, with a receiver or without.
pub fn is_function(name: &str) -> bool {
    [name, &format!(".{name}")]
        .iter()
        .any(|key| table(Dialect::Schema).contains_key(key))
}

/// The type of `left + right`, if they can be added.
pub fn sum(left: &Type, right: &Type) -> Option<Type> {
    let operands = [left.clone(), right.clone()];
    let results = table(Dialect::Kro)
        .get("+")?
        .iter()
        .filter_map(|overload| overload.result_for(&operands));
    results.reduce(|first, other| first.joined(&other).unwrap_or_default())
}

/// A null may stand for a duration.
fn is_number(of: &Type) -> bool {
    ["int", "uint", "double", "duration", "null"]
        .iter()
        .any(|name| of.may_be(name))
}

pub fn is_ordered(of: &Type) -> bool {
    is_number(of)
        || ["bool", "timestamp", "string", "bytes"]
            .iter()
            .any(|name| of.may_be(name))
}

type Bound = BTreeMap<&'static str, Type>;

impl Overload {
    /// `None` when it does not take these operands.
    pub fn result_for(&self, operands: &[Type]) -> Option<Type> {
        let mut bound = Bound::new();
        let fits = self.operands.len() == operands.len()
            && self
                .operands
                .iter()
                .zip(operands)
                .all(|(wanted, given)| bind(wanted, given, &mut bound));
        fits.then(|| filled(self.result, &bound))
    }
}

fn inside(pattern: &'static str, open: char) -> Option<&'static str> {
    pattern.strip_prefix(open).map(|rest| {
        if open == '?' {
            rest
        } else {
            &rest[..rest.len() - 1]
        }
    })
}

fn bind(pattern: &'static str, given: &Type, bound: &mut Bound) -> bool {
    if (pattern == "C" && !is_ordered(given)) || (pattern == "N" && !is_number(given)) {
        return false;
    }
    // Several overloads take a null, and they give different types.
    let given = if "CN".contains(pattern) && given.is("null") {
        &Type::default()
    } else {
        given
    };
    if pattern.len() == 1 {
        let joined = bound
            .get(pattern)
            .map_or(Some(given.clone()), |earlier| earlier.joined(given));
        return joined.map(|joined| bound.insert(pattern, joined)).is_some();
    }
    match &given.shape {
        _ if pattern == "dyn" => true,
        // Whatever its parts stand for is unknown too.
        Shape::Dyn => ["T", "K", "V", "C", "N"]
            .into_iter()
            .filter(|name| pattern.contains(name))
            .all(|name| bind(name, given, bound)),
        Shape::Simple("null") if !pattern.starts_with(['[', '{']) => {
            filled(pattern, bound).takes_null()
        }
        Shape::Simple(name) => *name == pattern,
        Shape::List(item) => inside(pattern, '[').is_some_and(|inner| bind(inner, item, bound)),
        Shape::Optional(value) => {
            inside(pattern, '?').is_some_and(|inner| bind(inner, value, bound))
        }
        Shape::Map(parts) => inside(pattern, '{')
            .and_then(|it| it.split_once(':'))
            .is_some_and(|(key, value)| {
                bind(key, &parts[0], bound) && bind(value, &parts[1], bound)
            }),
        Shape::Object(_) => false,
    }
}

fn filled(pattern: &'static str, bound: &Bound) -> Type {
    if let Some((key, value)) = inside(pattern, '{').and_then(|it| it.split_once(':')) {
        return Type::map(filled(key, bound), filled(value, bound));
    }
    match (inside(pattern, '['), inside(pattern, '?')) {
        (Some(item), _) => Type::list(filled(item, bound)),
        (_, Some(inner)) => Type::optional(filled(inner, bound)),
        _ if pattern == "dyn!" => Type::surely_dyn(),
        _ if pattern.len() == 1 || pattern == "dyn" => {
            bound.get(pattern).cloned().unwrap_or_default()
        }
        _ => Type::simple(pattern),
    }
}
