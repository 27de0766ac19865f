//! Between the editor's URIs and the names that files have in findings.

use std::sync::Arc;

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// The path of a file, or the URI itself for a buffer that was never saved. Other schemes show copies of files, such
/// as an older revision, which would make every class ambiguous.
pub fn to_name(uri: &Uri) -> Option<Arc<str>> {
    if uri.0.starts_with("untitled:") {
        return Some(uri.0.as_str().into());
    }
    let rest = uri.0.strip_prefix("file:")?;
    let rest = rest
        .strip_prefix("//localhost")
        .or(rest.strip_prefix("//"))
        .filter(|it| it.starts_with('/'))
        .unwrap_or(rest);
    let path = percent_decode_str(rest).decode_utf8().ok()?;
    if !cfg!(windows) {
        return Some(path.into());
    }
    let has_drive = path.as_bytes().get(2) == Some(&b':');
    Some(
        path.strip_prefix('/')
            .filter(|_| has_drive)
            .unwrap_or(&path)
            .replace('/', "\\")
            .into(),
    )
}

pub fn of_name(name: &str) -> Uri {
    let path = if cfg!(windows) {
        name.replace('\\', "/")
    } else {
        name.to_owned()
    };
    let start = match path.as_bytes() {
        [b'/', b'/', ..] => "file:",
        [b'/', ..] => "file://",
        _ => "file:///",
    };
    Uri(format!("{start}{}", utf8_percent_encode(&path, ESCAPED)))
}
