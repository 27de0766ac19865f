//! What one call of a function costs, and how large its result may be. `functions.table` names a formula for each.

use super::Type;
use super::cost::{Estimate, sum, value_of};

/// The number of characters, bytes or items that a value may have.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub min: u64,
    pub max: u64,
}

impl Size {
    pub const UNKNOWN: Size = Size::up_to(u64::MAX);

    pub const fn up_to(max: u64) -> Size {
        Size { min: 0, max }
    }

    pub fn exactly(size: u64) -> Size {
        Size {
            min: size,
            max: size,
        }
    }

    pub fn union(self, other: Size) -> Size {
        Size {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    fn plus(self, other: Size) -> Size {
        Size {
            min: self.min.saturating_add(other.min),
            max: self.max.saturating_add(other.max),
        }
    }

    fn times(self, other: Size) -> Size {
        Size {
            min: self.min.saturating_mul(other.min),
            max: self.max.saturating_mul(other.max),
        }
    }
}

#[derive(Default)]
pub(super) struct Operand {
    pub estimate: Estimate,
    pub of: Type,
    /// If it is written out.
    pub number: Option<i64>,
}

/// In floating point, where 30 tenths are a little more than 3.
fn scaled(size: u64, factor: f64) -> u64 {
    (size as f64 * factor).ceil() as u64
}

fn tenth(size: u64) -> u64 {
    scaled(size, 0.1)
}

fn is_text(of: &Type) -> bool {
    of.is("string") || of.is("bytes")
}

fn new_list(size: Size, factor: f64) -> Estimate {
    Estimate {
        cost: sum([scaled(size.max, factor), 11]),
        size: Some(size),
        ..Estimate::default()
    }
}

pub(super) fn sorting(length: Size, key: &Type) -> Estimate {
    new_list(length.times(length), if is_text(key) { 2.1 } else { 2.0 })
}

/// Without the cost of the operands. A receiver is the first of them.
pub(super) fn of(formula: &str, operands: &[Operand]) -> Estimate {
    let absent = Operand::default();
    let [first, second, third] =
        [0, 1, 2].map(|position| operands.get(position).unwrap_or(&absent));
    let [a, b, c] = [first, second, third].map(|operand| operand.estimate.size());
    let number = |operand: &Operand| operand.number.map(|it| it.max(0).unsigned_abs());
    let item = || {
        let declared = first
            .estimate
            .place
            .clone()
            .flatten()
            .and_then(|list| value_of(&list));
        declared.map_or(Size::UNKNOWN, |item| Size::up_to(item.size))
    };
    let matching = || tenth(a.max.saturating_add(1)).saturating_mul(scaled(b.max, 0.25));
    let parsing = || {
        if second.of.may_be("string") {
            tenth(b.max)
        } else {
            0
        }
    };
    let (cost, size) = match formula {
        "same" => {
            return Estimate {
                cost: 1,
                place: None,
                ..first.estimate.clone()
            };
        }
        "scan" => (tenth(a.max), None),
        "twice" => (scaled(a.max, 0.2), None),
        "copy" => (tenth(a.max), Some(a)),
        "encode" => (
            tenth(a.max),
            Some(Size {
                min: a.min,
                max: a.max.wrapping_mul(4),
            }),
        ),
        "decode" => (
            tenth(a.max),
            Some(Size {
                min: a.min / 4,
                max: a.max,
            }),
        ),
        "quote" => (
            tenth(a.max),
            Some(Size {
                min: a.min.wrapping_add(2),
                max: a.max.wrapping_mul(2).wrapping_add(2),
            }),
        ),
        "affix" => (tenth(b.max), None),
        "search" => (tenth(a.max).saturating_mul(tenth(b.max)), None),
        "match" => (matching(), None),
        "find" => (matching(), Some(Size::up_to(a.max))),
        "replace" => (scaled(a.max, 0.2), Some(replaced(a, b, c))),
        "split" => (
            scaled(a.max, 0.2),
            Some(Size::up_to(third.number.map_or(a.max, i64::cast_unsigned))),
        ),
        "join" => {
            let gaps = Size {
                min: a.min.saturating_sub(1),
                max: a.max.saturating_sub(1),
            };
            let items = if first.of.is_dyn() {
                Size::default()
            } else {
                a.times(item())
            };
            let size = if operands.len() > 1 {
                items.plus(b.times(gaps))
            } else {
                items
            };
            (tenth(size.max), Some(size))
        }
        "concatenate" => (tenth(a.plus(b).max), Some(a.plus(b))),
        "append" => {
            let entries = first.estimate.entries_with(&second.estimate);
            return Estimate {
                cost: 1,
                size: Some(a.plus(b)),
                entries,
                place: None,
            };
        }
        "equal" if first.of.to_string() == second.of.to_string() => {
            match first.of.to_string().as_str() {
                "ip" | "cidr" | "quantity" | "semver" => (1, None),
                "format" => (7, None),
                "url" => (tenth(second.estimate.size.map_or(1, |size| size.max)), None),
                _ => (tenth(a.max.min(b.max)), None),
            }
        }
        "equal" | "compare" => (tenth(a.max.min(b.max)), None),
        "member" => (scaled(b.max, 1.0), None),
        "items" => match first.of.item() {
            Some(of) => (
                a.max
                    .saturating_mul(sum([1, if is_text(of) { tenth(item().max) } else { 0 }])),
                None,
            ),
            None => (tenth(a.max), None),
        },
        "pairs" => (sum([scaled(a.times(b).max, 1.0), 1]), None),
        "both-ways" => (sum([scaled(a.times(b).max, 2.0), 1]), None),
        "address" => (sum([4, parsing()]), None),
        "network" => (sum([7, parsing()]), None),
        "validate" => (scaled(tenth(b.max), 32.0), None),
        "range" => return new_list(Size::exactly(number(first).unwrap_or(u64::MAX)), 1.0),
        "slice" => {
            let length = number(third)
                .unwrap_or(a.max)
                .wrapping_sub(number(second).unwrap_or(0));
            return new_list(Size::exactly(length), 1.0);
        }
        "reverse" => return new_list(a, 1.0),
        "flatten" => {
            return new_list(
                a,
                operands
                    .get(1)
                    .map_or(1, |it| number(it).unwrap_or(u64::MAX)) as f64,
            );
        }
        "distinct" => return new_list(a.times(a), 2.0),
        "sort" => return sorting(a, &first.of.item().cloned().unwrap_or_default()),
        _ => (1, None),
    };
    Estimate {
        cost,
        size,
        ..Estimate::default()
    }
}

/// The size of a text in which each `old` has become `new`.
fn replaced(text: Size, old: Size, new: Size) -> Size {
    let bound = |length: u64, old: u64, new: u64, is_kept: bool| match old {
        0 => length
            .saturating_add(1)
            .saturating_mul(new)
            .saturating_add(length),
        _ if is_kept => length,
        _ => ((length as f64 / old as f64).ceil() as u64).saturating_mul(new),
    };
    Size {
        min: bound(text.min, old.max, new.min, old.max <= new.min),
        max: bound(text.max, old.min, new.max, new.max <= old.min),
    }
}
