//! A small cache that is searched by comparing its entries, since hashing a large value costs more
//! than comparing it with a few others.

/// How many entries are kept.
const CAPACITY: usize = 12;

/// How many of the entries are reserved for those that have not been hit yet.
const RESERVED_FOR_NEW: usize = 5;

/// The most recently used results of one computation.
///
/// A result that only one Cluster needs does not push out those that many Clusters share.
pub struct RecentCache<T> {
    /// The most recently used entry comes first.
    entries: Vec<Entry<T>>,
}

struct Entry<T> {
    value: T,
    was_hit: bool,
}

impl<T> Default for RecentCache<T> {
    fn default() -> Self {
        RecentCache {
            entries: Vec::new(),
        }
    }
}

impl<T> RecentCache<T> {
    /// The first value that matches, which becomes the most recently used.
    pub fn find(&mut self, mut is_match: impl FnMut(&T) -> bool) -> Option<&T> {
        let position = self
            .entries
            .iter()
            .position(|entry| is_match(&entry.value))?;
        self.entries[position].was_hit = true;
        self.entries[..=position].rotate_right(1);
        Some(&self.entries[0].value)
    }

    /// The first value that matches, or else a new one from `compute`.
    pub fn find_or_add(
        &mut self,
        is_match: impl FnMut(&T) -> bool,
        compute: impl FnOnce() -> T,
    ) -> &T {
        if self.find(is_match).is_none() {
            self.add(compute());
        }
        // Both `find` and `add` leave the value at the front.
        &self.entries[0].value
    }

    /// Adds a value as the most recently used, and evicts another if the cache is full.
    pub fn add(&mut self, value: T) {
        if self.entries.len() == CAPACITY {
            let never_hit = self.entries.iter().filter(|entry| !entry.was_hit).count();
            if never_hit < RESERVED_FOR_NEW {
                self.entries.pop();
            } else if let Some(oldest) = self.entries.iter().rposition(|entry| !entry.was_hit) {
                self.entries.remove(oldest);
            }
        }
        self.entries.insert(
            0,
            Entry {
                value,
                was_hit: false,
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::RecentCache;

    #[test]
    fn a_value_that_was_hit_outlasts_many_that_were_not() {
        let mut recent = RecentCache::default();
        recent.add(0);
        assert_eq!(recent.find(|value| *value == 0), Some(&0));

        for number in 1..100 {
            recent.add(number);
        }

        assert_eq!(recent.find(|value| *value == 0), Some(&0));
        assert_eq!(recent.find(|value| *value == 1), None);
        assert_eq!(recent.find(|value| *value == 99), Some(&99));
    }
}
