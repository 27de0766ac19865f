//! The cost of one function call and the size of its result, as Kubernetes estimates them.
//!
//! `functions.table` names one of these formulas for each overload. Where a formula wraps around
//! instead of saturating, it follows Go's unsigned arithmetic.

use super::cel_type::Type;
use super::estimate::{Estimate, Origin, Size, total};

/// The fixed cost of a call that returns a new list.
const LIST_CALL_COST: u64 = 11;

/// What the formulas know about one operand of a call.
#[derive(Default)]
pub(super) struct Operand {
    pub estimate: Estimate,
    pub checked_type: Type,
    /// The value, if the operand is an integer literal.
    pub literal: Option<i64>,
}

impl Operand {
    fn size(&self) -> Size {
        self.estimate.size_or_unknown()
    }

    /// The size that the schema allows for an item of this list.
    fn item_size(&self) -> Size {
        match self.estimate.origin.declared_type().and_then(Type::element) {
            Some(item) => Size::up_to(item.max_size),
            None => Size::UNKNOWN,
        }
    }

    /// The value of an integer literal as a count. A negative one counts as zero.
    fn literal_count(&self) -> Option<u64> {
        Some(self.literal?.max(0).unsigned_abs())
    }
}

/// The operands of a call. A receiver is the first, and one that is absent is unknown.
struct Operands<'a> {
    first: &'a Operand,
    second: &'a Operand,
    third: &'a Operand,
    count: usize,
}

/// Estimates a call by the named formula, without the cost of evaluating its operands.
pub(super) fn estimate(formula: &str, operands: &[Operand]) -> Estimate {
    let absent = Operand::default();
    let operands = Operands {
        first: operands.first().unwrap_or(&absent),
        second: operands.get(1).unwrap_or(&absent),
        third: operands.get(2).unwrap_or(&absent),
        count: operands.len(),
    };
    string_formula(formula, &operands)
        .or_else(|| list_formula(formula, &operands))
        .unwrap_or_else(|| other_formula(formula, &operands))
}

/// Applies a formula for a function on strings. Returns `None` for any other formula.
fn string_formula(formula: &str, operands: &Operands) -> Option<Estimate> {
    let text = operands.first.size();
    let argument = operands.second.size();
    let one_pass = Estimate::costing(scan_cost(text.max));
    let two_passes = Estimate::costing(scale(text.max, 0.2));

    let estimate = match formula {
        "scan" => one_pass,
        "twice" => two_passes,
        "copy" => one_pass.with_size(text),
        // A character takes up to four bytes.
        "encode" => one_pass.with_size(Size {
            min: text.min,
            max: text.max.wrapping_mul(4),
        }),
        "decode" => one_pass.with_size(Size {
            min: text.min / 4,
            max: text.max,
        }),
        // There are two quotes, and each character may need a backslash.
        "quote" => one_pass.with_size(Size {
            min: text.min.wrapping_add(2),
            max: text.max.wrapping_mul(2).wrapping_add(2),
        }),
        "affix" => Estimate::costing(scan_cost(argument.max)),
        "search" => Estimate::costing(one_pass.cost.saturating_mul(scan_cost(argument.max))),
        "match" => Estimate::costing(regex_cost(text, argument)),
        "find" => Estimate::costing(regex_cost(text, argument)).with_size(Size::up_to(text.max)),
        "replace" => two_passes.with_size(replaced_size(text, argument, operands.third.size())),
        "split" => {
            let limit = operands.third.literal.map(i64::cast_unsigned);
            two_passes.with_size(Size::up_to(limit.unwrap_or(text.max)))
        }
        "concatenate" => new_string(text.plus(argument)),
        "join" => new_string(joined_size(operands)),
        _ => return None,
    };
    Some(estimate)
}

/// Applies a formula for a function on lists. Returns `None` for any other formula.
fn list_formula(formula: &str, operands: &Operands) -> Option<Estimate> {
    let Operands { first, second, .. } = operands;
    let length = first.size();
    let pairs = length.times(second.size()).max;

    let estimate = match formula {
        "append" => Estimate::costing(1)
            .with_size(length.plus(second.size()))
            .with_entries(first.estimate.union_of_entries(&second.estimate)),
        "member" => Estimate::costing(scale(second.size().max, 1.0)),
        "items" => Estimate::costing(item_scan_cost(first)),
        "pairs" => Estimate::costing(scale(pairs, 1.0)).plus_cost(1),
        "both-ways" => Estimate::costing(scale(pairs, 2.0)).plus_cost(1),
        "range" => {
            let length = first.literal_count().unwrap_or(u64::MAX);
            new_list(Size::exactly(length), 1.0)
        }
        "slice" => {
            let start = second.literal_count().unwrap_or(0);
            let end = operands.third.literal_count().unwrap_or(length.max);
            new_list(Size::exactly(end.wrapping_sub(start)), 1.0)
        }
        "reverse" => new_list(length, 1.0),
        "flatten" if operands.count == 1 => new_list(length, 1.0),
        "flatten" => {
            let depth = second.literal_count().unwrap_or(u64::MAX);
            new_list(length, depth as f64)
        }
        "distinct" => new_list(length.times(length), 2.0),
        "sort" => {
            let item = first.checked_type.item().cloned().unwrap_or_default();
            sorting(length, &item)
        }
        _ => return None,
    };
    Some(estimate)
}

