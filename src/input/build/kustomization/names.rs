//! Chooses the names of the files and directories in a staged kustomization.

use std::collections::HashSet;
use std::path::Path;

/// The names under which kustomize looks for a kustomization.
pub const KUSTOMIZATION_FILES: [&str; 3] =
    ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const MAX_NAME_LENGTH: usize = 64;

/// The names that are taken in one directory, in lower case, since some file systems ignore case.
#[derive(Default)]
pub struct StagedNames(HashSet<String>);

impl StagedNames {
    /// A free name that can only mean an entry of this directory. It is close to the original, so
    /// that kustomize's messages make sense.
    pub fn choose(&mut self, original: &str) -> String {
        let file_name = Path::new(original).file_name().unwrap_or_default();
        let plain: String = file_name
            .to_string_lossy()
            .chars()
            .filter(|c| c.is_ascii_alphanumeric() || "._-".contains(*c))
            .take(MAX_NAME_LENGTH)
            .collect();

        let is_reserved = KUSTOMIZATION_FILES
            .iter()
            .any(|name| name.eq_ignore_ascii_case(&plain));
        let starts_plainly = plain.starts_with(|c: char| c.is_ascii_alphanumeric());
        if starts_plainly && !is_reserved && self.0.insert(plain.to_lowercase()) {
            return plain;
        }

        // No plain name has a `+`, so this one is free.
        let numbered = format!("{}+{plain}", self.0.len());
        self.0.insert(numbered.to_lowercase());
        numbered
    }
}
