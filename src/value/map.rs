//! The map inside a [`Value`].

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::mem;

use super::{Text, Value, same_text};

/// Up to this size a scan beats a binary search, because most keys already differ in length.
const MAX_SCANNED_ENTRIES: usize = 24;

/// A map that keeps its keys in byte order, the order that Go's JSON encoder and templates use.
///
/// It is a sorted vector, because nearly all maps in Kubernetes objects are small.
#[derive(Clone, Debug, Default, Eq)]
pub struct Map(Vec<(Text, Value)>);

impl Map {
    pub fn new() -> Map {
        Map::default()
    }

    pub fn with_capacity(capacity: usize) -> Map {
        Map(Vec::with_capacity(capacity))
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        let (_, value) = &self.0[self.index_of(key)?];
        Some(value)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        let index = self.index_of(key)?;
        let (_, value) = &mut self.0[index];
        Some(value)
    }

    pub fn contains(&self, key: &str) -> bool {
        self.index_of(key).is_some()
    }

    /// Sets the value of a key, and returns the value that the key had before.
    pub fn insert(&mut self, key: impl Into<Text>, value: Value) -> Option<Value> {
        let key = key.into();

        // Keys often arrive in order, and then no search is needed.
        let belongs_at_end = match self.0.last() {
            Some((last_key, _)) => compare_keys(last_key, &key).is_lt(),
            None => true,
        };
        if belongs_at_end {
            self.0.push((key, value));
            return None;
        }

        match self.binary_search(&key) {
            Ok(index) => {
                let (_, existing) = &mut self.0[index];
                Some(mem::replace(existing, value))
            }
            Err(index) => {
                self.0.insert(index, (key, value));
                None
            }
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        let index = self.index_of(key)?;
        let (_, value) = self.0.remove(index);
        Some(value)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Text, &mut Value) -> bool) {
        self.0.retain_mut(|(key, value)| keep(key, value));
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Text, &Value)> + Clone {
        self.0.iter().map(|(key, value)| (key, value))
    }

    pub fn keys(&self) -> impl Iterator<Item = &Text> {
        self.0.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.0.iter().map(|(_, value)| value)
    }

    fn index_of(&self, key: &str) -> Option<usize> {
        if self.len() <= MAX_SCANNED_ENTRIES {
            return self.keys().position(|other| same_text(other, key));
        }
        self.binary_search(key).ok()
    }

    fn binary_search(&self, key: &str) -> Result<usize, usize> {
        self.0
            .binary_search_by(|(other, _)| compare_keys(other, key))
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Map) -> bool {
        if self.len() != other.len() {
            return false;
        }
        for ((key, value), (other_key, other_value)) in self.0.iter().zip(&other.0) {
            if !same_text(key, other_key) || value != other_value {
                return false;
            }
        }
        true
    }
}

impl Hash for Map {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

/// If several entries have the same key, the last one wins.
impl FromIterator<(Text, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Text, Value)>>(entries: I) -> Map {
        let mut entries: Vec<(Text, Value)> = entries.into_iter().collect();
        if entries.is_sorted_by(|(left, _), (right, _)| compare_keys(left, right).is_lt()) {
            return Map(entries);
        }

        // The sort is stable, so entries with the same key stay in their original order.
        entries.sort_by(|(left, _), (right, _)| compare_keys(left, right));

        // `dedup_by` keeps the first of equal entries, so each later value is moved into that one.
        entries.dedup_by(|(later_key, later_value), (kept_key, kept_value)| {
            let is_duplicate = same_text(later_key, kept_key);
            if is_duplicate {
                *kept_value = mem::take(later_value);
            }
            is_duplicate
        });
        Map(entries)
    }
}

/// Compares keys in byte order. The first byte decides most cases, without a call to `memcmp`.
fn compare_keys(left: &str, right: &str) -> Ordering {
    let by_first_byte = left.as_bytes().first().cmp(&right.as_bytes().first());
    by_first_byte.then_with(|| left.cmp(right))
}