/// Applies any of the remaining formulas. A call without a formula costs 1.
fn other_formula(formula: &str, operands: &Operands) -> Estimate {
    let Operands { first, second, .. } = operands;
    // `containsIP` and `containsCIDR` first parse an argument that is a string.
    let parse_cost = if second.checked_type.may_be("string") {
        scan_cost(second.size().max)
    } else {
        0
    };

    match formula {
        "same" => Estimate {
            cost: 1,
            origin: Origin::Computed,
            ..first.estimate.clone()
        },
        "equal" => Estimate::costing(equality_cost(first, second)),
        "compare" => Estimate::costing(comparison_cost(first, second)),
        "address" => Estimate::costing(total([4, parse_cost])),
        "network" => Estimate::costing(total([7, parse_cost])),
        "validate" => Estimate::costing(scale(scan_cost(second.size().max), 32.0)),
        _ => Estimate::costing(1),
    }
}

/// Estimates sorting a list by keys of one type.
pub(super) fn sorting(length: Size, key: &Type) -> Estimate {
    let cost_per_pair = if is_text(key) { 2.1 } else { 2.0 };
    new_list(length.times(length), cost_per_pair)
}

/// Multiplies and rounds up. Kubernetes uses floating point, in which 30 tenths exceed 3.
fn scale(size: u64, factor: f64) -> u64 {
    (size as f64 * factor).ceil() as u64
}

/// The cost of one pass over a string.
fn scan_cost(length: u64) -> u64 {
    scale(length, 0.1)
}

fn regex_cost(text: Size, pattern: Size) -> u64 {
    scan_cost(text.max.saturating_add(1)).saturating_mul(scale(pattern.max, 0.25))
}

/// The cost of looking at each item of a list.
fn item_scan_cost(list: &Operand) -> u64 {
    let length = list.size().max;
    match list.checked_type.item() {
        Some(item) if is_text(item) => {
            length.saturating_mul(total([1, scan_cost(list.item_size().max)]))
        }
        Some(_) => length,
        // An operand that is not known to be a list counts as a string.
        None => scan_cost(length),
    }
}

fn comparison_cost(left: &Operand, right: &Operand) -> u64 {
    scan_cost(left.size().max.min(right.size().max))
}

/// The cost of `==`. Kubernetes has costs of its own for the types of its libraries.
fn equality_cost(left: &Operand, right: &Operand) -> u64 {
    let both_are = |name: &str| left.checked_type.is(name) && right.checked_type.is(name);
    if ["ip", "cidr", "quantity", "semver"]
        .into_iter()
        .any(both_are)
    {
        1
    } else if both_are("format") {
        7
    } else if both_are("url") {
        scan_cost(right.estimate.size.map_or(1, |size| size.max))
    } else {
        comparison_cost(left, right)
    }
}

fn is_text(checked_type: &Type) -> bool {
    checked_type.is("string") || checked_type.is("bytes")
}

fn new_string(size: Size) -> Estimate {
    Estimate::costing(scan_cost(size.max)).with_size(size)
}

fn new_list(size: Size, cost_per_item: f64) -> Estimate {
    let cost = total([scale(size.max, cost_per_item), LIST_CALL_COST]);
    Estimate::costing(cost).with_size(size)
}

/// The size of `list.join()` or `list.join(separator)`.
fn joined_size(operands: &Operands) -> Size {
    let list = operands.first;
    let length = list.size();
    let items = if list.checked_type.is_dyn() {
        Size::default()
    } else {
        length.times(list.item_size())
    };
    if operands.count == 1 {
        return items;
    }

    let gaps = Size {
        min: length.min.saturating_sub(1),
        max: length.max.saturating_sub(1),
    };
    items.plus(operands.second.size().times(gaps))
}

/// The size of a text in which each `old` has been replaced by `new`.
fn replaced_size(text: Size, old: Size, new: Size) -> Size {
    // If replacing can only lengthen the text, the shortest result is the text unchanged.
    let min = if old.max != 0 && old.max <= new.min {
        text.min
    } else {
        length_if_all_replaced(text.min, old.max, new.min)
    };
    // If replacing can only shorten the text, the same goes for the longest result.
    let max = if old.min != 0 && new.max <= old.min {
        text.max
    } else {
        length_if_all_replaced(text.max, old.min, new.max)
    };
    Size { min, max }
}

fn length_if_all_replaced(text: u64, old: u64, new: u64) -> u64 {
    if old == 0 {
        // An empty string matches before each character, and at the end.
        let inserted = text.saturating_add(1).saturating_mul(new);
        return inserted.saturating_add(text);
    }
    let matches = (text as f64 / old as f64).ceil() as u64;
    matches.saturating_mul(new)
}
