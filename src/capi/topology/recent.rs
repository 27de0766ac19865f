//! The last few results of one piece of work, each with the values that the work has read.

use crate::value::{Path, Step, Value};

const REMEMBERED: usize = 8;

/// The newest first.
pub struct Recent<T>(Vec<Remembered<T>>);

struct Remembered<T> {
    /// For each path that is read, how far it led into the data and the value that it stopped at.
    inputs: Vec<(usize, Option<Value>)>,
    result: T,
}

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Recent(Vec::new())
    }
}

impl<T> Recent<T> {
    pub fn newest(&self) -> Option<&T> {
        self.0.first().map(|remembered| &remembered.result)
    }

    /// The result for data that is the same at all `paths`, which then is the newest.
    pub fn recall(&mut self, paths: &[Path], data: &Value) -> Option<&T> {
        let mut candidates: u32 = (1 << self.0.len()) - 1;
        for (index, path) in paths.iter().enumerate() {
            if candidates == 0 {
                return None;
            }
            let current = follow(path, data);
            for (position, remembered) in self.0.iter().enumerate() {
                let (depth, value) = &remembered.inputs[index];
                if candidates & (1 << position) != 0 && (*depth, value.as_ref()) != current {
                    candidates &= !(1 << position);
                }
            }
        }
        self.0.get_mut(..=candidates.trailing_zeros() as usize)?.rotate_right(1);
        self.newest()
    }

    pub fn remember(&mut self, paths: &[Path], data: &Value, result: T) {
        let inputs = paths.iter().map(|path| follow(path, data)).map(|(depth, value)| (depth, value.cloned()));
        self.0.truncate(REMEMBERED - 1);
        self.0.insert(0, Remembered { inputs: inputs.collect(), result });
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
