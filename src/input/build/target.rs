//! The user's choice of what to build.

use std::path::PathBuf;

/// Which charts and kustomizations are built.
#[derive(Clone, Debug, Default)]
pub enum Builds {
    /// Every chart, and every kustomization that is deployed or that no other includes.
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
    pub release_name: Option<String>,
    pub namespace: Option<String>,
    pub kube_version: Option<String>,
}

impl BuildTarget {
    pub(super) fn has_settings(&self) -> bool {
        !self.qualifiers().is_empty()
    }

    /// The words that tell this build from others of the same chart.
    pub(super) fn qualifiers(&self) -> Vec<String> {
        let mut qualifiers = Vec::new();
        for path in &self.values {
            let name = path.file_name().unwrap_or_default();
            qualifiers.push(name.to_string_lossy().into_owned());
        }
        qualifiers.extend(self.release_name.clone());
        qualifiers.extend(self.namespace.clone());
        qualifiers.extend(self.kube_version.clone());
        qualifiers
    }
}
