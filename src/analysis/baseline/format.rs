//! The text of a baseline. After a heading it has one line for each occurrence of a finding. The
//! lines are sorted, so that git merges them well.

use std::path::{Component, Path, PathBuf};

use crate::finding::Severity;
use crate::finding::fingerprint::{DIGEST_LENGTH, Occurrence};
use crate::text::wording::printable;

pub const HEADING: &str = "# varscope baseline, version ";
/// Stands for an empty column.
const NOTHING: &str = "-";

/// The versions of the format that can be read. Only the latest is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// File, rule, field and fingerprint. The fingerprint covers the rule, object and field.
    V1,
    /// File or build, rule, severity, field, affected Cluster and fingerprint.
    V2,
}

#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    #[error("1: a baseline starts with `{HEADING}2`")]
    NoHeading,
    #[error("1: this varscope reads versions 1 and 2 of a baseline, not `{0}`")]
    UnknownVersion(String),
    #[error("{line}: expected a file, a rule, a field and a fingerprint, separated by tabs")]
    MalformedEntry { line: usize },
}

/// One line of a baseline.
#[derive(Debug)]
pub struct Entry {
    pub line: usize,
    /// The file of the finding, or the directory of its build, as the baseline spells it.
    pub origin: String,
    pub rule: String,
    /// The object and the field, for people to read.
    pub field: String,
    /// The severity with which a given Cluster ran into the problem, if one did.
    pub severity_for_cluster: Option<Severity>,
    pub digest: String,
}

pub fn parse(text: &str) -> Result<(Version, Vec<Entry>), FormatError> {
    let heading = text.lines().next().unwrap_or_default();
    let version = match heading.strip_prefix(HEADING).map(str::trim) {
        Some("1") => Version::V1,
        Some("2") => Version::V2,
        Some(other) => return Err(FormatError::UnknownVersion(other.to_owned())),
        None => return Err(FormatError::NoHeading),
    };

    let mut entries = Vec::new();
    for (text, line) in text.lines().zip(1..) {
        if !text.trim().is_empty() && !text.starts_with('#') {
            let entry = parse_entry(version, text, line);
            entries.push(entry.ok_or(FormatError::MalformedEntry { line })?);
        }
    }
    Ok((version, entries))
}

fn parse_entry(version: Version, text: &str, line: usize) -> Option<Entry> {
    let columns: Vec<&str> = text.trim_end().split('\t').collect();
    let (field, severity_for_cluster) = match (version, &columns[..]) {
        (Version::V1, [_, _, field, _]) | (Version::V2, [_, _, _, field, NOTHING, _]) => {
            (field, None)
        }
        (Version::V2, [_, _, "warning", field, _, _]) => (field, Some(Severity::Warning)),
        (Version::V2, [_, _, "error", field, _, _]) => (field, Some(Severity::Error)),
        _ => return None,
    };
    let [origin, rule, .., digest] = &columns[..] else {
        return None;
    };

    (digest.len() == DIGEST_LENGTH).then(|| Entry {
        line,
        origin: (*origin).to_owned(),
        rule: (*rule).to_owned(),
        field: (*field).to_owned(),
        severity_for_cluster,
        digest: (*digest).to_owned(),
    })
}

/// The line for one occurrence. `origin` is its file or build, from the baseline's directory.
pub fn line(occurrence: &Occurrence, origin: &Path) -> String {
    let fingerprint = &occurrence.fingerprint;
    let cluster = match fingerprint.cluster {
        Some(cluster) => cluster.to_string(),
        None => NOTHING.to_owned(),
    };
    let columns = [
        &origin.to_string_lossy().replace('\\', "/"),
        fingerprint.rule,
        fingerprint.severity.as_str(),
        &field_column(occurrence),
        &cluster,
        &fingerprint.digest(),
    ];
    // This also escapes tabs and line breaks.
    columns.map(printable).join("\t") + "\n"
}

pub fn field_column(occurrence: &Occurrence) -> String {
    match &occurrence.location.address {
        Some(address) => format!("{} {}", address.object, address.field),
        None => NOTHING.to_owned(),
    }
}

/// The way from a directory to a path. Both are absolute.
pub fn relative_path(directory: &Path, path: &Path) -> PathBuf {
    let Some(common) = directory.ancestors().find(|above| path.starts_with(above)) else {
        return path.to_owned();
    };
    let levels_up = directory.components().count() - common.components().count();
    let mut relative: PathBuf = std::iter::repeat_n(Component::ParentDir, levels_up).collect();
    relative.extend(path.components().skip(common.components().count()));

    // A line that starts with `#` would be a comment, and the directory itself needs a name.
    if relative.as_os_str().is_empty() || relative.to_string_lossy().starts_with('#') {
        return Path::new(".").join(relative);
    }
    relative
}
