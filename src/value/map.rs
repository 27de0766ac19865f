//! A small map that keeps its keys in byte order, as Go's JSON encoder and templates do.

use super::{Text, Value, same_text};

#[derive(Clone, Debug, Default, Eq)]
pub struct Map(Vec<(Text, Value)>);

impl Map {
    pub fn new() -> Map {
        Map::default()
    }

    pub fn with_capacity(capacity: usize) -> Map {
        Map(Vec::with_capacity(capacity))
    }

    fn position(&self, key: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(known, _)| order(known, key))
    }

    fn find(&self, key: &str) -> Option<usize> {
        // Comparing lengths first makes a scan faster than a search on the usual small map.
        if self.0.len() <= 24 {
            return self.0.iter().position(|(known, _)| same_text(known, key));
        }
        self.position(key).ok()
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.find(key).map(|index| &self.0[index].1)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        self.find(key).map(|index| &mut self.0[index].1)
    }

    pub fn contains(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn insert(&mut self, key: impl Into<Text>, value: Value) -> Option<Value> {
        let key = key.into();
        if self
            .0
            .last()
            .is_none_or(|(last, _)| order(last, &key).is_lt())
        {
            self.0.push((key, value));
            return None;
        }
        match self.position(&key) {
            Ok(index) => Some(std::mem::replace(&mut self.0[index].1, value)),
            Err(index) => {
                self.0.insert(index, (key, value));
                None
            }
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        self.find(key).map(|index| self.0.remove(index).1)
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
}

impl PartialEq for Map {
    fn eq(&self, other: &Map) -> bool {
        self.len() == other.len()
            && self
                .0
                .iter()
                .zip(&other.0)
                .all(|(a, b)| same_text(&a.0, &b.0) && a.1 == b.1)
    }
}

impl std::hash::Hash for Map {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

/// Byte order. The first byte decides most comparisons, without a call to `memcmp`.
fn order(a: &str, b: &str) -> std::cmp::Ordering {
    a.as_bytes()
        .first()
        .cmp(&b.as_bytes().first())
        .then_with(|| a.cmp(b))
}

/// The last of several entries with one key wins.
impl FromIterator<(Text, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Text, Value)>>(entries: I) -> Map {
        let mut entries: Vec<_> = entries.into_iter().collect();
        if !entries.is_sorted_by(|a, b| order(&a.0, &b.0).is_lt()) {
            entries.sort_by(|a, b| order(&a.0, &b.0));
            entries.dedup_by(|later, kept| {
                let is_repeat = same_text(&later.0, &kept.0);
                if is_repeat {
                    std::mem::swap(later, kept);
                }
                is_repeat
            });
        }
        Map(entries)
    }
}
