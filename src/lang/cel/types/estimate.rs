//! The quantities that the cost model tracks for each part of an expression.
//!
//! `u64::MAX` stands for "no limit", so arithmetic on them saturates.

use super::cel_type::Type;

/// The range for the number of characters, bytes or items in a value.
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

    /// The smallest range that covers both.
    pub fn union(self, other: Size) -> Size {
        Size {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    pub fn plus(self, other: Size) -> Size {
        Size {
            min: self.min.saturating_add(other.min),
            max: self.max.saturating_add(other.max),
        }
    }

    pub fn times(self, other: Size) -> Size {
        Size {
            min: self.min.saturating_mul(other.min),
            max: self.max.saturating_mul(other.max),
        }
    }
}

/// The sizes of the keys and of the values in a list or a map.
#[derive(Clone, Copy)]
pub(super) struct EntrySizes {
    pub key: Size,
    pub value: Size,
}

impl EntrySizes {
    /// The entries of a list, whose keys are its indexes.
    pub fn of_list(item: Size) -> EntrySizes {
        EntrySizes {
            key: Size::exactly(1),
            value: item,
        }
    }
}

/// Where a value comes from, which decides whether the schema limits its size.
#[derive(Clone, Default)]
pub(super) enum Origin {
    /// The expression computes the value.
    #[default]
    Computed,
    /// The value is part of a variable, and the schema gives it this type.
    Declared(Type),
    /// The value is part of a variable, and the schema does not describe it.
    Undeclared,
}

impl Origin {
    pub fn declared_type(&self) -> Option<&Type> {
        match self {
            Origin::Declared(declared) => Some(declared),
            _ => None,
        }
    }

    /// The size that the schema allows, if it describes the value.
    pub fn declared_size(&self) -> Option<Size> {
        Some(Size::up_to(self.declared_type()?.max_size))
    }
}

/// The most that an expression may cost, and what is known about the size of its value.
#[derive(Clone, Default)]
pub(super) struct Estimate {
    pub cost: u64,
    pub size: Option<Size>,
    /// The sizes of the entries, for a list or a map that the expression itself builds.
    pub entries: Option<EntrySizes>,
    pub origin: Origin,
}

impl Estimate {
    /// An estimate that says nothing about the value.
    pub fn costing(cost: u64) -> Estimate {
        Estimate {
            cost,
            ..Estimate::default()
        }
    }

    pub fn with_size(mut self, size: Size) -> Estimate {
        self.size = Some(size);
        self
    }

    pub fn with_entries(mut self, entries: Option<EntrySizes>) -> Estimate {
        self.entries = entries;
        self
    }

    pub fn with_origin(mut self, origin: Origin) -> Estimate {
        self.origin = origin;
        self
    }

    pub fn plus_cost(mut self, cost: u64) -> Estimate {
        self.cost = self.cost.saturating_add(cost);
        self
    }

    pub fn size_or_unknown(&self) -> Size {
        self.size.unwrap_or(Size::UNKNOWN)
    }

    /// The entry sizes that cover both values, if both have known ones.
    pub fn union_of_entries(&self, other: &Estimate) -> Option<EntrySizes> {
        let ours = self.entries?;
        let theirs = other.entries?;
        Some(EntrySizes {
            key: ours.key.union(theirs.key),
            value: ours.value.union(theirs.value),
        })
    }
}

/// Adds up costs without overflowing.
pub(super) fn total(costs: impl IntoIterator<Item = u64>) -> u64 {
    costs.into_iter().fold(0, u64::saturating_add)
}
