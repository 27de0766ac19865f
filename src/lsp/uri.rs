//! Converts between the editor's URIs and the names that files have in findings.

use std::sync::Arc;

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

/// The characters that are escaped in the path of a URI.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// Returns the path of a file, or the URI itself for a buffer that was never saved.
///
/// Other schemes give `None`. They show copies of files, such as an older revision, which would
/// make every class ambiguous.
pub fn to_name(uri: &Uri) -> Option<Arc<str>> {
    if uri.0.starts_with("untitled:") {
        return Some(uri.0.as_str().into());
    }

    let encoded = without_local_host(uri.0.strip_prefix("file:")?);
    let path = percent_decode_str(encoded).decode_utf8().ok()?;
    if cfg!(windows) {
        return Some(to_windows_path(&path).into());
    }
    Some(path.into())
}

/// Returns the URI of the file at an absolute path.
pub fn of_name(name: &str) -> Uri {
    let path = if cfg!(windows) {
        name.replace('\\', "/")
    } else {
        name.to_owned()
    };

    let scheme = match path.as_bytes() {
        // A network path starts with its host.
        [b'/', b'/', ..] => "file:",
        [b'/', ..] => "file://",
        // A drive letter.
        _ => "file:///",
    };
    Uri(format!("{scheme}{}", utf8_percent_encode(&path, ESCAPED)))
}

/// Removes an empty host or `localhost`. Any other host is part of a network path.
fn without_local_host(rest: &str) -> &str {
    match rest.strip_prefix("//localhost").or(rest.strip_prefix("//")) {
        Some(path) if path.starts_with('/') => path,
        _ => rest,
    }
}

/// Turns `/C:/a` into `C:\a`, and `//host/a` into `\\host\a`.
fn to_windows_path(path: &str) -> String {
    let has_drive = path.as_bytes().get(2) == Some(&b':');
    match path.strip_prefix('/') {
        Some(from_drive) if has_drive => from_drive.replace('/', "\\"),
        _ => path.replace('/', "\\"),
    }
}
