//! Collects plans that can all be applied to one text, so that many edits cost one parse.

use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::Plan;
use crate::text::Span;
use crate::text::edit::{EditedRanges, TextEdit};
use crate::value::Text;

/// Plans that were made for the same text, and do not get in each other's way.
#[derive(Default)]
pub struct Round {
    edits: Vec<TextEdit>,
    plans: FxHashSet<Vec<TextEdit>>,
    ranges: EditedRanges,
    /// The mapping that each offset gets new entries for.
    insertion_points: FxHashMap<usize, Span>,
    new_keys: FxHashMap<Span, FxHashSet<Text>>,
    removals: FxHashMap<Span, usize>,
}

impl Round {
    /// Adds a plan. Returns `false` if its edit has to wait for the next round.
    pub fn add(&mut self, plan: Plan) -> bool {
        // Edits through several aliases of one anchor come to the same text.
        if self.plans.contains(&plan.edits) {
            return true;
        }
        if self.overlaps(&plan) || self.changes_same_collection(&plan) {
            return false;
        }

        for edit in &plan.edits {
            self.ranges.insert(&edit.range);
        }
        if let Some((mapping, key)) = plan.added {
            self.new_keys.entry(mapping).or_default().insert(key);
            for edit in plan.edits.iter().filter(|edit| edit.range.is_empty()) {
                self.insertion_points.insert(edit.range.start, mapping);
            }
        }
        for (collection, _) in plan.shrunk {
            *self.removals.entry(collection).or_default() += 1;
        }
        self.edits.extend(plan.edits.iter().cloned());
        self.plans.insert(plan.edits);
        true
    }

    pub fn into_edits(self) -> Vec<TextEdit> {
        self.edits
    }

    fn overlaps(&self, plan: &Plan) -> bool {
        let mapping = plan.added.as_ref().map(|(mapping, _)| mapping);
        plan.edits.iter().any(|edit| {
            // A mapping and its last child end on the same line, and the order of their new
            // entries would decide which belongs to which.
            let other = self.insertion_points.get(&edit.range.start);
            let is_contested = edit.range.is_empty() && other.is_some() && other != mapping;
            is_contested || self.ranges.overlaps(&edit.range)
        })
    }

    /// A plan counts on the members that a collection has: for commas, and to know whether the
    /// collection ends up empty.
    fn changes_same_collection(&self, plan: &Plan) -> bool {
        if let Some((mapping, key)) = &plan.added {
            let new_keys = self.new_keys.get(mapping);
            if self.removals.contains_key(mapping) || new_keys.is_some_and(|new| new.contains(key))
            {
                return true;
            }
        }
        plan.shrunk.iter().any(|(collection, members)| {
            let removed = self.removals.get(collection);
            self.new_keys.contains_key(collection)
                || removed.is_some_and(|removed| removed + 1 >= *members)
        })
    }
}
