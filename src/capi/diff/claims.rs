//! Decides which new Cluster replaces an old one, when several have its name.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use super::comparer::Outcome;

/// The claims of the new Clusters that have been seen so far, by the index of the old Cluster.
#[derive(Default)]
pub struct Claims {
    /// The best claim so far, which a later Cluster may still beat.
    pending: BTreeMap<usize, Outcome>,
    /// The old Clusters whose replacement is final.
    settled: BTreeSet<usize>,
}

impl Claims {
    /// Adds a Cluster, and returns those that are decided by it. A loser comes without its claim.
    pub fn add(&mut self, outcome: Outcome) -> Vec<Outcome> {
        let Some(old) = outcome.claim.as_ref().map(|claim| claim.old) else {
            return vec![outcome];
        };
        let rival = self.pending.get(&old.index);
        let rival = rival.and_then(|rival| rival.claim.as_ref());
        let is_beaten = rival.is_some_and(|rival| rival.old.similarity >= old.similarity);
        if is_beaten || self.settled.contains(&old.index) {
            return vec![without_claim(outcome)];
        }

        let loser = self.pending.remove(&old.index);
        let mut decided = Vec::from_iter(loser.map(without_claim));
        if old.similarity.is_highest() {
            self.settled.insert(old.index);
            decided.push(outcome);
        } else {
            self.pending.insert(old.index, outcome);
        }
        decided
    }

    /// Grants the remaining claims, once all Clusters have been added.
    pub fn settle(&mut self) -> impl Iterator<Item = Outcome> + use<> {
        self.settled.extend(self.pending.keys());
        mem::take(&mut self.pending).into_values()
    }

    pub fn is_claimed(&self, old_index: usize) -> bool {
        self.settled.contains(&old_index) || self.pending.contains_key(&old_index)
    }
}

fn without_claim(outcome: Outcome) -> Outcome {
    Outcome {
        claim: None,
        ..outcome
    }
}
