//! Finds the mistakes that kustomize and Helm accept without a word.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use crate::input::build::{BuildObjects, Recipe, targets_of, unescaped_reads};
use crate::input::file::File;
use crate::input::kinds::Kinds;
use crate::input::load_error::LoadError;

/// The mistakes in all builds so far.
#[derive(Default)]
pub struct BuildLints {
    /// The target of each patch, by its file, line and column. The entry is `None` once the target
    /// may match in some build, because a base or a component can be written for several.
    targets: BTreeMap<(Arc<str>, u32, u32), Option<LoadError>>,
    /// The real paths of the heads of the builds whose templates have been searched.
    searched_heads: HashSet<PathBuf>,
    unescaped: Vec<LoadError>,
}

impl BuildLints {
    /// Looks at one build. `output` is `None` if the build failed.
    pub fn add(&mut self, kinds: &Kinds, recipe: &Recipe, output: Option<&File>) {
        if self.searched_heads.insert(recipe.head.path().to_owned()) {
            for read in unescaped_reads(&recipe.parts) {
                self.unescaped.push(LoadError::UnescapedRead {
                    location: read.location,
                    variable: read.variable,
                });
            }
        }

        let mut objects = None;
        for target in targets_of(recipe) {
            let kind = target.node.str_at(&["kind"]).unwrap_or_default();
            if !is_supported(kinds, kind, target.node.str_at(&["group"])) {
                continue;
            }
            let mismatch = output.and_then(|output| {
                let objects = objects.get_or_insert_with(|| BuildObjects::read(recipe, output));
                objects.mismatch(&target.node, kind)
            });

            let mut location = target.source.locate(target.node.head_span());
            location.build = None;
            let key = (location.file.clone(), location.line, location.column);
            match mismatch {
                Some(mismatch) => {
                    let error = LoadError::UnmatchedTarget { location, mismatch };
                    self.targets.entry(key).or_insert(Some(error));
                }
                None => {
                    self.targets.insert(key, None);
                }
            }
        }
    }

    pub fn into_errors(self) -> impl Iterator<Item = LoadError> {
        self.targets.into_values().flatten().chain(self.unescaped)
    }
}

/// Whether the `kind` of a target is the plain name of a kind that varscope checks or renders.
fn is_supported(kinds: &Kinds, kind: &str, group: Option<&str>) -> bool {
    let is_plain = kind
        .chars()
        .all(|character| character.is_ascii_alphanumeric());
    let is_template = (kinds.kept)(kind) && group.is_none_or(|own| (kinds.reported)(kind, own));
    is_plain && (is_template || kinds.resembles_checked(kind) || kinds.is_defined(kind))
}
