//! The problems with files and builds that loading the inputs can find.

use std::io;
use std::sync::Arc;

use super::build::{BuildError, Mismatch, UnknownSettings};
use super::file::File;
use super::near_miss::NearMiss;
use super::reading::cannot_read;
use super::templated::Templating;
use crate::text::Location;

/// A problem that was found while loading the inputs. The rules about files turn it into a finding.
///
/// A field named `lost` counts the classes, Clusters and definitions that are left unchecked.
#[derive(Clone, Debug)]
pub enum LoadError {
    /// A document that is not valid YAML.
    Broken {
        location: Location,
        message: String,
        lost: usize,
    },
    /// A key that is written twice in one mapping.
    DuplicateKey {
        overridden: Location,
        winner: Location,
    },
    /// Two objects with no `---` between them. Each location is that of a `kind`.
    Merged {
        first: Location,
        second: Location,
        lost: usize,
    },
    /// An object with a wrong `apiVersion` or `kind`.
    NearMiss {
        location: Location,
        problem: NearMiss,
    },
    /// A template that is not part of a build.
    Templated {
        tool: Templating,
        location: Location,
        lost: usize,
    },
    /// A build that gave no output.
    Unbuilt {
        location: Location,
        name: String,
        /// The name that the file with its output would have.
        #[cfg_attr(not(feature = "cli"), allow(dead_code))]
        output_name: Arc<str>,
        error: BuildError,
        /// Whether a syntax error in one of its files is reported instead.
        is_explained: bool,
        lost: usize,
    },
    /// A Flux or Argo CD object whose settings are partly unknown.
    Unexpanded {
        location: Location,
        deployer: String,
        cause: UnknownSettings,
    },
    /// The target of a kustomize patch that selects no object.
    UnmatchedTarget {
        location: Location,
        mismatch: Mismatch,
    },
    /// An action in a chart that reads a variable of a class, which Helm does not have.
    UnescapedRead {
        location: Location,
        variable: String,
    },
    /// The kustomize patches that are not part of a build. There is at least one.
    KustomizePatches(Vec<Location>),
    /// An input that could not be opened or read, with a sentence that says why.
    Unreadable(String),
}

impl LoadError {
    pub(super) fn unreadable(file: &File, error: &io::Error) -> LoadError {
        LoadError::Unreadable(cannot_read(&file.name, error))
    }

    /// Whether some of the input is not read because of this problem.
    pub fn hides_input(&self) -> bool {
        !matches!(
            self,
            LoadError::DuplicateKey { .. }
                | LoadError::UnmatchedTarget { .. }
                | LoadError::UnescapedRead { .. }
        )
    }

    /// How many classes, Clusters and definitions are not checked because of this problem.
    pub fn lost_objects(&self) -> usize {
        match self {
            LoadError::Broken { lost, .. }
            | LoadError::Merged { lost, .. }
            | LoadError::Templated { lost, .. }
            | LoadError::Unbuilt { lost, .. } => *lost,
            LoadError::NearMiss { .. } => 1,
            LoadError::Unexpanded { cause, .. } => usize::from(cause.hides_objects()),
            LoadError::DuplicateKey { .. }
            | LoadError::UnmatchedTarget { .. }
            | LoadError::UnescapedRead { .. }
            | LoadError::KustomizePatches(_)
            | LoadError::Unreadable(_) => 0,
        }
    }
}
