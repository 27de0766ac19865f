//! Merges the findings of a rule that share a cause, so that one mistake is reported once.

use std::cmp::Reverse;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::finding::Diagnostic;

/// Findings grouped by a key that identifies their cause.
pub struct FindingGroups<K> {
    /// The groups, in the order in which their causes were first seen.
    groups: Vec<Vec<Diagnostic>>,
    positions: FxHashMap<K, usize>,
}

impl<K: Hash + Eq> FindingGroups<K> {
    pub fn new() -> Self {
        FindingGroups {
            groups: Vec::new(),
            positions: FxHashMap::default(),
        }
    }

    pub fn add(&mut self, cause: K, finding: Diagnostic) {
        if let Some(&position) = self.positions.get(&cause) {
            self.groups[position].push(finding);
        } else {
            self.positions.insert(cause, self.groups.len());
            self.groups.push(vec![finding]);
        }
    }

    /// Reports the most severe finding of each group, with the others as its labels.
    pub fn report(self, findings: &mut Vec<Diagnostic>) {
        for mut group in self.groups {
            group.sort_by_key(|finding| Reverse(finding.severity()));
            let merged = group
                .into_iter()
                .reduce(|first, other| first.also_at(other.location));
            findings.extend(merged);
        }
    }
}
