//! The private copy of its inputs that a build runs on.
//!
//! A [`Stage`] describes the copy in memory. It has a digest of all that it holds, so a build whose
//! output is cached never writes the copy.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::BuildError;
use super::program::Tool;
use crate::limits;

/// One run of kustomize or helm.
#[derive(Clone)]
pub struct Job {
    pub tool: Tool,
    /// What follows the subcommand. Paths start from the top of the stage.
    pub arguments: Vec<String>,
    pub stage: Arc<Stage>,
}

/// A directory of the copy.
pub struct Stage {
    pub entries: Entries,
    /// Whether the output of helm goes into it, at any depth.
    pub needs_helm: bool,
    digest: [u8; 32],
    size: Size,
}

/// What a directory holds, by relative paths.
pub type Entries = BTreeMap<PathBuf, Entry>;

pub enum Entry {
    File(Arc<[u8]>),
    Directory(Arc<Stage>),
    /// A file that holds the output of another job.
    Output(Job),
}

/// A base that is included twice is copied twice, so a small repository can describe a huge copy.
#[derive(Clone, Copy, Default)]
struct Size {
    bytes: u64,
    files: usize,
    depth: usize,
}

impl Job {
    /// A digest of everything that the output depends on, apart from the programs.
    pub fn digest(&self) -> [u8; 32] {
        let mut hasher = Sha256::new();
        hash_field(&mut hasher, self.tool.name().as_bytes());
        for argument in &self.arguments {
            hash_field(&mut hasher, argument.as_bytes());
        }
        hasher.update(self.stage.digest);
        hasher.finalize().into()
    }
}

impl Stage {
    pub fn new(entries: Entries) -> Result<Arc<Stage>, BuildError> {
        let mut hasher = Sha256::new();
        let mut size = Size::default();
        let mut needs_helm = false;

        for (path, entry) in &entries {
            hash_field(&mut hasher, path.as_os_str().as_encoded_bytes());
            match entry {
                Entry::File(content) => {
                    hash_field(&mut hasher, b"file");
                    hash_field(&mut hasher, content);
                    size.bytes += content.len() as u64;
                    size.files += 1;
                }
                Entry::Directory(stage) => {
                    hash_field(&mut hasher, b"directory");
                    hasher.update(stage.digest);
                    size.add_directory(stage.size);
                    needs_helm |= stage.needs_helm;
                }
                Entry::Output(job) => {
                    hash_field(&mut hasher, b"output");
                    hasher.update(job.digest());
                    size.add_directory(job.stage.size);
                    needs_helm = true;
                }
            }
        }

        if size.bytes > limits::FILE_BYTES
            || size.files > limits::BUILD_FILES
            || size.depth > limits::DEPTH
        {
            return Err(BuildError::TooLarge);
        }
        Ok(Arc::new(Stage {
            entries,
            needs_helm,
            digest: hasher.finalize().into(),
            size,
        }))
    }
}

impl Size {
    fn add_directory(&mut self, inner: Size) {
        self.bytes += inner.bytes;
        self.files += inner.files;
        self.depth = self.depth.max(inner.depth + 1);
    }
}

/// Adds bytes with their length, so that two different lists of fields never hash alike.
fn hash_field(hasher: &mut Sha256, bytes: &[u8]) {
    hasher.update((bytes.len() as u64).to_le_bytes());
    hasher.update(bytes);
}
