//! Findings as workflow commands, which GitHub Actions shows on the lines of a pull request.

use std::io::{self, Write};
use std::path::Path;

use super::portable_path;
use crate::finding::{Diagnostic, Severity};
use crate::text::wording::printable;

/// GitHub counts paths from the top of the repository. `folder` is the way from there to where relative paths start.
pub fn write(out: &mut dyn Write, diagnostics: &[Diagnostic], folder: &Path) -> io::Result<()> {
    diagnostics.iter().try_for_each(|diagnostic| {
        let command = match diagnostic.severity() {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        let at = &diagnostic.location;
        let file = property(&portable_path(&folder.join(diagnostic.file())));
        write!(
            out,
            "::{command} title=varscope {},file={file},line={}",
            diagnostic.rule(),
            at.line
        )?;
        // GitHub takes columns only within one line.
        match at.end_line == at.line {
            true => write!(out, ",col={},endColumn={}", at.column, at.end_column)?,
            false => write!(out, ",endLine={}", at.end_line)?,
        }
        // The log shows the message alone, so it repeats the position.
        write!(
            out,
            "::{}",
            data(&format!("{at}: {}", diagnostic.message()))
        )?;
        for label in &diagnostic.detail.labels {
            write!(
                out,
                "%0A{}",
                data(&format!("{}: {}", label.location, label.message))
            )?;
        }
        diagnostic
            .help()
            .into_iter()
            .try_for_each(|help| write!(out, "%0Ahelp: {}", data(help)))?;
        writeln!(out)
    })
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
