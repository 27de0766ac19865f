//! Traces a problem back to the changes that may have caused it.
//!
//! Without this, finding each bad change would take a binary search, with a full analysis for
//! every step.

use std::collections::BTreeSet;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::change::Change;
use super::texts::{FileTexts, real_path};
use crate::text::Location;

/// A part of an object in a file.
#[derive(PartialEq, Eq, Hash)]
struct Region<'a> {
    file: &'a Path,
    kind: &'a str,
    /// `None` stands for any name, because a build may rename an object.
    name: Option<&'a str>,
    /// The path of a list item, or empty for the whole object.
    item: &'a str,
}

/// The positions of the changes of one batch, by what they are about.
pub struct Suspects<'a> {
    by_region: FxHashMap<Region<'a>, BTreeSet<usize>>,
    by_file: FxHashMap<&'a Path, BTreeSet<usize>>,
}

impl<'a> Suspects<'a> {
    pub fn new(
        files: &'a FileTexts,
        batch: impl Iterator<Item = (usize, &'a Change)>,
    ) -> Suspects<'a> {
        let mut suspects = Suspects {
            by_region: FxHashMap::default(),
            by_file: FxHashMap::default(),
        };
        for (position, change) in batch {
            for subject in &change.subjects {
                if let Some(file) = files.get(&subject.file) {
                    suspects.add(position, &file.path, subject);
                }
            }
        }
        suspects
    }

    fn add(&mut self, position: usize, file: &'a Path, subject: &'a Location) {
        self.by_file.entry(file).or_default().insert(position);
        let Some(address) = &subject.address else {
            return;
        };

        for item in address.enclosing_items().take(1).chain([""]) {
            for name in [Some(&*address.object.name), None] {
                let region = Region {
                    file,
                    kind: &address.object.kind,
                    name,
                    item,
                };
                self.by_region.entry(region).or_default().insert(position);
            }
        }
    }

    /// The changes that are nearest to any of some locations.
    pub fn near<'l>(&self, locations: impl IntoIterator<Item = &'l Location>) -> Vec<usize> {
        let mut found = BTreeSet::new();
        for location in locations {
            let Some(address) = &location.address else {
                continue;
            };
            let file = real_path(&location.file);
            let name = location.build.is_none().then_some(&*address.object.name);

            for item in address.enclosing_items().chain([""]) {
                let region = Region {
                    file: &file,
                    kind: &address.object.kind,
                    name,
                    item,
                };
                if let Some(changes) = self.by_region.get(&region) {
                    found.extend(changes);
                    break;
                }
            }
        }
        found.into_iter().collect()
    }

    /// The changes that edit any of some files.
    pub fn in_files<'p>(&self, files: impl IntoIterator<Item = &'p Path>) -> Vec<usize> {
        let by_file = files.into_iter().filter_map(|file| self.by_file.get(file));
        let found: BTreeSet<usize> = by_file.flatten().copied().collect();
        found.into_iter().collect()
    }
}
