//! The last few results of one piece of work.

use crate::value::{Path, Step, Value};

const KEPT: usize = 12;
/// Of these, so many are left to the results that have not been used again yet.
const ON_TRIAL: usize = 5;

/// The newest first, each with whether it has been used again.
pub struct Recent<T>(Vec<(T, bool)>);

/// A result with the values that the work has read.
pub struct Remembered<T> {
    /// For each path that is read, how far it led into the data and the value that it stopped at.
    inputs: Vec<(usize, Option<Value>)>,
    pub result: T,
}

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Recent(Vec::new())
    }
}

impl<T> Recent<T> {
    pub fn newest(&self) -> Option<&T> {
        self.0.first().map(|(result, _)| result)
    }

    /// What it finds is then the newest.
    pub fn find(&mut self, mut is_wanted: impl FnMut(&T) -> bool) -> Option<&T> {
        let position = self.0.iter().position(|(result, _)| is_wanted(result))?;
        self.0[position].1 = true;
        self.0[..=position].rotate_right(1);
        self.newest()
    }

    /// Results that one Cluster alone has do not push out those that many share.
    pub fn add(&mut self, result: T) {
        if self.0.len() == KEPT {
            let on_trial = self.0.iter().filter(|(_, is_used)| !is_used).count();
            let oldest = self
                .0
                .iter()
                .rposition(|(_, is_used)| !is_used || on_trial < ON_TRIAL);
            self.0.remove(oldest.unwrap_or(0));
        }
        self.0.insert(0, (result, false));
    }
}

impl<T> Recent<Remembered<T>> {
    /// The result for data that is the same at all `paths`.
    pub fn recall(&mut self, paths: &[Path], data: &Value) -> Option<&T> {
        // The input in which one result differs is the likeliest to differ in the next too, so it is compared first.
        let mut telling = None;
        let found = self.find(|Remembered { inputs, .. }| {
            let differs = |&(index, current): &(usize, _)| {
                (inputs[index].0, inputs[index].1.as_ref()) != current
            };
            if !telling.as_ref().is_some_and(differs) {
                telling = paths
                    .iter()
                    .map(|path| follow(path, data))
                    .enumerate()
                    .find(differs);
            }
            telling.is_none()
        });
        found.map(|remembered| &remembered.result)
    }

    pub fn remember(&mut self, paths: &[Path], data: &Value, result: T) {
        let inputs = paths
            .iter()
            .map(|path| follow(path, data))
            .map(|(depth, value)| (depth, value.cloned()));
        self.add(Remembered {
            inputs: inputs.collect(),
            result,
        });
    }
}

fn follow<'a>(path: &Path, data: &'a Value) -> (usize, Option<&'a Value>) {
    let mut value = data;
    for (depth, step) in path.iter().enumerate() {
        match (step, value) {
            (Step::Key(key), Value::Map(map)) => match map.get(key) {
                Some(next) => value = next,
                None => return (depth, None),
            },
            _ => return (depth, Some(value)),
        }
    }
    (path.len(), Some(value))
}

#[cfg(test)]
mod tests {
    use super::Recent;

    #[test]
    fn a_result_that_was_used_again_outlasts_many_that_were_not() {
        let mut recent = Recent::default();
        recent.add(0);
        assert_eq!(recent.find(|it| *it == 0), Some(&0));
        (1..100).for_each(|number| recent.add(number));
        assert_eq!(
            [0, 1, 99].map(|number| recent.find(|it| *it == number).is_some()),
            [true, false, true]
        );
    }
}
