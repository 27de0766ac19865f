//! Decides which changes to try together next, so that the bad ones are found in few trials.

use std::collections::{BTreeMap, BTreeSet};

use super::change::{Change, DropReason, Problem};

/// The state of the search for the changes that fail. Changes are known by their positions.
pub struct Search<'a> {
    changes: &'a [Change],
    /// The batches that are still to be tried, the next one last.
    batches: Vec<Vec<usize>>,
    pub dropped: BTreeMap<usize, DropReason>,
}

impl<'a> Search<'a> {
    /// Starts with one batch of all changes that are not dropped yet, since most often all work.
    pub fn new(changes: &'a [Change], dropped: BTreeMap<usize, DropReason>) -> Search<'a> {
        let all = (0..changes.len()).filter(|position| !dropped.contains_key(position));
        Search {
            changes,
            batches: vec![all.collect()],
            dropped,
        }
    }

    pub fn next_batch(&mut self) -> Option<Vec<usize>> {
        self.batches.retain(|batch| !batch.is_empty());
        self.batches.pop()
    }

    /// Drops the changes that are certainly to blame, and queues the rest in smaller batches.
    pub fn narrow_down(&mut self, mut batch: Vec<usize>, mut problems: Vec<Problem>) {
        if let [only] = batch[..] {
            let first = problems.into_iter().next();
            self.dropped
                .extend(first.map(|problem| (only, problem.reason)));
            return;
        }

        // A change to a class can cause a finding in a Cluster, right next to an innocent change.
        let by_kind = self.group_by_kind(&batch);
        let has_indirect_problem = problems
            .iter()
            .any(|problem| problem.reason.may_be_indirect());
        if by_kind.len() > 1 && has_indirect_problem {
            self.batches.extend(by_kind.into_values());
            return;
        }

        let in_batch: BTreeSet<usize> = batch.iter().copied().collect();
        let mut suspected: BTreeSet<usize> = BTreeSet::new();
        for problem in &mut problems {
            problem.suspects.retain(|change| in_batch.contains(change));
            problem.suspects.dedup();
            if let [culprit] = problem.suspects[..] {
                self.dropped
                    .entry(culprit)
                    .or_insert(problem.reason.clone());
            }
            suspected.extend(&problem.suspects);
        }

        batch.retain(|change| !self.dropped.contains_key(change));
        if batch.len() < in_batch.len() {
            self.batches.push(batch);
            return;
        }

        let (mut suspects, mut others): (Vec<usize>, Vec<usize>) = batch
            .into_iter()
            .partition(|change| suspected.contains(change));
        if suspects.is_empty() {
            suspects.append(&mut others);
        }
        let second_half = suspects.split_off(suspects.len() / 2);
        self.batches.extend([second_half, suspects, others]);
    }

    fn group_by_kind(&self, batch: &[usize]) -> BTreeMap<&'a str, Vec<usize>> {
        let mut groups: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for &position in batch {
            let subject = self
                .changes
                .get(position)
                .and_then(|change| change.subjects.first());
            let address = subject.and_then(|subject| subject.address.as_ref());
            let kind = address.map_or("", |address| &address.object.kind);
            groups.entry(kind).or_default().push(position);
        }
        groups
    }
}
