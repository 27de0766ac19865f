//! The user's choice of what to build.

use std::path::PathBuf;

/// Which charts and kustomizations are built.
#[derive(Clone, Debug, Default)]
pub enum Builds {
    /// Every chart, and every kustomization that no other includes.
    #[default]
    All,
    /// Those listed under `builds` in `varscope.yaml`.
    Only(Vec<BuildTarget>),
    Off,
}

/// A chart or kustomization listed under `builds`. Its paths are real paths.
#[derive(Clone, Debug)]
pub struct BuildTarget {
    pub directory: PathBuf,
    /// The values files of a chart. A later one overrides an earlier one.
    pub values: Vec<PathBuf>,
}
