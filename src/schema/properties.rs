//! The validators for the declared fields of an object.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Schema, Validator};
use crate::value::{Text, same_text};

/// Up to this many, a scan is faster than a hash.
const FEW: usize = 12;

pub(super) struct Properties {
    all: Vec<Property>,
    /// Empty when there are few.
    positions: FxHashMap<Text, usize>,
}

pub(super) struct Property {
    name: Text,
    pub validator: Validator,
    pub is_required: bool,
}

impl Properties {
    pub fn of(schema: &Schema) -> Properties {
        let required: FxHashSet<&Text> = schema.required.iter().collect();
        let all = schema.properties.iter().map(|(name, field)| Property {
            name: name.clone(),
            validator: Validator::new(field.clone()),
            is_required: required.contains(name),
        });
        let names = schema.properties.iter().filter(|_| schema.properties.len() > FEW).map(|(name, _)| name.clone());
        Properties { all: all.collect(), positions: names.zip(0..).collect() }
    }

    pub fn get(&self, name: &str) -> Option<&Property> {
        if self.all.len() <= FEW {
            return self.all.iter().find(|property| same_text(&property.name, name));
        }
        self.positions.get(name).map(|&position| &self.all[position])
    }

    pub fn validator(&self, name: &str) -> Option<&Validator> {
        self.get(name).map(|property| &property.validator)
    }
}
