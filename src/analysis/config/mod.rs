//! Finds and reads `varscope.yaml`, which `schemas/config.json` describes.
//!
//! The file comes with the repository that is being checked. So no key may run a program, open a
//! connection, or name a file outside the file's own directory.

mod annotation;
mod error;
mod keys;
mod reader;

use std::path::Path;

use super::settings::Settings;
use crate::error::Result;
use crate::input::{Snapshot, git, split};
use crate::yaml;
pub use annotation::annotation_key;
use error::ConfigError;
use reader::Reader;

pub const FILE_NAME: &str = "varscope.yaml";
/// Other names that users expect to work. Such a file gets a remark.
const WRONG_NAMES: [&str; 3] = ["varscope.yml", ".varscope.yaml", ".varscope.yml"];

/// Returns the settings of the nearest configuration in or above a directory, or the defaults.
///
/// The search ends at the top of the git repository.
pub fn discover(snapshot: &Snapshot, directory: &Path) -> Result<Settings> {
    let real_path = snapshot.real_path_of_new(directory);
    // Messages name a file in the way that the user named the directory.
    let mut relative = directory.strip_prefix(".").unwrap_or(directory).to_owned();
    let mut settings = Settings::default();
    let mut remarks = Vec::new();

    for above in real_path.ancestors() {
        let shown = if directory.is_absolute() {
            above
        } else {
            &relative
        };
        for name in WRONG_NAMES {
            if snapshot.is_file(&above.join(name)) {
                let file = shown.join(name).display().to_string();
                remarks.push(format!("{file} is not read; the name must be {FILE_NAME}"));
            }
        }

        if snapshot.is_file(&above.join(FILE_NAME)) {
            settings = load(snapshot, &shown.join(FILE_NAME))?;
            break;
        }
        if git::is_top(above) {
            break;
        }
        relative.push("..");
    }
    settings.discovery_remarks = remarks;
    Ok(settings)
}

pub fn load(snapshot: &Snapshot, path: &Path) -> Result<Settings> {
    parse(snapshot, path, &snapshot.read_text(path)?)
}

/// Parses the text of the configuration at `path`. An error starts with `path:line:column: `.
pub fn parse(snapshot: &Snapshot, path: &Path, text: &str) -> Result<Settings> {
    let mut settings = None;
    for chunk in split::chunks(text.as_bytes(), 1) {
        let reader = Reader::new(snapshot, path, &chunk);
        let parsed = yaml::parse_document(&reader.source.text)
            .map_err(|error| reader.error(error.span, error.message))?;
        if let Some(&(_, repeated)) = parsed.duplicate_keys.first() {
            let key = reader.source.slice(repeated).to_owned();
            return Err(reader.error(repeated, ConfigError::DuplicateKey { key }));
        }
        if parsed.root.is_null() {
            continue;
        }

        let of_document = keys::read_settings(&reader, &parsed.root)?;
        if settings.is_some() {
            return Err(reader.error(parsed.root.span, ConfigError::SeveralDocuments));
        }
        settings = Some(of_document);
    }
    Ok(settings.unwrap_or_default())
}
