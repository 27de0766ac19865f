//! A file that goes into a build.

use std::path::Path;
use std::sync::Arc;

use super::BuildError;
use crate::input::file::File;
use crate::input::reading::read_limited;

#[derive(Clone, Debug)]
pub struct Part {
    /// Its path is a real path.
    pub file: File,
    pub role: Role,
}

/// What a build does with a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Whole objects that a kustomization lists.
    Resource,
    /// Parts of objects, which kustomize merges into resources.
    Patch,
    /// A file under the `templates` directory of a chart.
    Template,
    /// A kustomization, a transformer, `Chart.yaml` or a values file.
    Configuration,
    /// A chart that is packed as `.tgz` under `charts`.
    Archive,
    /// Anything else, such as a file that a generator copies into a ConfigMap. The build does not
    /// take its place, so it is also read as it is.
    Data,
}

impl Part {
    pub fn real_path(&self) -> &Path {
        self.file.path()
    }

    pub fn read(&self) -> Result<Arc<[u8]>, BuildError> {
        match self.file.open().and_then(read_limited) {
            Ok(bytes) => Ok(bytes.into()),
            Err(error) => Err(BuildError::Unreadable {
                file: self.file.name.clone(),
                cause: error.to_string(),
            }),
        }
    }
}
