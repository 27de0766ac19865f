//! One file of the inputs: its name in findings, and where its bytes come from.

use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::reading::read_decoded;
use super::snapshot::Snapshot;
use crate::text::{Location, OriginResolver, Source, Span};
use crate::yaml::Node;

/// A file, a pipe or the output of a build.
#[derive(Clone, Debug)]
pub struct File {
    /// The path as the user gave it, or a name such as `<stdin>`.
    pub name: Arc<str>,
    pub origin: Origin,
}

/// Where the bytes of a file come from.
#[derive(Clone, Debug)]
pub enum Origin {
    Stored {
        snapshot: Snapshot,
        /// The path in the snapshot, if it differs from the name.
        path: Option<Box<Path>>,
    },
    /// The output of kustomize or helm.
    Built(Arc<BuildOutput>),
    /// Standard input or another pipe, or a text from a user of the library.
    Memory(Arc<[u8]>),
}

/// What a build printed, with the way back to the files that went into it.
pub struct BuildOutput {
    pub bytes: Arc<[u8]>,
    pub source_map: Box<dyn SourceMap>,
}

/// Finds the line that an author must change for a position in the output of a build.
pub trait SourceMap: Send + Sync {
    /// The tracer for one document of the output. `root` is absent if the document does not parse.
    fn tracer(&self, root: Option<Node>) -> OriginResolver;
}

impl std::fmt::Debug for BuildOutput {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("BuildOutput")
    }
}

impl File {
    /// The file at a path of a snapshot, named by that path.
    pub fn stored(snapshot: &Snapshot, path: &Path) -> File {
        File {
            name: path.to_string_lossy().into(),
            origin: Origin::Stored {
                snapshot: snapshot.clone(),
                // A path that is not UTF-8 cannot be recovered from its name.
                path: path.to_str().is_none().then(|| path.into()),
            },
        }
    }

    /// The path in its snapshot. A file that is not stored has its name instead.
    pub fn path(&self) -> &Path {
        match &self.origin {
            Origin::Stored {
                path: Some(path), ..
            } => path,
            _ => Path::new(&*self.name),
        }
    }

    pub fn snapshot(&self) -> Option<&Snapshot> {
        match &self.origin {
            Origin::Stored { snapshot, .. } => Some(snapshot),
            Origin::Built(_) | Origin::Memory(_) => None,
        }
    }

    pub fn is_on_disk(&self) -> bool {
        self.snapshot().is_some()
    }

    pub fn is_built(&self) -> bool {
        matches!(self.origin, Origin::Built(_))
    }

    pub fn real_path(&self) -> Option<PathBuf> {
        self.snapshot()?.real_path(self.path()).ok()
    }

    /// The file at a path that starts from this file's directory.
    pub fn sibling(&self, relative: impl AsRef<Path>) -> File {
        let relative = relative.as_ref();
        let name = without_detours(&Path::new(&*self.name).with_file_name(relative));
        File {
            name: name.to_string_lossy().into(),
            origin: Origin::Stored {
                snapshot: self.snapshot().cloned().unwrap_or_default(),
                path: Some(self.path().with_file_name(relative).into()),
            },
        }
    }

    /// The file at a real path, named relative to this file, whose directory is at `own_directory`.
    pub fn relative(&self, own_directory: &Path, real_path: &Path) -> File {
        let mut relative = PathBuf::new();
        for above in own_directory.ancestors() {
            if let Ok(below) = real_path.strip_prefix(above) {
                relative.push(below);
                break;
            }
            relative.push("..");
        }
        self.sibling(relative).at_real_path(real_path)
    }

    /// The same file under the same name, to be read from its real path.
    pub fn at_real_path(mut self, real: &Path) -> File {
        if let Origin::Stored { path, .. } = &mut self.origin {
            *path = Some(real.into());
        }
        self
    }

    /// Opens the bytes as they are, without decoding.
    pub fn open(&self) -> io::Result<Box<dyn Read + Send + '_>> {
        match &self.origin {
            Origin::Stored { snapshot, .. } => snapshot.open(self.path()),
            Origin::Built(output) => Ok(Box::new(&output.bytes[..])),
            Origin::Memory(bytes) => Ok(Box::new(&bytes[..])),
        }
    }

    pub fn length(&self) -> io::Result<u64> {
        match &self.origin {
            Origin::Stored { snapshot, .. } => snapshot.length(self.path()),
            Origin::Built(output) => Ok(output.bytes.len() as u64),
            Origin::Memory(bytes) => Ok(bytes.len() as u64),
        }
    }

    pub fn read_text(&self) -> io::Result<String> {
        read_decoded(self.open()?)
    }

    /// The start of the file, for a finding about all of it.
    pub fn start(&self) -> Location {
        let text = self.read_text().unwrap_or_default();
        Source::new(self.name.clone(), 1, text).locate(Span::default())
    }
}

/// Removes each `name/..` from a path, without asking the file system.
pub fn without_detours(path: &Path) -> PathBuf {
    let mut direct = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir && direct.file_name().is_some() {
            direct.pop();
        } else {
            direct.push(component);
        }
    }
    direct
}
