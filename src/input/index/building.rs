//! Puts the output of each build in the place of the files that go into it.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::{Index, LoadError};
use crate::input::build::{self, Builds, Recipe, real};
use crate::input::files::{self, File};
use crate::input::split::Batches;
use crate::input::{comments, split, templated};

impl Index {
    pub(super) fn build(&mut self, builds: &Builds) {
        let (mut recipes, plain) = build::recipes(&self.files, builds);
        let parts: BTreeMap<_, &File> = recipes
            .iter()
            .flat_map(|recipe| &recipe.parts)
            .map(|part| (&part.name, part))
            .collect();
        let counts: BTreeMap<_, _> = parts
            .into_par_iter()
            .filter_map(|(name, part)| Some((name.clone(), self.count_objects(part)?)))
            .collect();
        recipes.retain(|recipe| {
            recipe
                .parts
                .iter()
                .any(|part| counts.contains_key(&part.name))
        });
        if recipes.is_empty() {
            return;
        }
        let outputs: Vec<_> = recipes
            .par_iter()
            .with_max_len(1)
            .map(Recipe::run)
            .collect();
        let (mut built, mut commented) = (Vec::new(), BTreeSet::new());
        for (recipe, output) in recipes.iter().zip(outputs) {
            self.built_from.extend(
                recipe
                    .parts
                    .iter()
                    .map(|part| real(part.path()))
                    .filter(|path| !plain.contains(path)),
            );
            match output {
                Ok(file) => {
                    built.push(file);
                    let fresh = recipe.parts.iter().filter(|part| {
                        counts.contains_key(&part.name) && !plain.contains(&real(part.path()))
                    });
                    fresh
                        .filter(|part| commented.insert(&part.name))
                        .for_each(|part| self.add_comments(part, recipe.is_chart()));
                }
                Err(cause) => {
                    let lost = recipe
                        .parts
                        .iter()
                        .filter_map(|part| counts.get(&part.name))
                        .sum();
                    self.load_errors.push(LoadError::Unbuilt {
                        location: recipe.location(),
                        name: recipe.name(),
                        cause,
                        lost,
                    });
                }
            }
        }
        // Asking the file system is slow for a fleet.
        let names: BTreeSet<_> = self
            .built_from
            .iter()
            .filter_map(|path| path.file_name())
            .collect();
        let is_part = |file: &File| {
            file.path()
                .file_name()
                .is_some_and(|name| names.contains(name))
                && self.built_from.contains(&real(file.path()))
        };
        self.files.retain(|file| !is_part(file));
        self.files.extend(built);
        self.files.sort_by(|a, b| a.name.cmp(&b.name));
    }

    /// How many objects that count as checked a file may hold. `None` if it holds no kind that we know.
    fn count_objects(&self, file: &File) -> Option<usize> {
        let mut count = None;
        for batch in Batches::open(file).ok()?.map_while(Result::ok) {
            for chunk in batch.chunks() {
                let kinds = self.kinds.named_in(&chunk);
                if !kinds.is_empty() {
                    *count.get_or_insert(0) += self.kinds.count_checked(&kinds);
                }
            }
        }
        count
    }

    fn add_comments(&mut self, part: &File, is_template: bool) {
        let text = files::read_text(part.path()).unwrap_or_default();
        let text = if is_template {
            templated::without_actions(&text)
        } else {
            text
        };
        self.comments.extend(
            split::chunks(text.as_bytes(), 1).flat_map(|chunk| comments::find(&part.name, &chunk)),
        );
    }
}
