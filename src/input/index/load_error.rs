//! What stands between a file and its objects.

use std::sync::Arc;

use crate::input::Templating;
use crate::input::build::BuildError;
use crate::text::Location;

/// `lost` counts the classes, Clusters and definitions that are not checked because of it.
#[derive(Clone, Debug)]
pub enum LoadError {
    Broken {
        location: Location,
        message: String,
        lost: usize,
    },
    DuplicateKey {
        lost: Location,
        kept: Location,
    },
    /// Two objects with no `---` between them, each at its `kind`.
    Merged {
        first: Location,
        second: Location,
        lost: usize,
    },
    NearMiss {
        location: Location,
        message: String,
        replacement: Option<String>,
        is_certain: bool,
    },
    Templated {
        tool: Templating,
        location: Location,
        lost: usize,
    },
    Unbuilt {
        location: Location,
        name: String,
        /// The name that the file with its output would have.
        output_name: Arc<str>,
        error: BuildError,
        /// Whether a syntax error in one of its files is reported instead.
        is_explained: bool,
        lost: usize,
    },
    /// The first, and the others.
    KustomizePatches(Location, Vec<Location>),
    Unreadable(String),
}

impl LoadError {
    pub fn lost_objects(&self) -> usize {
        match self {
            LoadError::Broken { lost, .. }
            | LoadError::Merged { lost, .. }
            | LoadError::Templated { lost, .. }
            | LoadError::Unbuilt { lost, .. } => *lost,
            LoadError::NearMiss { .. } => 1,
            LoadError::DuplicateKey { .. }
            | LoadError::KustomizePatches(..)
            | LoadError::Unreadable(_) => 0,
        }
    }
}
