//! Keeps `docs --output` from destroying a file that is not an earlier page.
//!
//! It is easy to name such a file by mistake: a shell expands `--output d/*.yaml` to one output
//! and several inputs.

use std::fs;
use std::path::{Path, PathBuf};

use crate::analysis::Analysis;
use crate::error::Error;
use crate::input::{files, split};
use crate::value::{Text, Value};
use crate::yaml;

/// The start of the comment that the built-in templates put in one of the first two lines.
const GENERATED_MARKER: &str = "<!-- Written by `varscope docs`.";

/// Why the output file must be kept.
#[derive(Debug, thiserror::Error)]
pub enum OverwriteError {
    #[error("cannot overwrite {} because it is an input", path.display())]
    Input { path: PathBuf },
    #[error("cannot overwrite {} because it contains a Kubernetes object", path.display())]
    Manifest { path: PathBuf },
    #[error("cannot overwrite {} because it was not written by varscope", path.display())]
    NotGenerated { path: PathBuf },
}

impl From<OverwriteError> for Error {
    fn from(error: OverwriteError) -> Error {
        Error::input(error.to_string())
    }
}

/// A page that is about to be written to `path`.
pub struct OverwriteCheck<'a> {
    pub path: &'a Path,
    pub new_page: &'a str,
    /// Whether the page is in the format `json`.
    pub is_json: bool,
    pub user_template: Option<&'a Path>,
}

impl OverwriteCheck<'_> {
    /// Fails if the file exists and has content that must not be lost.
    pub fn run(&self, analysis: &Analysis) -> Result<(), OverwriteError> {
        let path = self.path.to_owned();
        if self.is_input(analysis) {
            return Err(OverwriteError::Input { path });
        }

        let Some(old_text) = self.existing_text() else {
            return Ok(());
        };
        if self.is_earlier_page(&old_text) {
            return Ok(());
        }
        if self.has_kubernetes_object(&old_text) {
            return Err(OverwriteError::Manifest { path });
        }

        // The output of a user's template has no marker, so it cannot be recognized.
        if self.user_template.is_none() {
            return Err(OverwriteError::NotGenerated { path });
        }
        Ok(())
    }

    fn is_input(&self, analysis: &Analysis) -> bool {
        let Ok(output) = fs::canonicalize(self.path) else {
            return false;
        };

        let mut inputs: Vec<&Path> = Vec::new();
        inputs.extend(self.user_template);
        for document in analysis.index.documents.iter() {
            inputs.push(Path::new(&*document.source.file));
        }

        // An earlier JSON page in an input directory is read like any JSON file. It may be
        // replaced, as long as no document came from it.
        let has_json_extension = output
            .extension()
            .is_some_and(|extension| extension == "json");
        if !(self.is_json && has_json_extension) {
            inputs.extend(analysis.index.files().iter().map(|file| file.path()));
        }

        inputs
            .iter()
            .any(|input| fs::canonicalize(input).is_ok_and(|input| input == output))
    }

    /// Returns the text of the file, or `None` if it is missing, empty or not a regular file.
    fn existing_text(&self) -> Option<String> {
        let metadata = fs::metadata(self.path).ok()?;
        if !metadata.is_file() || metadata.len() == 0 {
            return None;
        }
        let bytes = fs::read(self.path).ok()?;
        Some(files::decode(bytes).unwrap_or_default())
    }

    fn is_earlier_page(&self, old_text: &str) -> bool {
        let mut first_lines = old_text.lines().take(2);
        if first_lines.any(|line| line.starts_with(GENERATED_MARKER)) {
            return true;
        }

        // JSON has no comments, so a JSON page is recognized by its top-level keys.
        let new_keys = top_level_json_keys(self.new_page);
        new_keys.is_some() && new_keys == top_level_json_keys(old_text)
    }

    fn has_kubernetes_object(&self, text: &str) -> bool {
        for chunk in split::chunks(text.as_bytes(), 1) {
            if let Ok(parsed) = yaml::parse_document(&String::from_utf8_lossy(chunk.bytes))
                && parsed.root.get("apiVersion").is_some()
                && parsed.root.get("kind").is_some()
            {
                return true;
            }

            // This also protects a manifest that has a syntax error or is a template.
            if files::is_manifest(self.path) && chunk.mentions("apiVersion") {
                return true;
            }
        }
        false
    }
}

fn top_level_json_keys(text: &str) -> Option<Vec<Text>> {
    let value: Value = serde_json::from_str(text).ok()?;
    Some(value.as_map()?.keys().cloned().collect())
}
