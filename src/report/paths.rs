//! Formats file paths for the tools that read reports.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

/// Returns a path as git writes it: with `/` as the separator, and without `./` or `dir/../`.
pub fn portable_path(path: &Path) -> String {
    let mut normalized = PathBuf::new();
    for component in path.components() {
        let ends_in_name = normalized.file_name().is_some();
        match component {
            Component::CurDir => {}
            Component::ParentDir if ends_in_name => {
                normalized.pop();
            }
            _ => normalized.push(component),
        }
    }
    normalized.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}
